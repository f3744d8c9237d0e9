//! Answers that follow from other answers, as Intel's GPU driver has them.
//! Which parameters are image limits, and which need an extension, the spec file says.

use super::given::Given;
use super::prepared::PreparedAnswer;
use crate::spec::{
    Codec, Extensions, Key, NameVersion, Param, Status, Value, Version, device, platform,
};
use std::sync::Arc;

/// Where `key` stands, if `params` is its family.
fn place<F, T>(params: &[Param], key: Key<F, T>) -> Option<usize> {
    (params.get(key.index()) == Some(key.param())).then_some(key.index())
}

pub(super) fn extensions(params: &[Param], given: &[Given]) -> Extensions {
    let index = place(params, device::EXTENSIONS).or(place(params, platform::EXTENSIONS));
    index.and_then(|index| given[index].value()).unwrap_or_default()
}

pub(super) fn apply(params: &[Param], given: &mut [Given], extensions: &Extensions) {
    let versioned = place(params, device::EXTENSIONS_WITH_VERSION)
        .or(place(params, platform::EXTENSIONS_WITH_VERSION));
    // Other objects list no extensions to judge by.
    let Some(versioned) = versioned else { return };
    let names = extensions.clone();
    default(&mut given[versioned], Given::Lazy(Arc::new(move || with_versions(&names))));
    if place(params, device::NAME).is_some() {
        apply_to_device(params, given);
    }
    for (param, given) in params.iter().zip(given) {
        let only_by_extension = param.since.is_none() && !param.extensions.is_empty();
        if only_by_extension && !param.extensions.iter().any(|name| extensions.contains(name)) {
            *given = Given::ABSENT;
        }
    }
}

fn apply_to_device(params: &[Param], given: &mut [Given]) {
    if given[device::IMAGE_SUPPORT.index()].value() == Some(false) {
        let limits = params.iter().filter(|param| param.image_limit);
        limits.for_each(|param| given[param.index] = Given::Value(Value::Integer(0)));
    }
    default(&mut given[device::REFERENCE_COUNT.index()], Given::Value(Value::Integer(1)));

    let (list, count) = (
        device::SIMULTANEOUS_INTEROPS_INTEL.index(),
        device::NUM_SIMULTANEOUS_INTEROPS_INTEL.index(),
    );
    let mut keys: Vec<u32> = given[list].value().unwrap_or_default();
    let sets = keys.split(|&key| key == 0).filter(|set| !set.is_empty()).count();
    keys.extend((keys.last() != Some(&0)).then_some(0));
    (given[list], given[count]) = match sets {
        0 => (Given::ABSENT, Given::ABSENT),
        _ => (Given::Value(keys.to_value()), Given::Value(sets.to_value())),
    };
}

fn default(given: &mut Given, fallback: Given) {
    if matches!(given, Given::Refusal(Status::INVALID_VALUE)) {
        *given = fallback;
    }
}

fn with_versions(extensions: &Extensions) -> Value {
    let versioned =
        |name: &str| NameVersion { name: name.to_owned(), version: Version::new(1, 0, 0) };
    extensions.iter().map(versioned).collect::<Vec<_>>().to_value()
}

/// Drafts of OpenCL 3.0 had a boolean under this number, and programs built then still ask for one.
pub(super) fn with_short_form(param: &Param, full: PreparedAnswer) -> PreparedAnswer {
    if param != device::DEVICE_ENQUEUE_CAPABILITIES.param()
        || matches!(full, PreparedAnswer::Refusal(_))
    {
        return full;
    }
    PreparedAnswer::Computed(Box::new(move |size, give| {
        if size != size_of::<u32>() {
            return full.answer(size, give);
        }
        full.answer(size, &|bytes| {
            give(&u32::from(bytes.iter().any(|&byte| byte != 0)).to_ne_bytes())
        })
    }))
}
