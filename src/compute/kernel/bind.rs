//! Checking and setting arguments.
//!
//! In an optimised build the path of a repeated launch is inlined for each argument, where its kind
//! is known. That leaves a few integer compares beside each driver call.

use super::arg::What;
use super::arg::sealed::Describe;
use super::kept::KeptSamplers;
use crate::compute::same_context;
use crate::loader;
use crate::{Context, Device, Error, Kernel, Queue, Result, sys};
use std::any::TypeId;
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// What one parameter was last given.
#[derive(Default)]
pub(super) struct Slot {
    /// The Rust type that passed the check.
    checked: Cell<Option<TypeId>>,
    /// The size that a value of that type is padded to.
    size: Cell<usize>,
    /// Tells the argument that the driver holds from every other of its type.
    held: Cell<Option<u64>>,
    samplers: KeptSamplers,
}

/// Takes the arguments of one launch, in order.
pub struct Binder<'a> {
    kernel: &'a Kernel,
    queue: &'a Queue,
    set_arg: sys::clSetKernelArg,
    index: usize,
    local_bytes: usize,
}

impl<'a> Binder<'a> {
    /// # Safety
    /// Each argument that it is given has its parameter's layout, where that cannot be checked.
    #[inline]
    pub(super) unsafe fn new(kernel: &'a Kernel, queue: &'a Queue) -> Result<Self> {
        Ok(Self {
            kernel,
            queue,
            set_arg: queue.driver().clSetKernelArg()?,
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
        let slot = self
            .kernel
            .slots
            .get(self.index)
            .ok_or_else(|| Error::invalid("it is one too many"))?;
        let identity = match given.what {
            What::Value(bytes) => small_value(bytes),
            What::Buffer(memory, _) | What::Memory(memory) => Some(memory.unmapped_serial()?),
            What::Image(image) => Some(image.unmapped_serial()?),
            What::Sampler(sampler) => {
                slot.samplers.keep(sampler, self.queue);
                Some(sampler.serial())
            }
            What::Local(bytes, _) => {
                self.local_bytes = self.local_bytes.saturating_add(bytes);
                check_local(bytes, self.local_bytes, self.queue.own_device())?;
                Some(bytes as u64)
            }
            What::Null => Some(0),
        };
        let same_type = slot.checked.get() == Some(given.id);
        if same_type
            && identity.is_some()
            && slot.held.get() == identity
            && !self.kernel.shared.get()
        {
            return Ok(());
        }
        slot.held.set(None);
        // All images have one Rust type, whatever their kind.
        if !same_type || matches!(given.what, What::Image(_)) {
            check(self.kernel, self.index, slot, arg)?;
        }
        match given.what {
            What::Value(bytes) if bytes.len() < slot.size.get() => {
                self.set_padded(bytes, slot.size.get())
            }
            What::Value(bytes) => self.set_value(bytes),
            What::Buffer(memory, _) | What::Memory(memory) => {
                self.set_object(memory.own_context(), memory.as_raw())
            }
            What::Image(image) => self.set_object(image.own_context(), image.as_raw()),
            What::Sampler(sampler) => self.set_object(sampler.own_context(), sampler.as_raw()),
            // SAFETY: null with a size asks for local memory.
            What::Local(bytes, _) => unsafe { self.set(bytes, null()) },
            What::Null => self.set_object(self.kernel.program.own_context(), null_mut()),
        }?;
        slot.held.set(identity);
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
fn check(kernel: &Kernel, index: usize, slot: &Slot, arg: &dyn Describe) -> Result<()> {
    let given = arg.describe();
    let parameter = kernel.parameters.as_ref().and_then(|all| all.get(index));
    if let Some(parameter) = parameter.filter(|parameter| !parameter.accepts(&given)) {
        return Err(Error::invalid(parameter.mismatch(&given)));
    }
    if matches!(given.what, What::Value([])) {
        return Err(Error::invalid("a value cannot have a size of zero"));
    }
    slot.size.set(parameter.and_then(|parameter| parameter.value_size()).unwrap_or(0));
    slot.checked.set(Some(given.id));
    Ok(())
}

/// The bits of a value that is small enough to remember.
#[inline]
fn small_value(bytes: &[u8]) -> Option<u64> {
    let mut bits = [0; 8];
    bits.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(u64::from_ne_bytes(bits))
}

/// Some drivers abort when local memory runs out.
fn check_local(bytes: usize, total: usize, device: &Device) -> Result<()> {
    match device.local_mem_size()? {
        _ if bytes == 0 => Err(Error::invalid("local memory cannot be empty")),
        most if total as u64 > most => {
            Err(Error::invalid(format!("{total} bytes of local memory exceed the device's {most}")))
        }
        _ => Ok(()),
    }
}
