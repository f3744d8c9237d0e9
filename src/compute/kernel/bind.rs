//! Checking and setting arguments.
//!
//! In an optimised build the path of a repeated launch is inlined for each argument, where its kind
//! is known. That leaves a few integer compares beside each driver call.

use super::arg::ArgKind;
use super::arg::sealed::Describe;
use super::limits::Limits;
use crate::compute::same_context;
use crate::loader;
use crate::{Context, Error, Kernel, Result, sys};
use std::any::TypeId;
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// What one parameter was last given.
#[derive(Default)]
pub(super) struct LastGiven {
    /// The Rust type that passed the check.
    checked: Cell<Option<TypeId>>,
    /// The size that a value of that type is padded to.
    size: Cell<usize>,
    /// Tells the argument that the driver holds from every other of its type.
    held: Cell<Option<u64>>,
}

/// Takes the arguments of one launch, in order.
pub struct Binder<'a> {
    kernel: &'a Kernel,
    limits: &'a Limits,
    set_arg: sys::clSetKernelArg,
    index: usize,
    local_bytes: usize,
}

impl<'a> Binder<'a> {
    /// # Safety
    /// Each argument that it is given has its parameter's layout, where that cannot be checked.
    /// The caller has the driver's turn.
    #[inline]
    pub(super) unsafe fn new(kernel: &'a Kernel, limits: &'a Limits) -> Result<Self> {
        Ok(Self {
            kernel,
            limits,
            set_arg: kernel.handle.driver().clSetKernelArg()?,
            index: 0,
            local_bytes: 0,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next(&mut self, arg: &dyn Describe) -> Result<()> {
        let (kernel, index) = (self.kernel, self.index);
        let outcome = self.update(arg);
        self.index += 1;
        outcome.map_err(|error| kernel.blame(error, Some(index)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update(&mut self, arg: &dyn Describe) -> Result<()> {
        let given = arg.describe();
        let last = self
            .kernel
            .last_given
            .get(self.index)
            .ok_or_else(|| Error::invalid("it is one too many"))?;
        let identity = match given.kind {
            ArgKind::Value(bytes) => small_value(bytes),
            ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) => Some(memory.unmapped_serial()?),
            ArgKind::Image(image) => Some(image.unmapped_serial()?),
            ArgKind::Sampler(sampler) => Some(sampler.serial()),
            ArgKind::Local(0, _) => return Err(Error::invalid("local memory cannot be empty")),
            ArgKind::Local(bytes, _) => {
                self.local_bytes = self.local_bytes.saturating_add(bytes);
                self.limits.check_local(self.local_bytes)?;
                Some(bytes as u64)
            }
            ArgKind::Null => Some(0),
        };
        let same_type = last.checked.get() == Some(given.id);
        if same_type
            && identity.is_some()
            && last.held.get() == identity
            && !self.kernel.shared.get()
        {
            return Ok(());
        }
        last.held.set(None);
        // All images have one Rust type, whatever their kind.
        if !same_type || matches!(given.kind, ArgKind::Image(_)) {
            check(self.kernel, self.index, last, arg)?;
        }
        match given.kind {
            ArgKind::Value(bytes) if bytes.len() < last.size.get() => {
                self.set_padded(bytes, last.size.get())
            }
            ArgKind::Value(bytes) => self.set_value(bytes),
            ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) => {
                self.set_object(memory.own_context(), memory.as_raw())
            }
            ArgKind::Image(image) => self.set_object(image.own_context(), image.as_raw()),
            ArgKind::Sampler(sampler) => self.set_object(sampler.own_context(), sampler.as_raw()),
            // SAFETY: null with a size asks for local memory.
            ArgKind::Local(bytes, _) => unsafe { self.set(bytes, null()) },
            ArgKind::Null => self.set_object(self.kernel.program.own_context(), null_mut()),
        }?;
        last.held.set(identity);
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
        let status =
            unsafe { (self.set_arg)(self.kernel.handle.raw(), self.index as u32, size, value) };
        loader::check("clSetKernelArg", status)
    }
}

#[cold]
fn check(kernel: &Kernel, index: usize, last: &LastGiven, arg: &dyn Describe) -> Result<()> {
    let given = arg.describe();
    let parameter = kernel.parameters.as_ref().and_then(|all| all.get(index));
    if let Some(parameter) = parameter.filter(|parameter| !parameter.accepts(&given)) {
        return Err(parameter.mismatch(&given));
    }
    if let ArgKind::Image(image) = given.kind {
        image.require_fit_for_kernels()?;
    }
    if matches!(given.kind, ArgKind::Value([])) {
        return Err(Error::invalid("a value cannot have a size of zero"));
    }
    last.size.set(parameter.and_then(|parameter| parameter.value_size()).unwrap_or(0));
    last.checked.set(Some(given.id));
    Ok(())
}

/// The bits of a value that is small enough to remember.
#[inline]
fn small_value(bytes: &[u8]) -> Option<u64> {
    let mut bits = [0; 8];
    bits.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(u64::from_ne_bytes(bits))
}
