//! Making and releasing the sub-buffers of one buffer.
//!
//! From release 6, PoCL walks a buffer's sub-buffers at every command on it, without a lock, while the
//! end of another command may be freeing one. So we keep a reference to each, and give it up only
//! between commands. NVIDIA's faults are in [`tied_sub_buffers`](super::tied_sub_buffers).

use super::tied_sub_buffers::TiedSubBuffers;
use super::{Quirk, Remedies};
use crate::calls::MemoryHandle;
use crate::error::Result;
use crate::spec;
use crate::sync::lock;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// The unfinished commands on one buffer and on the objects over it.
pub(crate) trait Commands {
    /// Whether none is known on an object that has any of these bytes.
    fn are_idle(&self, bytes: &Range<usize>) -> bool;

    /// Calls `action` at a time when that is so, and lets no command begin meanwhile. Gives false,
    /// without calling it, if one is behind a closed user event.
    fn while_idle(&self, bytes: &Range<usize>, action: &mut dyn FnMut()) -> Result<bool>;
}

/// What must be remembered of a buffer's sub-buffers. On most drivers it stays empty.
#[derive(Default)]
pub(crate) struct SubBuffers(Mutex<State>);

#[derive(Default)]
struct State {
    tied: TiedSubBuffers,
    retained: Vec<Arc<MemoryHandle>>,
    /// The length at which those that are no longer used are released.
    sweep_at: usize,
    cover: Option<Arc<MemoryHandle>>,
}

impl SubBuffers {
    /// Whether it must not be dropped before the buffer's commands have ended.
    pub(crate) fn must_outlive_commands(&self) -> bool {
        lock(&self.0).tied.has_ties()
    }
}

impl Remedies {
    /// A sub-buffer of these `bytes` of `root`.
    pub(crate) fn sub_buffer(
        &self,
        root: &MemoryHandle,
        known: &SubBuffers,
        bytes: Range<usize>,
        commands: &dyn Commands,
    ) -> Result<Arc<MemoryHandle>> {
        let mut state = lock(&known.0);
        // PoCL makes sub-buffers of its own for the gaps, and frees them too early. One of all the bytes
        // leaves no gap, but between two memories PoCL would move its stale bytes too.
        if self.has(Quirk::GapsBetweenSubBuffersAreFreedEarly)
            && (self.devices.count == 1 || !self.devices.have_own_memory)
            && state.cover.is_none()
        {
            let _lock = self.driver.serialize_commands();
            let all = 0..root.ask(spec::mem::SIZE)?;
            state.cover = Some(MemoryHandle::new(root.sub_buffer(&all)?));
        }
        if self.has(Quirk::OverlappingSubBuffersAreTied) {
            return state.tied.make(root, bytes, commands);
        }
        if !self.has(Quirk::SubBufferListIsUnguarded) {
            return root.sub_buffer(&bytes).map(MemoryHandle::new);
        }
        let _lock = self.driver.serialize_commands();
        if state.retained.len() >= state.sweep_at {
            state.retained.retain(|handle| !is_unused(handle));
            state.sweep_at = 2 * state.retained.len();
        }
        let handle = MemoryHandle::new(root.sub_buffer(&bytes)?);
        state.retained.push(handle.clone());
        Ok(handle)
    }
}

/// Whether the list that has `handle` is the only one to refer to the object.
pub(super) fn is_unused(handle: &Arc<MemoryHandle>) -> bool {
    Arc::strong_count(handle) == 1 && handle.ask(spec::mem::REFERENCE_COUNT).ok() == Some(1)
}
