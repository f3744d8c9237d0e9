//! The program cache.

mod blob;
mod disk;
mod key;
mod listing;
mod programs;
mod room;
mod settings;
mod variables;

pub use settings::{CacheSettings, CacheStats};

use crate::quirks::Quirk;
use crate::sync::lock;
use crate::{Context, Device, Error, ErrorKind, Grid, Kernel, Program, Result};
use blob::Blob;
use disk::Disk;
use key::Key;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use variables::Variables;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/program-cache.md")]
struct Manual;

/// Built programs for one device, in memory and on disk. Threads and processes can share it.
///
/// Whatever goes wrong with an entry or with the disk costs only a build from source.
/// `docs/program-cache.md` in the repository has the details.
///
/// ```
/// use cl_info::environment::{CacheSettings, ProgramCache};
///
/// # let device = cl_info::platforms()?[0].devices()?.remove(0);
/// # let context = cl_info::Context::new(&device)?;
/// let source = "kernel void one(global int* x) { *x = 1; }";
/// let cache = ProgramCache::new(&context, &device, CacheSettings::in_memory())?;
/// cache.program(source, "")?;
/// let shipped = cache.export()?;
///
/// let elsewhere = ProgramCache::new(&context, &device, CacheSettings::in_memory())?;
/// // SAFETY: the bytes are an export of our own.
/// unsafe { elsewhere.import(&shipped) }?;
/// elsewhere.program(source, "")?;
/// assert_eq!(elsewhere.stats().built, 0);
/// # Ok::<(), cl_info::Error>(())
/// ```
pub struct ProgramCache {
    context: Context,
    device: Device,
    /// Without one, binaries could not be told from those of another driver.
    identity: Result<Key>,
    variables: Variables,
    disk: Option<Disk>,
    /// Whether a program from a binary would keep working. If not, programs stay in memory.
    loads_binaries: bool,
    flush_on_drop: bool,
    /// PoCL compiles each kernel again to give a binary, so that waits until `flush`.
    stores_late: bool,
    /// Never held during a driver call, nor while waiting for an entry.
    state: Mutex<State>,
    /// Held while the driver makes a binary, so that it makes each once. Taken before an entry.
    exporting: Mutex<()>,
}

#[derive(Default)]
struct State {
    entries: HashMap<Key, Arc<Mutex<Entry>>>,
    /// Those of `entries` that are programs ready to use.
    programs: Vec<(Program, Key)>,
    habit: listing::Habit,
    stats: CacheStats,
    last_problem: Option<Error>,
}

/// A program, a listing or a tuning result. It is locked while it is being built.
#[derive(Clone, Default)]
struct Entry {
    program: Option<Program>,
    /// Its stored form, verified or made by this process.
    payload: Option<Arc<[u8]>>,
    unsaved: bool,
}

impl ProgramCache {
    /// A cache for one device of `context`. It does not touch the disk yet.
    pub fn new(context: &Context, device: &Device, settings: CacheSettings) -> Result<Self> {
        if !context.members().contains(device) {
            return Err(Error::invalid("the cache's device is not one of the context's"));
        }
        let driver = device.driver();
        let variables = Variables::read(&|quirk| driver.has(quirk));
        let identity = Key::live_device(device, &variables)
            .map_err(|error| error.context("programs cannot be stored for an unknown device"));
        Ok(Self {
            context: context.clone(),
            device: device.clone(),
            disk: settings.disk().filter(|_| identity.is_ok()),
            variables,
            loads_binaries: !(driver.has(Quirk::ProcessesShareUnpackedBinaries)
                && variables::unpacked_binaries_are_deleted()),
            flush_on_drop: settings.flush_on_drop,
            stores_late: driver.has(Quirk::BinaryTakesAnotherCompile),
            state: Mutex::new(State { last_problem: identity.clone().err(), ..State::default() }),
            exporting: Mutex::default(),
            identity,
        })
    }

