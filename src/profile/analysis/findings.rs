//! Departures from the specification, and what collects them.

use super::Place;
use super::view::View;
use crate::Reading;
use crate::spec::{Info, Key, Param, Value};
use std::fmt;

/// One departure from the OpenCL specification. It displays on one line, without its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The platform or device that answered.
    pub place: Place,
    /// What was asked.
    pub param: &'static Param,
    /// What sort of departure it is.
    pub kind: FindingKind,
    /// What the driver answered, in words.
    pub answer: String,
    /// What the specification asks for.
    pub rule: String,
}

/// The sorts of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// The answer does not have the size or form of its type, or is not among its allowed values.
    Malformed,
    /// The version or an extension promises an answer, and the driver gives none.
    Refused,
    /// The answer is less than the device's version and profile require.
    BelowMinimum,
    /// The answer contradicts another.
    Contradiction,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}, but {}", self.param.name, self.answer, self.rule)
    }
}

/// One platform or device under check, with what has been found so far.
pub(super) struct Inspection<'a> {
    pub view: View<'a>,
    place: &'a Place,
    findings: Vec<Finding>,
}

impl<'a> Inspection<'a> {
    pub(super) fn new(view: View<'a>, place: &'a Place) -> Self {
        Self { view, place, findings: Vec::new() }
    }

    /// The answer, if the specification has a say in it.
    pub(super) fn get<F, T: Info>(&self, key: Key<F, T>) -> Option<T> {
        self.view.get(key).filter(|_| self.view.brings(key.param()))
    }

    pub(super) fn report(
        &mut self,
        kind: FindingKind,
        param: &'static Param,
        answer: &str,
        rule: &str,
    ) {
        let [answer, rule] = [answer, rule].map(|text| cl_core::escape(text).into_owned());
        self.findings.push(Finding { place: self.place.clone(), param, kind, answer, rule });
    }

    /// A finding whose answer is the parameter's value.
    pub(super) fn report_value(&mut self, kind: FindingKind, param: &'static Param, rule: &str) {
        if let Some(value) = self.view.value(param) {
            self.report(kind, param, &in_words(param, value), rule);
        }
    }

    /// Such as `OpenCL 3.0`.
    pub(super) fn version(&self) -> String {
        let version = self.view.version.unwrap_or_default();
        format!("OpenCL {}.{}", version.major(), version.minor())
    }

    /// In the order of the spec file.
    pub(super) fn into_findings(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(|finding| finding.param.index);
        self.findings
    }
}

pub(super) fn in_words(param: &'static Param, value: Value) -> String {
    Reading::new(param, Ok(value)).to_string()
}
