//! What this process tells the command. Each fact is on disk as soon as it is known, so a crash
//! loses none, and is rewritten in place, so a long run's file stays small.

use crate::boundary::lock;
use cl_emulation::{LEDGER_EXTENSION, Peak, Record, Violation};
use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{SystemTime, UNIX_EPOCH};

/// Past this many different violations, those of one call and limit count as one.
const DETAILED_VIOLATIONS: usize = 1000;
/// Spare bytes in a line, for its number to grow into.
const DIGITS: usize = 20;

pub struct Ledger {
    folder: PathBuf,
    page: Mutex<Page>,
}

/// One process's file. A forked child starts its own.
#[derive(Default)]
struct Page {
    process: u32,
    path: PathBuf,
    end: u64,
    lines: HashMap<String, Line>,
    has_failed: bool,
}

struct Line {
    start: u64,
    room: usize,
    record: Record,
}

pub fn tell(message: &str) {
    // In one write, so that threads' lines stay whole. With standard error closed there is no one to tell.
    let _ = io::stderr().write_all(format!("cl-info emulate: {message}\n").as_bytes());
}

impl Ledger {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), page: Mutex::default() }
    }

    pub fn start(&self) {
        self.update(|_| "start".to_owned(), || Record::Start, |_| true);
    }

    /// The layer cannot do its job.
    pub fn fault(&self, message: &str) {
        tell(message);
        self.update(|_| message.to_owned(), || Record::Fault(message.to_owned()), |_| true);
    }

    /// The host has refused something that the device may take.
    pub fn host_refusal(&self, message: &str) {
        let key = |lines: &HashMap<String, Line>| match lines.len() < DETAILED_VIOLATIONS {
            true => message.to_owned(),
            false => "host refusal".to_owned(),
        };
        self.update(key, || Record::HostRefusal(message.to_owned()), |_| true);
    }

    pub fn peak(&self, limit: &str, allowed: u64, asked: u64) {
        let first = || Record::Peak(Peak { limit: limit.to_owned(), peak: 0, allowed });
        let raise = |record: &mut Record| match record {
            Record::Peak(Peak { peak, .. }) if asked > *peak => {
                *peak = asked;
                true
            }
            _ => false,
        };
        self.update(|_| limit.to_owned(), first, raise);
    }

    /// Counts a violation, and says whether it is the first of its kind.
    pub fn violation(&self, violation: &Violation) -> bool {
        let Violation { call, limit, message, .. } = violation;
        let key = |lines: &HashMap<String, Line>| {
            let is_detailed = lines.len() < DETAILED_VIOLATIONS || lines.contains_key(message);
            if is_detailed { message.clone() } else { format!("{call} {limit}") }
        };
        let first = || Record::Violation(Violation { count: 0, ..violation.clone() });
        let mut is_first = false;
        self.update(key, first, |record| {
            if let Record::Violation(Violation { count, .. }) = record {
                *count += 1;
                is_first = *count == 1;
            }
            true
        });
        is_first
    }

    /// Writes a line again if `change` says so. It may only change one number.
    fn update(
        &self,
        key: impl FnOnce(&HashMap<String, Line>) -> String,
        first: impl FnOnce() -> Record,
        change: impl FnOnce(&mut Record) -> bool,
    ) {
        let page = &mut *lock(&self.page);
        let process = std::process::id();
        if page.process != process {
            let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            let path = self.folder.join(format!("{time}-{process}.{LEDGER_EXTENSION}"));
            *page = Page { process, path, ..Page::default() };
        }
        let line = page.lines.entry(key(&page.lines)).or_insert_with(|| {
            let record = first();
            let (start, room) = (page.end, record.to_line().len() + DIGITS);
            page.end += room as u64 + 1;
            Line { start, room, record }
        });
        if change(&mut line.record)
            && let Err(error) = line.write(&page.path)
            && !std::mem::replace(&mut page.has_failed, true)
        {
            tell(&format!("cannot write {}: {error}", page.path.display()));
        }
    }
}

impl Line {
    /// The file is opened each time, since a program may close descriptors that are not its own.
    fn write(&self, path: &Path) -> io::Result<()> {
        let mut text = self.record.to_line().into_bytes();
        text.resize(self.room, b' ');
        text.push(b'\n');
        let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        file.seek(SeekFrom::Start(self.start))?;
        file.write_all(&text)
    }
}
