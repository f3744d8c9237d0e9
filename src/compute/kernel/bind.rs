//! Checking and setting arguments.
//!
//! In an optimised build the path of a repeated launch is inlined for each argument, where its kind
//! is known. That leaves a few integer compares beside each driver call.

use super::Arg;
use super::arg::ArgKind;
use super::arg::sealed::{Describe, Given};
use super::instance::Instance;
use super::limits::Limits;
use crate::compute::memory::Access;
use crate::compute::same_context;
use crate::compute::svm::Reach;
use crate::loader::{self, Quirk};
use crate::{Context, Error, Kernel, Memory, Queue, Result, sys};
use std::any::TypeId;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// What one parameter was last given.
#[derive(Clone, Default)]
pub(super) struct LastGiven {
    /// The Rust type that passed the check.
    checked: Option<TypeId>,
    /// The size that a value of that type is padded to.
    size: usize,
    /// Tells the argument that the driver has from every other of its type.
    identity: Option<u64>,
    /// The kernel is known not to write through it. It is found out at the first check.
    only_reads: bool,
    /// The driver was given shared memory, and will take nothing else.
    stays_svm: bool,
}

/// Takes the arguments of one launch, in order.
pub struct Binder<'a> {
    kernel: &'a Kernel,
    raw: *mut c_void,
    last_given: &'a mut [LastGiven],
    reach: &'a mut Reach,
    is_exposed: bool,
    queue: &'a Queue,
    limits: &'a Limits,
    set_arg: sys::clSetKernelArg,
    index: usize,
    local_bytes: usize,
    pub(super) has_device_queue: bool,
    /// This `cl_kernel` cannot take the arguments, and a new one could.
    pub(super) is_spoilt: bool,
}

