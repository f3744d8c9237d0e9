//! Making and releasing the sub-buffers of one buffer.
//!
//! One driver walks them, unlocked, at every command on their parent, while the end of another
//! command may be freeing one. There, we keep a reference to each, and give it up only when it is
//! the last and no command is being enqueued.

use crate::loader::{Owned, Quirk, own};
use crate::query::{ask, typed};
use crate::{Result, spec, sys};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Without that fault it is empty.
#[derive(Default)]
pub(super) struct SubBuffers(Option<Arc<Kept>>);

struct Kept {
    parent: usize,
    handles: Mutex<Vec<(Range<usize>, Arc<Owned>)>>,
}

/// By their parent's handle, since that can be adopted again.
static KEPT: Mutex<BTreeMap<usize, Weak<Kept>>> = Mutex::new(BTreeMap::new());

impl Drop for Kept {
    fn drop(&mut self) {
        let mut all = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if all.get(&self.parent).is_some_and(|kept| kept.strong_count() == 0) {
            all.remove(&self.parent);
        }
    }
}

impl SubBuffers {
    pub(super) fn of(parent: &Owned) -> Self {
        Self(parent.driver().has(Quirk::SubBufferListIsUnguarded).then(|| {
            let (parent, mut all) =
                (parent.raw().addr(), KEPT.lock().unwrap_or_else(PoisonError::into_inner));
            all.get(&parent).and_then(Weak::upgrade).unwrap_or_else(|| {
                let kept = Arc::new(Kept { parent, handles: Mutex::default() });
                all.insert(parent, Arc::downgrade(&kept));
                kept
            })
        }))
    }

    /// A sub-buffer of these `bytes`, which `parent` has.
    pub(super) fn make(&self, parent: &Owned, bytes: Range<usize>) -> Result<Arc<Owned>> {
        let (driver, region) =
            (parent.driver(), sys::cl_buffer_region { origin: bytes.start, size: bytes.len() });
        let (kind, info) = (sys::CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the buffer is live, and `info` is what `kind` calls for.
        let create = || unsafe {
            own!(driver, clCreateSubBuffer(parent.raw(), 0, kind, info), clReleaseMemObject)
        };
        let Some(kept) = &self.0 else { return create().map(Arc::new) };
        let _turn = driver.serialize_commands();
        let mut kept = kept.handles.lock().unwrap_or_else(PoisonError::into_inner);
        // Commands on the parent hold them all, so a loop that makes the same ones would pile them up.
        let is_spare = |handle: &Arc<Owned>| Arc::strong_count(handle) == 1;
        if let Some((_, spare)) =
            kept.iter().find(|(range, handle)| *range == bytes && is_spare(handle))
        {
            return Ok(spare.clone());
        }
        kept.retain(|(_, handle)| !is_spare(handle) || references(handle).ok() != Some(1));
        create().map(Arc::new).inspect(|handle| kept.push((bytes, handle.clone())))
    }
}

fn references(memory: &Owned) -> Result<u32> {
    let param = spec::mem::REFERENCE_COUNT.param();
    // SAFETY: the object is live.
    typed(param, unsafe { ask!(memory.driver(), param, clGetMemObjectInfo(memory.raw())) }?)
}
