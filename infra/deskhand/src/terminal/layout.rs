//! JSON laid out for people: a list as a table, and one thing as its fields.

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets::NOTHING};
use serde_json::Value;
use wire::text::headline;

use super::plain;

const CELL_LENGTH: usize = 100;

/// A heading, and the JSON pointer to its value in each item.
pub type Column = (&'static str, &'static str);

pub fn table(columns: &[Column], items: &Value) -> String {
    let items = items.as_array().map_or(&[][..], Vec::as_slice);
    if items.is_empty() {
        return "None.".to_owned();
    }
    let mut table = Table::new();
    table.load_style(NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(columns.iter().map(|(heading, _)| heading));
    for item in items {
        let cell = |(_, pointer): &Column| {
            let text = item.pointer(pointer).map_or_else(String::new, |value| word(pointer, value));
            plain(&headline(&text, CELL_LENGTH)).replace('\t', " ")
        };
        table.add_row(columns.iter().map(cell));
    }
    for (column, (_, pointer)) in table.column_iter_mut().zip(columns) {
        column.set_padding((0, 2));
        // An id is there to be copied, so a narrow terminal wraps the other columns.
        if pointer.ends_with("id") {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

/// A line for each field that holds something, nested ones indented.
pub fn details(value: &Value) -> String {
    let lines: Vec<_> = match value {
        Value::Object(fields) => fields.iter().filter_map(|(name, value)| field(name, value)).collect(),
        Value::Array(items) => items.iter().map(|item| format!("- {}", indented(&details(item)))).collect(),
        scalar => vec![word("", scalar)],
    };
    lines.join("\n")
}

/// Further lines are indented, so that a value cannot pass for another field.
fn field(name: &str, value: &Value) -> Option<String> {
    let name = name.replace('\n', " ");
    match value {
        Value::Null => None,
        Value::Array(items) if items.is_empty() => None,
        Value::Object(fields) if fields.is_empty() => Some(format!("{name}: {{}}")),
        Value::Array(_) | Value::Object(_) => Some(format!("{name}:\n  {}", indented(&details(value)))),
        scalar => Some(format!("{name}: {}", indented(&word(&name, scalar)))),
    }
}

fn indented(text: &str) -> String {
    text.replace('\n', "\n  ")
}

fn word(name: &str, value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.to_owned(),
        Value::Number(usd) if name.ends_with("usd") => format!("${:.4}", usd.as_f64().unwrap_or_default()),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
