//! Host memory that holds the copy for a mapping.
//!
//! It shows zeros, or bytes that were once in the same allocation, and never another buffer's.

use crate::Result;
use crate::event::Target;
use crate::memory::host::PAGE;
use crate::memory::pinned::PinnedMemory;
use crate::memory::storage::Storage;
use crate::zeroed::zeroed;
use std::sync::Arc;

/// A driver moves less than this as fast from new, ordinary memory.
const SMALLEST_KEPT: usize = 64 << 10;

pub(crate) struct HostArea {
    start: *mut u8,
    len: usize,
    /// It is reached only through `start`.
    _owner: Box<dyn Send + Sync>,
}

// SAFETY: the memory belongs to no thread, and mappings hand it out by Rust's borrowing rules.
unsafe impl Send for HostArea {}
// SAFETY: as above.
unsafe impl Sync for HostArea {}

impl HostArea {
    /// At least `len` bytes, which nothing else is using.
    pub(super) fn for_mapping(
        target: &Target<'_>,
        storage: &Storage,
        len: usize,
        alignment: usize,
    ) -> Result<Arc<Self>> {
        let stager = &target.context.shared().stager;
        let is_kept = (stager.is_forced() || len >= SMALLEST_KEPT && !target.device.is_cpu())
            && alignment <= PAGE;
        if is_kept { Self::kept(target, storage, len) } else { Self::ordinary(len, alignment) }
    }

    /// Pinning is slow, and so are new pages, so the storage keeps its largest.
    fn kept(target: &Target<'_>, storage: &Storage, len: usize) -> Result<Arc<Self>> {
        // A command that has ended lets go of its area.
        target.timeline.poll();
        let is_free = |spare: &Arc<Self>| spare.len >= len && Arc::strong_count(spare) == 1;
        if let Some(spare) = storage.spare_area.lock().as_ref().filter(|it| is_free(it)) {
            return Ok(spare.clone());
        }
        let area = if target.context.shared().stager.gains_by_pinning(target) {
            Self::pinned(target, len).or_else(|error| {
                log::warn!("a mapping uses ordinary memory, since none could be pinned: {error}");
                Self::ordinary(len, PAGE)
            })
        } else {
            Self::ordinary(len, PAGE)
        }?;
        let mut spare = storage.spare_area.lock();
        let smaller = spare.take_if(|spare| spare.len < len);
        spare.get_or_insert_with(|| area.clone());
        drop(spare);
        drop(smaller);
        Ok(area)
    }

    fn pinned(target: &Target<'_>, len: usize) -> Result<Arc<Self>> {
        let memory = PinnedMemory::zeros(&target.context.pinner(target.device)?, len, PAGE)?;
        Ok(Arc::new(Self { start: memory.start(), len, _owner: Box::new(memory) }))
    }

    fn ordinary(len: usize, alignment: usize) -> Result<Arc<Self>> {
        let mut bytes = zeroed::<u8>(len.saturating_add(alignment))?;
        let start =
            bytes.as_mut_ptr().wrapping_add(bytes.as_ptr().addr().wrapping_neg() % alignment);
        Ok(Arc::new(Self { start, len, _owner: Box::new(bytes) }))
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start
    }
}
