//! Where recorded answers depart from the specification: in size, by refusal, or under a minimum.

use super::findings::{Finding, FindingKind, Inspection, in_words};
use super::view::{View, as_number};
use super::{Subject, agreement, features, shapes, subjects};
use crate::ErrorKind;
use crate::profile::Profile;
use crate::spec::{Codec, FpConfig, Param, Status, Value, device};
use cl_core::{Layout, Shape};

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
    ///
    /// | Kind | Finds |
    /// |---|---|
    /// | malformed | an answer of the wrong size or form; several device types; an alignment that is no power of 2; a profile, address width, memory type or vendor ID that the specification does not have |
    /// | refused | a refusal of a parameter that the version or a listed extension promises |
    /// | below minimum | a limit, flag, extension or language version that the version and profile require; custom devices are exempt |
    /// | contradiction | text against numeric versions, plain against versioned lists, gaps in atomic orders and scopes, sub-groups against `cl_khr_subgroups`, partitions against compute units, limits of absent features |
    ///
    /// The rules are those of the specification's table of device queries, which is in places stricter
    /// than the conformance tests. A `clinfo` report does not show sizes, so most malformed answers
    /// appear only in a full recording. The profiles that come with cl-info have these findings:
    ///
    /// | Recorded profile | Findings |
    /// |---|---|
    /// | NVIDIA H100 | refuses both semaphore type queries; 32 image arguments for writing, not 64; device-enqueue capabilities in 4 bytes |
    /// | PoCL 3.1 | device-enqueue capabilities in 4 bytes |
    /// | PoCL 7.1 | the same; global variables of 64000 bytes, not 64 KiB; no size for its command buffers' sync devices |
    /// | Oclgrind | four device types; a `printf` buffer of 1 KiB, not 1 MiB |
    /// | Intel CPU, rusticl | none |
    pub fn check(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (platform, devices) in &subjects(self) {
            let empty = empty_everywhere(devices);
            for subject in [platform].into_iter().chain(devices) {
                findings.extend(inspect(subject, self.0.document.layout, &empty));
            }
        }
        findings
    }
}

/// Of the lists that some device of a platform must fill, those that none of `devices` does.
fn empty_everywhere(devices: &[Subject<'_>]) -> Vec<&'static Param> {
    let lists = [
        device::SEMAPHORE_TYPES_KHR.param(),
        device::EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR.param(),
    ];
    let is_filled = |param: &'static Param, device: &Subject<'_>| {
        (device.value)(param).is_ok_and(|value| value != Value::List(Vec::new()))
    };
    lists.into_iter().filter(|param| !devices.iter().any(|it| is_filled(param, it))).collect()
}

fn inspect(
    subject: &Subject<'_>,
    layout: Layout,
    empty_everywhere: &[&'static Param],
) -> Vec<Finding> {
    let is_device = subject.place.device.is_some();
    let view =
        if is_device { View::of_device(subject.entry) } else { View::of_platform(subject.entry) };
    let has_minimums = is_device && view.has_minimums();
    let mut inspection = Inspection::new(view, &subject.place);
    for param in subject.params {
        if inspection.view.brings(param) {
            inspection.check_refusal(param, subject);
            inspection.check_size(param, layout);
            if has_minimums {
                inspection.check_minimum(param);
            }
        }
    }
    if has_minimums {
        inspection.check_computed_minimums();
        agreement::requirements(&mut inspection);
    }
    if is_device {
        shapes::device(&mut inspection);
        agreement::device(&mut inspection);
        features::device(&mut inspection);
        let rule = "at least one device of the platform must list some";
        for &param in empty_everywhere {
            if inspection.view.brings(param) {
                inspection.report_value(FindingKind::BelowMinimum, param, rule);
            }
        }
    } else {
        agreement::platform(&mut inspection);
    }
    inspection.into_findings()
}

impl Inspection<'_> {
    fn check_refusal(&mut self, param: &'static Param, subject: &Subject<'_>) {
        let Err(error) = (subject.value)(param) else { return };
        let promise =
            crate::query::promise(param, self.view.version, self.view.extensions.as_ref());
        if let (ErrorKind::Driver | ErrorKind::Unsupported, Some(promise)) = (error.kind(), promise)
        {
            let status = crate::error::describe(error.status().unwrap_or(Status::INVALID_VALUE));
            let rule = format!("it must be answered, since {promise}");
            self.report(FindingKind::Refused, param, &format!("refused with {status}"), &rule);
        }
    }

    fn check_size(&mut self, param: &'static Param, layout: Layout) {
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
        self.report(FindingKind::Malformed, param, &answer, &rule);
    }

    fn check_minimum(&mut self, param: &'static Param) {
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
            return self.report_value(FindingKind::Contradiction, param, &rule);
        }
        let least = match value {
            Value::Flags(flags) if number & minimum != minimum => {
                Value::Flags(flags.with_number(minimum))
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
        self.report_below(param, &format!("{}{given}", in_words(param, least)));
    }

    fn report_below(&mut self, param: &'static Param, least: &str) {
        let profile = if self.view.is_embedded() { "embedded" } else { "full" };
        let rule =
            format!("the minimum for the {profile} profile of {} is {least}", self.version());
        self.report_value(FindingKind::BelowMinimum, param, &rule);
    }

    /// The minimums that are no single number.
    fn check_computed_minimums(&mut self) {
        let param = device::MAX_MEM_ALLOC_SIZE.param();
        let share = self.get(device::GLOBAL_MEM_SIZE).map(|global| (global / 4).min(1 << 30));
        if let Some((size, share)) = self.get(device::MAX_MEM_ALLOC_SIZE).zip(share)
            && (self.view.floor(param).unwrap_or(0)..share).contains(&size)
        {
            let least = in_words(param, share.to_value());
            self.report_below(param, &format!("{least}: a quarter of global memory, up to 1 GiB"));
        }

        // An embedded device that has 64-bit integers has `long16` too.
        let is_long = self.view.is_embedded() && self.view.lists("cles_khr_int64");
        for (key, long16) in
            [(device::MEM_BASE_ADDR_ALIGN, 1024), (device::MIN_DATA_TYPE_ALIGN_SIZE, 128)]
        {
            let floor = self.view.floor(key.param()).filter(|&floor| is_long && floor > 0);
            if floor
                .zip(self.get(key))
                .is_some_and(|(floor, has)| (floor..long16).contains(&has.into()))
            {
                let least = in_words(key.param(), long16.to_value());
                self.report_below(key.param(), &format!("{least} with cles_khr_int64"));
            }
        }

        let lacks_both = |config: FpConfig, nearest| {
            !config.contains(FpConfig::ROUND_TO_ZERO) && !config.contains(nearest)
        };
        let single = self.get(device::SINGLE_FP_CONFIG).filter(|_| self.view.is_embedded());
        if single.is_some_and(|config| lacks_both(config, FpConfig::ROUND_TO_NEAREST)) {
            self.report_below(
                device::SINGLE_FP_CONFIG.param(),
                "CL_FP_ROUND_TO_ZERO or CL_FP_ROUND_TO_NEAREST",
            );
        }
        let half = self.get(device::HALF_FP_CONFIG);
        if half.is_some_and(|config| {
            lacks_both(config, FpConfig::ROUND_TO_NEAREST | FpConfig::INF_NAN)
        }) {
            let least = "CL_FP_ROUND_TO_ZERO, or CL_FP_ROUND_TO_NEAREST and CL_FP_INF_NAN, with cl_khr_fp16";
            self.report_below(device::HALF_FP_CONFIG.param(), least);
        }
    }
}
