//! Recording this machine.

use super::document::{self, Document, Entry, PlatformEntry};
use crate::query::Recorded;
use crate::spec::{Family, Param, Status, Value, device, platform};
use crate::{DeviceInfo, Platform, Result};
use cl_core::Layout;

pub(super) fn this_machine() -> Result<Document> {
    let platforms = crate::platforms()?.iter().map(platform_entry).collect();
    Ok(Document { layout: Layout::HOST, partial: false, platforms, unknown: Vec::new() })
}

fn platform_entry(platform: &Platform) -> PlatformEntry {
    // Some drivers answer for the platform only once its devices are started.
    let devices = platform.devices();
    PlatformEntry {
        entry: entry(platform::Family::PARAMS, &|param, witness| {
            platform.source.read(param, &|| platform.promise(param), witness)
        }),
        listing_fault: devices.as_ref().err().map(document::fault),
        devices: devices.iter().flatten().map(|device| device_entry(device)).collect(),
    }
}

fn device_entry(info: &DeviceInfo) -> Entry {
    entry(device::Family::PARAMS, &|param, witness| {
        info.read_witnessed(param, witness).map(|value| info.without_addresses(value))
    })
}

/// Asks for a parameter, and shows the driver's bytes to a witness.
type Read<'a> = &'a dyn Fn(&'static Param, &mut dyn FnMut(&[u8])) -> Result<Value>;

fn entry(params: &'static [Param], read: Read<'_>) -> Entry {
    let answer = |param: &'static Param| {
        let mut bytes = None;
        let outcome = read(param, &mut |given| bytes = Some(given.to_vec()));
        if outcome.as_ref().is_err_and(|error| {
            error.is_unsupported() && error.status() == Some(Status::INVALID_VALUE)
        }) {
            return None;
        }
        let raw = bytes.and_then(|bytes| worth_keeping(param, bytes, outcome.as_ref().ok()));
        let outcome = outcome.map_err(|error| document::fault(&error));
        Some((param.index, Recorded { outcome, raw }))
    };
    Entry { answers: params.iter().filter_map(answer).collect(), ..Entry::default() }
}

/// The driver's bytes, less stale padding, unless the value says it all or they hold an address.
fn worth_keeping(param: &Param, mut bytes: Vec<u8>, value: Option<&Value>) -> Option<Vec<u8>> {
    if param.shape.holds_addresses() {
        return None;
    }
    cl_core::scrub(&param.shape, &mut bytes, Layout::HOST);
    let encoded = value.and_then(|value| cl_core::encode(&param.shape, value, Layout::HOST).ok());
    (encoded.as_ref() != Some(&bytes)).then_some(bytes)
}
