//! The tools that the model is offered, and how a call to one is read.

use std::sync::LazyLock;

use genai::chat::{Tool, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};
use wire::{
    Problem,
    actions::{Capability, Proposal},
    request,
    schema::plain,
    text::{Id, Note, headline},
    word,
};

pub enum Use {
    Search(Search),
    Source(Source),
    Floor,
    Propose(Box<Proposal>),
}

/// Finds decisions, commitments, learnings and source artifacts by their words, best first.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub query: Note,
}

/// Reads a source artifact, a part at a time.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub id: Id,
    /// The `next_offset` of the part before.
    pub offset: Option<usize>,
}

/// A gateway's requests come from a gateway only.
fn capabilities() -> impl Iterator<Item = Capability> {
    Capability::ALL.iter().copied().filter(|capability| *capability != Capability::GatewayApproval)
}

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let floor = "Reads the floor: each agent's id, status, task, error and spend, and what today has cost.";
    let reading = [
        tool("search_memory", json!(Search::schema())),
        tool("get_source_artifact", json!(Source::schema())),
        tool("read_floor", json!({ "description": floor, "type": "object", "properties": {} })),
    ];
    let writing =
        capabilities().map(|capability| tool(&word(capability), json!(capability.payload_schema())));
    reading.into_iter().chain(writing).collect()
});

fn tool(name: &str, mut schema: Value) -> Tool {
    let description = schema.as_object_mut().and_then(|schema| schema.remove("description"));
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.values_mut().for_each(|property| *property = plain(property));
    }
    Tool::new(name)
        .with_description(description.as_ref().and_then(Value::as_str).unwrap_or(name))
        .with_schema(schema)
}

pub fn read(call: &ToolCall) -> Result<Use, Problem> {
    let arguments = match &call.fn_arguments {
        Value::Object(_) => call.fn_arguments.clone(),
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        _ => return Err(Problem::invalid("arguments", "must be one valid JSON object")),
    };
    match call.fn_name.as_str() {
        "search_memory" => request::value(arguments).map(Use::Search),
        "get_source_artifact" => request::value(arguments).map(Use::Source),
        "read_floor" => Ok(Use::Floor),
        name => {
            let capability = capabilities().find(|capability| word(capability) == name);
            let capability =
                capability.ok_or_else(|| Problem::not_found(&format!("tool as {}", headline(name, 80))))?;
            Ok(Use::Propose(capability.with(arguments)?.into()))
        }
    }
}
