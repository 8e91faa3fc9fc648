//! A request type's fields in the plainest JSON Schema, for models' tools and for the command's flags.

use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

use crate::memory::{CommitmentStatus, DecisionKind, Salience};

/// Only a type, its words and a description: servers differ in what else of JSON Schema they can follow.
pub fn plain(property: &Value) -> Value {
    let options = property["oneOf"].as_array().into_iter().flatten();
    let chosen = options.clone().find(|option| option["type"] != "null").unwrap_or(property);
    let named = [
        (Salience::name(), Salience::schema()),
        (DecisionKind::name(), DecisionKind::schema()),
        (CommitmentStatus::name(), CommitmentStatus::schema()),
    ];
    let mut plain = match chosen["$ref"].as_str() {
        Some(path) => {
            let words = named.iter().find(|(name, _)| path.rsplit('/').next() == Some(name));
            words.map_or(json!({ "type": "string" }), |(_, schema)| json!(schema))
        }
        None => json!({ "type": chosen["type"].get(0).unwrap_or(&chosen["type"]) }),
    };
    for keyword in ["enum", "description"] {
        if let Some(value) = property.get(keyword).or(chosen.get(keyword)) {
            plain[keyword] = value.clone();
        }
    }
    plain
}
