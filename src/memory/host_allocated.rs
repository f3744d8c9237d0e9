//! What a device's `CL_MEM_ALLOC_HOST_PTR` memory is good for.
//!
//! OpenCL says only that the host can reach it. NVIDIA pins it, OpenCLOn12 makes it write-combined, and
//! Intel's Arc puts it on the card. So a context measures it once, before it first relies on it.

use super::host::PAGE;
use super::pinned::PinnedMemory;
use crate::calls::{HostBytes, HostCopy, Operation, RawMemory};
use crate::spec::MemFlags;
use crate::zeroed::zeroed;
use crate::{Context, Device, Result};
use std::hint::black_box;
use std::ptr::slice_from_raw_parts_mut;
use std::time::{Duration, Instant};

/// Ordinary memory of this size is read from the processor's cache, and write-combined memory never is.
const READ: usize = 64 << 10;
/// As much as the smallest staged transfer.
const MOVED: usize = super::transfer::staging::SMALLEST;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HostAllocated {
    /// The host reads it several times slower than ordinary memory.
    Slow,
    /// The host reads it at full speed, and transfers gain nothing by it.
    Ordinary,
    /// The host reads it at full speed, and transfers in both directions are much faster.
    Pinned,
}

impl Context {
    pub(crate) fn host_allocated(&self, device: &Device) -> HostAllocated {
        if device.is_cpu() {
            return HostAllocated::Ordinary;
        }
        if device.has_own_memory() && self.tracker().remedies().pins_host_allocated_memory() {
            return HostAllocated::Pinned;
        }
        let position = self.members().iter().position(|it| it == device).unwrap_or(0);
        *self.shared().host_allocated[position].get_or_init(|| {
            let found = measure(self, device).unwrap_or_else(|error| {
                log::warn!("host-allocated memory is avoided, since measuring it failed: {error}");
                HostAllocated::Slow
            });
            log::debug!("the device's host-allocated memory was measured: {found:?}");
            found
        })
    }
}

fn measure(context: &Context, device: &Device) -> Result<HostAllocated> {
    Ok(if is_slow_to_read(context, device)? {
        HostAllocated::Slow
    } else if device.has_own_memory() && moves_faster(context, device)? {
        HostAllocated::Pinned
    } else {
        HostAllocated::Ordinary
    })
}

fn is_slow_to_read(context: &Context, device: &Device) -> Result<bool> {
    let mapped = PinnedMemory::zeros(&context.pinner(device)?, READ, PAGE)?;
    // SAFETY: it has that many zeroed bytes, and lives until this function returns.
    let mapped = unsafe { std::slice::from_raw_parts(mapped.start(), READ) };
    let (ordinary, mut copy) = (vec![1_u8; READ], vec![1_u8; READ]);
    let mut time = |source: &[u8]| {
        best_time(8, || {
            black_box(&mut copy).copy_from_slice(black_box(source));
            Ok(())
        })
    };
    // A coarse clock may give no time at all for ordinary memory.
    Ok(time(mapped)? > 4 * time(&ordinary)?.max(Duration::from_micros(2)))
}

fn moves_faster(context: &Context, device: &Device) -> Result<bool> {
    let mapped = PinnedMemory::zeros(&context.pinner(device)?, MOVED, PAGE)?;
    let mut ordinary = zeroed::<u8>(MOVED)?;
    ordinary.fill(1);
    // SAFETY: the context is live, and no host memory is named.
    let buffer = unsafe {
        let no_host = std::ptr::null_mut();
        RawMemory::buffer(context.driver(), context.as_raw(), MOVED, MemFlags::READ_WRITE, no_host)
    }?;
    let queue = context.borrow_queue(device)?;
    let timeline = queue.target().timeline;
    let time = |host: HostBytes| {
        best_time(3, || {
            let transfer = Operation::Transfer(&buffer, HostCopy::linear(0, host));
            // SAFETY: both sides have `MOVED` bytes that nothing else uses, and outlive the wait.
            timeline.wait_untracked(unsafe { timeline.start_untracked(transfer) }?)
        })
    };
    let [mapped_bytes, ordinary_bytes] =
        [mapped.start(), ordinary.as_mut_ptr()].map(|it| slice_from_raw_parts_mut(it, MOVED));
    // The gain must also pay for copying the bytes there.
    let gains = |mapped, ordinary| Result::<_>::Ok(3 * time(mapped)? < 2 * time(ordinary)?);
    Ok(gains(HostBytes::Source(mapped_bytes), HostBytes::Source(ordinary_bytes))?
        && gains(HostBytes::Target(mapped_bytes), HostBytes::Target(ordinary_bytes))?)
}

/// The shortest of some runs, since a first use and a busy machine only ever add time.
fn best_time(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    (0..runs).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        work().map(|()| best.min(start.elapsed()))
    })
}
