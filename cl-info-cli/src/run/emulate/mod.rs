//! `cl-info emulate`. It works out the device to show, sets up the layer in `cl-replay`, and sums up
//! what that wrote down.

mod answers;
mod findings;
mod gaps;
mod loader;
mod lower;
mod summary;

use super::child::{self, Runner};
use super::folder::Folder;
use crate::drivers::Survey;
use crate::machine::{self, Source};
use crate::output::{self, Failure};
use answers::Answers;
use cl_emulation::{DEVICE_FILE, HOST_FILE, Lowered, PLAN_FILE, Plan, VARIABLE};
use cl_info::Selector;
use cl_info::environment::{best_device, device_override};
use cl_info::profile::Profile;
use findings::Findings;
use serde_json::{Value, json};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A profile, or a clinfo report. `--device` picks among its devices
    #[arg(value_name = "PROFILE")]
    file: PathBuf,
    /// The device of this machine that runs the kernels [default: the best]
    #[arg(long, value_name = "SELECTOR")]
    on: Option<Selector>,
    /// Refuse nothing: list every violation, and exit with 1 if there was any
    #[arg(long)]
    warn: bool,
    /// Write the violations, and how near the program came to each limit, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// Gives the code to exit with.
pub fn run(args: &Args, source: &Source) -> Result<u32, Failure> {
    source.refuse_profile("name the profile after `emulate`")?;
    if std::env::var_os(VARIABLE).is_some() {
        return Err(Failure::Failed(
            "this already runs under `cl-info emulate`, which does not nest".into(),
        ));
    }
    let mut command = child::command(&args.command)?;
    let recorded = Survey::of(machine::load(&args.file)?);
    let (profile, _) = pick(&recorded, source.device.as_ref(), "the profile")?;
    let on = args.on.clone().map_or_else(device_override, |on| Ok(Some(on)))?;
    let (host, index) = pick(&source.survey()?, on.as_ref(), "this machine")?;

    let host_answers = Answers::of(&host);
    let (mut answers, filled) = gaps::filled(&profile, &host_answers)?;
    let lowered = lower::to_host(&mut answers, &host_answers);
    let device = answers.to_profile()?.completed();
    let others = source.device.is_none() && recorded.profile.devices().count() > 1;
    summary::opening(&answers, &host_answers, others, &filled, &lowered);

    let mut runner = Runner::new()?;
    let folder = Folder::new("cl-info-emulate-")?;
    if let Some(interrupted) = loader::install(&mut command, &folder, &device, &mut runner)? {
        return Ok(child::exit_code(interrupted));
    }
    folder.write(DEVICE_FILE, device.to_json())?;
    folder.write(HOST_FILE, host.to_json())?;
    let plan = Plan { warn: args.warn, index, lowered };
    folder.write(PLAN_FILE, json!(plan).to_string())?;
    if let Some(path) = &args.report {
        try_report(path, &args.file)?;
    }
    // That variable has picked the host, and would find no such device under the layer.
    let status = child::exit_code(runner.run(command.env_remove("CL_INFO_DEVICE"))?);

    let findings = Findings::read(&folder.path)?;
    summary::closing(&findings, args.warn);
    let unchecked = findings.why_unchecked();
    let code = match &unchecked {
        _ if args.warn && !findings.violations.is_empty() => 1,
        Some(_) => status.max(1),
        None => status,
    };
    if let Some(why) = &unchecked {
        Failure::Failed(why.clone()).report();
    }
    if let Some(path) = &args.report {
        let report = json!({
            "device": answers.name(), "host": host_answers.name(), "warn": args.warn,
            "command_status": status, "processes": findings.processes, "unchecked": unchecked,
            "limits": findings.peaks, "violations": findings.violations,
            "host_refusals": findings.host_refusals, "lowered": reported(&plan.lowered),
            "filled": filled,
        });
        let mut text = Vec::new();
        output::json(&mut text, &report)?;
        fs::write(path, text).map_err(|error| cannot_write(path, error))?;
    }
    Ok(code)
}

/// In the report, only a list has the key `missing`.
fn reported(lowered: &Lowered) -> Value {
    let mut all = json!(lowered);
    let changes = all.as_object_mut().into_iter().flat_map(|all| all.values_mut());
    for change in changes.filter_map(Value::as_object_mut) {
        change.retain(|_, value| !value.is_null());
    }
    all
}

/// The best of the devices that `selector` picks, alone, and its index on its platform.
fn pick(
    all: &Survey,
    selector: Option<&Selector>,
    whose: &str,
) -> Result<(Profile, usize), Failure> {
    let mut places = Vec::new();
    for (platform, recorded) in all.platforms() {
        let devices = recorded.devices().unwrap_or_default().iter().enumerate();
        places.extend(devices.map(|(index, info)| (platform, index, info)));
    }
    if let Some(selector) = selector {
        all.select(Some(selector)).map_err(|error| Failure::Failed(format!("{whose}: {error}")))?;
        places.retain(|&(platform, index, info)| selector.matches(platform, index, info));
    }
    let best = best_device(&Vec::from_iter(places.iter().map(|place| place.2))).value;
    let none = || Failure::Failed(format!("{whose} has no device that is available"));
    let (platform, index, _) = places[best.ok_or_else(none)?];
    Ok((all.profile.select(&format!("{platform}:{index}").parse()?)?, index))
}

/// Finds out before a long run that its report could not be written.
fn try_report(path: &Path, profile: &Path) -> Result<(), Failure> {
    if path.canonicalize().is_ok_and(|path| profile.canonicalize().is_ok_and(|it| it == path)) {
        return Err(Failure::Usage(format!(
            "--report would write over the profile, {}",
            path.display()
        )));
    }
    // A pipe's reader would take the closing for the end.
    if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Ok(());
    }
    let opened = fs::OpenOptions::new().append(true).create(true).open(path);
    opened.map(drop).map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: std::io::Error) -> Failure {
    Failure::Failed(format!("cannot write {}: {error}", path.display()))
}
