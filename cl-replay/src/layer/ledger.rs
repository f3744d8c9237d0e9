//! What this process tells the command. Each fact is on disk as soon as it is known, so a crash
//! loses none, and is rewritten in place, so a long run's file stays small.

use crate::boundary::lock;
use serde_json::{Value, json};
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
    record: Value,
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
        self.update(|_| "start".to_owned(), || json!({"kind": "start"}), |_| true);
    }

    /// The layer cannot do its job.
    pub fn fault(&self, message: &str) {
        tell(message);
        self.update(
            |_| message.to_owned(),
            || json!({"kind": "fault", "message": message}),
            |_| true,
        );
    }

    pub fn peak(&self, limit: &str, allowed: u64, asked: u64) {
        let first = || json!({"kind": "peak", "limit": limit, "allowed": allowed, "peak": 0});
        self.update(
            |_| limit.to_owned(),
            first,
            |record| {
                let is_higher = Some(asked) > record["peak"].as_u64();
                if is_higher {
                    record["peak"] = asked.into();
                }
                is_higher
            },
        );
    }

    /// Counts a violation, and says whether it is the first of its kind.
    pub fn violation(&self, record: Value) -> bool {
        let key = |lines: &HashMap<String, Line>| match record["message"].to_string() {
            whole if lines.len() < DETAILED_VIOLATIONS || lines.contains_key(&whole) => whole,
            _ => format!("{} {}", record["call"], record["limit"]),
        };
        let mut count = 0;
        self.update(
            key,
            || record.clone(),
            |record| {
                count = record["count"].as_u64().unwrap_or(0) + 1;
                record["count"] = count.into();
                true
            },
        );
        count == 1
    }

    /// Writes a line again if `change` says so. It may only change one number.
    fn update(
        &self,
        key: impl FnOnce(&HashMap<String, Line>) -> String,
        first: impl FnOnce() -> Value,
        change: impl FnOnce(&mut Value) -> bool,
    ) {
        let page = &mut *lock(&self.page);
        let process = std::process::id();
        if page.process != process {
            let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            let path = self.folder.join(format!("{time}-{process}.ledger"));
            *page = Page { process, path, ..Page::default() };
        }
        let line = page.lines.entry(key(&page.lines)).or_insert_with(|| {
            let record = first();
            let (start, room) = (page.end, record.to_string().len() + DIGITS);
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
        let mut text = self.record.to_string().into_bytes();
        text.resize(self.room, b' ');
        text.push(b'\n');
        let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
        file.seek(SeekFrom::Start(self.start))?;
        file.write_all(&text)
    }
}
