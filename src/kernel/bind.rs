//! Checking and setting one argument, whatever it is.

use super::arg::ArgKind;
use super::arg::sealed::Given;
use super::instance::{Instance, Known, LastGiven};
use crate::context::same_context;
use crate::loader;
use crate::quirks::Quirk;
use crate::{Context, Error, Kernel, Memory, Queue, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

impl Kernel {
    /// Gives the parameter at `index` its argument, unless it has that. `value` tells one value from
    /// another. Gives false if the launch then needs more than [`Binder`](super::binder::Binder) sees to.
    ///
    /// # Safety
    /// As for [`Binder::new`](super::binder::Binder::new).
    pub(super) unsafe fn bind(
        &self,
        instance: &mut Instance,
        queue: &Queue,
        index: usize,
        given: &Given<'_>,
        value: Option<u64>,
    ) -> Result<bool> {
        let last = instance.last_given.get_mut(index);
        let last = last.ok_or_else(|| Error::invalid("it is one too many"))?;
        let known = &mut instance.known[index];
        if known.checked != Some((given.id)()) {
            self.check_new_type(index, known, given)?;
            *last = LastGiven::default();
        }
        let of_image = |image: &Memory| {
            let is_plain = !image.goes_stale() && !image.needs_company();
            let serial = image.serial_for_launch(!known.only_reads);
            serial.map(|serial| (is_plain.then_some(serial), is_plain))
        };
        let (identity, is_plain) = match given.kind {
            ArgKind::Value(_) => (value, true),
            ArgKind::Buffer(memory, _) => {
                (Some(memory.serial_for_launch(!known.only_reads)?), true)
            }
            ArgKind::Memory(memory) => of_image(memory)?,
            ArgKind::Image(image) => of_image(image)?,
            ArgKind::Svm(view, _) => (Some(view.serial_for_launch(queue)?), !view.has_targets()),
            ArgKind::Sampler(sampler) => (Some(sampler.serial()), true),
            ArgKind::DeviceQueue(_) => (None, false),
            ArgKind::Local(bytes, _) => {
                instance.local_bytes = instance.local_bytes.saturating_add(bytes);
                instance.limits.check_local(instance.local_bytes)?;
                (Some(bytes as u64), true)
            }
            ArgKind::Null | ArgKind::Held => (Some(0), true),
        };
        if last.type_mark != 0 && identity == Some(last.identity) {
            last.type_mark = given.type_mark();
            return Ok(is_plain);
        }
        last.type_mark = 0;
        match given.kind {
            ArgKind::Svm(..) => known.stays_svm = queue.driver().has(Quirk::SvmParametersStaySvm),
            _ if known.stays_svm => {
                instance.is_spoilt = true;
                return Ok(false);
            }
            _ => {}
        }
        let size = known.size;
        // SAFETY: passed on from the caller.
        let class = unsafe { self.pass(instance, index, given, size) }?;
        if !instance.is_exposed {
            let (last, identity) =
                (&mut instance.last_given[index], identity.unwrap_or(LastGiven::UNKNOWN));
            (last.type_mark, last.identity, last.class) = (given.type_mark(), identity, class);
        }
        Ok(is_plain)
    }

    /// Calls the driver. `size` is what a value is padded to. Gives the argument's
    /// [class](LastGiven::class).
    unsafe fn pass(
        &self,
        instance: &Instance,
        index: usize,
        given: &Given<'_>,
        size: usize,
    ) -> Result<usize> {
        let set = |size: usize, value: *const c_void| {
            // SAFETY: the caller vouches that the value suits the parameter. Below, the pointer is to
            // that many bytes, or null for local memory.
            loader::check("clSetKernelArg", unsafe { instance.raw.set(index, size, value) })
        };
        let set_object = |context: &Context, handle: *mut c_void| {
            same_context(self.program.own_context(), context, "it")?;
            set(size_of_val(&handle), (&raw const handle).cast())
        };
        match given.kind {
            ArgKind::Value(bytes) => {
                // Three lanes for a vector of three, which takes the room of four.
                let mut padded = [0_u8; size_of::<[f64; 4]>()];
                padded.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
                let all = padded.get(..size).filter(|_| bytes.len() < size).unwrap_or(bytes);
                return set(all.len(), all.as_ptr().cast()).map(|()| all.len());
            }
            ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) => {
                if let ArgKind::Buffer(..) = given.kind {
                    self.check_access(index, memory)?;
                }
                return set_object(memory.own_context(), memory.cl_mem()).map(|()| memory.class());
            }
            ArgKind::Image(image) => {
                // All images have one Rust type, whatever their kind.
                self.check_argument(index, given)?;
                set_object(image.own_context(), image.cl_mem())
            }
            // SAFETY: the kernel is live, ours alone, and of the memory's context.
            ArgKind::Svm(view, _) => unsafe { view.pass(instance.raw.handle(), index as u32) },
            ArgKind::Sampler(sampler) => set_object(sampler.own_context(), sampler.as_raw()),
            ArgKind::DeviceQueue(queue) => set_object(&queue.context()?, queue.as_raw()),
            ArgKind::Local(0, _) => Err(Error::invalid("local memory cannot be empty")),
            ArgKind::Local(bytes, _) => set(bytes, null()),
            ArgKind::Null | ArgKind::Held => set_object(self.program.own_context(), null_mut()),
        }
        .map(|()| 0)
    }

    fn check_new_type(&self, index: usize, known: &mut Known, given: &Given<'_>) -> Result<()> {
        let parameter = self.parameter_at(index);
        self.check_argument(index, given)?;
        *known = Known {
            checked: Some((given.id)()),
            size: parameter.and_then(|parameter| parameter.value_size()).unwrap_or(0),
            stays_svm: known.stays_svm,
            only_reads: parameter.is_some_and(|parameter| parameter.writes() == Some(false)),
        };
        Ok(())
    }

    pub(super) fn check_argument(&self, index: usize, given: &Given<'_>) -> Result<()> {
        self.check_type(index, given)?;
        match given.kind {
            ArgKind::Image(image) => image.require_fit_for_kernels(),
            _ => Ok(()),
        }
    }
}
