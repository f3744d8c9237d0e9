//! One worker, as its parent sees it.

use super::worker::{FLAG, Job};
use cl_info::profile::{Profile, Recording};
use serde_json::Value;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// After its last answer, a worker has this long to end. That is no part of what was asked.
const SHUTDOWN: Duration = Duration::from_secs(2);
/// A helper process of a driver's may keep the pipe open after the worker is gone.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub type Variables = Vec<(&'static str, OsString)>;

/// How many platforms of each kind a process sees.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    pub replayed: usize,
    pub real: usize,
}

/// What a worker has told.
#[derive(Default)]
pub struct Told {
    pub step: String,
    /// The OpenCL library opened, so it is safe to open here too.
    pub is_opened: bool,
    pub unloadable: Vec<String>,
    pub shown: Shown,
    /// The platforms, and only the type of each device.
    pub listing: Option<Profile>,
    pub profile: Option<cl_info::Result<Profile>>,
    pub error: Option<String>,
    pub trial: Option<Value>,
}

pub struct Probe {
    child: Child,
    lines: Receiver<String>,
    pub told: Told,
    done_at: Option<Instant>,
    /// It is done, and the drivers' exit handlers have run.
    has_left: bool,
    is_silent: bool,
    ended: Option<(ExitStatus, Instant)>,
}

impl Probe {
    /// What drivers print goes to `output`. The calling thread is unparked when there is news.
    pub fn start(job: &Job, variables: &Variables, output: fn() -> Stdio) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.envs(variables.iter().cloned());
        Self::spawn(command, job, output)
    }

    /// A worker with the variables that `program` would get. What drivers print is dropped.
    pub fn start_like(program: &Command, job: &Job) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        for (name, value) in program.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Self::spawn(command, job, Stdio::null)
    }

    fn spawn(mut command: Command, job: &Job, output: fn() -> Stdio) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command.args([FLAG, &job.to_argument()]);
        command.envs(job.environment.iter().map(|selector| ("CL_INFO_DEVICE", selector)));
        let child = command.stdin(writer).stdout(output()).stderr(output()).spawn()?;
        let ((sender, lines), waiter) = (mpsc::channel(), thread::current());
        let told = Told { step: "starting".to_owned(), ..Told::default() };
        let probe = Self {
            child,
            lines,
            told,
            done_at: None,
            has_left: false,
            is_silent: false,
            ended: None,
        };
        thread::Builder::new().spawn(move || {
            for line in BufReader::new(reader).lines().map_while(Result::ok) {
                let is_news = line.starts_with("profile") || line.starts_with("left");
                if sender.send(line).is_ok() && is_news {
                    waiter.unpark();
                }
            }
            drop(sender);
            waiter.unpark();
        })?;
        Ok(probe)
    }

    /// Takes in what has happened, and says whether there is nothing more to wait for.
    pub fn is_over(&mut self) -> bool {
        if self.ended.is_none() {
            self.ended =
                self.child.try_wait().ok().flatten().map(|status| (status, Instant::now()));
        }
        loop {
            match self.lines.try_recv() {
                Ok(line) => self.note(&line),
                Err(error) => break self.is_silent = error == mpsc::TryRecvError::Disconnected,
            }
        }
        match self.ended {
            Some((_, at)) => self.is_silent || self.done_at.is_some() || at.elapsed() > LAST_WORDS,
            None => self.done_at.is_some_and(|at| self.has_left || at.elapsed() > SHUTDOWN),
        }
    }

    fn note(&mut self, line: &str) {
        let (what, json) = line.split_once(' ').unwrap_or_default();
        let told = &mut self.told;
        match what {
            "step" => told.step = serde_json::from_str(json).unwrap_or_default(),
            "opened" => told.is_opened = json == "true",
            "unloadable" => told.unloadable = serde_json::from_str(json).unwrap_or_default(),
            "shown" => {
                let (replayed, real) = serde_json::from_str(json).unwrap_or_default();
                told.shown = Shown { replayed, real };
            }
            "listing" => told.listing = Recording::read(json).ok(),
            "profile" => told.profile = Some(Recording::read(json)),
            "error" => told.error = serde_json::from_str(json).ok(),
            "trial" => told.trial = serde_json::from_str(json).ok(),
            "done" => self.done_at = Some(Instant::now()),
            "left" => self.has_left = self.done_at.is_some(),
            _ => {}
        }
    }

    /// What went wrong, such as `crashed (signal: 11 (SIGSEGV)) while starting`, if the wait ends now.
    pub fn fault(&self, timeout: Duration) -> Option<String> {
        let what = match (self.ended.map(|ended| ended.0), self.done_at) {
            _ if self.has_left => return None,
            (Some(status), Some(_)) if status.success() => return None,
            (None, Some(_)) => return None,
            (None, None) => format!("hung (timed out after {} s)", timeout.as_secs_f64()),
            // Windows gives a crash as a status with the top bit set.
            (Some(status), _) => match status.code() {
                Some(code @ 0..) => format!("exited with status {code}"),
                _ => format!("crashed with {}", status.to_string().replacen(": ", " ", 1)),
            },
        };
        Some(format!("{what} while {}", self.told.step))
    }
}

/// It does not wait: a process that hangs inside the kernel outlasts the signal.
impl Drop for Probe {
    fn drop(&mut self) {
        if !self.has_left {
            let _ = self.child.kill();
        }
    }
}
