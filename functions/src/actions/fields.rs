//! An action's fields, read off the schemas of the types that its route parses.

use std::ops::RangeInclusive;

use serde_json::{Value, json};
use utoipa::{IntoParams, PartialSchema};
use wire::schema::plain;

use super::{Action, IDEMPOTENCY_KEY, Input};

pub struct Field {
    pub name: String,
    /// Whether the caller has to give it.
    pub required: bool,
    /// A type, its words and a description.
    pub schema: Value,
    /// For an integer.
    pub range: RangeInclusive<u64>,
}

impl Field {
    pub fn new(name: &str, required: bool, property: &Value) -> Self {
        let range =
            property["minimum"].as_u64().unwrap_or(0)..=property["maximum"].as_u64().unwrap_or(u64::MAX);
        Self { name: name.to_owned(), required, schema: plain(property), range }
    }

    pub fn words(&self) -> Vec<&str> {
        self.schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }
}

impl Action {
    /// Its arguments, but for the `payload` of a write.
    pub fn fields(&self) -> Vec<Field> {
        let own = match self.input {
            Input::Query(fields) | Input::Body(fields) => fields(),
            Input::Confirmation | Input::Payload(_) => vec![idempotency_key()],
        };
        self.ids().map(id).chain(own).collect()
    }

    /// Empty unless it is a write.
    pub fn payload_fields(&self) -> Vec<Field> {
        self.capability()
            .map(|capability| properties(&json!(capability.payload_schema())))
            .unwrap_or_default()
    }
}

pub(super) fn query<T: IntoParams>() -> Vec<Field> {
    let parameters = json!(T::into_params(|| None));
    let field = |parameter: &Value| {
        let mut property = parameter["schema"].clone();
        if let Some(description) = parameter.get("description") {
            property["description"] = description.clone();
        }
        Field::new(parameter["name"].as_str().unwrap_or_default(), parameter["required"] == true, &property)
    };
    parameters.as_array().into_iter().flatten().map(field).collect()
}

pub(super) fn body<T: PartialSchema>() -> Vec<Field> {
    let optional_key = |field: Field| if field.name == IDEMPOTENCY_KEY { idempotency_key() } else { field };
    properties(&json!(T::schema())).into_iter().map(optional_key).collect()
}

/// The required ones first.
fn properties(schema: &Value) -> Vec<Field> {
    let required =
        |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
    let properties = schema["properties"].as_object().into_iter().flatten();
    let mut fields: Vec<_> =
        properties.map(|(name, property)| Field::new(name, required(name), property)).collect();
    fields.sort_by_key(|field| !field.required);
    fields
}

fn id(name: &str) -> Field {
    if name != "decision_source" {
        return Field::new(name, true, &json!({ "type": "string" }));
    }
    Field::new(name, false, &json!(wire::decisions::DecisionSource::schema()))
}

fn idempotency_key() -> Field {
    let description =
        "Repeating a request under the same key does nothing twice. One is made if you give none.";
    Field::new(IDEMPOTENCY_KEY, false, &json!({ "type": "string", "description": description }))
}
