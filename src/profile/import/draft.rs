//! A profile while it is being imported.

use super::Import;
use super::answer::Reported;
use crate::profile::document::{Document, Entry, PlatformEntry, WIDEST};
use crate::profile::partly::PartlyShown;
use crate::profile::{Profile, limits};
use crate::query::Recorded;
use crate::spec::Param;
use crate::{Error, Result};

const LISTED_LINES: usize = 10_000;
const WARNING_LIMIT: usize = 20;

/// How many of a report's own lines were understood. Other programs' lines do not count.
#[derive(Default)]
pub(super) struct Tally {
    pub read: usize,
    pub lost: usize,
}

impl Tally {
    fn is_mostly_lost(&self) -> bool {
        self.lost > self.read.max(2)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    /// By their labels.
    pub rows: Tally,
    /// By their values, where those are not free text.
    pub values: Tally,
    pub platforms: Vec<PlatformEntry>,
    /// How many times clinfo was run.
    pub runs: usize,
    objects: usize,
    unread: Vec<(usize, String)>,
    unread_count: usize,
    warnings: Vec<String>,
}

impl Draft {
    /// Returns its place.
    pub(super) fn add_platform(&mut self) -> usize {
        self.objects += 1;
        self.platforms.push(PlatformEntry::default());
        self.platforms.len() - 1
    }

    pub(super) fn add_device(&mut self, platform: usize) {
        self.objects += 1;
        if let Some(platform) = self.platforms.get_mut(platform) {
            platform.devices.push(Entry::default());
        }
    }

    /// The platform's entry, or that of its newest device, whichever answers `param`.
    pub(super) fn entry(&mut self, platform: usize, param: &Param) -> Option<&mut Entry> {
        let platform = self.platforms.get_mut(platform)?;
        if param.family == "platform" {
            Some(&mut platform.entry)
        } else {
            platform.devices.last_mut()
        }
    }

    /// Returns false, and changes nothing, if the report has said otherwise before.
    pub(super) fn record(
        &mut self,
        platform: usize,
        param: &'static Param,
        reported: Reported,
    ) -> bool {
        let Some(entry) = self.entry(platform, param) else { return false };
        let outcome = match reported {
            Reported::Nothing => return true,
            Reported::Partly(shown, hidden) => {
                return entry.keep_partly(PartlyShown::new(param, shown, hidden));
            }
            Reported::Value(value) => Ok(value),
            Reported::Failed(fault) => Err(fault),
        };
        let answer = Recorded { outcome, raw: None };
        *entry.answers.entry(param.index).or_insert_with(|| answer.clone()) == answer
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.objects > limits::OBJECTS
    }

    pub(super) fn answer_count(&self) -> usize {
        let entries = self.platforms.iter().flat_map(|one| one.devices.iter().chain([&one.entry]));
        entries.map(|entry| entry.answers.len()).sum()
    }

    pub(super) fn not_understood(&mut self, number: usize, line: &str) {
        self.unread_count += 1;
        if self.unread.len() < LISTED_LINES {
            self.unread.push((number, line.trim().to_owned()));
        }
    }

    pub(super) fn warn(&mut self, warning: String) {
        if self.warnings.len() < WARNING_LIMIT {
            self.warnings.push(warning);
        }
    }

    pub(super) fn finish(mut self) -> Result<Import> {
        if self.is_overfull() {
            return Err(limits::too_many_objects("report"));
        }
        if self.rows.is_mostly_lost() || self.values.is_mostly_lost() {
            // What garbled the other lines is likely to be in the few that were read.
            let example = self.unread.get(self.unread.len() / 2).map(|(number, line)| {
                format!(", such as line {number}: {:?}", String::from_iter(line.chars().take(120)))
            });
            return Err(Error::invalid_data(format!(
                "it looks like a clinfo report, but most of its lines are not understood{}. \
                 Save clinfo's output to a file, and use that as it is",
                example.unwrap_or_default()
            )));
        }
        if self.runs > 1 {
            let runs = self.runs;
            self.warnings.push(format!("it holds {runs} reports, whose platforms are all kept"));
        }
        if self.unread_count > 0 {
            let (lines, them) =
                if self.unread_count == 1 { ("line was", "it") } else { ("lines were", "them") };
            self.warnings.push(format!(
                "{} {lines} not understood; `cl-info import --unread` lists {them}",
                self.unread_count
            ));
        }
        self.unread.sort_by_key(|line| line.0);
        let document = Document {
            layout: WIDEST,
            partial: true,
            platforms: self.platforms,
            unknown: Vec::new(),
        };
        Ok(Import {
            profile: Profile::new(document, self.warnings),
            unread: self.unread,
            unread_count: self.unread_count,
        })
    }
}
