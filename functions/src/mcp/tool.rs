//! How `manage_office` describes itself. Some models' APIs refuse a tool whose schema is a union, so it is one flat
//! object, and the description says which arguments go with which action.

use std::sync::LazyLock;

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::json;
use wire::JsonObject;

use crate::actions::{ACTIONS, Action, Field};

pub const NAME: &str = "manage_office";

const INTRODUCTION: &str = "Works with your organization's Office: its shared memory, the principles that every \
    write is judged by, the decisions that wait for a person, its own agent, and the floor where its agents work.

An action that prepares something changes nothing: give the receipt's confirmation_url to your user, who confirms \
    in a browser, and read the outcome with status and confirmation_id. A write that returns a decision waits for \
    approval. If ask returns the state running, repeat it with the idempotency_key that it returned. A list goes \
    on at next_cursor.

The actions and their arguments (? is optional):";

pub static TOOL: LazyLock<Tool> = LazyLock::new(|| {
    let description = ACTIONS.iter().fold(INTRODUCTION.to_owned(), |text, action| text + &usage(action));
    let mut names: Vec<_> = ACTIONS.iter().map(|action| action.name).collect();
    names.dedup();
    let mut properties = wire::object(&json!({
        "action": { "type": "string", "enum": names },
        "org_id": { "type": "string", "description": "The key's own organization by default." },
        "payload": { "type": "object", "properties": merged(ACTIONS.iter().flat_map(Action::payload_fields)) },
    }));
    properties.extend(merged(ACTIONS.iter().flat_map(Action::fields)));
    let schema = json!({ "type": "object", "properties": properties, "required": ["action"] });
    let hints = ToolAnnotations::with_title("Deskhand Office").open_world(false);
    Tool::new(NAME, description, wire::object(&schema)).with_annotations(hints)
});

fn usage(action: &Action) -> String {
    let name = |field: &Field| format!("{}{}", field.name, if field.required { "" } else { "?" });
    let payload: Vec<_> = action.payload_fields().iter().map(name).collect();
    let payload = (!payload.is_empty()).then(|| format!("payload {{{}}}", payload.join(", ")));
    let arguments: Vec<_> = payload.into_iter().chain(action.fields().iter().map(name)).collect();
    format!("\n- {}({}): {}.", action.name, arguments.join(", "), action.about)
}

/// Fields that share a name have one type, so the first stands for all.
fn merged(fields: impl Iterator<Item = Field>) -> JsonObject {
    let mut properties = JsonObject::new();
    for Field { name, mut schema, range, .. } in fields {
        if schema["type"] == "integer" && *range.end() < u64::MAX {
            (schema["minimum"], schema["maximum"]) = (json!(range.start()), json!(range.end()));
        }
        properties.entry(name).or_insert(schema);
    }
    properties
}