    /// Writes to disk the programs that are not there yet. Dropping the cache does the same, unless
    /// [that is turned off](CacheSettings::flush_on_drop).
    ///
    /// Only on PoCL do programs wait for this, because it takes long to give their binaries. Call it
    /// there if the cache is never dropped: in a `static`, or before [`std::process::exit`].
    pub fn flush(&self) -> Result<()> {
        let mut outcome = Ok(());
        for (key, shared) in self.entries() {
            outcome = outcome.and(self.save(key, &shared));
        }
        outcome
    }

    /// [Flushes](Self::flush), and lets go of all that is in memory. Programs in use stay valid.
    pub fn release(&self) -> Result<()> {
        let flushed = self.flush();
        let mut state = lock(&self.state);
        let released = (std::mem::take(&mut state.entries), std::mem::take(&mut state.programs));
        drop((state, released));
        flushed
    }

    /// The programs and tuning results that this cache has given or imported, as one blob.
    pub fn export(&self) -> Result<Vec<u8>> {
        let mut payloads = Vec::new();
        for (key, shared) in self.entries() {
            payloads.extend(self.payload(key, &shared)?.map(|payload| (key, payload)));
        }
        payloads.sort_unstable_by_key(|(key, _)| *key);
        let entries = payloads.iter().map(|(key, payload)| (*key, &**payload)).collect();
        Ok(Blob { device: self.identity.clone()?, entries }.encode())
    }

    /// Takes in an [export](Self::export), and returns how many of its programs and tuning results were new. One made
    /// for another device or driver gives none, so an application can offer all that it ships.
    ///
    /// A binary reaches the driver only when its program is asked for, and is not copied to disk.
    ///
    /// ```compile_fail,E0133
    /// fn take(cache: &cl_info::environment::ProgramCache, download: &[u8]) {
    ///     cache.import(download);
    /// }
    /// ```
    ///
    /// # Errors
    /// [`InvalidData`](ErrorKind::InvalidData) if it is damaged or of an unknown format.
    ///
    /// # Safety
    /// `blob` comes from someone whose code you would run. The checksum catches any accident, but a
    /// forger can compute it, and a binary may be machine code for this process.
    pub unsafe fn import(&self, blob: &[u8]) -> Result<usize> {
        let (blob, mut new) = (Blob::decode(blob)?, 0);
        if blob.device != self.identity.clone()? {
            return Ok(0);
        }
        for (key, payload) in blob.entries {
            let shared = self.entry(key);
            let mut entry = lock(&shared);
            if entry.program.is_none() && entry.payload.is_none() {
                entry.payload = Some(payload.into());
                new += usize::from(!listing::is_listing(payload));
            }
        }
        Ok(new)
    }

    /// How requests have been met so far.
    pub fn stats(&self) -> CacheStats {
        lock(&self.state).stats
    }

    /// The latest thing that cost speed: an entry that was rejected, or a folder that cannot be used.
    pub fn last_problem(&self) -> Option<Error> {
        lock(&self.state).last_problem.clone()
    }

    pub(crate) fn place(&self) -> (&Context, &Device) {
        (&self.context, &self.device)
    }

    /// Where the best of `candidates` is kept, if this cache holds the kernel's program.
    pub(super) fn tuning_key(&self, kernel: &Kernel, candidates: &[Grid]) -> Result<Option<Key>> {
        let (program, name) = (kernel.program()?, kernel.function_name()?);
        let axes = |grid: &Grid| {
            let parts = [Some(grid.global_size()), grid.local_size(), grid.global_offset()];
            let sizes = |part: Option<&[usize]>| -> String {
                part.unwrap_or_default().iter().map(|size| format!("{size},")).collect()
            };
            parts.map(sizes).join("/") + ";"
        };
        let search: String = candidates.iter().map(axes).collect();
        let state = lock(&self.state);
        let known = state.programs.iter().find(|(known, _)| *known == program);
        Ok(known.map(|(_, key)| key.tuning(name, &search)))
    }

    /// The index of the candidate that won.
    pub(super) fn winner(&self, key: Key) -> Option<usize> {
        usize::try_from(u64::from_le_bytes((*self.small_payload(key)?).try_into().ok()?)).ok()
    }

    pub(super) fn keep_winner(&self, key: Key, index: usize) {
        self.keep_small(key, &(index as u64).to_le_bytes());
    }

