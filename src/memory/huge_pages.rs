//! Asking the system for huge pages, for memory that is about to be touched for the first time.

use super::buffer::Untyped;
use super::host::is_cpu;
use super::storage::Storage;
use super::window::{Part, READ, WRITE, Window};
use crate::Queue;
use crate::quirks::Quirk;
use crate::sync::lock;
use std::ptr::slice_from_raw_parts_mut;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// A virtual machine may give its host the huge pages that stay free for longer. Getting them back
/// takes several times as long as small pages do.
const RECENT: Duration = Duration::from_secs(1);

/// A context's latest large buffer on a CPU driver, and when it was made.
pub(super) struct LatestLarge(Weak<Storage>, Instant);

impl LatestLarge {
    /// Whether it suggests a loop, whose every buffer gets the pages of the one before.
    fn was_short_lived(&self, now: Instant) -> bool {
        self.0.strong_count() == 0 && now.duration_since(self.1) < RECENT
    }
}

impl Untyped {
    /// For a new buffer that is about to get its contents on `queue`.
    pub(super) fn consider_huge_pages(&self, queue: &Queue) {
        // The C library may reuse its memory for up to 32 MiB.
        let smallest =
            if queue.driver().has(Quirk::NewBuffersAreSlow) { 4 << 20 } else { 32 << 20 };
        if self.bytes() < smallest || !is_cpu(queue.own_device()) {
            return;
        }
        let (now, resources) = (Instant::now(), self.memory.own_context().resources());
        let this = LatestLarge(Arc::downgrade(self.memory.storage()), now);
        let earlier = lock(&resources.latest_large).replace(this);
        if earlier.is_some_and(|it| it.was_short_lived(now)) {
            self.prefer_huge_pages(queue);
        }
    }

    /// A CPU driver's buffer is the host's memory, and a mapping tells where. If there can be none, the
    /// buffer is only slower to fill.
    fn prefer_huge_pages(&self, queue: &Queue) {
        let (host, all) = (self.memory.storage().flags.host_access, Part::Bytes(0..self.bytes()));
        let flags = match [false, true].map(|writes| host.allows(writes)) {
            [true, _] => READ,
            [_, true] => WRITE,
            _ => return,
        };
        // SAFETY: the range is the whole of a buffer that no one else has yet.
        let mapped = unsafe { Window::open(queue.into(), &self.memory, flags, &all, true) };
        if let Ok((window, _)) = mapped {
            ask_for_huge_pages(slice_from_raw_parts_mut(window.start(), self.bytes()));
        }
    }
}

/// Supplying small pages takes several times longer than filling them.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) fn ask_for_huge_pages(bytes: *mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: std::ffi::c_int = 14;
    // SAFETY: this is the C library's declaration.
    unsafe extern "C" {
        fn madvise(start: *mut u8, len: usize, advice: std::ffi::c_int) -> std::ffi::c_int;
    }
    let skip = bytes.addr().wrapping_neg() % HUGE_PAGE;
    let (start, rest) = (bytes.cast::<u8>().wrapping_add(skip), bytes.len().saturating_sub(skip));
    if rest >= HUGE_PAGE {
        // SAFETY: the advice changes no byte, whatever the address. It may be refused.
        unsafe { madvise(start, rest - rest % HUGE_PAGE, MADV_HUGEPAGE) };
    }
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub(crate) fn ask_for_huge_pages(_: *mut [u8]) {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::HostAccess;
    use crate::{Buffer, Context, Result};

    #[test]
    fn only_a_buffer_that_came_and_went_suggests_a_loop() {
        let (storage, made) = (Arc::new(Storage::default()), Instant::now());
        let latest = LatestLarge(Arc::downgrade(&storage), made);
        assert!(!latest.was_short_lived(made));
        drop(storage);
        assert!(latest.was_short_lived(made + RECENT / 2));
        assert!(!latest.was_short_lived(made + RECENT));
    }

    #[test]
    fn the_mapping_changes_no_byte_whatever_the_host_may_do() -> Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = Context::new(&device)?;
        let (queue, data) = (Queue::builder(&context, &device).build()?, vec![7_u8; (4 << 20) + 1]);
        for access in
            [HostAccess::ReadWrite, HostAccess::ReadOnly, HostAccess::WriteOnly, HostAccess::None]
        {
            let buffer = Buffer::builder(&context).host_access(access).from_slice(&data)?;
            buffer.raw.prefer_huge_pages(&queue);
            let copy = Buffer::zeros(&context, data.len())?;
            buffer.copy_to(&queue, .., &copy, 0)?;
            assert!(copy.to_vec(&queue)? == data, "{access:?}");
        }
        Ok(())
    }
}
