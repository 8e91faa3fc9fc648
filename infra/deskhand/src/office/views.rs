//! What a person is shown of each action's answer.

use functions::actions::Action;
use serde_json::{Value, json};

use crate::terminal::{Column, details, table};

const DECISIONS: &[Column] =
    &[("ID", "/ref/id"), ("STATUS", "/status"), ("RAISED", "/created_at"), ("TITLE", "/title")];
const CONVERSATIONS: &[Column] = &[("ID", "/id"), ("UPDATED", "/updated_at"), ("TITLE", "/title")];
const RECORDS: &[Column] =
    &[("ID", "/id"), ("KIND", "/kind"), ("STATUS", "/status"), ("TITLE", "/title"), ("TEXT", "/body_text")];
const PRINCIPLES: &[Column] =
    &[("ID", "/id"), ("TITLE", "/title"), ("APPLIES TO", "/applies_to"), ("CONSTRAINT", "/constraint_spec")];
const SOURCES: &[Column] = &[("SOURCE", "/name"), ("LINK", "/link/state"), ("REASON", "/link/reason")];
const AGENTS: &[Column] = &[
    ("AGENT", "/name"),
    ("STATUS", "/status"),
    ("SPEND", "/spend/usd"),
    ("TASK", "/task/title"),
    ("ERROR", "/error/message"),
];

pub fn layout(action: &Action, answer: &Value) -> String {
    match action.name {
        "list_decisions" => table(DECISIONS, &answer["items"]),
        "list_conversations" => table(CONVERSATIONS, &answer["items"]),
        "list_memory" | "search_memory" => table(RECORDS, &answer["items"]),
        "list_principles" => table(PRINCIPLES, &answer["items"]),
        "read_floor" if answer["sources"] == json!([]) => {
            "No gateway or connector is on the floor.".to_owned()
        }
        "read_floor" => {
            let (sources, agents) = (table(SOURCES, &answer["sources"]), table(AGENTS, &answer["agents"]));
            format!("As of {}\n\n{sources}\n\n{agents}", details(&answer["as_of"]))
        }
        "get_conversation" => conversation(answer),
        "get_source_artifact" => {
            let mut about = answer.clone();
            let content = about["content"].take();
            format!("{}\n\n{}", details(&about), details(&content))
        }
        _ if action.capability().is_some() && answer["result"].is_object() => details(&answer["result"]),
        _ => details(answer),
    }
}

/// What to do next, if there is anything.
pub fn advice(action: &Action, answer: &Value) -> Option<String> {
    if let Some(cursor) = answer["next_cursor"].as_str() {
        let or_all = if action.name.starts_with("list_") { "--all, or " } else { "" };
        return Some(format!("For more, add {or_all}--cursor {cursor}"));
    }
    answer["decision"]["id"].as_str().map(approval)
}

pub fn approval(decision: &str) -> String {
    format!("This waits for approval: deskhand office approve {decision} --open")
}

fn conversation(answer: &Value) -> String {
    let mut turn = answer["turn"].clone();
    // Unless it is still being written, it is the last message.
    if let Some(fields) = turn.as_object_mut().filter(|fields| fields["state"] != "running") {
        fields.retain(|name, _| name != "output");
    }
    let about =
        json!({ "id": answer["id"], "title": answer["title"], "turn": turn, "events": answer["events"] });
    let said = |message: &Value| details(&json!({ details(&message["role"]): message["content"] }));
    let messages = answer["messages"].as_array().into_iter().flatten().map(said);
    [details(&about)].into_iter().chain(messages).collect::<Vec<_>>().join("\n\n")
}
