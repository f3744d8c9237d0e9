//! Answers of which a report shows only a part, such as seven flags of eight.
//!
//! They are not recorded as answers, which would be a guess. They stand beside `info`, as
//! `"partly": {NAME: {"shown": value, "hidden": [names]}}`, for replay, `diff` and `check`.

use crate::profile::document::Entry;
use crate::profile::json::Json;
use crate::profile::values::{from_json, to_json};
use crate::spec::{Param, Value};

const KEY: &str = "partly";

/// Returns false if something else is kept for `param` already.
pub(super) fn keep(entry: &mut Entry, param: &Param, value: &Value, hidden: Vec<String>) -> bool {
    let hidden = Json::Array(hidden.into_iter().map(Json::String).collect());
    let kept = Json::object([("shown", to_json(value)), ("hidden", hidden)]);
    if let Some(earlier) = find(entry, param) {
        return *earlier == kept;
    }
    let member = (param.name.to_owned(), kept);
    match entry.unknown.beside.iter_mut().find(|member| member.0 == KEY) {
        Some((_, Json::Object(members))) => members.push(member),
        _ => entry.unknown.beside.push((KEY.to_owned(), Json::Object(vec![member]))),
    }
    true
}

/// What is known of an unrecorded answer, and which of its bits are not: all, unless it is flags.
pub(in crate::profile) fn shown(entry: &Entry, param: &Param) -> Option<(Value, i128)> {
    let kept = find(entry, param).filter(|_| !entry.answers.contains_key(&param.index))?;
    let part = |key| from_json(&param.shape, member(kept, key)?.clone()).ok();
    let hidden = if let Some(Value::Flags(flags)) = part("hidden") { flags.number } else { -1 };
    let fits = |value: &Value| cl_core::encode(&param.shape, value, super::draft::LAYOUT).is_ok();
    Some((part("shown").filter(fits)?, hidden))
}

fn find<'a>(entry: &'a Entry, param: &Param) -> Option<&'a Json> {
    member(&entry.unknown.beside.iter().find(|member| member.0 == KEY)?.1, param.name)
}

fn member<'a>(json: &'a Json, key: &str) -> Option<&'a Json> {
    let Json::Object(members) = json else { return None };
    members.iter().find(|member| member.0 == key).map(|member| &member.1)
}
