//! Where recorded answers depart from the specification: in size, by refusal, or under a minimum.

use super::view::{View, as_number};
use super::{Place, Subject, agreement, subjects};
use crate::profile::Profile;
use crate::spec::{FpConfig, Info, Key, Param, Status, Symbol, Value, device};
use crate::{ErrorKind, Reading};
use cl_core::{Layout, Shape};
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
    /// The answer does not have the size or form of its type.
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

impl Profile {
    /// Where its platforms and devices depart from the specification. For this machine's, call it
    /// on [`Profile::record`].
    ///
    /// It judges only parameters that a device's version or extensions define, and nothing that a
    /// partial profile does not record. Minimums do not bind custom devices.
    ///
    /// ```
    /// for finding in cl_info::profile::Profile::record()?.check() {
    ///     println!("{}: {finding}", finding.place);
    /// }
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    pub fn check(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (platform, devices) in &subjects(self) {
            for subject in [platform].into_iter().chain(devices) {
                findings.extend(Judge::findings(subject, self.0.document.layout));
            }
        }
        findings
    }
}

pub(super) struct Judge<'a> {
    pub view: View<'a>,
    place: &'a Place,
    findings: Vec<Finding>,
}

impl<'a> Judge<'a> {
    fn findings(subject: &'a Subject<'_>, layout: Layout) -> Vec<Finding> {
        let is_device = subject.place.device.is_some();
        let view = if is_device {
            View::of_device(subject.entry)
        } else {
            View::of_platform(subject.entry)
        };
        let mut judge = Self { view, place: &subject.place, findings: Vec::new() };
        let has_minimums = is_device && judge.view.has_minimums();
        for param in subject.params {
            if judge.view.brings(param) {
                judge.refusal(param, subject);
                judge.size(param, layout);
                if has_minimums {
                    judge.minimum(param);
                }
            }
        }
        if has_minimums {
            judge.computed_minimums();
            agreement::requirements(&mut judge);
        }
        if is_device {
            agreement::device(&mut judge)
        } else {
            agreement::platform(&mut judge)
        }
        judge.findings.sort_by_key(|finding| finding.param.index);
        judge.findings
    }

    /// The answer, if the specification has a say in it.
    pub(super) fn get<F, T: Info>(&self, key: Key<F, T>) -> Option<T> {
        self.view.get(key).filter(|_| self.view.brings(key.param()))
    }

