//! One answer, to and from JSON.

use super::json::{Json, take};
use crate::spec::{Object, Symbol, Uuid, Value};
use cl_core::{Names, Shape, Width, from_hex, nearest};

pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::None => Json::Null,
        Value::Bool(flag) => Json::Bool(*flag),
        Value::Integer(number) => Json::Integer(*number),
        Value::Flags(flags) => {
            Json::Array(flags.flag_names().into_iter().map(Json::String).collect())
        }
        Value::List(items) => Json::Array(items.iter().map(to_json).collect()),
        Value::Record(fields) => {
            let mut members: Vec<_> =
                fields.iter().map(|(name, value)| (name.to_string(), to_json(value))).collect();
            members.sort_by_key(|member| member.0 != "name");
            Json::Object(members)
        }
        text => Json::String(text.to_string()),
    }
}

/// Reads `json` as `shape`. Whether the numbers fit is left to the encoder.
/// An error starts with the place inside the value, if it is not the whole.
pub(super) fn from_json(shape: &Shape, json: Json) -> Result<Value, String> {
    // Lists may hold thousands of numbers, which need no words for an error.
    if let (Shape::Integer(_), Json::Integer(number)) = (shape, &json) {
        return Ok(Value::Integer(*number));
    }
    let got = json.brief();
    let mismatch = || format!(": expected {}, got {got}", expectation(shape));
    Ok(match (*shape, json) {
        (Shape::Bool, Json::Bool(flag)) => Value::Bool(flag),
        (Shape::Text | Shape::Name, Json::String(text)) => Value::Text(text.trim().to_owned()),
        (Shape::Verbatim, Json::String(text)) => Value::Text(text),
        (Shape::Version, Json::String(text)) => {
            Value::Version(text.parse().map_err(|_| mismatch())?)
        }
        (Shape::Enum(names), Json::String(name)) => {
            Value::Enum(Symbol::new(number(names, &name)?, names))
        }
        (Shape::Flags(names), Json::Array(items)) => {
            let bits = each(items, |item| match item {
                Json::String(name) => number(names, &name),
                other => Err(format!(": expected a flag's name, got {}", other.brief())),
            })?;
            Value::Flags(Symbol::new(bits.into_iter().fold(0, |all, bit| all | bit), names))
        }
        (Shape::Uuid, Json::String(text)) => {
            let bytes = from_hex(&text.replace('-', "")).and_then(|bytes| bytes.try_into().ok());
            Value::Uuid(Uuid::from_bytes(bytes.ok_or_else(mismatch)?))
        }
        (Shape::Luid, Json::String(text)) => Value::Bytes(
            from_hex(&text.replace('-', ""))
                .filter(|bytes| bytes.len() == 8)
                .ok_or_else(mismatch)?,
        ),
        (Shape::Handle | Shape::Partition(_), Json::Null) => Value::None,
        (Shape::Handle, Json::String(text)) => Value::Object(object(&text).ok_or_else(mismatch)?),
        (Shape::Words(_), Json::Array(items)) => list(&Shape::Text, items)?,
        (Shape::Strings, Json::Array(items)) => list(&Shape::Verbatim, items)?,
        (Shape::List(element) | Shape::Terminated(element), Json::Array(items)) => {
            list(element, items)?
        }
        (Shape::Record(fields), Json::Object(members)) => {
            record(fields.iter().map(|field| (field.name, field.shape)), members)?
        }
        (Shape::Partition(scheme), Json::Object(members)) => {
            record(partition_fields(scheme), members)?
        }
        _ => return Err(mismatch()),
    })
}

pub(super) fn partition_fields(scheme: &Shape) -> [(&'static str, Shape); 2] {
    [("scheme", *scheme), ("arguments", Shape::List(&Shape::Integer(Width::Isize)))]
}

fn each<T>(items: Vec<Json>, read: impl Fn(Json) -> Result<T, String>) -> Result<Vec<T>, String> {
    let placed = items.into_iter().enumerate();
    placed.map(|(index, item)| read(item).map_err(|cause| format!("[{index}]{cause}"))).collect()
}

fn list(element: &Shape, items: Vec<Json>) -> Result<Value, String> {
    each(items, |item| from_json(element, item)).map(Value::List)
}

fn record(
    fields: impl IntoIterator<Item = (&'static str, Shape)>,
    mut members: Vec<(String, Json)>,
) -> Result<Value, String> {
    let field = |(name, shape): (&'static str, Shape)| {
        let json =
            take(&mut members, name).ok_or_else(|| format!(": the field {name:?} is missing"))?;
        Ok((name, from_json(&shape, json).map_err(|cause| format!(".{name}{cause}"))?))
    };
    let values = fields.into_iter().map(field).collect::<Result<_, String>>()?;
    match members.first() {
        Some((extra, _)) => Err(format!(": this struct has no field {extra:?}")),
        None => Ok(Value::Record(values)),
    }
}

fn number(names: &Names, name: &str) -> Result<i128, String> {
    let (sign, digits) = name.strip_prefix('-').map_or((1, name), |rest| (-1, rest));
    let hex = digits.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    names.number_of(name).or(hex.map(|number| sign * i128::from(number))).ok_or_else(|| {
        let known = names.entries.iter().map(|entry| entry.0);
        match nearest(name, known.clone()) {
            Some(meant) => format!(": unknown name {name:?}; did you mean {meant}?"),
            None => format!(
                ": unknown name {name:?}; expected \"0x…\" or one of {}",
                known.collect::<Vec<_>>().join(", ")
            ),
        }
    })
}

fn object(text: &str) -> Option<Object> {
    match text {
        "platform" => Some(Object::Platform),
        "other" => Some(Object::Other),
        _ => text.strip_prefix("device ")?.parse().ok().map(Object::Device),
    }
}

fn expectation(shape: &Shape) -> &'static str {
    match shape {
        Shape::Bool => "true or false",
        Shape::Integer(_) => "a whole number",
        Shape::Version => "a version such as \"3.0.0\"",
        Shape::Flags(_) => "an array of flag names",
        Shape::Enum(_) => "a constant's name",
        Shape::Handle => "null, \"platform\", \"device N\" or \"other\"",
        Shape::Uuid => "a UUID of 32 hex digits",
        Shape::Luid => "a string of 16 hex digits",
        Shape::Text | Shape::Verbatim | Shape::Name | Shape::Bytes => "a string",
        Shape::Words(_) | Shape::Strings => "an array of strings",
        Shape::List(_) | Shape::Terminated(_) | Shape::Pairs(_) => "an array",
        Shape::Partition(_) => "null or an object",
        Shape::Record(_) => "an object",
    }
}
