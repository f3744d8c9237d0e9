//! Launching.

use super::Args;
use super::arg::ArgKind;
use super::arg::sealed::Describe;
use super::args::Visitor;
use super::bind::Binder;
use super::instance::{Instance, Lease};
use super::limits::Limits;
use crate::compute::event::Submit;
use crate::compute::same_context;
use crate::compute::svm::Using;
use crate::in_flight::Fence;
use crate::loader::call;
use crate::spec::Status;
use crate::{Device, Error, Event, Grid, Kernel, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// Shows a visitor the arguments that a launch names.
type Named<'a> = &'a dyn Fn(Visitor<'_>);

#[inline]
fn is_plain(on: Submit<'_>) -> bool {
    on.after.is_empty() && on.queue.in_flight().is_plain()
}

impl Kernel {
    /// Enqueues the kernel over `grid`. It makes no event, allocates nothing and does not block.
    ///
    /// The number of arguments, and each one's [type](crate::kernel::Arg), address space and
    /// context, are checked first. A launch names every argument, or passes
    /// [`Held`](crate::kernel::Held) for those that the kernel [holds](Self::set_arg). So none can
    /// have been dropped, and they may be dropped as soon as it returns. An empty grid runs nothing.
    ///
    /// A grid without a work-group size gets the one that the kernel requires, if any. On an
    /// out-of-order queue a launch does make an event, for later reads and mappings to wait for.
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
    /// - The kernel has finished before its buffers and images are mapped. Mapping on the same queue
    ///   sees to that. It writes nothing through a `const` pointer.
    /// - A pointer that it follows from one `Svm` to another was declared with `Svm::pointer_to`.
    #[inline]
    pub unsafe fn launch<'a, Form>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<()> {
        let (on, mut grid) = (queue.into(), grid.into());
        let mut instance = self.lease()?;
        let _turn = self.handle.driver().command_turn();
        // SAFETY: passed on from the caller.
        unsafe {
            let needs_event = self.prepare(&mut instance, on, &mut grid, &args)?;
            if is_plain(on) && !needs_event && !grid.is_empty() {
                let (raw, _using) = (instance.raw(), self.reach(&mut instance, on)?);
                return self.enqueue_without_event(raw, on, &grid, 0, null());
            }
            self.enqueue_in_general(instance, on, &grid, needs_event, &|each| args.visit(each))
        }
    }

    /// As [`launch`](Self::launch), with an event to wait for or to read time stamps from.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_with_event<'a, Form>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<Event> {
        let (on, mut grid) = (queue.into(), grid.into());
        let mut instance = self.lease()?;
        let _turn = self.handle.driver().command_turn();
        // SAFETY: passed on from the caller.
        unsafe {
            let needs_event = self.prepare(&mut instance, on, &mut grid, &args)?;
            self.enqueue_with_event(instance, on, &grid, needs_event, &|each| args.visit(each))
        }
    }

    unsafe fn enqueue_in_general(
        &self,
        mut instance: Lease<'_>,
        on: Submit<'_>,
        grid: &Grid,
        needs_event: bool,
        args: Named<'_>,
    ) -> Result<()> {
        let (record, raw) = (on.queue.in_flight(), instance.raw());
        if needs_event || grid.is_empty() || record.launch_needs_event(&mut on.awaited()) {
            // SAFETY: passed on from the caller.
            return unsafe { self.enqueue_with_event(instance, on, grid, needs_event, args) }
                .map(drop);
        }
        // SAFETY: the caller has set the arguments and vouches for the kernel.
        let mut enqueue =
            |count, list| unsafe { self.enqueue_without_event(raw, on, grid, count, list) };
        let _using = self.reach(&mut instance, on)?;
        on.with_wait_list(&mut enqueue)?;
        record.enqueued(None, &mut on.awaited(), Fence::NONE);
        Ok(())
    }

    unsafe fn enqueue_with_event(
        &self,
        mut instance: Lease<'_>,
        on: Submit<'_>,
        grid: &Grid,
        needs_event: bool,
        args: Named<'_>,
    ) -> Result<Event> {
        if grid.is_empty() {
            instance.reach.clear();
            return on.marker();
        }
        let raw = instance.raw();
        let using = self.reach(&mut instance, on)?;
        // SAFETY: the caller has set the arguments and vouches for the kernel.
        let event = unsafe {
            on.command(Fence::NONE, &mut |_, count, list, event| {
                self.enqueue(raw, on, grid, count, list, event)
            })
        }?;
        using.into_iter().for_each(|using| using.end_with(&event));
        // Recording drops what earlier commands kept, and that may launch this kernel.
        drop(instance);
        let (record, command) = (on.queue.in_flight(), event.command());
        let records = record.records_launch(command);
        if records || needs_event {
            self.each_argument(args, &mut |arg| match arg.kind {
                ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) if records => {
                    record.record(command, memory.whole())
                }
                ArgKind::Image(image) if records => record.record(command, image.whole()),
                // OpenCL does not say that a launch retains it.
                ArgKind::DeviceQueue(queue) => record.keep(command, Box::new(queue.clone())),
                _ => {}
            });
        }
        Ok(event)
    }

    /// Keeps the host from all the shared memory that the launch may use.
    #[inline]
    fn reach<'a>(&self, instance: &'a mut Instance, on: Submit<'a>) -> Result<Option<Using<'a>>> {
        if instance.reach.is_empty() {
            return Ok(None);
        }
        let raw = instance.raw();
        // SAFETY: the instance is live and ours alone, and the queue is of its context.
        let using = unsafe { instance.reach.begin(raw, on.queue) };
        using.map(Some).map_err(|error| self.blame(error, None))
    }

    /// Shows every argument of a launch, the held ones too.
    fn each_argument(&self, args: Named<'_>, visitor: Visitor<'_>) {
        let mut held = self.held.iter();
        args(&mut |arg| match (arg.kind, held.next()) {
            (ArgKind::Held, Some(Some(held))) => visitor(held.describe()),
            _ => visitor(arg),
        });
        held.flatten().for_each(|held| visitor(held.describe()));
    }

    /// It tries again if the context's pools can give memory back, as commands with events do.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enqueue_without_event(
        &self,
        kernel: *mut c_void,
        on: Submit<'_>,
        grid: &Grid,
        count: u32,
        list: *const *mut c_void,
    ) -> Result<()> {
        let mut is_first = true;
        loop {
            // SAFETY: passed on from the caller.
            match unsafe { self.enqueue(kernel, on, grid, count, list, null_mut()) } {
                Err(error) if is_first && on.queue.own_context().make_room(&error) => {
                    is_first = false
                }
                outcome => return outcome,
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enqueue(
        &self,
        kernel: *mut c_void,
        on: Submit<'_>,
        grid: &Grid,
        count: u32,
        list: *const *mut c_void,
        event: *mut *mut c_void,
    ) -> Result<()> {
        let queue = on.queue.as_raw();
        let (axes, global) = (grid.global_size().len() as u32, grid.global_size().as_ptr());
        let local = grid.local_size().map_or(null(), <[usize]>::as_ptr);
        let offset = grid.global_offset().map_or(null(), <[usize]>::as_ptr);
        // SAFETY: each array has `axes` sizes, and the caller vouches for the rest.
        unsafe {
            call!(
                on.queue.driver(),
                clEnqueueNDRangeKernel(
                    queue, kernel, axes, offset, global, local, count, list, event
                )
            )
        }
        .map_err(|error| self.explain(error, on.queue.own_device(), *grid))?;
        on.queue.in_flight().launched();
        Ok(())
    }

    /// Checks the launch, and sets the arguments that have changed. Gives whether they need an event.
    #[inline]
    unsafe fn prepare<Form>(
        &self,
        instance: &mut Instance,
        on: Submit<'_>,
        grid: &mut Grid,
        args: &impl Args<Form>,
    ) -> Result<bool> {
        let checked = self.check_launch(on, grid, args.count(self.held.len()));
        let limits = checked.map_err(|error| self.blame(error, None))?;
        // A new `cl_kernel` takes any arguments, so this goes round at most twice.
        loop {
            // SAFETY: the caller vouches for what cannot be checked.
            let mut binder = unsafe { Binder::new(self, instance, on.queue, limits) }?;
            let bound = args.bind(&mut binder);
            let Binder { has_device_queue, is_spoilt, .. } = binder;
            let is_ready = bound.is_ok() && !is_spoilt && instance.reach.is_empty();
            if is_ready || self.settle(instance, on, bound.map(|()| is_spoilt))? {
                return Ok(has_device_queue);
            }
        }
    }

    /// Follows a binding that failed, found the instance spoilt, or had to do with shared memory.
    /// Gives false if it has to be done again.
    fn settle(
        &self,
        instance: &mut Instance,
        on: Submit<'_>,
        is_spoilt: Result<bool>,
    ) -> Result<bool> {
        let outcome = is_spoilt.and_then(|is_spoilt| {
            match instance.reach.follow(on.queue) {
                Ok(true) if !is_spoilt => Ok(true),
                Ok(_) => self.renew(instance).map(|()| false),
                failed => failed,
            }
            .map_err(|error| self.blame(error, None))
        });
        outcome.inspect_err(|_| instance.reach.clear())
    }

    #[inline]
    fn check_launch(&self, on: Submit<'_>, grid: &mut Grid, given: usize) -> Result<&Limits> {
        same_context(self.program.own_context(), on.queue.own_context(), "the queue")?;
        let limits = self.limits(on.queue.own_device())?;
        if given != self.held.len() {
            return Err(Error::invalid(format!(
                "expected {} arguments, got {given}",
                self.held.len()
            )));
        }
        limits.check_local(0)?;
        limits.apply_required_group(grid)?;
        grid.check().map(|()| limits)
    }

    #[cold]
    pub(super) fn blame(&self, error: Error, argument: Option<usize>) -> Error {
        match argument {
            Some(index) => error.context(format_args!("kernel `{}`, argument {index}", self.name)),
            None => error.context(format_args!("kernel `{}`", self.name)),
        }
    }

    /// Adds the limits that a refused work-group may have broken.
    #[cold]
    fn explain(&self, mut error: Error, device: &Device, grid: Grid) -> Error {
        let sizes = [Status::INVALID_WORK_GROUP_SIZE, Status::INVALID_WORK_ITEM_SIZE];
        if error.status().is_some_and(|status| sizes.contains(&status))
            && let Ok(Some(reason)) = self.group_fault(device, &grid)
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
        let fault = if !required.contains(&0) && !required.starts_with(local) {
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
