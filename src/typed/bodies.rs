//! The bodies of generated methods. Each method is one call, since the compiler checks every one
//! of them, and a large file has a thousand.

use crate::event::Submit;
use crate::kernel::{Arg, Args};
use crate::{Event, Grid, Kernel, Result};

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

/// A generated kernel that holds its arguments.
pub trait Holder {
    /// One around `kernel`, which has its signature.
    fn new(kernel: Kernel) -> Self;

    /// For its setters alone.
    fn kernel(&mut self) -> &mut Kernel;
}

/// A setter's body.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hold<H: Holder>(holder: &mut H, position: usize, argument: impl Arg) -> Result<&mut H> {
    holder.kernel().set_arg(position, argument)?;
    Ok(holder)
}

/// Lets an `impl Trait` hold a lifetime, in every edition.
pub trait Captures<'a> {}

impl<T> Captures<'_> for T {}
