//! Failures on request, the choices that the specification leaves to a driver, and counts.
//!
//! The variable `STRICT_DRIVER` and the function `clControlSTRICT` take the same words, which
//! the crate's documentation lists.

use crate::boundary::{In, Out, Outcome, lock, require, status};
use crate::context::Context;
use crate::handles::{self, Handle};
use opencl_sys::*;
use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Duration;

/// What NVIDIA's driver returns once a context is lost.
const LOST: cl_int = -9999;

/// When a memory object gets its memory, and so when that can fail.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Creation,
    Enqueue,
    Run,
}

/// What the memory of a buffer's mapping is like.
#[derive(Clone, Copy, PartialEq)]
pub enum Mapped {
    Plain,
    /// Large transfers of any other host memory are slow.
    Pinned,
    /// Large transfers of it are slow.
    Card,
    /// The host is slow to touch it.
    Slow,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub is_gpu: bool,
    pub has_own_memory: bool,
    pub mapped: Mapped,
    pub allocates_at: Moment,
    /// Commands that follow a failed one in its queue fail too, until a wait has covered it.
    pub later_commands_fail: bool,
    pub finish_reports_failure: bool,
    pub calls_back_on_failure: bool,
    pub failure_loses_context: bool,
    /// How long a wait may depend on an unflushed command, which another thread might yet flush.
    pub patience: Duration,
    budget: usize,
}

/// Fails one of the coming calls whose names match.
struct Trap {
    pattern: String,
    /// How many more calls it lets pass.
    skips: u64,
    status: cl_int,
}

pub struct Faults {
    pub settings: Settings,
    call_traps: Vec<Trap>,
    command_traps: Vec<Trap>,
    allocation_traps: Vec<Trap>,
    /// What the next call returns, once the context is lost.
    lost: Option<cl_int>,
    calls: BTreeMap<&'static str, u64>,
    injected: u64,
    failed_commands: u64,
    bytes: usize,
}

/// For the calls that belong to no context.
pub fn of_process() -> MutexGuard<'static, Faults> {
    static FAULTS: LazyLock<Mutex<Faults>> =
        LazyLock::new(|| Mutex::new(Faults::from_environment()));
    lock(&FAULTS)
}

/// A `*` at the end of a pattern stands for any letters.
fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

impl Trap {
    /// Reads `NAME[:NTH[:STATUS]]`.
    fn parse(text: &str, usual_status: cl_int) -> Option<Self> {
        let mut parts = text.split(':');
        let pattern = parts.next()?.to_owned();
        let nth: u64 = parts.next().map_or(Some(1), |it| it.parse().ok())?;
        let status = parts.next().map_or(Some(usual_status), |it| it.parse().ok())?;
        let is_valid =
            (pattern.starts_with("cl") || pattern == "*") && status < 0 && parts.next().is_none();
        is_valid.then_some(Self { pattern, skips: nth.checked_sub(1)?, status })
    }

    /// Shows a call to each trap, and removes those that it springs.
    fn spring(traps: &mut Vec<Self>, name: &str, injected: &mut u64) -> Outcome {
        let mut outcome = Ok(());
        traps.retain_mut(|trap| {
            if !matches(&trap.pattern, name) {
                return true;
            }
            if trap.skips == 0 {
                outcome = Err(trap.status);
                return false;
            }
            trap.skips -= 1;
            true
        });
        *injected += u64::from(outcome.is_err());
        outcome
    }
}

impl Faults {
    pub fn from_environment() -> Self {
        let settings = Settings {
            is_gpu: false,
            has_own_memory: false,
            mapped: Mapped::Plain,
            allocates_at: Moment::Creation,
            later_commands_fail: false,
            finish_reports_failure: false,
            calls_back_on_failure: true,
            failure_loses_context: false,
            patience: Duration::from_secs(5),
            budget: usize::MAX,
        };
        let mut faults = Self {
            settings,
            call_traps: Vec::new(),
            command_traps: Vec::new(),
            allocation_traps: Vec::new(),
            lost: None,
            calls: BTreeMap::new(),
            injected: 0,
            failed_commands: 0,
            bytes: 0,
        };
        for word in std::env::var("STRICT_DRIVER").unwrap_or_default().split_whitespace() {
            if let "gpu" | "integrated" = word {
                faults.settings.is_gpu = true;
                faults.settings.has_own_memory = word == "gpu";
            } else if faults.set(word).is_none() {
                eprintln!("strict driver: STRICT_DRIVER has the unknown word `{word}`");
                std::process::exit(2);
            }
        }
        faults
    }

