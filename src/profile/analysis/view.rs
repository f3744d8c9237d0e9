//! One platform's or device's recorded answers, and what the specification asks of it.

use crate::profile::document::Entry;
use crate::spec::{
    DeviceType, Extensions, Family, Info, Key, Param, Value, Version, device, platform,
};

#[derive(Clone)]
pub(in crate::profile) struct View<'a> {
    pub entry: &'a Entry,
    pub version: Option<Version>,
    pub extensions: Option<Extensions>,
}

impl<'a> View<'a> {
    pub(in crate::profile) fn of_platform(entry: &'a Entry) -> Self {
        Self::new(entry, platform::VERSION, platform::EXTENSIONS)
    }

    pub(in crate::profile) fn of_device(entry: &'a Entry) -> Self {
        Self::new(entry, device::VERSION, device::EXTENSIONS)
    }

    fn new<F>(
        entry: &'a Entry,
        version: Key<F, crate::spec::VersionText>,
        extensions: Key<F, Extensions>,
    ) -> Self {
        let bare = Self { entry, version: None, extensions: None };
        Self {
            entry,
            version: bare.get(version).and_then(|text| text.number()),
            extensions: bare.get(extensions),
        }
    }

    /// The recorded value, or what a report shows of it.
    pub(in crate::profile) fn value(&self, param: &Param) -> Option<Value> {
        match self.entry.answers.get(&param.index) {
            Some(answer) => answer.outcome.clone().ok(),
            None => self.entry.partly_shown(param).map(|part| part.shown.clone()),
        }
    }

    pub(in crate::profile) fn get<F, T: Info>(&self, key: Key<F, T>) -> Option<T> {
        T::from_value(self.value(key.param())?)
    }

    pub(in crate::profile) fn lists(&self, extension: &str) -> bool {
        self.extensions.as_ref().is_some_and(|all| all.contains(extension))
    }

    /// Whether its version or one of its extensions defines `param`.
    pub(in crate::profile) fn brings(&self, param: &Param) -> bool {
        param.since.is_some_and(|since| self.is_at_least(since.major(), since.minor()))
            || param.extensions.iter().any(|name| self.lists(name))
    }

    pub(in crate::profile) fn is_at_least(&self, major: u16, minor: u16) -> bool {
        self.version.unwrap_or_default().max(Version::new(1, 0, 0)) >= Version::new(major, minor, 0)
    }

    pub(in crate::profile) fn is_embedded(&self) -> bool {
        self.get(device::PROFILE).is_some_and(|profile| profile == "EMBEDDED_PROFILE")
    }

    /// Whether it is known to be a device that the minimums bind.
    pub(in crate::profile) fn has_minimums(&self) -> bool {
        self.version.is_some()
            && self.get(device::PROFILE).is_some()
            && self.get(device::DEVICE_TYPE).is_some_and(|kind| !kind.contains(DeviceType::CUSTOM))
    }

    /// The spec file's minimum for this version and profile, and the number of its condition.
    fn row(&self, param: &Param) -> Option<(u64, Option<u32>)> {
        let row = param.minimums.iter().rfind(|row| Some(row.since) <= self.version)?;
        Some((if self.is_embedded() { row.embedded } else { row.full }, row.given))
    }

    /// The minimum where the device has the feature that `param` describes.
    pub(in crate::profile) fn floor(&self, param: &Param) -> Option<u64> {
        self.row(param).map(|row| row.0)
    }

    /// The minimum, and whether the device has the feature that `param` describes.
    pub(in crate::profile) fn minimum(&self, param: &Param) -> Option<(i128, bool)> {
        let (floor, given) = self.row(param)?;
        let has_feature = match given {
            Some(number) => as_number(&self.value(condition(number)?)?)? != 0,
            None => true,
        };
        Some((if has_feature { floor.into() } else { 0 }, has_feature))
    }

    /// The parameter that says whether the device has the feature that `param` describes.
    pub(super) fn condition(&self, param: &Param) -> Option<&'static Param> {
        condition(self.row(param)?.1?)
    }

    /// The oldest that `CL_DEVICE_OPENCL_C_VERSION` may name, if there is a compiler.
    pub(in crate::profile) fn required_c_version(&self) -> Option<Version> {
        self.required_c_versions().into_iter().rfind(|version| version.major() < 3)
    }

    /// The versions of OpenCL C that its compiler must take, oldest first.
    pub(in crate::profile) fn required_c_versions(&self) -> Vec<Version> {
        let all = [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0), (3, 1)].into_iter();
        all.filter(|_| self.get(device::COMPILER_AVAILABLE) == Some(true))
            .filter(|&(major, minor)| {
                self.is_at_least(major, minor) && !(major == 2 && self.is_at_least(3, 0))
            })
            .map(|(major, minor)| Version::new(major, minor, 0))
            .collect()
    }
}

fn condition(number: u32) -> Option<&'static Param> {
    device::Family::PARAMS.get(device::Family::index_of(number)?)
}

pub(super) fn as_number(value: &Value) -> Option<i128> {
    match value {
        Value::Bool(flag) => Some((*flag).into()),
        Value::Integer(number) => Some(*number),
        Value::Flags(flags) => Some(flags.number()),
        Value::List(items) => items.iter().filter_map(as_number).min(),
        _ => None,
    }
}
