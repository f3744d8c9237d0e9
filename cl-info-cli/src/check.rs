//! `cl-info check`

use crate::drivers::Survey;
use crate::machine::Source;
use crate::output::{self, Failure, LABEL, Outcome, TITLE};
use cl_info::Selector;
use cl_info::profile::{Finding, FindingKind, Place};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A profile or a clinfo report, or `-` for standard input [default: this machine]
    file: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    if args.file.is_some() {
        source.refuse_profile("name one file")?;
    }
    let whole = open(args.file.as_deref().or(source.profile.as_deref()), source)?;
    let profile = whole.select(source.device.as_ref()).map_err(Failure::Failed)?;
    let (mut findings, places) = (profile.check(), Places::new(&whole, source.device.as_ref()));
    findings.iter_mut().for_each(|finding| places.restore(&mut finding.place));
    let written = if args.json {
        output::json(out, &json!({"findings": findings.iter().map(to_json).collect::<Vec<_>>()}))
    } else {
        write_text(&findings, profile.devices().count(), out)
    };
    verdict(!findings.is_empty(), written)
}

/// The profile or report at `path`, or else this machine.
pub fn open(path: Option<&Path>, source: &Source) -> Result<Survey, Failure> {
    match path {
        Some(path) => Ok(Survey::of(crate::import::read(path)?.profile().clone())),
        None => source.survey(),
    }
}

/// The status says whether something was found, even if the reader stopped early.
pub fn verdict(found: bool, written: io::Result<()>) -> Outcome {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(found))),
    }
}

/// Such as `1 device` or `2 devices`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Where the selected platforms and devices stood before the others were left out.
pub struct Places(Vec<(usize, Vec<usize>)>);

impl Places {
    /// A selector that picks nothing leaves nothing out.
    pub fn new(whole: &Survey, selector: Option<&Selector>) -> Self {
        let selector = selector.filter(|_| whole.select(selector).is_ok());
        let platforms = whole.platforms().map(|(index, platform)| {
            let devices = platform.devices().unwrap_or_default().iter().enumerate();
            let picked = devices.filter(|(device, info)| {
                selector.is_none_or(|selector| selector.matches(index, *device, info))
            });
            (index, picked.map(|picked| picked.0).collect::<Vec<_>>())
        });
        Self(platforms.filter(|platform| selector.is_none() || !platform.1.is_empty()).collect())
    }

    pub fn restore(&self, place: &mut Place) {
        if let Some((platform, devices)) = self.0.get(place.platform) {
            place.platform = *platform;
            place.device = place.device.and_then(|device| devices.get(device).copied());
        }
    }
}

pub fn place_json(place: &Place) -> Value {
    json!({"platform": place.platform, "device": place.device, "name": place.name})
}

fn to_json(finding: &Finding) -> Value {
    let kind = match finding.kind {
        FindingKind::Malformed => "malformed",
        FindingKind::Refused => "refused",
        FindingKind::BelowMinimum => "below minimum",
        FindingKind::Contradiction => "contradiction",
        _ => "other",
    };
    json!({
        "place": place_json(&finding.place),
        "param": finding.param.name(),
        "kind": kind,
        "answer": finding.answer,
        "rule": finding.rule,
    })
}

fn write_text(findings: &[Finding], devices: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut place = None;
    for finding in findings {
        if place.replace(&finding.place) != Some(&finding.place) {
            writeln!(out, "{TITLE}{}{TITLE:#}", finding.place)?;
        }
        writeln!(out, "  {LABEL}{}{LABEL:#}", finding.param.name())?;
        writeln!(out, "    answer: {}\n    rule:   {}", finding.answer, finding.rule)?;
    }
    writeln!(out, "{} on {}", counted(findings.len(), "finding"), counted(devices, "device"))
}
