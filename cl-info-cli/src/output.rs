//! Styles, messages and exit statuses.

use anstyle::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use cl_core::escape;

/// Standard output drops these unless it is a terminal.
pub const TITLE: Style = AnsiColor::Green.on_default().bold();
pub const HEADING: Style = Style::new().bold();
pub const LABEL: Style = AnsiColor::Cyan.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();

/// Standard output. The stream that strips styles is slow on small pieces and writes small ones, so
/// it has a buffer on each side.
pub fn stdout() -> Box<dyn Write> {
    if io::stdout().is_terminal() {
        return Box::new(anstream::stdout());
    }
    let buffered: Box<dyn Write> = Box::new(io::BufWriter::new(io::stdout()));
    let stripped = anstream::AutoStream::new(buffered, anstream::AutoStream::choice(&io::stdout()));
    Box::new(io::BufWriter::new(stripped))
}

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

pub type Outcome = Result<ExitCode, Failure>;

pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    Failed(String),
    /// Standard output cannot be written.
    Output(io::Error),
}

impl From<cl_info::Error> for Failure {
    fn from(error: cl_info::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (message, code) = match self {
            // The reader has seen enough, as `head` does.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (format!("cannot write the output: {error}"), 1),
            Self::Failed(message) => (message, 1),
            Self::Usage(message) => (message, 2),
        };
        tell(BAD, "error", message);
        ExitCode::from(code)
    }
}

/// Tells of a failure that leaves the rest of the work to be done. The status will be 1.
pub fn error(message: impl Display) {
    HAS_FAILED.store(true, Relaxed);
    tell(BAD, "error", message);
}

/// `code`, unless there was an [`error`].
pub fn status(code: ExitCode) -> ExitCode {
    if code == ExitCode::SUCCESS && HAS_FAILED.load(Relaxed) { ExitCode::FAILURE } else { code }
}

pub fn note(message: impl Display) {
    tell(HEADING, "note", message);
}

pub fn warn(message: impl Display) {
    tell(CAUTION, "warning", message);
}

fn tell(style: Style, level: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(escape).collect();
    // With standard error closed there is no one to tell.
    let _ = writeln!(anstream::stderr(), "{style}{level}:{style:#} {}", lines.join("\n"));
}

/// A driver's name for something, made safe to print, or the reason that there is none.
pub fn name(answer: cl_info::Result<&str>) -> String {
    escape(&answer.map_or_else(|error| format!("({error})"), str::to_owned)).into_owned()
}

/// Writes indented JSON and a newline.
pub fn json(out: &mut dyn Write, value: &serde_json::Value) -> io::Result<()> {
    write_json(out, &format!("{value:#}\n"))
}

/// JSON leaves some control characters bare, and the stream that strips colours would drop them.
pub fn write_json(out: &mut dyn Write, text: &str) -> io::Result<()> {
    let bare = |letter: char| letter.is_control() && letter != '\n';
    for piece in text.split_inclusive(bare) {
        match piece.chars().next_back().filter(|&last| bare(last)) {
            Some(last) => {
                write!(out, "{}\\u{:04x}", piece.trim_end_matches(last), u32::from(last))?
            }
            None => out.write_all(piece.as_bytes())?,
        }
    }
    Ok(())
}
