//! Launching.

use super::Args;
use super::arg::ArgKind;
use super::args::Visitor;
use super::binder::Binder;
use super::instance::{Instance, Lease};
use super::walk::{EachKind, Named};
use crate::event::Submit;
use crate::in_flight::Fence;
use crate::loader;
use crate::memory::any_needs_care;
use crate::memory::svm::Using;
use crate::quirks::Quirk;
use crate::{Event, Grid, Kernel, Queue, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

impl Kernel {
    /// Enqueues the kernel over `grid`. It makes no event and does not block. It allocates nothing,
    /// unless an argument is still being zeroed.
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
        let (queue, count) = (on.queue, self.held.len());
        grid.check().map_err(|error| self.blame(error, None))?;
        let is_usual = on.after.is_empty() && !grid.is_empty();
        let mut instance = self.lease()?;
        let _lock = queue.driver().lock_commands();
        self.check_launch(&mut instance, queue, &mut grid, args.count(count))?;
        // SAFETY: passed on from the caller.
        unsafe {
            let (is_plain, has_svm) = if args.is_held() && instance.has_held && !any_needs_care() {
                (true, false)
            } else {
                let mut binder = Binder::new(self, &mut instance, queue);
                args.visit(count, &mut binder)?;
                let Binder { is_plain, has_svm, is_repeat, .. } = binder;
                instance.has_held = args.is_held()
                    && is_repeat
                    && self.instances.is_single()
                    && !queue.driver().has(Quirk::IsNotThreadSafe);
                (is_plain, has_svm)
            };
            if !(is_usual && is_plain && instance.reach.is_empty() && queue.in_flight().is_plain())
            {
                let named = |visitor: &mut dyn Visitor| args.visit_dyn(count, visitor);
                let enqueue = if is_plain {
                    Self::enqueue_in_general
                } else {
                    Self::enqueue_behind_clearings
                };
                return enqueue(self, instance, queue.after(on.after), &grid, &named);
            }
            if has_svm {
                return self.enqueue_using_svm(instance.raw.handle(), queue, &grid, &args);
            }
            self.enqueue_without_event(instance.raw.handle(), queue, &grid, 0, null())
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
        let (queue, count) = (on.queue, self.held.len());
        grid.check().map_err(|error| self.blame(error, None))?;
        let mut instance = self.lease()?;
        let _lock = queue.driver().lock_commands();
        self.check_launch(&mut instance, queue, &mut grid, args.count(count))?;
        let named = |visitor: &mut dyn Visitor| args.visit_dyn(count, visitor);
        // SAFETY: passed on from the caller.
        unsafe {
            let mut binder = Binder::new(self, &mut instance, queue);
            args.visit(count, &mut binder)?;
            let is_plain = binder.is_plain && !binder.has_svm && instance.reach.is_empty();
            let fills = if is_plain { Vec::new() } else { self.clearings(queue, &grid, &named)? };
            let needs_event = !is_plain && self.settle(&mut instance, queue, &named)?;
            on.also_after(&fills, |on| {
                self.enqueue_with_event(instance, on, &grid, needs_event, &named)
            })
        }
    }

    /// A plain launch whose shared memory holds no pointers, so that its arguments are all it reaches.
    #[inline]
    unsafe fn enqueue_using_svm<Form>(
        &self,
        kernel: *mut c_void,
        queue: &Queue,
        grid: &Grid,
        args: &impl Args<Form>,
    ) -> Result<()> {
        let (count, mut begun) = (self.held.len(), 0);
        let show = |kind: ArgKind<'_>| match kind {
            ArgKind::Svm(view, _) => view.begin_launch().map(|()| begun += 1),
            _ => Ok(()),
        };
        let mut beginner = EachKind { kernel: self, index: 0, show };
        let outcome = match args.visit(count, &mut beginner) {
            // SAFETY: passed on from the caller.
            Ok(()) => unsafe { self.enqueue_without_event(kernel, queue, grid, 0, null()) },
            Err(error) => Err(self.blame(error, Some(beginner.index - 1))),
        };
        let show = |kind: ArgKind<'_>| {
            if let (ArgKind::Svm(view, _), 1..) = (kind, begun) {
                view.end_launch(queue);
                begun -= 1;
            }
            Ok(())
        };
        outcome.and(args.visit(count, &mut EachKind { kernel: self, index: 0, show }))
    }

    unsafe fn enqueue_behind_clearings(
        &self,
        instance: Lease<'_>,
        on: Submit<'_>,
        grid: &Grid,
        args: Named<'_>,
    ) -> Result<()> {
        let fills = self.clearings(on.queue, grid, args)?;
        // SAFETY: passed on from the caller.
        on.also_after(&fills, |on| unsafe { self.enqueue_in_general(instance, on, grid, args) })
    }

    unsafe fn enqueue_in_general(
        &self,
        mut instance: Lease<'_>,
        on: Submit<'_>,
        grid: &Grid,
        args: Named<'_>,
    ) -> Result<()> {
        // SAFETY: passed on from the caller.
        let needs_event = unsafe { self.settle(&mut instance, on.queue, args) }?;
        let (record, raw) = (on.queue.in_flight(), instance.raw.handle());
        if needs_event || grid.is_empty() || record.launch_needs_event(&mut on.awaited()) {
            // SAFETY: passed on from the caller.
            return unsafe { self.enqueue_with_event(instance, on, grid, needs_event, args) }
                .map(drop);
        }
        // SAFETY: the caller has set the arguments and vouches for the kernel.
        let mut enqueue =
            |count, list| unsafe { self.enqueue_without_event(raw, on.queue, grid, count, list) };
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
        let raw = instance.raw.handle();
        let _renewed = match needs_event {
            // SAFETY: the caller has the driver's turn.
            true => unsafe { self.renew_images(&mut instance, args) }?,
            false => Vec::new(),
        };
        let using = self.reach(&mut instance, on)?;
        // SAFETY: the caller has set the arguments and vouches for the kernel.
        let event = unsafe {
            on.command(Fence::NONE, &mut |_, count, list, event| {
                self.enqueue(raw, on.queue, grid, count, list, event)
            })
        }?;
        using.into_iter().for_each(|using| using.end_with(&event));
        // Recording drops what earlier commands kept, and that may launch this kernel.
        drop(instance);
        let (record, command) = (on.queue.in_flight(), event.command());
        let records = record.records_launch(command);
        if records || needs_event {
            self.each_argument(args, &mut |kind| match kind {
                ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) if records => {
                    record.record(command, memory.whole())
                }
                ArgKind::Image(image) if records => record.record(command, image.whole()),
                // OpenCL does not say that a launch retains it.
                ArgKind::DeviceQueue(queue) => record.keep(command, Box::new(queue.clone())),
                _ => {}
            })?;
        }
        Ok(event)
    }

    /// Keeps the host from all the shared memory that the launch may use.
    #[inline]
    fn reach<'a>(&self, instance: &'a mut Instance, on: Submit<'a>) -> Result<Option<Using<'a>>> {
        if instance.reach.is_empty() {
            return Ok(None);
        }
        let raw = instance.raw.handle();
        // SAFETY: the instance is live and ours alone, and the queue is of its context.
        let using = unsafe { instance.reach.begin(raw, on.queue) };
        using.map(Some).map_err(|error| self.blame(error, None))
    }

    /// It tries again if the context's pools can give memory back, as commands with events do.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enqueue_without_event(
        &self,
        kernel: *mut c_void,
        queue: &Queue,
        grid: &Grid,
        count: u32,
        list: *const *mut c_void,
    ) -> Result<()> {
        let mut is_first = true;
        loop {
            // SAFETY: passed on from the caller.
            match unsafe { self.enqueue(kernel, queue, grid, count, list, null_mut()) } {
                Err(error) if is_first && queue.own_context().make_room(&error) => is_first = false,
                outcome => return outcome,
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enqueue(
        &self,
        kernel: *mut c_void,
        queue: &Queue,
        grid: &Grid,
        count: u32,
        list: *const *mut c_void,
        event: *mut *mut c_void,
    ) -> Result<()> {
        let raw = queue.as_raw();
        let (axes, global) = (grid.global_size().len() as u32, grid.global_size().as_ptr());
        let local = grid.local_size().map_or(null(), <[usize]>::as_ptr);
        let offset = grid.global_offset().map_or(null(), <[usize]>::as_ptr);
        let launch = queue.driver().clEnqueueNDRangeKernel()?;
        // SAFETY: each array has `axes` sizes, and the caller has the driver's turn and vouches for the rest.
        let status =
            unsafe { launch(raw, kernel, axes, offset, global, local, count, list, event) };
        loader::check("clEnqueueNDRangeKernel", status)
            .map_err(|error| self.explain(error, queue.own_device(), grid))?;
        queue.in_flight().launched();
        Ok(())
    }

    /// Follows the binding of arguments that may need more: finds all the shared memory that they
    /// reach, and replaces a `cl_kernel` that cannot take them. Gives whether they need an event.
    unsafe fn settle(
        &self,
        instance: &mut Instance,
        queue: &Queue,
        args: Named<'_>,
    ) -> Result<bool> {
        self.refuse_lone_image(queue, args)?;
        // A new `cl_kernel` takes any arguments, so this goes round at most twice.
        loop {
            let (is_spoilt, mut needs_event) = (instance.is_spoilt, false);
            self.each_argument(args, &mut |kind| match kind {
                ArgKind::Svm(view, _) => instance.reach.add(view),
                ArgKind::DeviceQueue(_) => needs_event = true,
                kind => needs_event |= kind.memory().is_some_and(|it| it.goes_stale()),
            })?;
            let outcome = match instance.reach.follow(queue) {
                Ok(true) if !is_spoilt => return Ok(needs_event),
                followed => followed.and_then(|_| self.renew(instance)),
            };
            instance.reach.clear();
            outcome.map_err(|error| self.blame(error, None))?;
            // SAFETY: the caller vouches for what cannot be checked.
            args(&mut unsafe { Binder::new(self, instance, queue) })?;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_launch(
        &self,
        instance: &mut Instance,
        queue: &Queue,
        grid: &mut Grid,
        given: usize,
    ) -> Result<()> {
        let blame = |error| self.blame(error, None);
        queue.driver().require_thread()?;
        if !instance.limits.are_for(queue) {
            instance.limits = self.limits(queue).map_err(blame)?;
        }
        if given != self.held.len() {
            return Err(self.miscounted(given));
        }
        instance.limits.apply_required_group(grid).map_err(blame)
    }
}
