//! From a recording to a driver's dispatch table.

use super::RecordedPlatform;
use crate::driver::{AnswersBuilder, Given};
use crate::query::Source;
use crate::spec::{Family, Handle, Object, Value, device, platform};
use crate::{DeviceInfo, Error, Result};

impl RecordedPlatform {
    /// A driver's table that gives this platform's recorded bytes and errors.
    pub fn answers(&self) -> AnswersBuilder<platform::Family> {
        recorded(&self.source, &|_| None)
    }

    /// A driver's table that gives the recorded bytes and errors of the device at `index`.
    /// Where an answer names an object, it gives `platform` or one of `devices`.
    pub fn device_answers(
        &self,
        index: usize,
        platform: Handle,
        devices: &[Handle],
    ) -> Result<AnswersBuilder<device::Family>> {
        let info: &DeviceInfo = self.devices()?.get(index).ok_or_else(|| {
            Error::invalid(format!("the recorded platform has no device {index}"))
        })?;
        let builder = recorded(&info.source, &|object| match object {
            Object::Platform => Some(platform),
            Object::Device(index) => devices.get(index).copied(),
            _ => None,
        });
        // Clients cannot do without it, and it has only one right value.
        Ok(builder.set(device::PLATFORM, platform))
    }
}

fn recorded<F: Family>(
    source: &Source,
    handle_of: &dyn Fn(Object) -> Option<Handle>,
) -> AnswersBuilder<F> {
    let mut builder = AnswersBuilder::without_rules();
    let Source::Recorded(record) = source else { return builder };
    for (&index, answer) in &record.answers {
        let given = match (&answer.raw, &answer.outcome) {
            (Some(raw), _) => Given::Bytes(raw.clone()),
            (None, Ok(value)) => {
                Given::Value(with_addresses(value, handle_of).unwrap_or(Value::None))
            }
            // A status of success acts out a driver that reports success and writes nothing.
            (None, Err(fault)) => Given::Refusal(fault.status),
        };
        builder = builder.give(index, given);
    }
    builder
}

/// An object that is not in the recording is left out of a list, and null elsewhere.
fn with_addresses(value: &Value, handle_of: &dyn Fn(Object) -> Option<Handle>) -> Option<Value> {
    match value {
        Value::Object(object) => handle_of(*object).as_ref().map(crate::spec::Codec::to_value),
        Value::List(items) => Some(Value::List(
            items.iter().filter_map(|item| with_addresses(item, handle_of)).collect(),
        )),
        other => Some(other.clone()),
    }
}
