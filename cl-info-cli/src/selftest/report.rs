//! The results, as text and as JSON.

use super::attempt::{Attempt, Ending};
use super::check::Check;
use super::launcher::{VARIABLE, Workaround};
use super::record::{Finding, Record, judge};
use crate::machine::DeviceView;
use crate::output::{self, BAD, HEADING, LABEL, TITLE, escape};
use cl_selftest::reproducers::Reach;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::time::Duration;

pub struct Report<'a> {
    pub device: &'a DeviceView<'a>,
    pub workarounds: &'a [Workaround],
    pub records: &'a [Record],
    /// The user's own `CL_INFO_QUIRKS`.
    pub given: &'a str,
    /// The value of it with which the mended checks pass.
    pub mend: Option<String>,
    pub time: Duration,
}

fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

fn attempt_json(attempt: &Attempt) -> Value {
    let mut object = json!({"result": attempt.ending.word(), "seconds": seconds(attempt.time)});
    if attempt.ending != Ending::Passed {
        object["detail"] = attempt.detail.as_str().into();
    }
    if attempt.is_failure() {
        object["output"] = attempt.output.iter().map(String::as_str).collect();
    }
    object
}

fn kind(check: Check) -> &'static str {
    match check.reproducer().map(|it| it.reach) {
        Some(Reach::Whole) => "whole",
        Some(Reach::Part) => "part",
        Some(Reach::Race) => "race",
        None => "model",
    }
}

fn check_json(record: &Record) -> Value {
    let mut object = attempt_json(&record.usual);
    object["name"] = record.check.name().into();
    object["kind"] = kind(record.check).into();
    if let Some(without) = &record.without {
        object["without_workaround"] = attempt_json(without);
    }
    if record.usual.is_failure() {
        object["mended"] = record.is_mended.into();
    }
    object
}

/// A heading and, for each entry, a name with a line under it. With no entry, it writes nothing.
fn section(out: &mut dyn Write, heading: &str, entries: &[(&str, String)]) -> io::Result<()> {
    if !entries.is_empty() {
        writeln!(out, "\n{HEADING}{heading}{HEADING:#}")?;
    }
    for (name, text) in entries {
        writeln!(out, "  {LABEL}{name}{LABEL:#}")?;
        text.lines().try_for_each(|line| writeln!(out, "      {}", escape(line)))?;
    }
    Ok(())
}

impl Report<'_> {
    fn failures(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.usual.is_failure())
    }

    pub fn has_passed(&self) -> bool {
        self.failures().next().is_none()
    }

    pub fn to_json(&self) -> Value {
        let (device, platform) = (self.device.info, self.device.info.platform_info());
        let quirk = |workaround: &Workaround| {
            let (finding, reason) = judge(workaround, self.records);
            json!({
                "name": workaround.name,
                "fault": workaround.fault,
                "remedy": workaround.remedy,
                "drivers": workaround.drivers,
                "on": workaround.is_on,
                "on_by_default": workaround.is_default,
                "check": Check::named(&workaround.name).map(kind),
                "finding": finding.word(),
                "reason": reason,
            })
        };
        json!({
            "cl_info": env!("CARGO_PKG_VERSION"),
            "system": {"os": std::env::consts::OS, "arch": std::env::consts::ARCH},
            "device": {
                "place": self.device.place,
                "name": device.name().ok(),
                "vendor": device.vendor().ok(),
                "version": device.version().ok().map(|it| it.as_str()),
            },
            "driver": {
                "platform": platform.name().ok(),
                "platform_version": platform.version().ok().map(|it| it.as_str()),
                "version": device.driver_version().ok(),
            },
            "given_quirks": self.given,
            "passed": self.has_passed(),
            "mend": self.mend,
            "seconds": seconds(self.time),
            "checks": Value::from_iter(self.records.iter().map(check_json)),
            "quirks": Value::from_iter(self.workarounds.iter().map(quirk)),
        })
    }

    /// The workarounds with this finding, leaving out those that are off unless the driver has their fault.
    fn found(&self, wanted: Finding) -> Vec<(&str, String)> {
        let entries = self.workarounds.iter().filter_map(|workaround| {
            let (finding, reason) = judge(workaround, self.records);
            let has_run = self.records.iter().any(|it| it.check.name() == workaround.name);
            let text = match (finding, workaround.is_on) {
                (Finding::Present, true) => {
                    format!("{}\nWithout the workaround it {reason}", workaround.fault)
                }
                (Finding::Present, false) => format!("{}\nThe workaround is off", workaround.fault),
                (_, true) if has_run => reason,
                _ => return None,
            };
            (finding == wanted).then_some((&*workaround.name, text))
        });
        entries.collect()
    }

    fn write_verdict(&self, out: &mut dyn Write) -> io::Result<()> {
        let count = |ending| self.records.iter().filter(|it| it.usual.ending == ending).count();
        let (passed, skipped) = (count(Ending::Passed), count(Ending::Skipped));
        let failed = self.failures().count();
        let (style, verdict) = match (failed, passed) {
            (0, 0) => (HEADING, "No check could run on this driver"),
            (0, _) => (TITLE, "The library is right on this driver"),
            _ => (BAD, "The library is not right on this driver"),
        };
        let time = self.time.as_secs_f64();
        writeln!(
            out,
            "\n{style}{verdict}{style:#}: {passed} passed, {failed} failed, {skipped} skipped, in {time:.0} s."
        )?;
        if let Some(mend) = &self.mend {
            let mended = self.failures().filter(|record| record.is_mended).count();
            writeln!(out, "This setting mends {mended} of the {failed} that failed:")?;
            writeln!(out, "  {VARIABLE}={}", escape(mend))?;
        } else if failed > 0 {
            writeln!(out, "No workaround was found that mends this.")?;
        }
        if count(Ending::Hung) > 0 {
            writeln!(out, "If this machine is only slow, give the checks longer with --limit.")?;
        }
        if failed > 0 {
            writeln!(out, "Please report it, with the output of `cl-info selftest --json`.")?;
        }
        Ok(())
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (device, place) = (self.device.info, &self.device.place);
        writeln!(out, "{TITLE}{place} {}{TITLE:#}", output::name(device.name()))?;
        let platform = output::name(device.platform_info().name());
        writeln!(out, "{platform}, driver {}", output::name(device.driver_version()))?;
        if !self.given.is_empty() {
            writeln!(out, "with {VARIABLE}={}", escape(self.given))?;
        }
        section(out, "Known faults that this driver has", &self.found(Finding::Present))?;
        section(out, "Workarounds that it does not need", &self.found(Finding::NotNeeded))?;
        section(out, "Workarounds whose fault did not show", &self.found(Finding::NotSeen))?;
        section(out, "Workarounds that could not be tested", &self.found(Finding::NotTested))?;
        let failure = |record: &Record| {
            let Attempt { ending, detail, .. } = &record.usual;
            let mended = if record.is_mended { "\nThe setting below mends it" } else { "" };
            (record.check.name(), format!("{}: {detail}{mended}", ending.word()))
        };
        section(out, "Checks that failed", &Vec::from_iter(self.failures().map(failure)))?;
        self.write_verdict(out)
    }
}
