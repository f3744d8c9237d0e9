//! Checking an argument, and giving it to the driver.

use super::arg::sealed::Given;
use super::arg::{ArgKind, small_value};
use super::instance::{ParameterState, Setting};
use crate::context::same_context;
use crate::loader::{self, Owned};
use crate::memory::Access;
use crate::track::{Allocation, Effect, Part, Touch};
use crate::{Error, Kernel, Memory, Result, Version};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

impl<'a> ArgKind<'a> {
    #[inline]
    pub(crate) fn memory(self) -> Option<&'a Memory> {
        match self {
            Self::Buffer(memory, _) | Self::Memory(memory) => Some(memory),
            Self::Image(image) => Some(image),
            _ => None,
        }
    }

    /// The size of a buffer, or of shared or local memory.
    #[inline]
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Local(bytes, _) => bytes,
            // A launch is taken to use its whole block, but a slice ends sooner.
            Self::Svm(view, _) => view.bytes(),
            _ => self.allocation().map_or(0, |(_, part)| part.bytes.len()),
        }
    }

    /// Its bytes, and what they are part of.
    #[inline]
    pub(crate) fn allocation(self) -> Option<(&'a Allocation, &'a Part)> {
        self.touch(true).map(|touch| (touch.allocation, touch.part))
    }

    /// A launch may use all of an argument, and write it unless the parameter `only_reads`.
    #[inline]
    pub(super) fn touch(self, only_reads: bool) -> Option<Touch<'a>> {
        let effect = |only_reads| if only_reads { Effect::Read } else { Effect::Modify };
        if let Self::Svm(view, _) = self {
            return Some(view.touch(effect(only_reads)));
        }
        let memory = self.memory()?;
        Some(memory.touch(
            memory.whole(),
            effect(only_reads || memory.kernel_access() == Access::ReadOnly),
        ))
    }

    /// `None` for one that is given to the driver at each launch.
    #[inline]
    fn setting(self) -> Option<Setting> {
        match self {
            Self::Value(bytes) => {
                Some(Setting::Value { bits: small_value(bytes)?, size: bytes.len() })
            }
            Self::Svm(view, _) => Some(Setting::Object(view.serial())),
            Self::Sampler(sampler) => Some(Setting::Object(sampler.serial())),
            Self::Local(bytes, _) => Some(Setting::Local(bytes)),
            Self::Null | Self::Held => Some(Setting::Null),
            _ => Some(Setting::Object(self.memory()?.raw().handle.serial())),
        }
    }
}

impl Kernel {
    /// Fails if `given` does not fit the parameter at `index`. `is_type_checked` says that an argument of
    /// its Rust type has passed before.
    #[inline]
    pub(crate) fn check_argument(
        &self,
        index: usize,
        given: &Given<'_>,
        is_type_checked: bool,
    ) -> Result<()> {
        // All images have one Rust type, whatever their kind.
        if !is_type_checked || matches!(given.kind, ArgKind::Image(_)) {
            self.check_type(index, given)?;
        }
        let require_ours = |theirs| same_context(self.program.own_context(), theirs, "it");
        match given.kind {
            ArgKind::Buffer(memory, _) => {
                require_ours(memory.own_context()).and_then(|()| self.check_access(index, memory))
            }
            ArgKind::Memory(memory) => require_ours(memory.own_context()),
            ArgKind::Image(image) => require_ours(image.own_context()),
            ArgKind::Svm(view, _) => require_ours(view.context()),
            ArgKind::Sampler(sampler) => require_ours(sampler.own_context()),
            ArgKind::DeviceQueue(queue) => require_ours(&queue.context()?),
            ArgKind::Local(0, _) => self.check_empty_local(),
            ArgKind::Value(_) | ArgKind::Local(..) | ArgKind::Null | ArgKind::Held => Ok(()),
        }
    }

    /// OpenCL 3.1 allows a `local` argument of size 0. An argument is set for all the program's devices.
    fn check_empty_local(&self) -> Result<()> {
        for device in self.program.own_devices().iter() {
            let has = device.api_version()?;
            if has < Version::new(3, 1, 0) {
                return Err(Error::invalid(format!(
                    "local memory cannot be empty before OpenCL 3.1, and {} has OpenCL {}.{}",
                    device.name().unwrap_or("the device"),
                    has.major(),
                    has.minor()
                )));
            }
        }
        Ok(())
    }

    /// Gives the parameter at `index` of `kernel` its argument, unless it has that. If it takes another
    /// object in its place, that is added to `stand_ins`, which must outlive the enqueueing.
    ///
    /// # Safety
    /// The argument has been checked, and has its parameter's layout where that cannot be. `kernel` is the
    /// caller's alone, who has the driver's lock for commands.
    #[inline]
    pub(super) unsafe fn bind(
        &self,
        kernel: &Owned,
        index: usize,
        state: &mut ParameterState,
        kind: ArgKind<'_>,
        stand_ins: &mut Vec<Owned>,
    ) -> Result<()> {
        let setting = kind.setting().filter(|_| !self.instances.is_exposed());
        if setting.is_some() && setting == state.setting {
            return Ok(());
        }
        state.setting = None;
        let set_arg = kernel.driver().clSetKernelArg()?;
        let set = |size: usize, value: *const c_void| {
            // SAFETY: the caller vouches that the value suits the parameter. Below, the pointer is to
            // that many bytes, or null for local memory.
            loader::check("clSetKernelArg", unsafe {
                set_arg(kernel.raw(), index as u32, size, value)
            })
        };
        let set_object =
            |handle: *mut c_void| set(size_of_val(&handle), (&raw const handle).cast());
        if let Some(image) = kind.memory().filter(|memory| memory.raw().image.is_some()) {
            let context = self.program.own_context();
            let remedies = context.tracker().remedies();
            // SAFETY: the image is of this context.
            let other = unsafe { remedies.stand_in_for_launch(image.raw(), context.as_raw()) }?;
            if let Some(other) = other {
                let handle = other.raw();
                stand_ins.push(other);
                return set_object(handle);
            }
        }
        match kind {
            // Three lanes for a vector of three, which takes the room of four.
            ArgKind::Value(bytes) if bytes.len() < state.value_size => {
                let mut padded = [0_u8; size_of::<[f64; 16]>()];
                padded[..bytes.len()].copy_from_slice(bytes);
                set(state.value_size, padded.as_ptr().cast())
            }
            ArgKind::Value(bytes) => set(bytes.len(), bytes.as_ptr().cast()),
            ArgKind::Svm(view, _) => {
                state.has_had_svm = true;
                // SAFETY: passed on from the caller.
                unsafe { view.pass(kernel.raw(), index as u32) }
            }
            ArgKind::Sampler(sampler) => set_object(sampler.as_raw()),
            ArgKind::DeviceQueue(queue) => set_object(queue.as_raw()),
            ArgKind::Local(bytes, _) => set(bytes, null()),
            _ => set_object(kind.memory().map_or(null_mut(), |memory| memory.raw().raw())),
        }?;
        state.setting = setting;
        Ok(())
    }
}
