//! Answers of which a report shows only a part, such as seven flags of eight.
//!
//! They are not recorded as answers, which would be a guess. They stand beside `info`, as
//! `"partly": {NAME: {"shown": value, "hidden": [names]}}`, for replay, `diff` and `check`.

use super::json::{Json, Members, take};
use super::values::{from_json, to_json};
use crate::spec::{Param, Value};
use cl_core::Layout;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PartlyShown {
    pub param: &'static Param,
    pub shown: Value,
    /// The names of the flags or fields that the report left out.
    hidden: Vec<String>,
    unknown: Members,
}

impl PartlyShown {
    pub(super) fn new(param: &'static Param, shown: Value, hidden: Vec<String>) -> Self {
        Self { param, shown, hidden, unknown: Members::new() }
    }

    /// The bits that the report left out, if the answer is made of flags.
    pub(super) fn hidden_flags(&self) -> Option<i128> {
        match from_json(&self.param.shape, self.hidden_json()) {
            Ok(Value::Flags(flags)) => Some(flags.number()),
            _ => None,
        }
    }

    /// `None` if `json` is not of this form, or its value does not fit the parameter.
    pub(super) fn from_json(param: &'static Param, json: Json, layout: Layout) -> Option<Self> {
        let Json::Object(mut members) = json else { return None };
        let shown = from_json(&param.shape, take(&mut members, "shown")?).ok()?;
        cl_core::encode(&param.shape, &shown, layout).ok()?;
        let Json::Array(hidden) = take(&mut members, "hidden")? else { return None };
        let name = |json| if let Json::String(name) = json { Some(name) } else { None };
        let hidden = hidden.into_iter().map(name).collect::<Option<_>>()?;
        Some(Self { param, shown, hidden, unknown: members })
    }

    pub(super) fn to_json(&self) -> Json {
        let known = [("shown", to_json(&self.shown)), ("hidden", self.hidden_json())];
        let known = known.into_iter().map(|(key, json)| (key.to_owned(), json));
        Json::Object(known.chain(self.unknown.iter().cloned()).collect())
    }

    fn hidden_json(&self) -> Json {
        Json::Array(self.hidden.iter().cloned().map(Json::String).collect())
    }
}