    fn set(&mut self, word: &str) -> Option<()> {
        let settings = &mut self.settings;
        match word.split_once('=').unwrap_or((word, "")) {
            ("fail-call", trap) => self.call_traps.push(Trap::parse(trap, CL_OUT_OF_RESOURCES)?),
            ("fail-command", trap) => {
                self.command_traps.push(Trap::parse(trap, CL_OUT_OF_RESOURCES)?)
            }
            ("fail-allocation", nth) => {
                let trap = Trap::parse(&format!("*:{nth}"), CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
                self.allocation_traps.push(trap);
            }
            ("disarm", "") => {
                self.call_traps.clear();
                self.command_traps.clear();
                self.allocation_traps.clear();
            }
            ("budget", "none") => settings.budget = usize::MAX,
            ("budget", bytes) => settings.budget = bytes.parse().ok()?,
            ("allocate", "creation") => settings.allocates_at = Moment::Creation,
            ("allocate", "enqueue") => settings.allocates_at = Moment::Enqueue,
            ("allocate", "run") => settings.allocates_at = Moment::Run,
            ("mapped", "plain") => settings.mapped = Mapped::Plain,
            ("mapped", "pinned") => settings.mapped = Mapped::Pinned,
            ("mapped", "card") => settings.mapped = Mapped::Card,
            ("mapped", "slow") => settings.mapped = Mapped::Slow,
            ("later", way @ ("run" | "fail")) => settings.later_commands_fail = way == "fail",
            ("finish", way @ ("silent" | "reports")) => {
                settings.finish_reports_failure = way == "reports"
            }
            ("callbacks", way @ ("always" | "success")) => {
                settings.calls_back_on_failure = way == "always"
            }
            ("context", way @ ("kept" | "lost")) => settings.failure_loses_context = way == "lost",
            ("patience", millis) => settings.patience = Duration::from_millis(millis.parse().ok()?),
            _ => return None,
        }
        Some(())
    }

    fn count(&self, word: &str) -> Option<u64> {
        Some(match word.split_once('=').unwrap_or((word, "")) {
            ("calls", pattern) => {
                self.calls.iter().filter(|it| matches(pattern, it.0)).map(|it| it.1).sum()
            }
            ("injected", "") => self.injected,
            ("failed-commands", "") => self.failed_commands,
            ("bytes", "") => self.bytes as u64,
            _ => return None,
        })
    }

    pub fn admit_call(&mut self, name: &'static str) -> Outcome {
        *self.calls.entry(name).or_default() += 1;
        // A program must be able to look at a lost context, and to let go of it.
        let outlasts_loss =
            ["clGet*", "clRetain*", "clRelease*", "clSVMFree", "clSetUserEventStatus"];
        if !outlasts_loss.iter().any(|pattern| matches(pattern, name)) {
            self.require_context()?;
        }
        Trap::spring(&mut self.call_traps, name, &mut self.injected)
    }

    pub fn require_context(&mut self) -> Outcome {
        self.lost.as_mut().map_or(Ok(()), |status| Err(std::mem::replace(status, LOST)))
    }

    pub fn is_lost(&self) -> bool {
        self.lost.is_some()
    }

    /// How a command that has just been accepted will end.
    pub fn fate_of_command(&mut self, name: &str) -> Outcome {
        Trap::spring(&mut self.command_traps, name, &mut self.injected)
    }

    pub fn note_failed_command(&mut self, status: cl_int) {
        self.failed_commands += 1;
        if self.settings.failure_loses_context {
            self.lost.get_or_insert(status);
        }
    }

    pub fn allocate(&mut self, size: usize) -> Outcome {
        Trap::spring(&mut self.allocation_traps, "", &mut self.injected)?;
        let fits = self.bytes.saturating_add(size) <= self.settings.budget;
        self.injected += u64::from(!fits);
        require(fits, CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        self.bytes += size;
        Ok(())
    }

    pub fn free(&mut self, size: usize) {
        self.bytes -= size;
    }
}

/// `clControlSTRICT`: obeys each word in turn. One that asks for a count sets `answer`.
pub extern "C" fn control(context: Handle<Context>, words: In<c_char>, answer: Out<u64>) -> cl_int {
    status(context.get().and_then(|context| {
        for word in words.text().ok_or(CL_INVALID_VALUE)?.split_whitespace() {
            let mut faults = context.faults();
            if let Some(kind) = word.strip_prefix("live=") {
                let kinds =
                    ["*", "context", "queue", "memory", "sampler", "program", "kernel", "event"];
                require(kinds.contains(&kind), CL_INVALID_VALUE)?;
                answer.set(handles::count_live(&context, kind) as u64);
            } else if let Some(count) = faults.count(word) {
                answer.set(count);
            } else {
                faults.set(word).ok_or(CL_INVALID_VALUE)?;
            }
        }
        Ok(())
    }))
}
