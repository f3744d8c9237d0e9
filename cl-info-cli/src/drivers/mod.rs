//! This machine's drivers, asked in child processes so that a broken one costs only its own part.
//!
//! One worker asks them all, as a program would. Only if it fails or is slow does each driver get a
//! worker of its own, which shows who is at fault and gives the others' answers.

mod probe;
mod survey;
pub mod worker;

pub use probe::{Shown, Variables};
pub use survey::Survey;
pub use worker::Job;

use crate::output::{self, Failure};
use cl_info::DeviceType;
use cl_info::profile::{Loader, Profile, RecordedPlatform, Recording};
use probe::{Probe, Told};
use std::cmp::Reverse;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

/// The longest that one worker runs alone. A healthy start is rarely slower.
const PATIENCE: Duration = Duration::from_secs(3);
/// After the drivers are split up, the sound ones have this long before the rest are named.
const NOTICE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(20);

/// A driver with a worker of its own.
struct Suspect {
    name: String,
    variables: Variables,
    probe: Probe,
}

/// Faults are told as errors, and make the command's status 1.
pub fn survey(job: &Job, timeout: Duration) -> Result<Survey, Failure> {
    let began = Instant::now();
    let mut all = Probe::start(job, &Vec::new(), || io::stderr().into()).map_err(cannot_start)?;
    let patience = PATIENCE.min(timeout / 10);
    let (mut suspects, mut has_told) = (None::<Vec<Suspect>>, false);
    loop {
        let (is_over, waited) = (all.is_over(), began.elapsed());
        if (is_over || waited >= timeout) && all.fault(timeout).is_none() {
            return sound(std::mem::take(&mut all.told));
        }
        if suspects.is_none() && all.told.is_opened && (is_over || waited >= patience) {
            suspects = Some(split(job)?);
        }
        let running = suspects.iter_mut().flatten();
        let running: Vec<_> =
            running.filter_map(|one| (!one.probe.is_over()).then_some(&*one.name)).collect();
        if waited >= timeout || is_over && running.is_empty() {
            return broken(&all, suspects.unwrap_or_default(), timeout);
        }
        if !has_told && waited >= patience + NOTICE {
            let names =
                if running.is_empty() { "the drivers".to_owned() } else { running.join(", ") };
            let seconds = timeout.as_secs_f64();
            output::note(format_args!("waiting for {names}, for up to {seconds} s (--timeout)"));
            has_told = true;
        }
        thread::park_timeout(POLL);
    }
}

/// The platforms that `program` would see, if it used the same OpenCL library as this command.
pub fn shown_to(program: &Command, timeout: Duration) -> Result<Shown, Failure> {
    let job = Job { only: Some(Vec::new()), ..Job::default() };
    let mut probe = Probe::start_like(program, &job).map_err(cannot_start)?;
    let began = Instant::now();
    while !probe.is_over() && began.elapsed() < timeout {
        thread::park_timeout(POLL);
    }
    Ok(probe.told.shown)
}

fn library() -> String {
    let chosen = std::env::var_os("CL_INFO_LIBRARY").filter(|name| !name.is_empty());
    chosen.map_or("the OpenCL library".into(), |name| format!("CL_INFO_LIBRARY={}", name.display()))
}

fn cannot_start(error: io::Error) -> Failure {
    Failure::Failed(format!("cannot start the process that asks the drivers: {error}"))
}

fn sound(told: Told) -> Result<Survey, Failure> {
    // With no platform, the error has the drivers that do not load.
    let profile = told.profile.ok_or_else(|| Failure::Failed(told.error.unwrap_or_default()))??;
    told.unloadable.iter().for_each(output::warn);
    Ok(Survey { trial: told.trial, ..Survey::of(profile) })
}

/// A worker for each driver, or one for them all where the loader cannot be told to load just one.
fn split(job: &Job) -> Result<Vec<Suspect>, Failure> {
    let loader = Loader::open()?;
    let mut each: Vec<(String, Variables)> = Vec::new();
    for driver in &loader.drivers {
        let Some(variables) = driver.library().and_then(|library| loader.only(library)) else {
            continue;
        };
        if each.iter().all(|earlier| earlier.1 != variables) {
            each.push((format!("the driver in {driver}"), variables));
        }
    }
    if each.is_empty() {
        each.push((
            format!("the OpenCL library {} or a driver under it", loader.file.display()),
            Vec::new(),
        ));
    }
    // A selector's positions are those of all the drivers together.
    let environment = job.environment.as_ref().map(|_| String::new());
    let job = Job { traces: true, environment, ..job.clone() };
    let start = |(name, variables)| {
        let probe = Probe::start(&job, &variables, Stdio::null).map_err(cannot_start)?;
        Ok(Suspect { name, variables, probe })
    };
    each.into_iter().map(start).collect()
}

fn broken(all: &Probe, suspects: Vec<Suspect>, timeout: Duration) -> Result<Survey, Failure> {
    let fault = |one: &Suspect| Some(format!("{} {}", one.name, one.probe.fault(timeout)?));
    let mut faults: Vec<_> = suspects.iter().filter_map(fault).collect();
    if faults.is_empty() {
        let what = all.fault(timeout).unwrap_or_default();
        faults.push(match &suspects[..] {
            [] => format!("{} {what}", library()),
            [only] => format!("{} {what}, but not when it was asked again", only.name),
            _ => {
                let names = Vec::from_iter(suspects.iter().map(|one| &*one.name)).join(", ");
                format!("each driver works alone, but a process with them all {what}: {names}")
            }
        });
    } else if faults.len() == suspects.len()
        && let Some(layers) = std::env::var_os("OPENCL_LAYERS").filter(|it| !it.is_empty())
    {
        faults.push(format!("the fault may be a layer's: OPENCL_LAYERS={}", layers.display()));
    }
    suspects.iter().flat_map(|one| &one.probe.told.unloadable).for_each(output::warn);
    faults.iter().for_each(output::error);

    let mut platforms = Vec::new();
    for Suspect { probe: Probe { told, .. }, variables, .. } in &suspects {
        let answers = told.profile.clone().transpose()?;
        let is_broken = answers.is_none();
        let Some(profile) = answers.or_else(|| told.listing.clone()) else { continue };
        let part = |index| Part { profile: profile.clone(), index, variables, is_broken };
        platforms.extend((0..profile.platforms().len()).map(part));
    }
    if platforms.iter().all(|part| part.is_broken) {
        return Err(Failure::Failed("no other driver offers a platform".to_owned()));
    }
    // The order is the one that the loader would give them.
    if Loader::open()?.sorts_platforms() {
        platforms.sort_by_key(|part| Reverse(counts(&part.profile.platforms()[part.index])));
    }
    Ok(Survey {
        profile: Recording::join(platforms.iter().map(|part| (&part.profile, part.index))),
        broken: (0..platforms.len()).filter(|&index| platforms[index].is_broken).collect(),
        trial: None,
        apart: platforms.iter().map(|part| (part.variables.clone(), part.index)).collect(),
    })
}

/// One platform of a driver that was asked alone.
struct Part<'a> {
    profile: Profile,
    index: usize,
    variables: &'a Variables,
    is_broken: bool,
}

/// How many GPUs, CPUs and devices it has.
fn counts(platform: &RecordedPlatform) -> [usize; 3] {
    let devices = platform.devices().unwrap_or_default();
    let count = |kind| {
        devices.iter().filter(|it| it.device_type().is_ok_and(|it| it.contains(kind))).count()
    };
    [count(DeviceType::GPU), count(DeviceType::CPU), devices.len()]
}
