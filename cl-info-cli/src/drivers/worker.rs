//! The child process that calls the drivers, and tells its parent each step as a line of JSON.
//!
//! Drivers print to standard output and error, so the lines go to what was given as standard input.

use cl_info::environment::{CacheSettings, Environment};
use cl_info::profile::{Loader, Profile};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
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

#[derive(Clone)]
struct Parent(Arc<Mutex<File>>);

impl Parent {
    fn connect() -> io::Result<Self> {
        #[cfg(unix)]
        let pipe = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
        #[cfg(windows)]
        let pipe = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?;
        let parent = Self(Arc::new(Mutex::new(pipe.into())));
        let watched = parent.clone();
        std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(HEARTBEAT);
                watched.tell("alive", true);
            }
        })?;
        Ok(parent)
    }

    fn tell(&self, what: &str, value: impl Into<Value>) {
        unsafe extern "C" {
            /// Unlike `exit`, it runs no handler, and so takes no lock that a hung driver holds.
            safe fn _exit(status: i32) -> !;
        }
        let line = format!("{}\n", json!([what, value.into()]));
        let mut pipe = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if pipe.write_all(line.as_bytes()).is_err() {
            _exit(1);
        }
    }
}

pub fn run(argument: &str) -> ExitCode {
    let (Some(job), Ok(parent)) = (Job::from_argument(argument), Parent::connect()) else {
        return ExitCode::from(2);
    };
    // Loaded first, a driver that does not load gives its reason, and the others cost nothing more.
    parent.tell("step", "being loaded");
    let loader = Loader::open().ok();
    let faults =
        loader.iter().flat_map(|it| it.drivers.iter().filter_map(|one| it.load(one).err()));
    parent.tell("unloadable", Value::from_iter(faults));

    let wants = |name: &str| job.only.as_ref().is_none_or(|only| only.iter().any(|it| it == name));
    let trace = |step: std::fmt::Arguments<'_>| {
        if job.traces {
            parent.tell("step", step.to_string());
        }
    };
    parent.tell("step", "starting");
    match Profile::record_some(&|param| wants(param.name()), &trace) {
        Ok(profile) => parent.tell("profile", profile.to_json()),
        Err(error) => parent.tell("error", error.to_string()),
    }
    if job.environment.is_some() {
        parent.tell("step", "making a context and its queues");
        parent.tell("trial", trial());
    }
    parent.tell("step", "shutting down");
    parent.tell("done", true);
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
