//! Writing entries to disk and into exports.

use super::blob::{self, Blob};
use super::key::CacheKey;
use super::{Entry, ProgramCache};
use crate::program::stack::CodeSize;
use crate::program::unit::Units;
use crate::sync::lock;
use crate::{Program, Result};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// PoCL takes up to about a second to give the binary of a program within these limits.
const QUICK_KERNELS: usize = 16;
const QUICK_SIZE: CodeSize = CodeSize(20_000);
/// After this, a drop starts on no further program. Later runs store the rest.
const DROP_TIME: Duration = Duration::from_secs(1);

impl ProgramCache {
    /// Writes to disk the programs that are not there yet.
    ///
    /// Only on PoCL do programs wait for this, because it compiles every kernel to give a binary. That
    /// can take seconds. Without a flush, only small programs whose kernels have all been launched are
    /// stored there, when the cache is dropped.
    pub fn flush(&self) -> Result<()> {
        let mut outcome = Ok(());
        for (key, shared) in self.entries() {
            outcome = outcome.and(self.save(key, &shared));
        }
        let Some(disk) = self.disk.as_ref().filter(|_| self.loads_binaries) else { return outcome };
        let evicted = lock(&self.state).memory.evicted();
        for units in evicted.iter().filter_map(|it| it.units.as_ref()) {
            disk.prepare()?;
            if let Some((key, _program)) = self.bring_back(units) {
                outcome = outcome.and(self.save(key, &self.entry(key)));
            }
        }
        outcome
    }

    /// The programs and tuning results that this cache has given or imported, as one blob.
    pub fn export(&self) -> Result<Vec<u8>> {
        let evicted = lock(&self.state).memory.evicted();
        let mut payloads = Vec::new();
        for (key, shared) in self.entries() {
            payloads.extend(self.payload(key, &shared)?.map(|payload| (key, payload)));
        }
        for record in evicted {
            let Some(units) = &record.units else {
                payloads.extend(self.read(record.key, |payload| (record.key, payload.into())));
                continue;
            };
            if let Some((key, _program)) = self.bring_back(units) {
                payloads.extend(self.payload(key, &self.entry(key))?.map(|payload| (key, payload)));
            }
        }
        payloads.sort_unstable_by_key(|(key, _)| *key);
        payloads.dedup_by_key(|(key, _)| *key);
        let entries = payloads.iter().map(|(key, payload)| (*key, &**payload)).collect();
        Ok(Blob { device: self.identity.clone()?, entries }.encode())
    }

    /// Builds an evicted program again. It stays in memory while the caller holds it.
    fn bring_back(&self, units: &Units) -> Option<(CacheKey, Program)> {
        let units = Vec::from_iter(units.iter().map(|unit| unit.fresh_copy(None)));
        // Its headers may be gone by now.
        let program = self.program_of(&units).inspect_err(|error| self.note(error)).ok()?;
        let key = lock(&self.state).memory.key_of(&program)?;
        Some((key, program))
    }

    /// An entry's stored form. Others can use its program while the driver makes that.
    fn payload(&self, key: CacheKey, shared: &Mutex<Entry>) -> Result<Option<Arc<[u8]>>> {
        let _alone = lock(&self.exporting);
        let entry = lock(shared).clone();
        let (Some(program), None) = (&entry.program, &entry.payload) else {
            return Ok(entry.payload);
        };
        // The file may have been deleted since it was read or written.
        if entry.saved_signatures.is_some()
            && !entry.needs_saving()
            && let Some(stored) = self.read(key, |payload| payload.into())
        {
            return Ok(Some(stored));
        }
        let exported = program.export(&self.device)?;
        Ok(exported.map(|it| blob::join_program(&it.binary, &it.signatures).into()))
    }

    /// Writes the entry, unless the disk has all of it. A failure is also logged.
    pub(super) fn save(&self, key: CacheKey, shared: &Mutex<Entry>) -> Result<()> {
        let Some(disk) = self.disk.as_ref().filter(|_| lock(shared).needs_saving()) else {
            return Ok(());
        };
        let _alone = lock(&self.saving);
        let entry = lock(shared).clone();
        // Another thread may have stored it meanwhile.
        if !entry.needs_saving() {
            return Ok(());
        }
        // The folder goes first, so that no binary is made in vain.
        let written = disk.prepare().and_then(|()| {
            let Some(payload) = self.payload(key, shared)? else { return Ok(()) };
            let blob = Blob { device: self.identity.clone()?, entries: vec![(key, &payload)] };
            disk.write(key, &blob.encode())?;
            log::debug!("stored {}", disk.path(key).display());
            Ok(())
        });
        written.inspect_err(|error| self.note(error))?;
        let signatures = entry.program.map(|program| program.known_signatures().len());
        let mut entry = lock(shared);
        entry.unsaved = false;
        entry.saved_signatures = signatures;
        Ok(())
    }

    /// Saves the entry, unless the driver would compile a kernel that was never launched, or take long.
    pub(super) fn save_if_quick(&self, key: CacheKey, shared: &Mutex<Entry>) {
        let entry = lock(shared).clone();
        if self.disk.is_none() || !entry.needs_saving() {
            return;
        }
        if self.stores_late && !entry.program.as_ref().is_none_or(is_quick_to_compile) {
            log::debug!("only a flush stores {key}: it is large, or a kernel was never launched");
            return;
        }
        // `save` logs a failure, and only speed is lost.
        let _ = self.save(key, shared);
    }
}

fn is_quick_to_compile(program: &Program) -> bool {
    let launched = program.launched_kernels();
    program.num_kernels().is_ok_and(|count| count == launched)
        && launched <= QUICK_KERNELS
        && program.code_size() <= QUICK_SIZE
}

impl Drop for ProgramCache {
    fn drop(&mut self) {
        // A checked program may be in a static, so the owner does not wait for it. One that outlives the owner
        // stores what it has built since.
        let mut state = lock(&self.state);
        state.has_lost_owner |= self.is_owner;
        let is_due = state.has_lost_owner;
        drop(state);
        if !is_due || std::thread::panicking() || self.stores_late && !self.flush_on_drop {
            return;
        }
        let start = Instant::now();
        for (key, shared) in self.entries() {
            if start.elapsed() > DROP_TIME {
                log::debug!("the cache's drop has run out of time, and stores no more");
                break;
            }
            self.save_if_quick(key, &shared);
        }
    }
}
