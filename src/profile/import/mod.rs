//! Reports from `clinfo`, as profiles.
//!
//! `paste`, `frame` and `joined` undo what pasting and logging did to the text. `listing` reads the
//! forms that give a value a line, with the table in `labels`, and `json` reads `--json`. Both hand
//! each value to `answer`, and collect the results in a `draft`.

mod answer;
mod complete;
mod draft;
mod frame;
mod joined;
mod json;
mod labels;
mod lines;
mod listing;
mod loose;
mod multiline;
mod paste;
mod words;

use super::{Profile, read, text};
use crate::{Error, Result};
use std::path::Path;

/// A `clinfo` report that was read: its profile, and the lines that added nothing to it.
///
/// It reads clinfo's text, `--raw` and `--json`, and AMD's program of the same name, amid whatever
/// was pasted with them. It records only exact values. [`Profile::load`] reads the same files.
///
/// ```
/// let pasted = "$ clinfo
///   Device Name           Example GPU
///   Max compute units     12
///   Global memory size    7.5GiB
/// ";
/// let import = cl_info::profile::Import::from_bytes(pasted.as_bytes())?;
/// let device = import.profile().devices().next().unwrap();
/// assert_eq!(device.max_compute_units()?, 12);
/// assert_eq!(device.global_mem_size().unwrap_err().kind(), cl_info::ErrorKind::NotRecorded);
/// assert_eq!(import.unread_lines().map(|line| line.0).collect::<Vec<_>>(), [1, 4]);
/// # Ok::<(), cl_info::Error>(())
/// ```
///
/// # What it undoes
/// | The text has | What happens |
/// |---|---|
/// | UTF-16, CRLF, colours, lost spaces, wrapped lines, Markdown, `<br>` or `> ` quoting | it is undone |
/// | several rows on one line, as from a narrow terminal or a quote without a code fence | they are parted at their labels |
/// | something before or after every line: a log's prefix, line numbers, a backslash | it is taken off. Its numbers and words may vary |
/// | prompts, prose or other programs' output | it is passed over |
/// | image sizes from clinfo before 2.0.14.11, which gives the height first | they are swapped. Those versions have `Max work item size[0]` rows |
/// | the lines of two reports in turn, as from two containers | it is refused |
/// | a report of which most lines are still not understood | it is refused |
/// | more than 16 MiB, or 4096 platforms and devices | it is refused |
///
/// # What it records
/// | The report has | The profile has |
/// |---|---|
/// | `(n/a)`, a rounded number, a list with a gap, or a last line that may be cut | nothing |
/// | a placeholder such as `<…: error -30>` | that error, which reads as "unsupported" unless the device promised an answer |
/// | only some of an answer's flags or fields | nothing in `info`, and what was shown under `"partly"` |
///
/// AMD's reports end with the extensions, so that line is kept, with a warning, even if no line break
/// follows it.
///
/// Some answers are only shown in part. Text and `--raw` omit one flag of the half and double
/// floating-point configurations, and AMD's program omits two of the single one. Every form prints the
/// wrong capabilities for Intel's queue families. Replay, `diff` and `check` use the part that was
/// shown. Text also loses any queue or SVM flags that a vendor adds.
#[derive(Clone, Debug)]
pub struct Import {
    profile: Profile,
    unread: Vec<(usize, String)>,
    unread_count: usize,
}

impl Import {
    /// Reads a report, or a profile, from a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        text::read_file(path)
            .and_then(|bytes| Self::from_bytes(&bytes))
            .map_err(|error| error.context(path.display()))
    }

    /// Reads a report, or a profile, in UTF-8 or UTF-16, of at most
    /// [`SIZE_LIMIT`](super::SIZE_LIMIT) bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes)?;
        import(&text).unwrap_or_else(|| read::profile(&text).map(Self::whole))
    }

    /// The profile. Its [`warnings`](Profile::warnings) say what was cut short or not understood.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// How many lines were not understood.
    pub fn unread_count(&self) -> usize {
        self.unread_count
    }

    /// The first 10,000 of those lines, each with its number, counted from 1.
    pub fn unread_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.unread.iter().map(|(number, line)| (*number, line.as_str()))
    }

    fn whole(profile: Profile) -> Self {
        Self { profile, unread: Vec::new(), unread_count: 0 }
    }
}

/// The profile that a report imports to, or `None` if `text` is meant as a profile already.
pub(super) fn unless_profile(text: &str) -> Option<Result<Profile>> {
    import(text).map(|outcome| outcome.map(|import| import.profile))
}

fn import(text: &str) -> Option<Result<Import>> {
    let start = text.trim_start();
    if loose::first_key(start) == Some("format") && start.trim_end().ends_with('}') {
        return None;
    }
    let cleaned = match frame::removed(joined::unwrapped(paste::cleaned(text))) {
        Ok(cleaned) => cleaned,
        Err(error) => return Some(Err(error)),
    };
    let is_bare_json =
        start.starts_with('{') || start.starts_with('[') && start.contains("\"format\"");
    let needs_cleaning =
        cleaned.trim_start().chars().next() != start.chars().next() || text.contains('\0');
    let pasted_profile = match json::find(&cleaned) {
        Some(json::Found::Report(draft)) => return Some(draft.finish()),
        Some(json::Found::TooLarge(error)) => return Some(Err(error)),
        Some(json::Found::Profile(json)) => Some(json),
        None => match listing::read(&cleaned) {
            Some(draft) => return Some(draft.finish()),
            None => paste::fenced_json(&cleaned),
        },
    };
    (!is_bare_json || needs_cleaning).then(|| {
        let json = pasted_profile.ok_or_else(|| no_report(&cleaned))?;
        read::profile(&json).map(Import::whole)
    })
}

fn no_report(text: &str) -> Error {
    let message = if text.trim().is_empty() {
        "it is empty, so it is neither a profile nor a clinfo report"
    } else if text.contains("Platform #0:") {
        "it is a list of names from `clinfo -l`, not a clinfo report: run `clinfo` with no options"
    } else {
        "it is not a clinfo report or a profile: expected what `clinfo`, `clinfo --raw`, \
         `clinfo --json` or `cl-info --json` prints"
    };
    Error::invalid_data(message)
}
