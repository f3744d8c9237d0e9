//! The program cache.

mod blob;
mod disk;
mod key;
mod listing;
mod location;
mod memory;
mod plans;
mod programs;
mod room;
mod settings;
mod store;
mod variables;

pub use settings::{CacheSettings, CacheStats};

use crate::quirks;
use crate::sync::lock;
use crate::{Context, Device, Error, ErrorKind, Grid, Kernel, Program, Result};
use blob::Blob;
use disk::Disk;
use key::CacheKey;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use variables::Variables;

/// Built programs for one device, in memory and on disk. Threads and processes can share it.
///
/// Whatever goes wrong with an entry or with the disk costs only a build from source.
/// The manual has [the details](crate::guide::cache).
///
/// ```
/// use cl_info::environment::{CacheSettings, ProgramCache};
///
/// # let device = cl_info::test_device()?;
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
    identity: Result<CacheKey>,
    variables: Variables,
    disk: Option<Arc<Disk>>,
    /// Whether a program from a binary would keep working. If not, programs stay in memory.
    loads_binaries: bool,
    flush_on_drop: bool,
    /// The driver compiles each kernel again to give a binary, so a build does not store at once.
    stores_late: bool,
    /// Never held during a driver call, nor while waiting for an entry.
    state: Arc<Mutex<State>>,
    /// Held while the driver makes a binary. It is taken before an entry's lock, and `state` after.
    exporting: Arc<Mutex<()>>,
    /// Held while an entry is stored, so that only one thread writes it. It is taken before `exporting`.
    saving: Arc<Mutex<()>>,
    /// Whether this handle is the user's, and not one that a checked program keeps for its later builds.
    is_owner: bool,
}

#[derive(Default)]
struct State {
    entries: HashMap<CacheKey, Arc<Mutex<Entry>>>,
    memory: memory::ProgramsInMemory,
    latest_listing: listing::LatestListing,
    stats: CacheStats,
    last_problem: Option<Error>,
    has_lost_owner: bool,
}

/// A program, a listing or a tuning result. It is locked while it is being built.
#[derive(Clone, Default)]
struct Entry {
    program: Option<Program>,
    /// The stored form of an imported program, a listing or a tuning result.
    payload: Option<Arc<[u8]>>,
    /// This process made it, and has not written it to disk.
    unsaved: bool,
    /// For a program on disk, how many kernels' signatures are stored with it.
    saved_signatures: Option<usize>,
}

impl Entry {
    /// On rusticl, a kernel's signature is known only once the user has created the kernel.
    fn needs_saving(&self) -> bool {
        let known = self.program.as_ref().map(|program| program.known_signatures().len());
        self.unsaved || self.saved_signatures.is_some_and(|saved| known > Some(saved))
    }
}

impl ProgramCache {
    /// A cache for one device of `context`. It does not touch the disk yet.
    pub fn new(context: &Context, device: &Device, settings: CacheSettings) -> Result<Self> {
        if !context.members().contains(device) {
            return Err(Error::invalid("the cache's device is not one of the context's"));
        }
        let driver = device.driver();
        let variables = Variables::read(driver);
        let identity = CacheKey::live_device(device, &variables)
            .map_err(|error| error.context("programs cannot be stored for an unknown device"))
            .inspect_err(|error| log::warn!("{error}"));
        Ok(Self {
            context: context.clone(),
            device: device.clone(),
            disk: settings.disk().filter(|_| identity.is_ok()).map(Arc::new),
            variables,
            loads_binaries: quirks::cache::binaries_can_be_loaded(driver),
            flush_on_drop: settings.flush_on_drop,
            stores_late: quirks::cache::binary_compiles_kernels(driver),
            state: Mutex::new(State { last_problem: identity.clone().err(), ..State::default() })
                .into(),
            exporting: Arc::default(),
            saving: Arc::default(),
            is_owner: true,
            identity,
        })
    }