    pub(super) fn find(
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
    pub(super) fn find_value(&mut self, kind: FindingKind, param: &'static Param, rule: &str) {
        if let Some(value) = self.view.value(param) {
            self.find(kind, param, &in_words(param, value), rule);
        }
    }

    /// Such as `OpenCL 3.0`.
    pub(super) fn version(&self) -> String {
        let version = self.view.version.unwrap_or_default();
        format!("OpenCL {}.{}", version.major(), version.minor())
    }

    fn refusal(&mut self, param: &'static Param, subject: &Subject<'_>) {
        let Err(error) = (subject.value)(param) else { return };
        let promise =
            crate::query::promise(param, self.view.version, self.view.extensions.as_ref());
        if let (ErrorKind::Driver | ErrorKind::Unsupported, Some(promise)) = (error.kind(), promise)
        {
            let status = crate::error::describe(error.status().unwrap_or(Status::INVALID_VALUE));
            let rule = format!("it must be answered, since {promise}");
            self.find(FindingKind::Refused, param, &format!("refused with {status}"), &rule);
        }
    }

    fn size(&mut self, param: &'static Param, layout: Layout) {
        let Some(recorded) = self.view.entry.answers.get(&param.index) else { return };
        let (size, c_type) = (param.shape.size(layout), param.c_type);
        let is_text = matches!(param.shape, Shape::Text | Shape::Words(_));
        let answer = match (&recorded.outcome, &recorded.raw) {
            (Err(fault), _) if fault.status == Status::SUCCESS => fault
                .message
                .rsplit_once("got ")
                .map_or(&*fault.message, |parts| parts.1)
                .to_owned(),
            (Ok(_), Some(raw)) if param.shape.is_scalar() && raw.len() != size => {
                format!("{} bytes ({})", raw.len(), cl_core::to_hex(raw))
            }
            (Ok(_), Some(raw)) if is_text && !raw.contains(&0) => {
                format!("{} bytes with no NUL", raw.len())
            }
            _ => return,
        };
        let rule = match param.shape {
            _ if answer.starts_with("success") => {
                "a query that succeeds gives its answer and the answer's size".to_owned()
            }
            _ if is_text => "a string ends with a NUL, which its size counts".to_owned(),
            Shape::Uuid | Shape::Luid => format!("{c_type} has {size} bytes"),
            shape if shape.is_array() => {
                format!(
                    "the size of {c_type} is a multiple of {} bytes",
                    shape.element_size(layout)
                )
            }
            _ => format!("{c_type} has {size} bytes"),
        };
        self.find(FindingKind::Malformed, param, &answer, &rule);
    }

    fn minimum(&mut self, param: &'static Param) {
        let Some(value) = self.view.value(param) else { return };
        let Some((number, (minimum, has_feature))) =
            as_number(&value).zip(self.view.minimum(param))
        else {
            return;
        };
        let condition = self.view.condition(param);
        // Earlier versions leave these answers open.
        if let Some(condition) =
            condition.filter(|_| !has_feature && number != 0 && self.view.is_at_least(3, 0))
        {
            let rule = format!("it must be 0 where {} reports no support", condition.name);
            return self.find_value(FindingKind::Contradiction, param, &rule);
        }
        let least = match value {
            Value::Flags(flags) if number & minimum != minimum => {
                Value::Flags(Symbol { number: minimum, ..flags })
            }
            Value::Bool(false) if minimum > 0 => Value::Bool(true),
            Value::Integer(_) | Value::List(_) if number < minimum => Value::Integer(minimum),
            _ => return,
        };
        let given = match condition {
            Some(condition) if condition == param => " unless it is 0".to_owned(),
            Some(condition) => format!(" with {}", condition.name),
            None => String::new(),
        };
        self.below(param, &format!("{}{given}", in_words(param, least)));
    }

    fn below(&mut self, param: &'static Param, least: &str) {
        let profile = if self.view.is_embedded() { "embedded" } else { "full" };
        let rule =
            format!("the minimum for the {profile} profile of {} is {least}", self.version());
        self.find_value(FindingKind::BelowMinimum, param, &rule);
    }

    /// The minimums that are no single number.
    fn computed_minimums(&mut self) {
        let param = device::MAX_MEM_ALLOC_SIZE.param();
        let share = self.get(device::GLOBAL_MEM_SIZE).map(|global| (global / 4).min(1 << 30));
        if let Some((size, share)) = self.get(device::MAX_MEM_ALLOC_SIZE).zip(share)
            && (self.view.floor(param).unwrap_or(0)..share).contains(&size)
        {
            let least = in_words(param, share.to_value());
            self.below(param, &format!("{least}: a quarter of global memory, up to 1 GiB"));
        }

        let lacks_both = |config: FpConfig, nearest| {
            !config.contains(FpConfig::ROUND_TO_ZERO) && !config.contains(nearest)
        };
        let single = self.get(device::SINGLE_FP_CONFIG).filter(|_| self.view.is_embedded());
        if single.is_some_and(|config| lacks_both(config, FpConfig::ROUND_TO_NEAREST)) {
            self.below(
                device::SINGLE_FP_CONFIG.param(),
                "CL_FP_ROUND_TO_ZERO or CL_FP_ROUND_TO_NEAREST",
            );
        }
        let half = self.get(device::HALF_FP_CONFIG);
        if half.is_some_and(|config| {
            lacks_both(config, FpConfig::ROUND_TO_NEAREST | FpConfig::INF_NAN)
        }) {
            let least = "CL_FP_ROUND_TO_ZERO, or CL_FP_ROUND_TO_NEAREST and CL_FP_INF_NAN, with cl_khr_fp16";
            self.below(device::HALF_FP_CONFIG.param(), least);
        }
    }
}

fn in_words(param: &'static Param, value: Value) -> String {
    Reading::new(param, Ok(value)).to_string()
}
