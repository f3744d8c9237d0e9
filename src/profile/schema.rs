//! The JSON Schema of a profile, from the spec.

use super::document::{FORMAT, WIDEST};
use super::json::{Json, Members};
use super::values::partition_fields;
use crate::spec::{Family, Param, device, platform};
use cl_core::{Names, Shape};

/// A JSON Schema (draft 2020-12) for profiles, with which an editor can complete and check one.
pub fn json_schema() -> String {
    let constants = |values: Vec<Json>| Json::object([("enum", Json::Array(values))]);
    let fault = object(vec![("code", typed("integer")), ("message", typed("string"))], &["code"]);
    let entry = |params: &[Param], devices: Option<Json>| {
        let by_name = |values: Json| {
            Json::object([("type", "object".into()), ("additionalProperties", values)])
        };
        let required = if devices.is_some() { &["info", "devices"][..] } else { &["info"] };
        let mut members = vec![
            ("info", object(params.iter().flat_map(properties).collect(), &[])),
            ("errors", by_name(fault.clone())),
            (
                "partly",
                by_name(object(vec![("hidden", array(typed("string")))], &["shown", "hidden"])),
            ),
            ("raw", by_name(pattern("^([0-9a-fA-F]{2})*$"))),
        ];
        members.extend(devices.map(|devices| ("devices", devices)));
        object(members, required)
    };
    let devices = array(entry(device::Family::PARAMS, None));
    let profile = object(
        vec![
            ("format", constants((1..=FORMAT).map(Json::Integer).collect())),
            ("pointer_width", constants(vec![Json::Integer(32), Json::Integer(64)])),
            ("endian", constants(vec!["little".into(), "big".into()])),
            ("partial", typed("boolean")),
            ("platforms", array(entry(platform::Family::PARAMS, Some(devices)))),
        ],
        &["format", "platforms"],
    );
    let heading =
        [("$schema", "https://json-schema.org/draft/2020-12/schema"), ("title", "cl-info profile")];
    annotated(&heading, profile).pretty()
}

fn properties(param: &Param) -> impl Iterator<Item = (&'static str, Json)> {
    let names = std::iter::once(param.name).chain(param.aliases.iter().copied());
    names.map(|name| (name, annotated(&[("description", param.doc)], schema(&param.shape))))
}

fn schema(shape: &Shape) -> Json {
    match *shape {
        Shape::Bool => typed("boolean"),
        Shape::Integer(width) => {
            let range = width.range(WIDEST);
            let (least, most) = (Json::Integer(*range.start()), Json::Integer(*range.end()));
            Json::object([("type", "integer".into()), ("minimum", least), ("maximum", most)])
        }
        Shape::Version => pattern(r"^[0-9]+\.[0-9]+(\.[0-9]+)?$"),
        Shape::Flags(names) => array(symbol(names)),
        Shape::Enum(names) => symbol(names),
        Shape::Handle => either(typed("null"), pattern("^(platform|other|device [0-9]+)$")),
        Shape::Uuid => pattern("^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$"),
        Shape::Luid => pattern("^(-?[0-9a-fA-F]){16}$"),
        Shape::Text | Shape::Verbatim | Shape::Name | Shape::Bytes => typed("string"),
        Shape::Words(_) | Shape::Strings => array(typed("string")),
        Shape::List(element) | Shape::Terminated(element) | Shape::Pairs(element) => {
            array(schema(element))
        }
        Shape::Partition(scheme) => either(typed("null"), record(partition_fields(scheme))),
        Shape::Record(fields) => record(fields.iter().map(|field| (field.name, field.shape))),
    }
}

fn symbol(names: &Names) -> Json {
    let known = names.entries.iter().map(|entry| entry.0.into()).collect();
    either(Json::object([("enum", Json::Array(known))]), pattern("^-?0x[0-9a-fA-F]+$"))
}

fn record(fields: impl IntoIterator<Item = (&'static str, Shape)>) -> Json {
    let members: Vec<_> = fields.into_iter().map(|(name, shape)| (name, schema(&shape))).collect();
    let required: Vec<&str> = members.iter().map(|member| member.0).collect();
    object(members, &required)
}

fn object(members: Vec<(&str, Json)>, required: &[&str]) -> Json {
    let members: Members = members.into_iter().map(|(key, json)| (key.to_owned(), json)).collect();
    let required = Json::Array(required.iter().map(|&key| key.into()).collect());
    Json::object([
        ("type", "object".into()),
        ("required", required),
        ("properties", Json::Object(members)),
    ])
}

fn annotated(notes: &[(&str, &str)], mut schema: Json) -> Json {
    if let Json::Object(members) = &mut schema {
        members.splice(..0, notes.iter().map(|&(key, text)| (key.to_owned(), text.into())));
    }
    schema
}

fn typed(name: &str) -> Json {
    Json::object([("type", name.into())])
}

fn pattern(expression: &str) -> Json {
    Json::object([("type", "string".into()), ("pattern", expression.into())])
}

fn array(items: Json) -> Json {
    Json::object([("type", "array".into()), ("items", items)])
}

fn either(one: Json, other: Json) -> Json {
    Json::object([("anyOf", Json::Array(vec![one, other]))])
}