    /// [Flushes](Self::flush), and lets go of all that is in memory. Programs in use stay valid.
    pub fn release(&self) -> Result<()> {
        let flushed = self.flush();
        let mut state = lock(&self.state);
        let released = (std::mem::take(&mut state.entries), std::mem::take(&mut state.memory));
        drop((state, released));
        flushed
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
            log::debug!("an import is passed over: it is for another device or driver");
            return Ok(0);
        }
        for (key, payload) in blob.entries {
            let shared = self.entry(key);
            let mut entry = lock(&shared);
            if entry.program.is_none() && entry.payload.is_none() {
                entry.payload = Some(payload.into());
                new += usize::from(!plans::is_hint(payload));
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

    /// Another handle to the same cache.
    pub(crate) fn share(&self) -> Self {
        Self {
            context: self.context.clone(),
            device: self.device.clone(),
            identity: self.identity.clone(),
            variables: self.variables.clone(),
            disk: self.disk.clone(),
            state: self.state.clone(),
            exporting: self.exporting.clone(),
            saving: self.saving.clone(),
            is_owner: false,
            ..*self
        }
    }

    pub(crate) fn place(&self) -> (&Context, &Device) {
        (&self.context, &self.device)
    }

    /// Where the best of `candidates` is kept, if this cache holds the kernel's program.
    pub(super) fn tuning_key(
        &self,
        kernel: &Kernel,
        candidates: &[Grid],
    ) -> Result<Option<CacheKey>> {
        let (program, name) = (kernel.program()?, kernel.function_name()?);
        let axes = |grid: &Grid| {
            let parts = [Some(grid.global_size()), grid.local_size(), grid.global_offset()];
            let sizes = |part: Option<&[usize]>| -> String {
                part.unwrap_or_default().iter().map(|size| format!("{size},")).collect()
            };
            parts.map(sizes).join("/") + ";"
        };
        let search: String = candidates.iter().map(axes).collect();
        Ok(lock(&self.state).memory.key_of(&program).map(|key| key.tuning(name, &search)))
    }

    /// The index of the candidate that won.
    pub(super) fn winner(&self, key: CacheKey) -> Option<usize> {
        usize::try_from(u64::from_le_bytes((*self.small_payload(key)?).try_into().ok()?)).ok()
    }

    pub(super) fn keep_winner(&self, key: CacheKey, index: usize) {
        self.keep_small(key, &(index as u64).to_le_bytes());
    }

    /// The payload of an entry that is no program.
    fn small_payload(&self, key: CacheKey) -> Option<Arc<[u8]>> {
        let shared = self.entry(key);
        let mut entry = lock(&shared);
        entry.payload = entry.payload.take().or_else(|| self.read(key, |payload| payload.into()));
        if entry.payload.is_none() {
            self.forget(key, &shared);
        }
        entry.payload.clone()
    }

    fn keep_small(&self, key: CacheKey, payload: &[u8]) {
        let shared = self.entry(key);
        *lock(&shared) = Entry { payload: Some(payload.into()), unsaved: true, ..Entry::default() };
        // `save` logs a failure, and only speed is lost.
        let _ = self.save(key, &shared);
    }

    fn entry(&self, key: CacheKey) -> Arc<Mutex<Entry>> {
        Arc::clone(lock(&self.state).entries.entry(key).or_default())
    }

    fn entries(&self) -> Vec<(CacheKey, Arc<Mutex<Entry>>)> {
        let mut all = Vec::new();
        for (key, entry) in &lock(&self.state).entries {
            all.push((*key, Arc::clone(entry)));
        }
        all
    }

    /// Removes an entry that stayed empty, unless another thread waits for it. The caller has its lock.
    fn forget(&self, key: CacheKey, shared: &Arc<Mutex<Entry>>) {
        let mut state = lock(&self.state);
        let is_listed = state.entries.get(&key).is_some_and(|it| Arc::ptr_eq(it, shared));
        if is_listed && Arc::strong_count(shared) == 2 {
            state.entries.remove(&key);
        }
    }

    /// Shows `take` the verified payload that the disk has for `key`.
    fn read<T>(&self, key: CacheKey, take: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let disk = self.disk.as_ref()?;
        let bytes = disk.read(key).inspect_err(|error| self.note(error)).ok()??;
        let payload = Blob::decode(&bytes).and_then(|blob| match blob.entries[..] {
            [(found, payload)] if found == key => Ok(take(payload)),
            _ => Err(Error::new(ErrorKind::InvalidData, "it holds another entry")),
        });
        payload.map_err(|error| self.reject(error.context(disk.path(key).display()))).ok()
    }

    fn note(&self, problem: &Error) {
        log::warn!("program cache: {problem}");
        lock(&self.state).last_problem = Some(problem.clone());
    }

    fn reject(&self, why: Error) {
        self.note(&why);
        lock(&self.state).stats.rejected += 1;
    }
}

impl fmt::Debug for ProgramCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ProgramCache");
        fields.field("disk", &self.disk).field("stats", &self.stats()).finish_non_exhaustive()
    }
}
