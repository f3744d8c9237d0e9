//! A profile as plain data: what the recorder, the reader and the importers make, and the writer takes.

use super::json::Members;
use super::partly::PartlyShown;
use crate::query::{Fault, Record, Recorded};
use crate::spec::{Family, Object, Param, Status, Uuid, Value, device};
use crate::{Error, ErrorKind};
use cl_core::Layout;
use std::collections::BTreeMap;

/// The newest format, and the one written.
pub(super) const FORMAT: i128 = 1;

/// Every real value fits this machine. It stands in where the real one is unknown, as in a report.
pub(super) const WIDEST: Layout = Layout::foreign(8, false);

/// The key in a platform's `errors` for a failure to list its devices.
pub(super) const LISTING: &str = "clGetDeviceIDs";

#[derive(Clone, Debug)]
pub(super) struct Document {
    pub layout: Layout,
    pub partial: bool,
    pub platforms: Vec<PlatformEntry>,
    pub unknown: Members,
}

#[derive(Clone, Debug, Default)]
pub(super) struct PlatformEntry {
    pub entry: Entry,
    pub devices: Vec<Entry>,
    pub listing_fault: Option<Fault>,
}

/// One platform's or device's answers.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    /// By place in the family's table.
    pub answers: BTreeMap<usize, Recorded>,
    /// In the order of the report.
    pub partly: Vec<PartlyShown>,
    pub unknown: Unknown,
}

/// Keys that this release does not know, kept to be written again.
#[derive(Clone, Debug, Default)]
pub(super) struct Unknown {
    pub info: Members,
    pub errors: Members,
    pub raw: Members,
    pub partly: Members,
    pub beside: Members,
}

impl Entry {
    /// The answers for use here, where another kind of machine's bytes mean nothing.
    pub(super) fn record(&self, document: &Document, position: usize) -> Record {
        let mut answers = self.answers.clone();
        if document.layout != Layout::HOST {
            answers.values_mut().for_each(|answer| answer.raw = None);
        }
        Record { answers, partial: document.partial, position }
    }

    /// What a report showed of an answer that is not recorded.
    pub(super) fn partly_shown(&self, param: &Param) -> Option<&PartlyShown> {
        let part = self.partly.iter().find(|part| part.param == param);
        part.filter(|_| !self.answers.contains_key(&param.index))
    }

    /// Returns false, and changes nothing, if something else is kept for its parameter already.
    pub(super) fn keep_partly(&mut self, part: PartlyShown) -> bool {
        if let Some(earlier) = self.partly.iter().find(|earlier| earlier.param == part.param) {
            return *earlier == part;
        }
        self.partly.push(part);
        true
    }

    /// For a device's entry.
    pub(super) fn anonymize(&mut self) {
        for param in device::Family::PARAMS.iter().filter(|param| param.identifies) {
            let Some(answer) = self.answers.get_mut(&param.index) else { continue };
            match &mut answer.outcome {
                Ok(value) => {
                    blank(value);
                    answer.raw = None;
                }
                // The message of an unreadable answer quotes its bytes.
                Err(fault) if fault.status == Status::SUCCESS => {
                    fault.message =
                        format!("{}: the answer could not be read as {}", param.name, param.c_type);
                    answer.raw.iter_mut().for_each(|raw| raw.fill(0));
                }
                Err(_) => {}
            }
        }
    }
}

fn blank(value: &mut Value) {
    match value {
        Value::Integer(number) => *number = 0,
        Value::Uuid(uuid) => *uuid = Uuid::default(),
        Value::Bytes(bytes) => bytes.fill(0),
        Value::Record(fields) => fields.iter_mut().for_each(|field| blank(&mut field.1)),
        _ => {}
    }
}

impl PlatformEntry {
    /// Keeps the devices at these places, and points answers that name a device at its new place.
    pub(super) fn retain_devices(&mut self, places: &[usize]) {
        self.devices =
            places.iter().filter_map(|&place| self.devices.get(place).cloned()).collect();
        let answers = self.devices.iter_mut().flat_map(|device| device.answers.values_mut());
        for value in answers.filter_map(|answer| answer.outcome.as_mut().ok()) {
            let items = match value {
                Value::List(items) => items.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            for item in items {
                if let Value::Object(Object::Device(old)) = *item {
                    let new = places.iter().position(|&place| place == old);
                    *item = Value::Object(new.map_or(Object::Other, Object::Device));
                }
            }
        }
    }
}

pub(super) fn fault(error: &Error) -> Fault {
    Fault { status: error.status().unwrap_or(Status::SUCCESS), message: error.to_string() }
}

pub(super) fn listing_error(fault: &Fault) -> Error {
    match fault.status {
        Status::SUCCESS => Error::new(ErrorKind::BadAnswer, &*fault.message),
        status => Error::new(ErrorKind::Driver, &*fault.message).with_status(status),
    }
}
