//! The driver's kernels behind one [`Kernel`].
//!
//! OpenCL keeps arguments in the kernel, so a launch needs one to itself. Threads use the first
//! until two of them meet there. From then on each has its own, and none waits for another.

use super::lease::{self, Lendable};
use super::limits::Limits;
use crate::loader::Owned;
use crate::memory::svm::Reach;
use crate::spec::Handle;
use crate::{Error, Kernel, Result, sys};
use std::any::TypeId;
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Threads beyond this many share a lane, which grows a spare whenever they meet in it.
const LANES: usize = 32;

/// A `cl_kernel`, and what it was last given.
pub(super) struct Instance {
    pub(super) raw: RawKernel,
    pub(super) last_given: Box<[LastGiven]>,
    pub(super) known: Box<[Known]>,
    /// The driver has the held arguments, and all are values or buffers. `set_arg` keeps that so.
    pub(super) has_held: bool,
    /// Those of the latest launch.
    pub(super) limits: Limits,
    /// Other code has the handle, so no argument is taken to be still set.
    pub(super) is_exposed: bool,
    /// The bytes of this launch's local arguments so far.
    pub(super) local_bytes: usize,
    /// It cannot take the arguments of this launch, and a new one could.
    pub(super) is_spoilt: bool,
    pub(super) reach: Reach,
    /// Owns the handle, once the first has been replaced.
    _renewed: Option<Owned>,
}

pub(super) struct RawKernel {
    handle: Handle,
    set_arg: sys::clSetKernelArg,
}

/// What one parameter was last given.
#[derive(Clone, Default)]
pub(super) struct LastGiven {
    /// That of the argument which the driver has, or zero if that is not known.
    pub type_mark: usize,
    /// Tells that argument from every other of its type.
    pub identity: u64,
    /// Arguments of one type and class pass the same checks. It is the size that the driver was given
    /// for a value, and a memory object's own class.
    pub class: usize,
}

/// What is known of one parameter. It is apart from [`LastGiven`], so that most launches read less.
#[derive(Clone, Default)]
pub(super) struct Known {
    /// The Rust type that passed the check.
    pub checked: Option<TypeId>,
    /// The size that a value of that type is padded to.
    pub size: usize,
    /// The kernel is known not to write through it. It is found out at the first check.
    pub only_reads: bool,
    /// The driver was given shared memory, and will take nothing else.
    pub stays_svm: bool,
}

impl LastGiven {
    /// The identity of a value that is too large to remember. No held one's version reaches it.
    pub const UNKNOWN: u64 = u64::MAX;
}

/// The sole right to set an instance's arguments and enqueue it. It is taken before the driver's turn.
pub(super) type Lease<'a> = lease::Lease<'a, Instance>;

pub(super) struct Instances {
    /// It starts over the kernel's own handle.
    first: Lendable<Instance>,
    lanes: OnceLock<Box<[Lane; LANES]>>,
    /// Other code has the first handle, and may have changed anything in it.
    is_exposed: AtomicBool,
}

type Lane = OnceLock<Box<Spare>>;

/// Aligned so that two threads' locks are never in one cache line.
#[repr(align(128))]
struct Spare {
    instance: Lendable<Instance>,
    next: Lane,
    _handle: Owned,
}

impl Instance {
    fn new(handle: &Owned, parameters: usize) -> Result<Self> {
        Ok(Self {
            raw: RawKernel {
                handle: Handle::from_raw(handle.raw()),
                set_arg: handle.driver().clSetKernelArg()?,
            },
            last_given: vec![LastGiven::default(); parameters].into(),
            known: vec![Known::default(); parameters].into(),
            limits: Limits::default(),
            has_held: false,
            is_exposed: false,
            local_bytes: 0,
            is_spoilt: false,
            reach: Reach::default(),
            _renewed: None,
        })
    }
}

impl RawKernel {
    #[inline]
    pub(super) fn handle(&self) -> *mut c_void {
        self.handle.as_raw()
    }

    /// Gives the driver's status.
    ///
    /// # Safety
    /// `value` is null or points to `size` bytes, and suits the parameter. The caller has the driver's turn.
    #[inline]
    pub(super) unsafe fn set(&self, index: usize, size: usize, value: *const c_void) -> i32 {
        // SAFETY: the kernel is live, and the caller vouches for the rest.
        unsafe { (self.set_arg)(self.handle(), index as u32, size, value) }
    }
}

impl Instances {
    pub(super) fn new(handle: &Owned, parameters: usize) -> Result<Self> {
        let (lanes, is_exposed) = Default::default();
        Ok(Self { first: Lendable::new(Instance::new(handle, parameters)?), lanes, is_exposed })
    }

    /// Gives the first's handle, which is not replaced from now on.
    pub(super) fn expose(&self) -> *mut c_void {
        self.is_exposed.store(true, Relaxed);
        let mut first = self.first.lease();
        (first.is_exposed, first.has_held) = (true, false);
        first.last_given.iter_mut().for_each(|last| last.type_mark = 0);
        first.raw.handle()
    }

    #[inline]
    pub(super) fn first(&mut self) -> &mut Instance {
        self.first.get_mut()
    }

    /// Whether every lease so far was of the first.
    #[inline]
    pub(super) fn is_single(&self) -> bool {
        self.lanes.get().is_none()
    }

    #[inline]
    pub(super) fn is_exposed(&self) -> bool {
        self.is_exposed.load(Relaxed)
    }
}

impl Kernel {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn lease(&self) -> Result<Lease<'_>> {
        let instances = &self.instances;
        match instances.is_single().then(|| instances.first.try_lease()) {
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
        let new = Instance::new(&handle, self.held.len())?;
        *instance = Instance { _renewed: Some(handle), limits: instance.limits, ..new };
        Ok(())
    }

    fn lease_among_threads(&self) -> Result<Lease<'_>> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static LANE: usize = THREADS.fetch_add(1, Relaxed) % LANES);
        let instances = &self.instances;
        // A new kernel would lack what other code has set in this one.
        if instances.is_exposed() {
            return Ok(instances.first.lease());
        }
        let lanes = instances.lanes.get_or_init(Box::default);
        let mut lane = &lanes[LANE.with(|lane| *lane)];
        loop {
            let spare = match lane.get() {
                Some(spare) => spare,
                None => {
                    let handle = self.program.kernel_handle(&self.name)?;
                    let (instance, next) =
                        (Lendable::new(Instance::new(&handle, self.held.len())?), Lane::new());
                    lane.get_or_init(|| Box::new(Spare { instance, next, _handle: handle }))
                }
            };
            match spare.instance.try_lease() {
                Some(lease) => return Ok(lease),
                None => lane = &spare.next,
            }
        }
    }
}
