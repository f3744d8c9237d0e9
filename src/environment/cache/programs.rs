//! Finding a program's key, and the program for a key.

use super::key::CacheKey;
use super::{Entry, ProgramCache, blob, listing};
use crate::program::builder::ProgramBuilder;
use crate::program::reading::Reading;
use crate::program::stored;
use crate::program::unit::{Unit, Units};
use crate::sync::lock;
use crate::{Error, Program, Result};
use std::sync::Arc;

impl ProgramCache {
    /// The program for this source and these options: from memory, from a binary, or built as by
    /// [`Program::from_source`]. Threads that ask for the same one build it once.
    ///
    /// Included files are read at each call, and a change gives another program. One that uses
    /// `__TIME__`, or whose files cannot be known, is built each time.
    pub fn program(&self, source: &str, options: &str) -> Result<Program> {
        self.program_of(&Unit::alone(source, options)?)
    }

    /// As [`program`](Self::program), for all that `builder` describes.
    pub fn program_from(&self, builder: &ProgramBuilder) -> Result<Program> {
        self.program_of(&builder.units()?)
    }

    pub(super) fn program_of(&self, units: &Units) -> Result<Program> {
        let program = self.look_up(units);
        self.evict_idle_programs();
        program
    }

    /// The key of `units`, without the files that they read.
    pub(super) fn source_key(&self, units: &Units) -> CacheKey {
        self.identity.clone().unwrap_or(CacheKey(0)).program(units)
    }

    fn look_up(&self, units: &Units) -> Result<Program> {
        if let Some(why) = units.iter().find_map(|unit| self.variables.obstacle(&unit.variables)) {
            log::debug!("cache miss: {why}");
            return self.build(units);
        }
        let key = self.source_key(units);
        if !units.iter().any(|unit| unit.may_read_files) {
            return self.find_or_build(key, units);
        }
        // What is already compiled has its files as they were then, so a listing cannot find it.
        let mut listed = None;
        if !units.iter().any(|unit| unit.is_compiled()) {
            match self.find_by_listing(key, units) {
                Ok(program) => return Ok(program),
                Err(listing) => listed = listing,
            }
        }
        if let Some(why) = self.obstacle(units) {
            log::debug!("cache miss: {why}");
            return self.build(units);
        }
        let files = Vec::from_iter(units.iter().flat_map(|it| self.reading(it).files.paths()));
        let program = self.find_or_build(key.with_files(&files), units)?;
        let paths = listing::encode(&files);
        if listed.as_deref() != Some(&paths) && self.obstacle(units).is_none() {
            self.keep_small(key.listing(), &paths);
        }
        Ok(program)
    }

    /// The program, if its files are those of a listing. Else the listing that it has, if any.
    fn find_by_listing(&self, key: CacheKey, units: &Units) -> Result<Program, Option<Arc<[u8]>>> {
        let find = |paths: &[u8]| self.find(listing::key_now(key, paths)?, units);
        let guess = lock(&self.state).latest_listing.guess();
        if let Some(guess) = &guess
            && let Some(program) = find(guess)
        {
            // An export takes the listing from this entry.
            lock(&self.entry(key.listing())).payload = Some(guess.clone());
            return Ok(program);
        }
        let listed = self.small_payload(key.listing()).ok_or(None)?;
        lock(&self.state).latest_listing.note(listed.clone());
        let is_new = guess.as_ref() != Some(&listed);
        is_new.then(|| find(&listed)).flatten().ok_or(Some(listed))
    }

    fn reading<'a>(&self, unit: &'a Unit) -> &'a Reading {
        unit.reading(&self.context, std::slice::from_ref(&self.device))
    }

    /// Why no key can cover all that goes into the build, if none can. It runs the preprocessor.
    fn obstacle(&self, units: &Units) -> Option<&'static str> {
        units.iter().find_map(|unit| {
            let reading = self.reading(unit);
            if reading.uses_clock {
                Some("the source may use the time of the build")
            } else if unit.may_read_files && !reading.knows_files() {
                Some("the files that the source reads are not known, or have just changed")
            } else {
                None
            }
        })
    }

    pub(super) fn find(&self, key: CacheKey, units: &Units) -> Option<Program> {
        let shared = self.entry(key);
        let mut entry = lock(&shared);
        let found = self.fill(key, &mut entry, units);
        if found.is_none() {
            self.forget(key, &shared);
        }
        found
    }

    fn find_or_build(&self, key: CacheKey, units: &Units) -> Result<Program> {
        let shared = self.entry(key);
        let mut entry = lock(&shared);
        if let Some(program) = self.fill(key, &mut entry, units) {
            return Ok(program);
        }
        match self.loads_binaries {
            true => {
                log::debug!("cache miss: no entry {key} for this source, options, files and driver")
            }
            false => {
                log::debug!("cache miss: the driver's settings keep binaries from being loaded")
            }
        }
        let program = self.build(units).inspect_err(|_| self.forget(key, &shared))?;
        if let Some(why) = self.obstacle(units) {
            log::debug!("the program is not cached: {why}");
            self.forget(key, &shared);
            return Ok(program);
        }
        *entry = Entry {
            program: Some(program.clone()),
            unsaved: self.loads_binaries,
            ..Entry::default()
        };
        lock(&self.state).memory.note_use(key, &program);
        drop(entry);
        if !self.stores_late {
            // `save` logs a failure, and the caller has a program all the same.
            let _ = self.save(key, &shared);
        }
        Ok(program)
    }

    /// The entry's program, which may have to be loaded from an import or from disk.
    fn fill(&self, key: CacheKey, entry: &mut Entry, units: &Units) -> Option<Program> {
        if let Some(program) = &entry.program {
            log::debug!("cache hit in memory: {key}");
            let mut state = lock(&self.state);
            state.stats.reused += 1;
            state.memory.note_use(key, program);
            return Some(program.clone());
        }
        if !self.loads_binaries {
            return None;
        }
        let imported = entry.payload.take().and_then(|it| Some((self.load(&it, units)?, it)));
        let (imported, payload) = imported.unzip();
        let program =
            imported.or_else(|| self.read(key, |payload| self.load(payload, units))?)?;
        log::debug!(
            "cache hit {}: {key}",
            if payload.is_some() { "in an import" } else { "on disk" }
        );
        let saved_signatures = payload.is_none().then(|| program.known_signatures().len());
        *entry =
            Entry { program: Some(program.clone()), payload, unsaved: false, saved_signatures };
        let mut state = lock(&self.state);
        state.stats.loaded += 1;
        state.memory.note_use(key, &program);
        Some(program)
    }

    fn build(&self, units: &Units) -> Result<Program> {
        let program =
            Program::from_units(&self.context, std::slice::from_ref(&self.device), units)?;
        lock(&self.state).stats.built += 1;
        Ok(program)
    }

    fn load(&self, payload: &[u8], units: &Units) -> Option<Program> {
        let reject = |error: Error| self.reject(error.context("a cached binary"));
        let (binary, signatures) = blob::split_program(payload).map_err(reject).ok()?;
        // Such an entry may be of a program that must not be cached.
        if stored::is_version_1(signatures) && self.obstacle(units).is_some() {
            return None;
        }
        if stored::lacks_remedy(signatures, &self.context, &self.device, units) {
            log::debug!("cache miss: the entry was built without a workaround that it needs");
            return None;
        }
        // SAFETY: the payload has passed its checksum, under a key that covers this driver. It is
        // from a file that only this user can write, or the caller of `import` vouches for it.
        let restored =
            unsafe { Program::restore(&self.context, &self.device, binary, signatures, units) };
        restored.map_err(reject).ok()
    }
}
