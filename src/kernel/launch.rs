//! Launching.

use super::Args;
use super::arg::ArgKind;
use super::arg::sealed::Given;
use super::args::{Described, Erased, List};
use super::arguments::{Arguments, PerArgument};
use super::checks::Extras;
use super::instance::Instance;
use super::limits::Limits;
use crate::calls::{Enqueue, Operation};
use crate::event::Submit;
use crate::loader::{self, Owned};
use crate::memory::svm::Reach;
use crate::track::{Command, Effect, Request, Role, Touch, TrackedEvent};
use crate::{Device, Error, ErrorKind, Event, Grid, Kernel, Memory, Result};
use std::cell::RefCell;
use std::ptr::null;

impl Kernel {
    /// Enqueues the kernel over `grid`. It does not block. If the launch fails later, the
    /// queue's next [`finish`](crate::Queue::finish) says so, as does a read of what it should have written.
    ///
    /// The number of arguments, and each one's [type](crate::kernel::Arg), address space and
    /// context, are checked first. A launch names every argument, or passes
    /// [`Held`](crate::kernel::Held) for those that the kernel [holds](Self::set_arg). So none can
    /// have been dropped, and they may be dropped as soon as it returns. An empty grid runs nothing.
    ///
    /// A grid without a work-group size gets the one that the kernel requires, if any. Later reads,
    /// writes and mappings of its arguments wait for it, on any queue.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = cl_info::test_device()?;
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
    /// - The kernel writes nothing through a `const` pointer.
    /// - A pointer that it follows from one `Svm` to another was declared with `Svm::pointer_to`.
    #[inline]
    #[doc(alias("clEnqueueNDRangeKernel", "clEnqueueTask", "clSetKernelArg"))]
    #[doc(alias("clSetKernelArgSVMPointer", "clSetKernelArgMemPointerINTEL"))]
    pub unsafe fn launch<'a, Form>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.launch_list(queue.into(), grid.into(), &Erased::new(&args), false) }.map(drop)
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
        let on = queue.into();
        // SAFETY: passed on from the caller.
        let event = unsafe { self.launch_list(on, grid.into(), &Erased::new(&args), true) }?;
        event
            .map(|event| Event::of_queue(event, on.queue))
            .ok_or_else(|| Error::invalid("the launch has no event"))
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn launch_list(
        &self,
        on: Submit<'_>,
        mut grid: Grid,
        list: &dyn List,
        needs_event: bool,
    ) -> Result<Option<TrackedEvent>> {
        let limits = self.check_grid(on, &mut grid, list)?;
        match &self.checks {
            Some(checks) => {
                checks.launch(self, on, grid, &mut self.all_arguments(list)?, needs_event)
            }
            // SAFETY: passed on from the caller.
            None => unsafe {
                self.enqueue(on, (grid, limits), list, Extras::default(), needs_event)
            },
        }
    }

