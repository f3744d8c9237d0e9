//! Making and releasing the sub-buffers of one buffer.
//!
//! One driver walks them, unlocked, at every command on their parent, while the end of another
//! command may be freeing one. Another crashes if one is freed while one that overlaps it lives.
//! There we keep a reference to each, and give it up only when that is safe.

use crate::in_flight::{Table, table};
use crate::loader::{Owned, Quirk, own};
use crate::query::{ask, typed};
use crate::{Result, in_flight, spec, sys};
use cl_info_derive::on_demand;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// On other drivers it is empty.
#[derive(Default)]
pub(super) struct SubBuffers(Option<Arc<Kept>>);

struct Kept {
    parent: usize,
    /// Newest first, which is the order in which they are dropped.
    parts: Mutex<VecDeque<Part>>,
    has_ties: AtomicBool,
}

struct Part {
    bytes: Range<usize>,
    handle: Arc<Owned>,
    /// It overlaps another on a driver that minds, and so lasts as long as its parent.
    is_tied: bool,
}

/// By their parent's handle, since that can be adopted again.
static KEPT: Mutex<Table<usize, Weak<Kept>>> = Mutex::new(table());

#[on_demand]
impl Kept {
    /// The bytes of all the parts that a new one would be tied to, directly or through others.
    fn disturbed_by(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let parts = self.parts.lock().unwrap_or_else(PoisonError::into_inner);
        if parts.iter().any(|part| part.bytes == *bytes && part.is_spare())
            || !parts.iter().any(|part| part.overlaps(bytes))
        {
            return None;
        }
        let mut span = bytes.clone();
        while let Some(Part { bytes: wider, .. }) = (parts.iter()).find(|part| {
            part.overlaps(&span) && (part.bytes.start < span.start || part.bytes.end > span.end)
        }) {
            span = span.start.min(wider.start)..span.end.max(wider.end);
        }
        Some(span)
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let mut all = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if all.get(&self.parent).is_some_and(|kept| kept.strong_count() == 0) {
            all.remove(&self.parent);
        }
    }
}

#[on_demand]
impl SubBuffers {
    pub(super) fn of(parent: &Owned) -> Self {
        let faults = [Quirk::SubBufferListIsUnguarded, Quirk::OverlappingSubBuffersGoTogether];
        Self(parent.driver().has_any(faults).then(|| {
            let mut all = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
            let parent = parent.raw().addr();
            all.get(&parent).and_then(Weak::upgrade).unwrap_or_else(|| {
                let kept =
                    Arc::new(Kept { parent, parts: Mutex::default(), has_ties: false.into() });
                all.insert(parent, Arc::downgrade(&kept));
                kept
            })
        }))
    }

    /// A sub-buffer of these `bytes`, which `parent` has.
    pub(super) fn make(
        &self,
        context: *mut c_void,
        parent: &Owned,
        bytes: Range<usize>,
    ) -> Result<Arc<Owned>> {
        let (driver, region) =
            (parent.driver(), sys::cl_buffer_region { origin: bytes.start, size: bytes.len() });
        let (kind, info) = (sys::CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the buffer is live, and `info` is what `kind` calls for.
        let create = || unsafe {
            own!(driver, clCreateSubBuffer(parent.raw(), 0, kind, info), clReleaseMemObject)
        };
        let Some(kept) = &self.0 else { return create().map(Arc::new) };
        let _turn =
            driver.has(Quirk::SubBufferListIsUnguarded).then(|| driver.serialize_commands());
        if driver.has(Quirk::NewSubBufferBreaksWaitingCommands)
            && let Some(disturbed) = kept.disturbed_by(&bytes)
        {
            in_flight::settle_deferred(context, kept.parent, disturbed)?;
        }
        let mut parts = kept.parts.lock().unwrap_or_else(PoisonError::into_inner);
        // Without reuse, a loop that makes the same ones could pile them up.
        if let Some(spare) = parts.iter().find(|part| part.bytes == bytes && part.is_spare()) {
            return Ok(spare.handle.clone());
        }
        parts.retain(|part| part.is_tied || !part.is_spare() || part.references().ok() != Some(1));
        let (handle, mut is_tied) = (Arc::new(create()?), false);
        if driver.has(Quirk::OverlappingSubBuffersGoTogether) {
            for part in parts.iter_mut().filter(|part| part.overlaps(&bytes)) {
                (part.is_tied, is_tied) = (true, true);
                kept.has_ties.store(true, Relaxed);
            }
        }
        parts.push_front(Part { bytes, handle: handle.clone(), is_tied });
        Ok(handle)
    }

    /// To be told when the program drops an object made over the buffer. Commands may still hold it,
    /// and no reference count shows that.
    pub(super) fn note_dropped(&self, context: *mut c_void, handle: &Arc<Owned>) {
        if let Some(kept) = self.0.as_ref().filter(|kept| kept.has_ties.load(Relaxed)) {
            in_flight::keep_for_commands(context, (handle.clone(), kept.clone()));
        }
    }
}

#[on_demand]
impl Part {
    fn is_spare(&self) -> bool {
        Arc::strong_count(&self.handle) == 1
    }

    fn overlaps(&self, bytes: &Range<usize>) -> bool {
        self.bytes.start < bytes.end && bytes.start < self.bytes.end
    }

    fn references(&self) -> Result<u32> {
        let param = spec::mem::REFERENCE_COUNT.param();
        // SAFETY: the object is live.
        typed(param, unsafe {
            ask!(self.handle.driver(), param, clGetMemObjectInfo(self.handle.raw()))
        }?)
    }
}
