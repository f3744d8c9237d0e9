//! The child process that calls the drivers, and tells its parent each step as a line: a word, and JSON.
//!
//! Drivers print to standard output and error, so the lines go to what was given as standard input.

use cl_info::environment::{CacheSettings, Environment};
use cl_info::profile::{Loader, Recording};
use cl_info::spec::device;
use serde_json::{Value, json};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Barrier, Mutex, PoisonError};
use std::time::Duration;

/// The first argument of a worker. The second is its [`Job`].
pub const FLAG: &str = "--ask-the-drivers";

/// How soon a worker notices that its parent is gone.
const HEARTBEAT: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub struct Job {
    /// The parameters to ask for, if not all.
    pub only: Option<Vec<String>>,
    /// Also make an environment, with this as its `CL_INFO_DEVICE`.
    pub environment: Option<String>,
    /// Tell each query before it is made, which takes time.
    pub traces: bool,
}

impl Job {
    pub fn to_argument(&self) -> String {
        json!({"only": self.only, "environment": self.environment, "traces": self.traces})
            .to_string()
    }

    fn from_argument(argument: &str) -> Option<Self> {
        let mut job: Value = serde_json::from_str(argument).ok()?;
        Some(Self {
            only: serde_json::from_value(job.get_mut("only")?.take()).ok()?,
            environment: serde_json::from_value(job.get_mut("environment")?.take()).ok()?,
            traces: job.get("traces")?.as_bool()?,
        })
    }
}

/// Unlike `exit`, it runs no handler, and so takes no lock that a hung driver holds.
fn end_at_once(status: i32) -> ! {
    // SAFETY: the call has no precondition.
    unsafe { libc::_exit(status) }
}

static PARENT: Mutex<Option<File>> = Mutex::new(None);

fn connect() -> io::Result<()> {
    #[cfg(unix)]
    let pipe = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
    #[cfg(windows)]
    let pipe = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?;
    *PARENT.lock().unwrap_or_else(PoisonError::into_inner) = Some(pipe.into());
    // A thread needs the dynamic linker's lock to start, and a driver that hangs as it loads keeps
    // that lock. So no driver is loaded before the first beat.
    static HAS_BEATEN: Barrier = Barrier::new(2);
    std::thread::Builder::new().spawn(|| {
        tell("alive", Value::Null);
        HAS_BEATEN.wait();
        loop {
            std::thread::sleep(HEARTBEAT);
            tell("alive", Value::Null);
        }
    })?;
    HAS_BEATEN.wait();
    Ok(())
}

fn tell(what: &str, json: impl Display) {
    let line = format!("{what} {json}\n");
    let mut pipe = PARENT.lock().unwrap_or_else(PoisonError::into_inner);
    if pipe.as_mut().is_none_or(|pipe| pipe.write_all(line.as_bytes()).is_err()) {
        end_at_once(1);
    }
}

fn step(step: impl Display) {
    tell("step", Value::from(step.to_string()));
}

/// Runs after the drivers' exit handlers. The parent need not wait while their memory is unmapped.
extern "C" fn leave() {
    tell("left", Value::Null);
}

pub fn run(argument: &str) -> ExitCode {
    let (Some(job), Ok(())) = (Job::from_argument(argument), connect()) else {
        return ExitCode::from(2);
    };
    // SAFETY: the function is part of the program.
    unsafe { libc::atexit(leave) };
    // Loaded first, a driver that does not load gives its reason, and the others cost nothing more.
    step("being loaded");
    let loader = Loader::open().ok();
    tell("opened", loader.is_some());
    let faults =
        loader.iter().flat_map(|it| it.drivers.iter().filter_map(|one| it.load(one).err()));
    tell("unloadable", Value::from_iter(faults));

    let wants = |name: &str| job.only.as_ref().is_none_or(|only| only.iter().any(|it| it == name));
    let trace = |next: std::fmt::Arguments<'_>| {
        if job.traces {
            step(next);
        }
    };
    step("starting");
    // With this the other drivers' devices keep their places, even if a later query is fatal.
    if job.traces
        && let Ok(listing) = Recording::make(&|param| param == device::DEVICE_TYPE.param(), &trace)
    {
        tell("listing", listing.to_line());
    }
    let platforms = cl_info::platforms().unwrap_or_default();
    let replayed = platforms.iter().filter(|platform| platform.is_replayed()).count();
    tell("shown", json!([replayed, platforms.len() - replayed]));
    match Recording::make(&|param| wants(param.name()), &trace) {
        Ok(recording) => tell("profile", recording.to_line()),
        Err(error) => tell("error", Value::from(error.to_string())),
    }
    if job.environment.is_some() {
        step("making a context and its queues");
        tell("trial", trial());
    }
    step("shutting down");
    tell("done", Value::Null);
    ExitCode::SUCCESS
}

/// Where a real environment ends up, and what it passes over on the way.
fn trial() -> Value {
    let made = Environment::builder().cache(CacheSettings::in_memory()).quiet().build();
    let environment = match made {
        Ok(environment) => environment,
        Err(error) => return json!({"refusals": [error.to_string()]}),
    };
    let platforms = cl_info::platforms().into_iter().flatten().enumerate();
    let place = platforms.into_iter().find_map(|(at, platform)| {
        let index = platform.devices().ok()?.iter().position(|it| it == environment.device())?;
        Some(format!("{at}:{index}"))
    });
    let refusals = Value::from_iter(environment.refusals().iter().map(ToString::to_string));
    json!({"place": place, "refusals": refusals})
}
