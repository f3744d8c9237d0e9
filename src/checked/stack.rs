//! Keeping private memory within a stack.
//!
//! A CPU's driver keeps a whole work-group's private memory on one thread's stack, and crashes if that
//! overflows.

use crate::spec::DeviceType;
use crate::{Device, Error, Grid, Result};
use std::sync::LazyLock;

/// For one work-item on any device, and for a work-group however large the stack is.
const MOST_BYTES: u64 = 4 << 20;

/// The driver needs some of the stack itself.
static GROUP_BYTES: LazyLock<u64> = LazyLock::new(|| (default_stack() / 2).min(MOST_BYTES));

/// The stack of a thread that a driver starts. With glibc it follows `ulimit -s`.
#[cfg(unix)]
fn default_stack() -> u64 {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are used only once they are initialised, and then destroyed.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes as u64
}

#[cfg(not(unix))]
fn default_stack() -> u64 {
    1 << 20
}

/// Whether any work-group of up to so many items, with `bytes` for each, is within the limits.
pub(super) fn always_fits(bytes: u64, items: u64) -> bool {
    bytes.saturating_mul(items) <= *GROUP_BYTES
}

/// Gives a grid without a work-group one that is small enough.
#[cold]
pub(super) fn fit(bytes: u64, device: &Device, grid: &mut Grid) -> Result<()> {
    let shares_stack = device.device_type().map_or(true, |kind| kind.contains(DeviceType::CPU));
    let limit = if shares_stack { *GROUP_BYTES } else { MOST_BYTES };
    let most_items = limit / bytes;
    if shares_stack && grid.local_size().is_none() {
        let along_x = device.max_work_item_sizes()?.first().copied().unwrap_or(1);
        let sizes = 1..=along_x.min(most_items as usize);
        *grid = grid.local([sizes
            .rev()
            .find(|size| grid.global_size()[0].is_multiple_of(*size))
            .unwrap_or(1)]);
    }
    let local = grid.local_size().filter(|_| shares_stack).unwrap_or_default();
    match local.iter().fold(1_u64, |items, size| items.saturating_mul(*size as u64)) {
        items if items <= most_items => Ok(()),
        items => Err(Error::invalid(format!(
            "{bytes} bytes of private memory for each of {items} work-items exceed the limit of {limit} \
             for a work-group: use smaller groups, or a buffer"
        ))),
    }
}