    /// The payload of an entry that is no program.
    fn small_payload(&self, key: Key) -> Option<Arc<[u8]>> {
        let shared = self.entry(key);
        let mut entry = lock(&shared);
        entry.payload = entry.payload.take().or_else(|| self.read(key, |payload| payload.into()));
        entry.payload.clone()
    }

    fn keep_small(&self, key: Key, payload: &[u8]) {
        let shared = self.entry(key);
        *lock(&shared) = Entry { program: None, payload: Some(payload.into()), unsaved: true };
        // It is noted, and only speed is lost.
        let _ = self.save(key, &shared);
    }

    fn entry(&self, key: Key) -> Arc<Mutex<Entry>> {
        Arc::clone(lock(&self.state).entries.entry(key).or_default())
    }

    fn entries(&self) -> Vec<(Key, Arc<Mutex<Entry>>)> {
        let mut all = Vec::new();
        for (key, entry) in &lock(&self.state).entries {
            all.push((*key, Arc::clone(entry)));
        }
        all
    }

    /// Removes an entry that stayed empty, unless another thread waits for it. The caller has its lock.
    fn forget(&self, key: Key, shared: &Arc<Mutex<Entry>>) {
        let mut state = lock(&self.state);
        if Arc::strong_count(shared) == 2 {
            state.entries.remove(&key);
        }
    }

    /// Shows `take` the verified payload that the disk has for `key`.
    fn read<T>(&self, key: Key, take: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let disk = self.disk.as_ref()?;
        let bytes = disk.read(key).inspect_err(|error| self.note(error)).ok()??;
        let payload = Blob::decode(&bytes).and_then(|blob| match blob.entries[..] {
            [(found, payload)] if found == key => Ok(take(payload)),
            _ => Err(Error::new(ErrorKind::InvalidData, "it holds another entry")),
        });
        payload.map_err(|error| self.reject(error.context(disk.path(key).display()))).ok()
    }

    /// An entry's stored form. Others can use its program while the driver makes that.
    fn payload(&self, key: Key, shared: &Mutex<Entry>) -> Result<Option<Arc<[u8]>>> {
        let _alone = lock(&self.exporting);
        let entry = lock(shared).clone();
        let (Some(program), None) = (&entry.program, &entry.payload) else {
            return Ok(entry.payload);
        };
        // A hit keeps no copy of its file, which may since have been evicted.
        if !entry.unsaved
            && let Some(stored) = self.read(key, |payload| payload.into())
        {
            return Ok(Some(stored));
        }
        let Some((binary, signatures)) = program.export(&self.device)? else { return Ok(None) };
        let payload = blob::join_program(&binary, &signatures).into();
        Ok(Some(Arc::clone(lock(shared).payload.get_or_insert(payload))))
    }

    fn save(&self, key: Key, shared: &Mutex<Entry>) -> Result<()> {
        let Some(disk) = self.disk.as_ref().filter(|_| lock(shared).unsaved) else { return Ok(()) };
        // The folder goes first, so that no binary is made in vain.
        let saved = disk.prepare().and_then(|()| {
            let Some(payload) = self.payload(key, shared)? else { return Ok(()) };
            let blob = Blob { device: self.identity.clone()?, entries: vec![(key, &payload)] };
            disk.write(key, &blob.encode())
        });
        saved.map(|()| lock(shared).unsaved = false).inspect_err(|error| self.note(error))
    }

    fn note(&self, problem: &Error) {
        lock(&self.state).last_problem = Some(problem.clone());
    }

    fn reject(&self, why: Error) {
        self.note(&why);
        lock(&self.state).stats.rejected += 1;
    }
}

impl Drop for ProgramCache {
    fn drop(&mut self) {
        if self.flush_on_drop && !std::thread::panicking() {
            // There is no one left to tell, and only speed is lost.
            let _ = self.flush();
        }
    }
}

impl fmt::Debug for ProgramCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ProgramCache");
        fields.field("disk", &self.disk).field("stats", &self.stats()).finish_non_exhaustive()
    }
}
