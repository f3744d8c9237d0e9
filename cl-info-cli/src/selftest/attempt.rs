//! One child, as its parent sees it.

use super::child::MARK;
use serde_json::Value;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// A child that has failed has this long to write its history.
const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// A helper process of a driver's may keep the pipe open after the child is gone.
const LAST_WORDS: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);
/// A world of the model writes about a thousand lines.
const KEPT_LINES: usize = 2000;
const LONGEST_LINE: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Passed,
    /// The device lacks a feature, or the library refuses the call on this driver.
    Skipped,
    /// A wrong result, or an error from a valid call.
    Failed,
    Crashed,
    Hung,
}

impl Ending {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Crashed => "crashed",
            Self::Hung => "hung",
        }
    }
}

/// How one run of a check went.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub ending: Ending,
    /// Why, unless it passed.
    pub detail: String,
    pub time: Duration,
    /// The last lines that the driver or the model wrote.
    pub output: VecDeque<String>,
    /// Whether it got as far as a context.
    pub has_started: bool,
    /// The rows of a description.
    pub workarounds: Vec<Value>,
}

impl Attempt {
    pub fn new(ending: Ending, detail: impl Into<String>) -> Self {
        Self {
            ending,
            detail: detail.into(),
            time: Duration::ZERO,
            output: VecDeque::new(),
            has_started: false,
            workarounds: Vec::new(),
        }
    }

    pub fn is_failure(&self) -> bool {
        self.ending.is_failure()
    }
}

/// How long a child may go without telling of progress.
#[derive(Clone, Copy)]
pub struct Limits {
    pub start: Duration,
    pub step: Duration,
}

/// What a child has written so far.
struct Log {
    attempt: Attempt,
    has_told_ending: bool,
    last_progress: Instant,
}

impl Log {
    fn note(&mut self, line: &str) {
        let attempt = &mut self.attempt;
        let Some((what, json)) = line.strip_prefix(MARK).and_then(|it| it.split_once(' ')) else {
            attempt.output.extend((!line.is_empty()).then(|| line.to_owned()));
            attempt.output.drain(..attempt.output.len().saturating_sub(KEPT_LINES));
            return;
        };
        let value = serde_json::from_str(json).unwrap_or_else(|_| Value::from(json));
        let ending = match what {
            "workaround" => return attempt.workarounds.push(value),
            "passed" => Some(Ending::Passed),
            "skipped" => Some(Ending::Skipped),
            "failed" => Some(Ending::Failed),
            _ => None,
        };
        // The first failure is the cause of the others.
        if attempt.is_failure() {
            return;
        }
        self.last_progress = Instant::now();
        match ending {
            Some(ending) => {
                (attempt.ending, self.has_told_ending) = (ending, true);
                attempt.detail = value.as_str().unwrap_or_default().to_owned();
            }
            None => attempt.has_started = true,
        }
    }

    fn limit(&self, limits: Limits) -> Duration {
        match &self.attempt {
            attempt if attempt.is_failure() => AFTER_FAILURE,
            attempt if attempt.has_started => limits.step,
            _ => limits.start,
        }
    }

    /// `status` is none if the child had to be stopped.
    fn end(self, status: Option<ExitStatus>, limits: Limits) -> Attempt {
        let when = match (self.has_told_ending, self.attempt.has_started) {
            (true, _) => " as the process ended",
            (false, true) => "",
            (false, false) => " while starting",
        };
        let (ending, what) = match status {
            _ if self.attempt.is_failure() => return self.attempt,
            Some(status) if status.success() && self.has_told_ending => return self.attempt,
            Some(status) => (Ending::Crashed, status.to_string().replacen(": ", " ", 1)),
            None => {
                (Ending::Hung, format!("no progress for {:.1} s", self.limit(limits).as_secs_f64()))
            }
        };
        Attempt { ending, detail: what + when, ..self.attempt }
    }
}

fn lines_of(pipe: io::PipeReader) -> io::Result<Receiver<String>> {
    let (sender, lines) = mpsc::sync_channel(KEPT_LINES);
    thread::Builder::new().spawn(move || {
        let mut reader = BufReader::new(pipe);
        loop {
            let mut line = Vec::new();
            let read = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            let line = String::from_utf8_lossy(&line).trim_end().to_owned();
            if !read.is_ok_and(|count| count > 0) || sender.send(line).is_err() {
                break;
            }
        }
    })?;
    Ok(lines)
}

/// Runs a child until it ends or exceeds a limit.
pub fn watch(mut command: Command, limits: Limits) -> io::Result<Attempt> {
    let began = Instant::now();
    let (reader, writer) = io::pipe()?;
    let lines = lines_of(reader)?;
    let mut child =
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // It holds our end of the pipe.
    drop(command);

    let attempt = Attempt::new(Ending::Passed, "");
    let mut log = Log { attempt, has_told_ending: false, last_progress: began };
    let status = loop {
        match lines.recv_timeout(POLL) {
            Ok(line) => log.note(&line),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL),
        }
        let status = child.try_wait()?;
        if status.is_some() || log.last_progress.elapsed() > log.limit(limits) {
            break status;
        }
    };
    if status.is_none() {
        let _ = child.kill();
        // A process that hangs inside the kernel outlasts the signal.
        thread::Builder::new().spawn(move || child.wait())?;
    } else {
        let ended = Instant::now();
        while let Some(left) = LAST_WORDS.checked_sub(ended.elapsed())
            && let Ok(line) = lines.recv_timeout(left)
        {
            log.note(&line);
        }
    }
    Ok(Attempt { time: began.elapsed(), ..log.end(status, limits) })
}
