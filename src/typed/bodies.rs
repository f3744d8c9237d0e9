//! The bodies of generated methods. Each method is one call, since the compiler checks every one
//! of them, and a large file has a thousand.

use crate::event::Submit;
use crate::kernel::{Arg, Args};
use crate::{CheckedKernel, Event, Grid, Kernel, Result};

/// # Safety
/// As for [`Kernel::launch`].
#[inline]
pub unsafe fn launch<'a>(
    bound: Result<(&Kernel, impl Args)>,
    queue: impl Into<Submit<'a>>,
    grid: impl Into<Grid>,
) -> Result<()> {
    let (kernel, arguments) = bound?;
    // SAFETY: passed on from the caller.
    unsafe { kernel.launch(queue, grid, arguments) }
}

/// # Safety
/// As for [`Kernel::launch`].
#[inline]
pub unsafe fn launch_with_event<'a>(
    bound: Result<(&Kernel, impl Args)>,
    queue: impl Into<Submit<'a>>,
    grid: impl Into<Grid>,
) -> Result<Event> {
    let (kernel, arguments) = bound?;
    // SAFETY: passed on from the caller.
    unsafe { kernel.launch_with_event(queue, grid, arguments) }
}

/// As `launch`, with checks.
#[inline]
pub fn checked_launch<'a>(
    bound: Result<(&CheckedKernel, impl Args)>,
    queue: impl Into<Submit<'a>>,
    grid: impl Into<Grid>,
) -> Result<()> {
    let (kernel, arguments) = bound?;
    kernel.launch(queue, grid, arguments)
}

/// As `launch_with_event`, with checks.
#[inline]
pub fn checked_launch_with_event<'a>(
    bound: Result<(&CheckedKernel, impl Args)>,
    queue: impl Into<Submit<'a>>,
    grid: impl Into<Grid>,
) -> Result<Event> {
    let (kernel, arguments) = bound?;
    kernel.launch_with_event(queue, grid, arguments)
}

/// A kernel with its arguments.
#[inline]
pub fn bound<K, A>(kernel: Result<&K>, arguments: A) -> Result<(&K, A)> {
    Ok((kernel?, arguments))
}

/// A kernel with or without checks.
pub trait Launchable: Sized {
    /// As `try_clone`.
    fn copy(&self) -> Result<Self>;

    /// As `set_arg`.
    fn hold(&mut self, position: usize, argument: impl Arg) -> Result<()>;
}

macro_rules! launchables {
    ($($type:ty),*) => {$(
        impl Launchable for $type {
            fn copy(&self) -> Result<Self> {
                self.try_clone()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn hold(&mut self, position: usize, argument: impl Arg) -> Result<()> {
                self.set_arg(position, argument).map(drop)
            }
        }
    )*};
}

launchables!(Kernel, CheckedKernel);

/// A generated kernel that holds its arguments.
pub trait Holder {
    /// What it derefs to.
    type Kernel: Launchable;

    /// One around `kernel`, which has its signature.
    fn new(kernel: Self::Kernel) -> Self;

    /// For its setters alone.
    fn kernel(&mut self) -> &mut Self::Kernel;
}

/// One around a copy of `kernel`.
pub fn holder<H: Holder>(kernel: Result<&H::Kernel>) -> Result<H> {
    kernel?.copy().map(H::new)
}

/// A setter's body.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hold<H: Holder>(holder: &mut H, position: usize, argument: impl Arg) -> Result<&mut H> {
    holder.kernel().hold(position, argument)?;
    Ok(holder)
}

/// Lets an `impl Trait` hold a lifetime, in every edition.
pub trait Captures<'a> {}

impl<T> Captures<'_> for T {}