impl<'a> Binder<'a> {
    /// # Safety
    /// Each argument that it is given has its parameter's layout, where that cannot be checked.
    /// The instance is the kernel's, and the caller has the driver's turn.
    #[inline]
    pub(super) unsafe fn new(
        kernel: &'a Kernel,
        instance: &'a mut Instance,
        queue: &'a Queue,
        limits: &'a Limits,
    ) -> Result<Self> {
        Ok(Self {
            kernel,
            raw: instance.raw(),
            last_given: &mut instance.last_given,
            reach: &mut instance.reach,
            is_exposed: kernel.instances.is_exposed(),
            queue,
            limits,
            set_arg: kernel.handle.driver().clSetKernelArg()?,
            index: 0,
            local_bytes: 0,
            has_device_queue: false,
            is_spoilt: false,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next(&mut self, arg: &dyn Describe) -> Result<()> {
        let outcome = match arg.describe().kind {
            ArgKind::Held => self.one_held(),
            _ => self.update(arg, None),
        };
        self.advance(outcome)
    }

    pub(super) fn all_of(&mut self, args: &[&dyn Arg]) -> Result<()> {
        args.iter().try_for_each(|arg| self.next(*arg))
    }

    pub(super) fn all_held(&mut self) -> Result<()> {
        while self.index < self.last_given.len() {
            let outcome = self.update_from_held();
            self.advance(outcome)?;
        }
        Ok(())
    }

    #[inline]
    fn advance(&mut self, outcome: Result<()>) -> Result<()> {
        self.index += 1;
        outcome.map_err(|error| self.kernel.blame(error, Some(self.index - 1)))
    }

    fn one_held(&mut self) -> Result<()> {
        self.update_from_held()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update_from_held(&mut self) -> Result<()> {
        let held = self.kernel.held_at(self.index)?;
        self.update(held, Some(held.version))
    }

    /// `version` stands in for the bits of a value that is too large to remember.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update(&mut self, arg: &dyn Describe, version: Option<u64>) -> Result<()> {
        let (given, kernel, index) = (arg.describe(), self.kernel, self.index);
        let last = self.last_given.get_mut(index);
        let last = last.ok_or_else(|| Error::invalid("it is one too many"))?;
        if last.checked != Some(given.id) {
            check(kernel, index, last, arg)?;
        }
        let identity = match given.kind {
            ArgKind::Value(bytes) => small_value(bytes).or(version),
            ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) => {
                Some(memory.serial_for_launch(self.queue, !last.only_reads)?)
            }
            ArgKind::Image(image) => Some(image.serial_for_launch(self.queue, !last.only_reads)?),
            ArgKind::Svm(view, _) => {
                self.reach.add(view);
                Some(view.serial_for_launch(self.queue)?)
            }
            ArgKind::Sampler(sampler) => Some(sampler.serial()),
            ArgKind::DeviceQueue(_) => {
                self.has_device_queue = true;
                None
            }
            ArgKind::Local(bytes, _) => {
                self.local_bytes = self.local_bytes.saturating_add(bytes);
                self.limits.check_local(self.local_bytes)?;
                Some(bytes as u64)
            }
            ArgKind::Null | ArgKind::Held => Some(0),
        };
        if identity.is_some() && last.identity == identity && !self.is_exposed {
            return Ok(());
        }
        last.identity = None;
        let size = last.size;
        match given.kind {
            ArgKind::Svm(..) => {
                last.stays_svm = self.queue.driver().has(Quirk::SvmParametersStaySvm)
            }
            _ if last.stays_svm => {
                self.is_spoilt = true;
                return Ok(());
            }
            _ => {}
        }
        match given.kind {
            ArgKind::Value(bytes) if bytes.len() < size => self.set_padded(bytes, size),
            ArgKind::Value(bytes) => self.set_value(bytes),
            ArgKind::Buffer(memory, _) => {
                kernel.check_access(index, memory)?;
                self.set_object(memory.own_context(), memory.as_raw())
            }
            ArgKind::Memory(memory) => self.set_object(memory.own_context(), memory.as_raw()),
            ArgKind::Image(image) => {
                // All images have one Rust type, whatever their kind.
                kernel.check_type(index, &arg.describe())?;
                self.set_object(image.own_context(), image.as_raw())
            }
            // SAFETY: the kernel is live, ours alone, and of the memory's context.
            ArgKind::Svm(view, _) => unsafe { view.pass(self.raw, index as u32) },
            ArgKind::Sampler(sampler) => self.set_object(sampler.own_context(), sampler.as_raw()),
            ArgKind::DeviceQueue(queue) => self.set_object(&queue.context()?, queue.as_raw()),
            ArgKind::Local(0, _) => Err(Error::invalid("local memory cannot be empty")),
            // SAFETY: null with a size asks for local memory.
            ArgKind::Local(bytes, _) => unsafe { self.set(bytes, null()) },
            ArgKind::Null | ArgKind::Held => {
                self.set_object(kernel.program.own_context(), null_mut())
            }
        }?;
        self.last_given[index].identity = identity;
        Ok(())
    }

    #[inline]
    fn set_value(&self, bytes: &[u8]) -> Result<()> {
        // SAFETY: the pointer is to that many bytes.
        unsafe { self.set(bytes.len(), bytes.as_ptr().cast()) }
    }

    /// Three lanes for a vector of three, which takes the room of four.
    fn set_padded(&self, bytes: &[u8], size: usize) -> Result<()> {
        let mut padded = [0_u8; size_of::<[f64; 4]>()];
        padded.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
        self.set_value(padded.get(..size).unwrap_or(&padded))
    }

    #[inline]
    fn set_object(&self, context: &Context, raw: *mut c_void) -> Result<()> {
        same_context(self.kernel.program.own_context(), context, "it")?;
        // SAFETY: the pointer is to one handle, which is live or null.
        unsafe { self.set(size_of_val(&raw), (&raw const raw).cast()) }
    }

    /// # Safety
    /// `value` is null or points to `size` bytes.
    #[inline]
    unsafe fn set(&self, size: usize, value: *const c_void) -> Result<()> {
        // SAFETY: the kernel is live and has this parameter, and `new` was promised that the value suits it.
        let status = unsafe { (self.set_arg)(self.raw, self.index as u32, size, value) };
        loader::check("clSetKernelArg", status)
    }
}

#[cold]
fn check(kernel: &Kernel, index: usize, last: &mut LastGiven, arg: &dyn Describe) -> Result<()> {
    let (given, parameter) = (arg.describe(), kernel.parameter_at(index));
    kernel.check_type(index, &given)?;
    *last = LastGiven {
        checked: Some(given.id),
        size: parameter.and_then(|parameter| parameter.value_size()).unwrap_or(0),
        identity: None,
        stays_svm: last.stays_svm,
        only_reads: parameter.is_some_and(|parameter| parameter.writes() == Some(false)),
    };
    Ok(())
}

impl Kernel {
    pub(super) fn check_type(&self, index: usize, given: &Given<'_>) -> Result<()> {
        if let Some(parameter) = self.parameter_at(index).filter(|it| !it.accepts(given)) {
            return Err(parameter.mismatch(given));
        }
        match given.kind {
            ArgKind::Image(image) => image.require_fit_for_kernels(),
            ArgKind::Value([]) => Err(Error::invalid("a value cannot have a size of zero")),
            _ => Ok(()),
        }
    }

    /// Drivers let a kernel use a buffer against its flags, and the result is undefined.
    #[inline]
    pub(super) fn check_access(&self, index: usize, buffer: &Memory) -> Result<()> {
        match buffer.kernel_access() {
            Access::ReadWrite => Ok(()),
            access => self.parameter_at(index).map_or(Ok(()), |it| it.check_access(access)),
        }
    }
}

/// The bits of a value that is small enough to remember.
#[inline]
fn small_value(bytes: &[u8]) -> Option<u64> {
    let mut bits = [0; 8];
    bits.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(u64::from_ne_bytes(bits))
}
