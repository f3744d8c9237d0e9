//! The driver's kernels behind one [`Kernel`].
//!
//! OpenCL keeps arguments in the `cl_kernel`, so a launch needs one to itself. It takes the first if that
//! is free, and else a spare. So no thread waits for another.

use crate::loader::Owned;
use crate::memory::svm::SvmLists;
use crate::track::{Lock, Rank};
use crate::{Error, Kernel, Result};
use std::any::TypeId;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A `cl_kernel`, and what it was last given.
pub(super) struct Instance {
    pub handle: Arc<Owned>,
    /// One for each parameter.
    pub slots: Box<[ParameterState]>,
    pub svm_lists: SvmLists,
}

/// What is known of one parameter of one `cl_kernel`.
#[derive(Clone, Default)]
pub(super) struct ParameterState {
    /// The Rust type that last passed the check.
    pub checked: Option<TypeId>,
    /// The size that a value is padded to.
    pub value_size: usize,
    /// The kernel is known not to write through it.
    pub only_reads: bool,
    /// The argument that the driver has, if that is known.
    pub setting: Option<Setting>,
    pub has_had_svm: bool,
}

/// Tells one argument from another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Value {
        bits: u64,
        size: usize,
    },
    /// A memory object, a sampler or shared memory, by its serial.
    Object(u64),
    Local(usize),
    Null,
}

pub(super) struct Instances {
    /// It starts with the kernel's own handle.
    first: Lock<Instance>,
    spares: Lock<Vec<Instance>>,
    /// Other code has the first handle, and may have changed anything in it.
    is_exposed: AtomicBool,
}

impl Instance {
    fn new(handle: Arc<Owned>, parameters: usize) -> Self {
        let slots = vec![ParameterState::default(); parameters].into();
        Self { handle, slots, svm_lists: SvmLists::default() }
    }
}

impl Instances {
    pub(super) fn new(handle: &Arc<Owned>, parameters: usize) -> Self {
        Self {
            first: Lock::new(Rank::Kernel, Instance::new(handle.clone(), parameters)),
            spares: Lock::with_default(Rank::List),
            is_exposed: AtomicBool::new(false),
        }
    }

    /// Gives the first's handle, which is not replaced from now on.
    pub(super) fn expose(&self) -> *mut c_void {
        self.is_exposed.store(true, Relaxed);
        self.first.lock().handle.raw()
    }

    #[inline]
    pub(super) fn is_exposed(&self) -> bool {
        self.is_exposed.load(Relaxed)
    }
}

impl Kernel {
    /// Calls `launch` with a `cl_kernel` that no other thread is using.
    #[inline]
    pub(super) fn with_instance<T>(
        &self,
        launch: impl FnOnce(&mut Instance) -> Result<T>,
    ) -> Result<T> {
        let instances = &self.instances;
        // A spare would lack what other code has set in the first.
        let first = if instances.is_exposed() {
            Some(instances.first.lock())
        } else {
            instances.first.try_lock()
        };
        if let Some(mut first) = first {
            return launch(&mut first);
        }
        let spare = instances.spares.lock().pop();
        let mut spare = spare.map_or_else(|| self.new_instance(), Ok)?;
        let outcome = launch(&mut spare);
        instances.spares.lock().push(spare);
        outcome
    }

    fn new_instance(&self) -> Result<Instance> {
        Ok(Instance::new(
            Arc::new(self.program.kernel_handle(&self.name)?),
            self.held.len() + self.hidden,
        ))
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
        self.new_instance().map(|new| *instance = new)
    }
}
