//! This machine's drivers, asked in child processes so that a broken one costs only its own part.
//!
//! One worker asks them all, as a program would. Only if it fails or is slow does each driver get a
//! worker of its own, which shows who is at fault and gives the others' answers.

mod probe;
pub mod worker;

pub use probe::Variables;
pub use worker::Job;

use crate::output::{self, Failure};
use cl_info::DeviceType;
use cl_info::profile::{Loader, Profile, RecordedPlatform, Recording};
use probe::{Probe, Told};
use std::cmp::Reverse;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{io, thread};

/// The longest that one worker runs alone. A healthy start is rarely slower.
const PATIENCE: Duration = Duration::from_secs(3);
/// After the drivers are split up, the sound ones have this long before the rest are named.
const NOTICE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(20);

/// What the drivers that work have said.
pub struct Survey {
    pub profile: Profile,
    /// How a real environment fared, if the job asked for one and no driver was at fault.
    pub trial: Option<serde_json::Value>,
    /// If the drivers were asked apart: for each platform, the variables that load only its driver,
    /// and its place there.
    pub apart: Vec<(Variables, usize)>,
}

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
    Ok(Survey { profile, trial: told.trial, apart: Vec::new() })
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

    let mut answers = Vec::new();
    for suspect in &suspects {
        let profile = suspect.probe.told.profile.clone();
        answers.extend(profile.transpose()?.map(|profile| (profile, &suspect.variables)));
    }
    let each = answers.iter().flat_map(|(profile, variables)| {
        (0..profile.platforms().len()).map(move |index| (profile, index, *variables))
    });
    let mut platforms: Vec<_> = each.collect();
    if platforms.is_empty() {
        return Err(Failure::Failed("no other driver offers a platform".to_owned()));
    }
    // Places stay what they would be without the broken driver.
    if Loader::open()?.sorts_platforms() {
        platforms.sort_by_key(|&(profile, index, _)| Reverse(counts(&profile.platforms()[index])));
    }
    Ok(Survey {
        profile: Recording::join(platforms.iter().map(|one| (one.0, one.1))),
        trial: None,
        apart: platforms.iter().map(|one| (one.2.clone(), one.1)).collect(),
    })
}

/// How many GPUs, CPUs and devices it has.
fn counts(platform: &RecordedPlatform) -> [usize; 3] {
    let devices = platform.devices().unwrap_or_default();
    let count = |kind| {
        devices.iter().filter(|it| it.device_type().is_ok_and(|it| it.contains(kind))).count()
    };
    [count(DeviceType::GPU), count(DeviceType::CPU), devices.len()]
}
