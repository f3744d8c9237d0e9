//! From a document to JSON.

use super::document::{Document, Entry, FORMAT, LISTING, PlatformEntry};
use super::json::{Json, Members};
use super::values::to_json;
use crate::query::Fault;
use crate::spec::{Family, Param, device, platform};

pub(super) fn document(document: &Document) -> Json {
    let mut members = vec![
        member("format", Json::Integer(FORMAT)),
        member("pointer_width", Json::Integer(8 * document.layout.pointer as i128)),
        member("endian", (if document.layout.big_endian { "big" } else { "little" }).into()),
    ];
    members.extend(document.partial.then(|| member("partial", Json::Bool(true))));
    members.extend(document.unknown.iter().cloned());
    members
        .push(member("platforms", Json::Array(document.platforms.iter().map(platform).collect())));
    Json::Object(members)
}

fn platform(platform: &PlatformEntry) -> Json {
    let listing = platform.listing_fault.iter().map(|listing| member(LISTING, fault(listing)));
    let mut members = entry(platform::Family::PARAMS, &platform.entry, listing.collect());
    let device = |device| Json::Object(entry(device::Family::PARAMS, device, Members::new()));
    members.push(member("devices", Json::Array(platform.devices.iter().map(device).collect())));
    Json::Object(members)
}

fn entry(params: &[Param], entry: &Entry, mut errors: Members) -> Members {
    let (mut info, mut raw) = (Members::new(), Members::new());
    for param in params {
        let Some(answer) = entry.answers.get(&param.index) else { continue };
        match &answer.outcome {
            Ok(value) => info.push(member(param.name, to_json(value))),
            Err(error) => errors.push(member(param.name, fault(error))),
        }
        raw.extend(
            answer.raw.iter().map(|bytes| member(param.name, Json::String(cl_core::to_hex(bytes)))),
        );
    }
    let partly = entry.partly.iter().map(|part| member(part.param.name, part.to_json())).collect();
    let unknown = &entry.unknown;
    let mut members = Members::new();
    for (key, mut known, unknown) in [
        ("info", info, &unknown.info),
        ("errors", errors, &unknown.errors),
        ("raw", raw, &unknown.raw),
        ("partly", partly, &unknown.partly),
    ] {
        known.extend(unknown.iter().cloned());
        if key == "info" || !known.is_empty() {
            members.push(member(key, Json::Object(known)));
        }
    }
    members.extend(unknown.beside.iter().cloned());
    members
}

fn fault(fault: &Fault) -> Json {
    Json::object([
        ("code", Json::Integer(fault.status.raw().into())),
        ("message", fault.message.as_str().into()),
    ])
}

fn member(key: &str, value: Json) -> (String, Json) {
    (key.to_owned(), value)
}
