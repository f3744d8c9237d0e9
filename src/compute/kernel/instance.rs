//! The driver's kernels behind one [`Kernel`].
//!
//! OpenCL keeps arguments in the kernel, so a launch needs one to itself. Threads use the first
//! until two of them meet there. From then on each has its own, and none waits for another.

use super::bind::LastGiven;
use crate::compute::svm::Reach;
use crate::loader::Owned;
use crate::spec::Handle;
use crate::{Error, Kernel, Result};
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

/// Threads beyond this many share a lane, which grows a spare whenever they meet in it.
const LANES: usize = 32;

/// A `cl_kernel`, and what it was last given.
pub(super) struct Instance {
    handle: Handle,
    pub(super) last_given: Box<[LastGiven]>,
    pub(super) reach: Reach,
    /// Owns the handle, once the first has been replaced.
    _renewed: Option<Owned>,
}

/// The sole right to set an instance's arguments and enqueue it. It is taken before the driver's turn.
pub(super) type Lease<'a> = MutexGuard<'a, Instance>;

pub(super) struct Instances {
    /// It starts over the kernel's own handle.
    first: Mutex<Instance>,
    lanes: OnceLock<Box<[Lane; LANES]>>,
    /// Other code has the first handle, and may have changed anything in it.
    is_exposed: AtomicBool,
}

type Lane = OnceLock<Box<Spare>>;

/// Aligned so that two threads' locks are never in one cache line.
#[repr(align(128))]
struct Spare {
    instance: Mutex<Instance>,
    next: Lane,
    _handle: Owned,
}

impl Instance {
    fn new(handle: &Owned, parameters: usize) -> Self {
        Self {
            handle: Handle::from_raw(handle.raw()),
            last_given: vec![LastGiven::default(); parameters].into(),
            reach: Reach::default(),
            _renewed: None,
        }
    }

    #[inline]
    pub(super) fn raw(&self) -> *mut c_void {
        self.handle.as_raw()
    }
}

impl Instances {
    pub(super) fn new(handle: &Owned, parameters: usize) -> Self {
        let (lanes, is_exposed) = Default::default();
        Self { first: Instance::new(handle, parameters).into(), lanes, is_exposed }
    }

    /// Gives the first's handle, which is not replaced from now on.
    pub(super) fn expose(&self) -> *mut c_void {
        self.is_exposed.store(true, Relaxed);
        self.first.lock().unwrap_or_else(PoisonError::into_inner).raw()
    }

    #[inline]
    pub(super) fn is_exposed(&self) -> bool {
        self.is_exposed.load(Relaxed)
    }
}

/// An instance is never left half changed by a panic.
#[inline]
fn try_lease(instance: &Mutex<Instance>) -> Option<Lease<'_>> {
    match instance.try_lock() {
        Ok(lease) => Some(lease),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

impl Kernel {
    #[inline]
    pub(super) fn lease(&self) -> Result<Lease<'_>> {
        let instances = &self.instances;
        match instances.lanes.get().is_none().then(|| try_lease(&instances.first)) {
            Some(Some(lease)) => Ok(lease),
            _ => self.lease_among_threads(),
        }
    }

    /// Replaces a `cl_kernel` that cannot forget the shared memory of an earlier launch.
    #[cold]
    pub(super) fn renew(&self, instance: &mut Instance) -> Result<()> {
        if self.instances.is_exposed() {
            return Err(Error::unsupported(
                "the driver cannot make it forget the shared memory of an earlier launch, and other \
                 code has its handle: launch a `try_clone` of it",
            ));
        }
        let handle = self.program.kernel_handle(&self.name)?;
        let new = Instance::new(&handle, self.held.len());
        *instance = Instance { _renewed: Some(handle), ..new };
        Ok(())
    }

    fn lease_among_threads(&self) -> Result<Lease<'_>> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static LANE: usize = THREADS.fetch_add(1, Relaxed) % LANES);
        let instances = &self.instances;
        // A new kernel would lack what other code has set in this one.
        if instances.is_exposed() {
            return Ok(instances.first.lock().unwrap_or_else(PoisonError::into_inner));
        }
        let lanes = instances.lanes.get_or_init(Box::default);
        let mut lane = &lanes[LANE.with(|lane| *lane)];
        loop {
            let spare = match lane.get() {
                Some(spare) => spare,
                None => {
                    let handle = self.program.kernel_handle(&self.name)?;
                    let (instance, next) =
                        (Instance::new(&handle, self.held.len()).into(), Lane::new());
                    lane.get_or_init(|| Box::new(Spare { instance, next, _handle: handle }))
                }
            };
            match try_lease(&spare.instance) {
                Some(lease) => return Ok(lease),
                None => lane = &spare.next,
            }
        }
    }
}
