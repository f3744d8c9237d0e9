//! Kernels that are safe to launch.

use super::launcher::Launcher;
use crate::environment::{ProfilingQueue, Tuned};
use crate::event::Submit;
use crate::kernel::arg::sealed::Given;
use crate::kernel::{Arg, Args, NameOrPosition};
use crate::{Environment, Error, Event, Grid, Kernel, Result};
use cl_check::Build;
use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

/// A kernel of a [`CheckedProgram`](crate::CheckedProgram), or a typed one that can be checked.
///
/// No launch of it can touch memory that is not its own. One that tries gives a
/// [`KernelFault`](crate::ErrorKind::KernelFault) at the next wait, or read of what it may have written.
/// A data race still gives unspecified values, and a kernel may still run for ever.
///
/// It derefs to a [`Kernel`], for getters such as [`work_group_info`](Kernel::work_group_info). Those
/// describe the rewritten function, which may have more parameters behind the user's.
#[derive(Debug)]
pub struct CheckedKernel(Kernel);

impl CheckedKernel {
    pub(super) fn new(launcher: Launcher) -> Result<Self> {
        let kernel = launcher.kernel(Build::Proven)?;
        Ok(Self(kernel.with_checks(Arc::new(launcher))))
    }

    /// As [`Kernel::launch`], but safe. The first launch that needs every check waits for that build.
    ///
    /// # Errors
    /// Also [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for what no check on the device could
    /// catch: an image that is both read and written, a sampler that does not suit its reads, or more
    /// private memory in a work-group than a CPU's stack holds.
    #[inline]
    pub fn launch<'a, Form>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<()> {
        // SAFETY: the kernel has its checks, which take over the launch.
        unsafe { self.0.launch(queue, grid, args) }
    }

    /// As [`launch`](Self::launch), with an event to wait for or to read time stamps from.
    pub fn launch_with_event<'a, Form>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<Event> {
        // SAFETY: as above.
        unsafe { self.0.launch_with_event(queue, grid, args) }
    }

    /// As [`ProfilingQueue::repeat`], but safe: times `runs` launches under `label`.
    pub fn profile<Form>(
        &self,
        queue: &ProfilingQueue,
        label: &str,
        runs: u32,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<()> {
        // SAFETY: as above.
        unsafe { queue.repeat(label, runs, &self.0, grid, args) }
    }

    /// As [`Environment::tune`], but safe: finds the fastest of `candidates`. A fault in any is an error.
    pub fn tune<Form>(
        &self,
        env: &Environment,
        candidates: &[Grid],
        args: impl Args<Form>,
    ) -> Result<Tuned> {
        // SAFETY: as above.
        unsafe { env.tune(&self.0, candidates, args) }
    }

    /// As [`Kernel::set_arg`].
    #[inline]
    pub fn set_arg<Form>(
        &mut self,
        parameter: impl NameOrPosition,
        arg: impl Arg<Form>,
    ) -> Result<&mut Self> {
        self.0.set_arg(parameter, arg)?;
        Ok(self)
    }

    /// As [`Kernel::try_clone`].
    pub fn try_clone(&self) -> Result<Self> {
        self.0.try_clone().map(Self)
    }

    /// Whether this launch would run without the checks that can be proven from its grid, its integers and its
    /// lengths. If not, it is as right, and may be slower. Nothing is launched.
    pub fn is_proven<'a, Form>(
        &self,
        queue: impl Into<Submit<'a>>,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<bool> {
        let (on, launcher) = (queue.into(), self.launcher()?);
        let judge = |mut grid, arguments: &[Given<'_>]| {
            launcher.build_for(&self.0, on, &mut grid, arguments)
        };
        Ok(self.0.with_arguments(on, grid.into(), args, judge)? == Build::Proven)
    }

    /// A copy that never relies on a proof at the launch. Tests compare the two.
    #[doc(hidden)]
    pub fn with_every_check(&self) -> Result<Self> {
        Self::new(self.launcher()?.without_proofs()?)
    }

    fn launcher(&self) -> Result<&Launcher> {
        let checks = self.0.checks().and_then(|checks| (checks as &dyn Any).downcast_ref());
        checks.ok_or_else(|| Error::invalid("the kernel has no checks"))
    }
}

impl Deref for CheckedKernel {
    type Target = Kernel;

    #[inline]
    fn deref(&self) -> &Kernel {
        &self.0
    }
}
