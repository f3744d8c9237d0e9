//! Bounding the programs in memory.
//!
//! A program that the user holds always stays. Of the others, the most recently used stay, and the
//! rest are evicted. A small record of each lets `flush` and `export` still cover it.

use super::ProgramCache;
use super::key::CacheKey;
use crate::Program;
use crate::program::unit::{Unit, Units};
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::Arc;

/// One takes about 2 MB on Intel's runtime.
const IDLE_PROGRAMS: usize = 32;
/// The bytes that the records of evicted programs may take.
const RECORD_BYTES: usize = 16 << 20;

/// Which programs are in memory, and which have been.
#[derive(Default)]
pub(super) struct ProgramsInMemory {
    /// The least recently used comes first.
    programs: Vec<(CacheKey, Program)>,
    /// The oldest comes first.
    evicted: VecDeque<Evicted>,
    evicted_bytes: usize,
}

/// A program that has left memory.
#[derive(Clone)]
pub(super) struct Evicted {
    pub key: CacheKey,
    /// What builds it again. `None` if it is on disk.
    pub units: Option<Vec<Arc<Unit>>>,
    bytes: usize,
}

impl ProgramsInMemory {
    pub fn note_use(&mut self, key: CacheKey, program: &Program) {
        match self.programs.iter().rposition(|it| it.0 == key) {
            Some(at) => self.programs[at..].rotate_left(1),
            None => {
                self.programs.push((key, program.clone()));
                self.remove_record(key);
            }
        }
    }

    pub fn key_of(&self, program: &Program) -> Option<CacheKey> {
        self.programs.iter().find(|it| it.1 == *program).map(|it| it.0)
    }

    pub fn evicted(&self) -> Vec<Evicted> {
        self.evicted.iter().cloned().collect()
    }

    pub fn remove_record(&mut self, key: CacheKey) {
        let at = self.evicted.iter().position(|it| it.key == key);
        self.evicted_bytes -= at.and_then(|at| self.evicted.remove(at)).map_or(0, |it| it.bytes);
    }

    /// Takes out the least recently used of the programs that nobody holds, if there are too many.
    fn take_surplus(&mut self) -> Option<(CacheKey, Program)> {
        if self.programs.len() <= IDLE_PROGRAMS {
            return None;
        }
        // The cache has two clones: the one here, and that of the program's entry.
        let is_idle = |it: &(CacheKey, Program)| it.1.clone_count() <= 2;
        let oldest = self.programs.iter().position(is_idle)?;
        let idle = self.programs.iter().filter(|it| is_idle(it)).count();
        (idle > IDLE_PROGRAMS).then(|| self.programs.remove(oldest))
    }

    fn add_record(&mut self, key: CacheKey, units: Option<&Units>) {
        // Programs often differ only in their options, and then their records share the source.
        let last = self.evicted.back().and_then(|it| it.units.as_ref()?.first()).map(|it| &**it);
        let units = units.map(|all| Vec::from_iter(all.iter().map(|it| it.fresh_copy(last))));
        let size = |unit: &Arc<Unit>| {
            let is_shared = last.is_some_and(|last| Arc::ptr_eq(&last.source, &unit.source));
            let headers: usize = unit.headers.iter().map(|(_, text)| text.len()).sum();
            let source = if is_shared { 0 } else { unit.source.len() };
            // The parsed options take several times their text.
            2048 + source + headers + 8 * unit.given_options().len()
        };
        let bytes = 1024 + units.iter().flatten().map(size).sum::<usize>();
        self.evicted.push_back(Evicted { key, units, bytes });
        self.evicted_bytes += bytes;
        while self.evicted_bytes > RECORD_BYTES
            && let Some(oldest) = self.evicted.pop_front()
        {
            self.evicted_bytes -= oldest.bytes;
            log::debug!(
                "the cache has forgotten {}, so no flush or export will have it",
                oldest.key
            );
        }
    }
}

impl ProgramCache {
    /// The caller holds no entry's lock.
    pub(super) fn evict_idle_programs(&self) {
        loop {
            let Some((key, program)) = lock(&self.state).memory.take_surplus() else { return };
            let shared = self.entry(key);
            if self.flush_on_drop {
                self.save_if_quick(key, &shared);
            }
            let mut entry = lock(&shared);
            let mut state = lock(&self.state);
            // Another thread may have asked for it meanwhile.
            if state.memory.key_of(&program).is_some() {
                continue;
            }
            entry.program = None;
            let is_imported = entry.payload.is_some();
            if !is_imported {
                let is_on_disk = entry.saved_signatures.is_some();
                state.memory.add_record(key, (!is_on_disk).then(|| program.units()));
                state.entries.remove(&self.source_key(program.units()).listing());
            }
            entry.unsaved = false;
            entry.saved_signatures = None;
            drop(state);
            if !is_imported {
                self.forget(key, &shared);
            }
            log::debug!("evicted {key} from memory");
        }
    }
}
