//! Telling "unsupported" from "failed".

use crate::error::describe;
use crate::spec::{Extensions, Param, Status, Version};
use crate::{Error, ErrorKind};

const FIRST_VERSION: Version = Version::new(1, 0, 0);

#[cold]
pub(crate) fn bad_answer(param: &'static Param, cause: &str) -> Error {
    Error::new(ErrorKind::BadAnswer, format!("{}: {cause}", param.name)).with_param(param)
}

#[cold]
pub(super) fn forged(param: &'static Param) -> Error {
    Error::invalid(format!("this key for {} is not the spec file's", param.name))
}

/// The error for a query that the driver refused with `status`.
#[cold]
pub(super) fn refused(
    param: &'static Param,
    status: Status,
    promise: &dyn Fn() -> Option<String>,
) -> Error {
    let failed = format!("{}: expected {}, got {}", param.name, param.c_type, describe(status));
    let says_unknown = status == Status::INVALID_VALUE || status == Status::INVALID_OPERATION;
    // The version and the extensions are among the first version's, so this does not recurse.
    let error = if !says_unknown || (param.since == Some(FIRST_VERSION) && !param.optional) {
        Error::new(ErrorKind::Driver, failed)
    } else if let Some(promise) = promise() {
        Error::new(ErrorKind::Driver, format!("{failed}, although {promise}"))
    } else {
        unsupported(param)
    };
    error.with_status(status).with_param(param)
}

pub(super) fn unsupported(param: &'static Param) -> Error {
    let version = param.since.filter(|since| *since > FIRST_VERSION).map(opencl);
    let sources: Vec<&str> =
        version.as_deref().into_iter().chain(param.extensions.iter().copied()).collect();
    let needs = if sources.is_empty() {
        String::new()
    } else {
        format!(": it needs {}", sources.join(" or "))
    };
    Error::unsupported(format!("{} is not supported{needs}", param.name)).with_param(param)
}

/// Why an object with this version and these extensions must answer `param`, if it must.
pub(crate) fn promise(
    param: &Param,
    version: Option<Version>,
    extensions: Option<&Extensions>,
) -> Option<String> {
    if param.optional {
        return None;
    }
    let by_version = param.since.filter(|since| *since <= version.unwrap_or(FIRST_VERSION));
    let by_extension =
        param.extensions.iter().find(|name| extensions.is_some_and(|all| all.contains(name)));
    let by_version = by_version.map(|since| format!("it is required from {}", opencl(since)));
    by_version.or_else(|| by_extension.map(|name| format!("{name} is listed")))
}

fn opencl(version: Version) -> String {
    format!("OpenCL {}.{}", version.major(), version.minor())
}

/// Why a value has no Rust type: its shape has settled all but a null where an object must be.
pub(super) fn null(param: &'static Param) -> Error {
    bad_answer(param, &format!("expected {}, got null", param.c_type))
}