    /// Shows `judge` what the checks of this launch would be given.
    pub(crate) fn with_arguments<Form, T>(
        &self,
        on: Submit<'_>,
        mut grid: Grid,
        args: impl Args<Form>,
        judge: impl FnOnce(Grid, &[Given<'_>]) -> Result<T>,
    ) -> Result<T> {
        let list = Erased::new(&args);
        self.check_grid(on, &mut grid, &list)?;
        judge(grid, &self.all_arguments(&list)?)
    }

    /// A launch that the checks make, with the hidden arguments too.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch). The grid has been checked, and there is an argument for each parameter.
    #[inline]
    pub(crate) unsafe fn launch_as_given(
        &self,
        on: Submit<'_>,
        grid: Grid,
        arguments: &[Given<'_>],
        extras: Extras<'_>,
        needs_event: bool,
    ) -> Result<Option<TrackedEvent>> {
        let limits = self.limits(on.queue).map_err(|error| self.blame(error, None))?;
        // SAFETY: passed on from the caller.
        unsafe { self.enqueue(on, (grid, limits), &Described(arguments), extras, needs_event) }
    }

    /// It also checks the queue and the number of arguments.
    #[inline]
    fn check_grid(&self, on: Submit<'_>, grid: &mut Grid, list: &dyn List) -> Result<&Limits> {
        let blame = |error| self.blame(error, None);
        grid.check().map_err(blame)?;
        on.queue.driver().require_thread()?;
        let limits = self.limits(on.queue).map_err(blame)?;
        limits.check_offset(grid).map_err(blame)?;
        match list.count(self.held.len()) {
            count if count == self.held.len() => {
                limits.apply_required_group(grid).map_err(blame)?
            }
            count => return Err(self.miscounted(count)),
        }
        Ok(limits)
    }

    /// With those that the kernel holds in their places.
    #[inline]
    fn all_arguments<'a>(&'a self, list: &'a dyn List) -> Result<PerArgument<Given<'a>>> {
        let (arguments, mut all) = (Arguments::new(self, list), PerArgument::new());
        for index in 0..self.held.len() {
            match arguments.get(index) {
                Given { kind: ArgKind::Held, .. } => {
                    return Err(self.blame(self.unset(index), Some(index)));
                }
                given => all.push(given),
            }
        }
        Ok(all)
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn enqueue(
        &self,
        on: Submit<'_>,
        (grid, limits): (Grid, &Limits),
        list: &dyn List,
        extras: Extras<'_>,
        needs_event: bool,
    ) -> Result<Option<TrackedEvent>> {
        let (target, mut arguments) = (on.target()?, Arguments::new(self, list));
        self.with_instance(|instance| {
            let (needs, reach) = arguments.prepare(instance, on.queue, limits)?;
            if grid.is_empty() {
                return target.marker().map(Some);
            }
            let mut touches = PerArgument::new();
            for (index, (kind, state)) in arguments.kinds.iter().zip(&instance.slots).enumerate() {
                if let Some(mut touch) = kind.touch(state.only_reads) {
                    if extras.is_stable.get(index) == Some(&true) {
                        touch.effect = Effect::ReadStable;
                    }
                    touches.push(touch);
                }
            }
            reach.touches().for_each(|touch| touches.push(touch));
            let launch = Launch {
                kernel: self,
                arguments: &arguments.kinds,
                instance: RefCell::new(instance),
                stand_ins: RefCell::default(),
                reach: &reach,
                grid,
                device: target.device,
                record: RefCell::new(None),
                replaced_by_record: extras.replaced_by_record,
            };
            let placed = |command: &Command, position| {
                launch.record.replace(extras.report.map(|report| report.attach(command, position)));
            };
            // SAFETY: passed on from the caller.
            let enqueue = |to| unsafe { launch.enqueue(to) };
            let request = Request {
                operation: Operation::Other(&enqueue),
                role: Role::Launch {
                    kernel: &self.name,
                    grid: &launch.grid,
                    needs_event: needs_event || needs.has_device_queue,
                    placed: extras.report.is_some().then_some(&placed),
                },
                after: &target.after,
                touches: &touches,
            };
            // SAFETY: the caller vouches that the kernel uses only its arguments, and what they point into.
            let event = unsafe { target.timeline.submit(&request) }
                .map_err(|error| launch.explain(error))?;
            let (stand_ins, tracker) = (launch.stand_ins.take(), target.timeline.tracker());
            if !stand_ins.is_empty() && !tracker.remedies().launch_retains_all_arguments() {
                tracker.keep_for_all(stand_ins);
            }
            self.first_launch.call_once(|| self.program.note_launch(&self.name));
            if let Some(event) = event.as_ref().filter(|_| needs.has_device_queue) {
                arguments.keep_device_queues(event);
            }
            Ok(event)
        })
    }
}

/// A launch whose arguments have been checked.
struct Launch<'a> {
    kernel: &'a Kernel,
    arguments: &'a [ArgKind<'a>],
    instance: RefCell<&'a mut Instance>,
    /// Objects that the driver has been given in place of arguments.
    stand_ins: RefCell<Vec<Owned>>,
    reach: &'a Reach,
    grid: Grid,
    device: &'a Device,
    /// For a checked launch that can fault, its last two arguments.
    record: RefCell<Option<(Memory, u32)>>,
    replaced_by_record: &'a [usize],
}

impl Launch<'_> {
    /// Binds the arguments, and makes the call.
    ///
    /// # Safety
    /// As for [`Kernel::launch`]. The caller has the driver's lock for commands.
    unsafe fn enqueue(&self, to: Enqueue) -> Result<()> {
        let (kernel, grid) = (self.kernel, &self.grid);
        let Instance { handle, slots, svm_lists } = &mut **self.instance.borrow_mut();
        let stand_ins = &mut self.stand_ins.borrow_mut();
        let record = self.record.borrow();
        for (index, (state, &kind)) in slots.iter_mut().zip(self.arguments).enumerate() {
            let kind = match (&*record, self.arguments.len() - index) {
                (Some((_, tag)), 1) => ArgKind::Value(bytemuck::bytes_of(tag)),
                (Some((memory, _)), from_end)
                    if from_end == 2 || self.replaced_by_record.contains(&index) =>
                {
                    ArgKind::Memory(memory)
                }
                _ => kind,
            };
            // SAFETY: passed on from the caller.
            let bound = unsafe { kernel.bind(handle, index, state, kind, stand_ins) };
            bound.map_err(|error| kernel.blame(error, Some(index)))?;
        }
        // SAFETY: the `cl_kernel` is ours alone, and the memory is of its context.
        unsafe { svm_lists.set(handle.raw(), self.reach) }
            .map_err(|error| kernel.blame(error, None))?;

        let (axes, global) = (grid.global_size().len() as u32, grid.global_size().as_ptr());
        let local = grid.local_size().map_or(null(), <[usize]>::as_ptr);
        let offset = grid.global_offset().map_or(null(), <[usize]>::as_ptr);
        let Enqueue { driver, queue, count, list, event } = to;
        let launch = driver.clEnqueueNDRangeKernel()?;
        // SAFETY: each array has `axes` sizes, and the caller vouches for the rest.
        let status =
            unsafe { launch(queue, handle.raw(), axes, offset, global, local, count, list, event) };
        loader::check("clEnqueueNDRangeKernel", status)
            .map_err(|error| kernel.explain(error, self.device, grid))
    }

    /// Names the argument, if the tracker refused the launch because one is mapped.
    #[cold]
    fn explain(&self, error: Error) -> Error {
        let kernel = self.kernel;
        let refusal = |touch: Touch<'_>| touch.allocation.require_unmapped(&touch).err();
        if error.kind() != ErrorKind::InvalidArgument {
            return error;
        }
        for (index, state) in self.instance.borrow().slots.iter().enumerate() {
            if let Some(error) = self.arguments[index].touch(state.only_reads).and_then(refusal) {
                return kernel.blame(error, Some(index));
            }
        }
        match self.reach.touches().find_map(refusal) {
            Some(error) => kernel.blame(error.context("following a pointer"), None),
            None => kernel.blame(error, None),
        }
    }
}
