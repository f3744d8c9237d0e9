//! Finding a program's key, and the program for a key.

use super::key::Key;
use super::{Entry, ProgramCache, blob, listing};
use crate::kernel::ProgramBuilder;
use crate::program::reading::Reading;
use crate::program::unit::{Unit, Units};
use crate::sync::lock;
use crate::{Program, Result};
use std::sync::Arc;

impl ProgramCache {
    /// The program for this source and these options: from memory, from a binary, or built as by
    /// [`Program::from_source`]. Threads that ask for the same one build it once.
    ///
    /// Included files are checked at each call, and a change gives another program. One that uses
    /// `__TIME__`, or whose files cannot be known, is built each time.
    pub fn program(&self, source: &str, options: &str) -> Result<Program> {
        self.program_of(&Unit::alone(source, options)?)
    }

    /// As [`program`](Self::program), for all that `builder` describes.
    pub fn program_from(&self, builder: &ProgramBuilder) -> Result<Program> {
        self.program_of(&builder.units()?)
    }

    fn program_of(&self, units: &Units) -> Result<Program> {
        let any = |test: fn(&Unit) -> bool| units.iter().any(|unit| test(unit));
        if !units.iter().all(|unit| self.variables.settle_the_build(&unit.variables)) {
            return self.build(units);
        }
        let key = self.identity.clone().unwrap_or(Key(0)).program(units);
        if !any(|unit| unit.may_read_files) {
            // An earlier version stored programs whatever their use of the clock.
            let is_timed = any(Unit::names_the_clock) && !self.is_repeatable(units);
            return if is_timed { self.build(units) } else { self.find_or_build(key, units) };
        }
        // What is already compiled has its files as they were then.
        let listed = match any(Unit::is_compiled) {
            true => None,
            false => match self.find_by_listing(key, units) {
                Ok(program) => return Ok(program),
                Err(listed) => listed,
            },
        };
        if !self.is_repeatable(units) {
            return self.build(units);
        }
        let files = Vec::from_iter(self.readings(units).flat_map(|(_, it)| it.files.paths()));
        let whole =
            (files.iter()).fold(key.of_files(), |key, (path, found)| key.with_file(path, *found));
        let (program, paths) = (self.find_or_build(whole, units)?, listing::encode(&files));
        if listed.as_deref() != Some(&paths) && self.is_repeatable(units) {
            self.keep_small(key.listing(), &paths);
        }
        Ok(program)
    }

    /// The program, if its files are those of a listing. Else the listing that it has, if any.
    fn find_by_listing(&self, key: Key, units: &Units) -> Result<Program, Option<Arc<[u8]>>> {
        let find = |paths: &[u8]| self.find(listing::key_now(key, paths)?, units);
        let (own, guess) = (key.listing(), lock(&self.state).habit.guess());
        if let Some(guess) = &guess
            && let Some(program) = find(guess)
        {
            // An export takes it from there.
            lock(&self.entry(own)).payload = Some(guess.clone());
            return Ok(program);
        }
        let listed = self.small_payload(own).ok_or(None)?;
        lock(&self.state).habit.note(listed.clone());
        let is_new = guess.as_ref() != Some(&listed);
        is_new.then(|| find(&listed)).flatten().ok_or(Some(listed))
    }

    fn readings<'a>(&'a self, units: &'a Units) -> impl Iterator<Item = (&'a Unit, &'a Reading)> {
        let devices = std::slice::from_ref(&self.device);
        units.iter().filter_map(move |unit| Some((&**unit, unit.outside_reading(devices)?)))
    }

    /// Whether the key can cover all that goes into the build. A file that changes during the
    /// build turns this false.
    fn is_repeatable(&self, units: &Units) -> bool {
        self.readings(units)
            .all(|(unit, it)| !it.uses_clock && (!unit.may_read_files || it.knows_files()))
    }

    fn find(&self, key: Key, units: &Units) -> Option<Program> {
        let shared = self.entry(key);
        let mut entry = lock(&shared);
        let found = self.fill(key, &mut entry, units);
        if found.is_none() {
            self.forget(key, &shared);
        }
        found
    }

    fn find_or_build(&self, key: Key, units: &Units) -> Result<Program> {
        let shared = self.entry(key);
        let mut entry = lock(&shared);
        if let Some(program) = self.fill(key, &mut entry, units) {
            return Ok(program);
        }
        let program = match self.build(units) {
            Ok(program) if self.is_repeatable(units) => program,
            not_to_keep => {
                self.forget(key, &shared);
                return not_to_keep;
            }
        };
        *entry =
            Entry { program: Some(program.clone()), payload: None, unsaved: self.loads_binaries };
        drop(entry);
        lock(&self.state).programs.push((program.clone(), key));
        if !self.stores_late {
            // It is noted, and the caller has a program all the same.
            let _ = self.save(key, &shared);
        }
        Ok(program)
    }

    /// The entry's program, which may have to be loaded from an import or from disk.
    fn fill(&self, key: Key, entry: &mut Entry, units: &Units) -> Option<Program> {
        if let Some(program) = &entry.program {
            lock(&self.state).stats.reused += 1;
            return Some(program.clone());
        }
        if !self.loads_binaries {
            return None;
        }
        let imported = entry.payload.take().and_then(|it| Some((self.load(&it, units)?, it)));
        let (imported, payload) = imported.unzip();
        let program =
            imported.or_else(|| self.read(key, |payload| self.load(payload, units))?)?;
        *entry = Entry { program: Some(program.clone()), payload, unsaved: false };
        lock(&self.state).programs.push((program.clone(), key));
        Some(program)
    }

    fn build(&self, units: &Units) -> Result<Program> {
        let program =
            Program::from_units(&self.context, std::slice::from_ref(&self.device), units)?;
        lock(&self.state).stats.built += 1;
        Ok(program)
    }

    fn load(&self, payload: &[u8], units: &Units) -> Option<Program> {
        let restored = blob::split_program(payload).and_then(|(binary, signatures)| {
            // SAFETY: the payload has passed its checksum, under a key that covers this driver. It
            // is from a file that only this user can write, or the caller of `import` vouches for it.
            unsafe { Program::restore(&self.context, &self.device, binary, signatures, units) }
        });
        let program =
            restored.map_err(|error| self.reject(error.context("a cached binary"))).ok()?;
        lock(&self.state).stats.loaded += 1;
        Some(program)
    }
}
