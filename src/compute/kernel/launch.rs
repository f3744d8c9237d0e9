//! Setting arguments and launching.

use super::Args;
use super::arg::What;
use super::arg::sealed::Given;
use crate::compute::event::Submit;
use crate::compute::{invalid, same_context};
use crate::loader::call;
use crate::spec::Status;
use crate::{Device, Error, Event, Grid, Kernel, Memory, Result};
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
    held: Cell<Option<u128>>,
}

impl Kernel {
    /// Enqueues the kernel over `grid`. It makes no event, allocates nothing and does not block.
    ///
    /// The number of arguments, and each one's [type](crate::kernel::Arg), address space and
    /// context, are checked first. Every launch names every argument, so none can have been
    /// dropped, and they may be dropped as soon as it returns. An empty grid runs nothing.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = platforms()?[0].devices()?.remove(0);
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let source = "kernel void scale(float a, global float* x) { x[get_global_id(0)] *= a; }";
    /// let scale = Program::from_source(&context, source, "")?.kernel("scale")?;
    /// let x = Buffer::from_slice(&context, &[1.0_f32, 2.0])?;
    /// // SAFETY: each work-item touches one element of `x`.
    /// unsafe { scale.launch(&queue, x.len(), (3.0_f32, &x)) }?;
    /// assert_eq!(x.to_vec(&queue)?, [3.0, 6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// ```compile_fail,E0133
    /// fn run(kernel: &cl_info::Kernel, queue: &cl_info::Queue) {
    ///     kernel.launch(queue, 1, ());
    /// }
    /// ```
    ///
    /// # Safety
    /// - With this grid and these arguments, the kernel stays inside its memory and has no other
    ///   undefined behaviour. On many devices it runs in the address space of this process.
    /// - An argument for a struct or a typedef has that type's layout. So does every argument, if
    ///   [`checks_arguments`](Self::checks_arguments) is false.
    /// - The kernel has finished before its memory is mapped. Mapping on the same in-order queue
    ///   sees to that.
    #[inline]
    pub unsafe fn launch<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args,
    ) -> Result<()> {
        let (on, grid) = (queue.into(), grid.into());
        // SAFETY: passed on from the caller.
        args.bind(&mut |args| unsafe { self.run(on, &grid, args) })
    }

    /// As [`launch`](Self::launch), with an event to wait for or to read time stamps from.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_with_event<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args,
    ) -> Result<Event> {
        let (on, grid) = (queue.into(), grid.into());
        // SAFETY: passed on from the caller.
        unsafe {
            args.bind(&mut |args| self.prepare(on, &grid, args))?;
            self.enqueue_with_event(on, &grid)
        }
    }

    unsafe fn run(&self, on: Submit<'_>, grid: &Grid, args: &[Given<'_>]) -> Result<()> {
        // SAFETY: the caller vouches for the arguments and the kernel.
        unsafe {
            self.prepare(on, grid, args)?;
            if grid.global_size().contains(&0) {
                return on.marker().map(drop);
            }
            on.with_wait_list(&mut |count, list| self.enqueue(on, grid, count, list, null_mut()))
        }
    }

    unsafe fn enqueue_with_event(&self, on: Submit<'_>, grid: &Grid) -> Result<Event> {
        if grid.global_size().contains(&0) {
            return on.marker();
        }
        // SAFETY: the caller has set the arguments and vouches for the kernel.
        unsafe {
            on.command(&mut |_, count, list, event| self.enqueue(on, grid, count, list, event))
        }
    }

    #[inline]
    unsafe fn enqueue(
        &self,
        on: Submit<'_>,
        grid: &Grid,
        count: u32,
        list: *const *mut c_void,
        event: *mut *mut c_void,
    ) -> Result<()> {
        let (queue, kernel) = (on.queue.as_raw(), self.handle.raw());
        let (axes, global) = (grid.global_size().len() as u32, grid.global_size().as_ptr());
        let local = grid.local_size().map_or(null(), <[usize]>::as_ptr);
        let offset = grid.global_offset().map_or(null(), <[usize]>::as_ptr);
        // SAFETY: each array has `axes` sizes, and the caller vouches for the rest.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                queue, kernel, axes, offset, global, local, count, list, event
            ))
        }
        .map_err(|error| self.explain(error, on.queue.own_device(), grid))
    }

    /// Checks the launch, and sets the arguments that have changed.
    unsafe fn prepare(&self, on: Submit<'_>, grid: &Grid, args: &[Given<'_>]) -> Result<()> {
        let device = on.queue.own_device();
        self.check_launch(on, grid, args.len()).map_err(|error| self.blame(error, None))?;
        let mut local_bytes = 0_usize;
        for (index, (given, slot)) in args.iter().zip(&self.slots).enumerate() {
            if let What::Local(bytes, _) = given.what {
                local_bytes = local_bytes.saturating_add(bytes);
                check_local(bytes, local_bytes, device)
                    .map_err(|error| self.blame(error, Some(index)))?;
            }
            // SAFETY: the caller vouches for what cannot be checked.
            unsafe { self.update(index, slot, given) }
                .map_err(|error| self.blame(error, Some(index)))?;
        }
        Ok(())
    }

    #[inline]
    fn check_launch(&self, on: Submit<'_>, grid: &Grid, given: usize) -> Result<()> {
        same_context(self.program.own_context(), on.queue.own_context(), "the queue")?;
        self.program.require_device(on.queue.own_device())?;
        if given != self.slots.len() {
            return Err(invalid(format!("expected {} arguments, got {given}", self.slots.len())));
        }
        grid.check()
    }

    #[inline]
    unsafe fn update(&self, index: usize, slot: &Slot, given: &Given<'_>) -> Result<()> {
        let memory =
            |memory: &Memory| memory.require_unmapped().map(|()| Some(memory.serial().into()));
        let identity = match given.what {
            What::Value(bytes) => small_value(bytes),
            What::Buffer(object, _) | What::Memory(object) => memory(object)?,
            What::Image(image) => memory(image)?,
            What::Sampler(sampler) => Some(sampler.serial().into()),
            What::Local(bytes, _) => Some(bytes as u128),
            What::Null => Some(0),
        };
        let same_type = slot.checked.get() == Some(given.id);
        if same_type && identity.is_some() && slot.held.get() == identity && !self.shared.get() {
            return Ok(());
        }
        slot.held.set(None);
        // All images have one Rust type, whatever their kind.
        if !same_type || matches!(given.what, What::Image(_)) {
            self.check(index, slot, given)?;
        }
        // SAFETY: the argument has passed the check, and the caller vouches for the rest.
        unsafe { self.set(index as u32, slot, given) }?;
        slot.held.set(identity);
        Ok(())
    }

    #[inline(never)]
    fn check(&self, index: usize, slot: &Slot, given: &Given<'_>) -> Result<()> {
        if let Some(parameter) = self.parameters.as_ref().and_then(|all| all.get(index)) {
            if !parameter.accepts(given) {
                return Err(invalid(parameter.mismatch(given)));
            }
            slot.size.set(parameter.value_size().unwrap_or(0));
        }
        slot.checked.set(Some(given.id));
        Ok(())
    }

    #[inline]
    unsafe fn set(&self, index: u32, slot: &Slot, given: &Given<'_>) -> Result<()> {
        // SAFETY: each call below passes null, or a pointer to `size` bytes.
        let set = |size, value: *const c_void| unsafe {
            call!(clSetKernelArg(self.handle.raw(), index, size, value))
        };
        let handle = |raw: *mut c_void| set(size_of_val(&raw), (&raw const raw).cast());
        let object = |context, raw| {
            same_context(self.program.own_context(), context, "it").and_then(|()| handle(raw))
        };
        match given.what {
            What::Value([]) => Err(invalid("a value cannot have a size of zero")),
            // Three lanes given for a vector of three, which takes the room of four.
            What::Value(bytes) if bytes.len() < slot.size.get() => {
                let mut padded = [0_u8; size_of::<[f64; 4]>()];
                padded.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
                set(slot.size.get().min(padded.len()), padded.as_ptr().cast())
            }
            What::Value(bytes) => set(bytes.len(), bytes.as_ptr().cast()),
            What::Buffer(memory, _) | What::Memory(memory) => {
                object(memory.own_context(), memory.as_raw())
            }
            What::Image(image) => object(image.own_context(), image.as_raw()),
            What::Sampler(sampler) => object(sampler.own_context(), sampler.as_raw()),
            What::Local(bytes, _) => set(bytes, null()),
            What::Null => handle(null_mut()),
        }
    }

    #[cold]
    fn blame(&self, error: Error, argument: Option<usize>) -> Error {
        match argument {
            Some(index) => error.context(format_args!("kernel `{}`, argument {index}", self.name)),
            None => error.context(format_args!("kernel `{}`", self.name)),
        }
    }

    /// Adds the limits that a refused work-group may have broken.
    #[cold]
    fn explain(&self, mut error: Error, device: &Device, grid: &Grid) -> Error {
        let sizes = [Status::INVALID_WORK_GROUP_SIZE, Status::INVALID_WORK_ITEM_SIZE];
        if error.status().is_some_and(|status| sizes.contains(&status))
            && let Ok(Some(reason)) = self.group_fault(device, grid)
        {
            error = error.context(reason);
        }
        self.blame(error, None)
    }

    fn group_fault(&self, device: &Device, grid: &Grid) -> Result<Option<String>> {
        let (info, global) = (self.work_group_info(device)?, grid.global_size());
        let (most, required) = (info.work_group_size()?, info.compile_work_group_size()?);
        let local = grid.local_size().unwrap_or_default();
        let per_axis = device.max_work_item_sizes()?;
        let fault = if !required.contains(&0) && (local.is_empty() || !required.starts_with(local))
        {
            format!("is not the {required:?} that the source requires")
        } else if local.iter().fold(1_usize, |items, size| items.saturating_mul(*size)) > most {
            format!("exceeds the kernel's limit of {most} work-items")
        } else if local.iter().zip(per_axis).any(|(size, most)| size > most) {
            format!("exceeds the device's {per_axis:?}")
        } else if global.iter().zip(local).any(|(global, local)| global % local != 0) {
            format!("does not divide the grid of {global:?}")
        } else {
            return Ok(None);
        };
        Ok(Some(format!("the work-group of {local:?} {fault}")))
    }
}

/// The bits of a value that is small enough to remember.
#[inline]
fn small_value(bytes: &[u8]) -> Option<u128> {
    // The common sizes need no call to copy them.
    match *bytes {
        [a, b, c, d] => Some(u32::from_ne_bytes([a, b, c, d]).into()),
        [a, b, c, d, e, f, g, h] => Some(u64::from_ne_bytes([a, b, c, d, e, f, g, h]).into()),
        _ => {
            let mut bits = [0; 16];
            bits.get_mut(..bytes.len())?.copy_from_slice(bytes);
            Some(u128::from_ne_bytes(bits))
        }
    }
}

/// Some drivers abort when local memory runs out.
fn check_local(bytes: usize, total: usize, device: &Device) -> Result<()> {
    match device.local_mem_size()? {
        _ if bytes == 0 => Err(invalid("local memory cannot be empty")),
        most if total as u64 > most => {
            Err(invalid(format!("{total} bytes of local memory exceed the device's {most}")))
        }
        _ => Ok(()),
    }
}
