//! Generates the record's JSON Schema, for editors, from the shapes that loading checks.

use serde_json::{Value, json};

use super::shape::{Field, RECORD, Shape};

pub fn record() -> Value {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Case record",
        "type": "object",
        "required": ["id"],
        "if": { "anyOf": [{ "required": ["member_only"] }, { "required": ["withdrawn"] }] },
        "else": { "required": required(RECORD) },
    });
    schema["properties"] = properties(RECORD);
    schema
}

fn required(fields: &[Field]) -> Vec<&'static str> {
    fields.iter().filter(|field| field.required).map(|field| field.name).collect()
}

fn properties(fields: &[Field]) -> Value {
    let property = |field: &Field| {
        let mut schema = type_of(&field.shape);
        // Null counts as absent.
        if let Some(kind) = schema.get_mut("type").filter(|_| !field.required) {
            *kind = json!([kind, "null"]);
        }
        schema["description"] = field.about.into();
        (field.name, schema)
    };
    fields.iter().map(property).collect()
}

fn type_of(shape: &Shape) -> Value {
    match shape {
        Shape::Any => json!({}),
        Shape::Text => json!({ "type": "string" }),
        Shape::Integer => json!({ "type": "integer" }),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::List(item) => json!({ "type": "array", "items": type_of(item) }),
        Shape::Object(fields) => {
            json!({ "type": "object", "required": required(fields), "properties": properties(fields) })
        }
    }
}
