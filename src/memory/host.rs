//! The host's side of memory: the bytes of a transfer, and the size of an allocation.

use super::huge_pages::ask_for_huge_pages;
use crate::spec::DeviceType;
use crate::{Context, DeviceInfo, Error, Result};
use bytemuck::Pod;

pub(super) const PAGE: usize = if cfg!(target_vendor = "apple") { 16 << 10 } else { 4 << 10 };

/// Whether the host's bytes must cross a bus to reach it.
pub(crate) fn has_own_memory(device: &DeviceInfo) -> bool {
    device.host_unified_memory().is_ok_and(|unified| !unified)
        && device.device_type().is_ok_and(|kind| !kind.contains(DeviceType::CPU))
}

pub(super) fn is_cpu(device: &DeviceInfo) -> bool {
    device.device_type().is_ok_and(|kind| kind.contains(DeviceType::CPU))
}

/// The host's end of a transfer.
#[derive(Clone, Copy)]
pub(super) enum HostBytes {
    Target(*mut [u8]),
    /// A target whose pages the system has yet to supply.
    Fresh(*mut [u8]),
    Source(*const [u8]),
}

impl HostBytes {
    pub(super) fn target<T: Pod>(data: &mut [T]) -> Self {
        Self::Target(bytemuck::cast_slice_mut::<T, u8>(data))
    }

    pub(super) fn source<T: Pod>(data: &[T]) -> Self {
        Self::Source(bytemuck::cast_slice::<T, u8>(data))
    }

    /// A target that was just allocated.
    pub(super) fn fresh<T: Pod>(data: &mut [T]) -> Self {
        let bytes = bytemuck::cast_slice_mut::<T, u8>(data);
        ask_for_huge_pages(bytes);
        Self::Fresh(bytes)
    }

    fn bytes(self) -> *mut [u8] {
        match self {
            Self::Target(bytes) | Self::Fresh(bytes) => bytes,
            Self::Source(bytes) => bytes.cast_mut(),
        }
    }

    pub(super) fn len(self) -> usize {
        self.bytes().len()
    }

    pub(super) fn start(self) -> *mut u8 {
        self.bytes().cast()
    }

    pub(super) fn first(self, len: usize) -> Self {
        if len == self.len() { self } else { self.at(self.start(), len) }
    }

    /// Other bytes, which go the same way.
    pub(super) fn at(self, start: *mut u8, len: usize) -> Self {
        let bytes = std::ptr::slice_from_raw_parts_mut(start, len);
        if let Self::Source(_) = self { Self::Source(bytes) } else { Self::Target(bytes) }
    }

    /// About how much one thread takes to move it, if an ordinary target takes 1.
    pub(super) fn weight(self) -> usize {
        match self {
            Self::Target(_) => 1,
            Self::Source(_) => 2,
            Self::Fresh(_) => 8,
        }
    }
}

/// A function like [`std::ptr::copy_nonoverlapping`].
pub(super) type Copier = unsafe fn(*const u8, *mut u8, usize);

/// A copy whose target is not read first or kept in the cache. The C library does this only for
/// copies far larger than a chunk.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, len: usize) {
    const LINE: usize = 64;
    let head = (to.addr().wrapping_neg() % LINE).min(len);
    let tail = len - (len - head) % LINE;
    // SAFETY: the three parts make up the copy, and the middle one's target is whole lines. It is
    // assembly so that it is as fast in a debug build, and it ends with the fence that its stores need.
    unsafe {
        std::ptr::copy_nonoverlapping(from, to, head);
        if head < tail {
            std::arch::asm!(
                "2:",
                "prefetcht1 [{from} + {at} + 4096]",
                ".irp lane, 0, 16, 32, 48",
                "movdqu {bytes}, [{from} + {at} + \\lane]",
                "movntdq [{to} + {at} + \\lane], {bytes}",
                ".endr",
                "add {at}, 64",
                "cmp {at}, {tail}",
                "jb 2b",
                "sfence",
                from = in(reg) from,
                to = in(reg) to,
                at = inout(reg) head => _,
                tail = in(reg) tail,
                bytes = out(xmm_reg) _,
                options(nostack),
            );
        }
        std::ptr::copy_nonoverlapping(from.add(tail), to.add(tail), len - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) use std::ptr::copy_nonoverlapping as copy_past_cache;

/// The size of an allocation of `len` elements, if a device of `context` allows it.
pub(super) fn allocation_size(context: &Context, len: usize, element: usize) -> Result<usize> {
    let bytes = len.checked_mul(element).filter(|bytes| isize::try_from(*bytes).is_ok());
    let bytes = bytes.ok_or_else(|| {
        Error::invalid(format!("{len} elements of {element} bytes exceed the address space"))
    })?;
    if bytes == 0 {
        return Err(Error::invalid("OpenCL has no empty memory objects"));
    }
    // NVIDIA's driver allocates more than its stated limit, so only the whole memory is a sure bound.
    let sizes = context.members().iter().map(|device| device.global_mem_size().unwrap_or(u64::MAX));
    match sizes.max() {
        Some(most) if bytes as u64 > most => Err(Error::unsupported(format!(
            "{bytes} bytes exceed the device's memory of {most} bytes"
        ))),
        _ => Ok(bytes),
    }
}
