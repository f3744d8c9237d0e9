//! The host's side of memory: its pages, fast copies, and the size of an allocation.

use crate::calls::HostBytes;
use crate::zeroed::zeroed;
use crate::{Context, Error, Result};
use bytemuck::Pod;

pub(crate) const PAGE: usize = if cfg!(target_vendor = "apple") { 16 << 10 } else { 4 << 10 };

/// `data`, which was just allocated, as the target of a transfer.
pub(crate) fn fresh<T: Pod>(data: &mut [T]) -> HostBytes {
    let bytes = bytemuck::cast_slice_mut::<T, u8>(data);
    ask_for_huge_pages(bytes);
    HostBytes::Fresh(bytes)
}

/// Supplying small pages takes several times longer than filling them.
#[cfg(any(target_os = "linux", target_os = "android"))]
fn ask_for_huge_pages(bytes: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skip = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let whole = bytes.len().saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the pages are ours, and the advice changes no byte. It may be refused.
        unsafe { libc::madvise(bytes[skip..].as_mut_ptr().cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn ask_for_huge_pages(_: &mut [u8]) {}

/// `bytes` bytes of `pattern` over and over.
pub(crate) fn repeated(pattern: &[u8], bytes: usize) -> Result<Vec<u8>> {
    let mut data = zeroed::<u8>(bytes)?;
    data.chunks_exact_mut(pattern.len()).for_each(|element| element.copy_from_slice(pattern));
    Ok(data)
}

/// A copy whose target is not read first or kept in the cache. The C library does this only for
/// copies far larger than a chunk.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
pub(crate) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, len: usize) {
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
pub(crate) use std::ptr::copy_nonoverlapping as copy_past_cache;

pub(crate) fn require_element_size(element: usize) -> Result<()> {
    match element {
        0 => Err(Error::invalid("an element cannot be empty, and this type has a size of zero")),
        _ => Ok(()),
    }
}

/// The bytes that `len` elements take, if they have a size and can be addressed.
pub(crate) fn array_size(len: usize, element: usize) -> Result<usize> {
    require_element_size(element)?;
    len.checked_mul(element).filter(|bytes| isize::try_from(*bytes).is_ok()).ok_or_else(|| {
        Error::invalid(format!("{len} elements of {element} bytes exceed the address space"))
    })
}

/// As [`array_size`], if a device of `context` allows that much.
pub(crate) fn allocation_size(context: &Context, len: usize, element: usize) -> Result<usize> {
    let bytes = array_size(len, element)?;
    // NVIDIA's driver allocates more than its stated limit, so only the whole memory is a sure bound.
    let sizes = context.members().iter().map(|device| device.global_mem_size().unwrap_or(u64::MAX));
    match sizes.max() {
        Some(most) if bytes as u64 > most => Err(Error::unsupported(format!(
            "{bytes} bytes exceed the device's memory of {most} bytes"
        ))),
        _ => Ok(bytes),
    }
}
