//! Recording this machine.

use super::document::{self, Document, Entry, PlatformEntry};
use super::{Profile, read, write};
use crate::query::Recorded;
use crate::spec::{Family, Param, Status, Value, device, platform};
use crate::{DeviceInfo, Platform, Result};
use cl_core::Layout;
use std::fmt::Arguments;

/// This machine's answers on their way to a profile. The command records in child processes.
pub struct Recording(Document);

impl Recording {
    /// Asks for the parameters that are `wanted`. `trace` is told each step before it is taken.
    pub fn make(wanted: &dyn Fn(&Param) -> bool, trace: &dyn Fn(Arguments<'_>)) -> Result<Self> {
        let recorder = Recorder { wanted, trace };
        Ok(Self::of(crate::platforms()?.iter().map(|it| recorder.platform(it)).collect()))
    }

    fn of(platforms: Vec<PlatformEntry>) -> Self {
        Self(Document { layout: Layout::HOST, partial: false, platforms, unknown: Vec::new() })
    }

    pub(super) fn into_profile(self) -> Profile {
        Profile::new(self.0, Vec::new())
    }

    /// A profile's JSON, on one line.
    pub fn to_line(&self) -> String {
        serde_json::to_string(&write::document(&self.0)).unwrap_or_default()
    }

    /// Reads such a line, however large.
    pub fn read(line: &str) -> Result<Profile> {
        read::unlimited(line)
    }

    /// One profile of this machine, from the platforms at these places in others.
    pub fn join<'a>(places: impl Iterator<Item = (&'a Profile, usize)>) -> Profile {
        let platforms = places.filter_map(|(profile, at)| profile.0.document.platforms.get(at));
        Self::of(platforms.cloned().collect()).into_profile()
    }
}

struct Recorder<'a> {
    wanted: &'a dyn Fn(&Param) -> bool,
    trace: &'a dyn Fn(Arguments<'_>),
}

impl Recorder<'_> {
    fn platform(&self, platform: &Platform) -> PlatformEntry {
        (self.trace)(format_args!("listing its devices"));
        // Some drivers answer for the platform only once its devices are started.
        let devices = platform.devices();
        PlatformEntry {
            entry: self.entry(platform::Family::PARAMS, &|param, witness| {
                platform.source.read(param, &|| platform.promise(param), witness)
            }),
            listing_fault: devices.as_ref().err().map(document::fault),
            devices: devices.iter().flatten().map(|device| self.device(device)).collect(),
        }
    }

    fn device(&self, info: &DeviceInfo) -> Entry {
        self.entry(device::Family::PARAMS, &|param, witness| {
            info.read_witnessed(param, witness).map(|value| info.without_addresses(value))
        })
    }

    fn entry(&self, params: &'static [Param], read: Read<'_>) -> Entry {
        let wanted = params.iter().filter(|param| (self.wanted)(param));
        let traced = wanted.inspect(|param| (self.trace)(format_args!("answering {}", param.name)));
        let answers = traced.filter_map(|param| Some((param.index, answer(param, read)?)));
        Entry { answers: answers.collect(), ..Entry::default() }
    }
}

/// Asks for a parameter, and shows the driver's bytes to a witness.
type Read<'a> = &'a dyn Fn(&'static Param, &mut dyn FnMut(&[u8])) -> Result<Value>;

/// `None` for what is plainly unsupported, which a profile leaves out.
fn answer(param: &'static Param, read: Read<'_>) -> Option<Recorded> {
    let mut bytes = None;
    let outcome = read(param, &mut |given| bytes = Some(given.to_vec()));
    if outcome
        .as_ref()
        .is_err_and(|error| error.is_unsupported() && error.status() == Some(Status::INVALID_VALUE))
    {
        return None;
    }
    let raw = bytes.and_then(|bytes| worth_keeping(param, bytes, outcome.as_ref().ok()));
    Some(Recorded { outcome: outcome.map_err(|error| document::fault(&error)), raw })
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
