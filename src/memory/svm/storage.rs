//! What the clones and parts of one block of shared memory have in common.

use super::Kind;
use super::block::Block;
use super::map::OpenMapping;
use crate::calls::serial;
use crate::context::same_context;
use crate::track::{Allocation, Effect, FreedOnDrop, Lock, Part, Rank, Touch};
use crate::{Context, Device, Queue, Result};
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};

pub(super) struct SvmStorage {
    pub block: Block,
    /// It is taken when this is dropped, since commands may still use the bytes.
    owner: Option<FreedOnDrop>,
    pub allocation: Arc<Allocation>,
    /// All its bytes. Its `object` tells this storage from every other.
    pub whole: Part,
    pub kind: Kind,
    pub context: Context,
    pub device: Device,
    pub mapping: Lock<Option<OpenMapping>>,
    /// The others that it may point into, by their serials.
    pub targets: Lock<BTreeMap<u64, Weak<Self>>>,
    /// Whether there are any, without the lock.
    pub has_targets: AtomicBool,
}

impl SvmStorage {
    /// Its bytes are uninitialised.
    pub(super) fn new(
        queue: &Queue,
        kind: Kind,
        bytes: usize,
        alignment: usize,
    ) -> Result<Arc<Self>> {
        let (context, tracker) = (queue.own_context(), queue.own_context().tracker());
        // This frees dropped blocks whose commands have ended, whichever queue those were on.
        tracker.poll();
        let (block, owner) = Block::new(queue, kind, bytes, alignment)?;
        Ok(Arc::new(Self {
            block,
            owner: Some(tracker.freed_on_drop(bytes, owner)),
            allocation: Allocation::new(true),
            whole: Part { bytes: (0..bytes).into(), object: serial(), object_span: [0, bytes] },
            kind,
            context: context.clone(),
            device: queue.own_device().clone(),
            mapping: Lock::with_default(Rank::SvmMapping),
            targets: Lock::with_default(Rank::List),
            has_targets: AtomicBool::new(false),
        }))
    }

    pub(super) fn serial(&self) -> u64 {
        self.whole.object
    }

    /// Fails unless commands on `queue` can use it.
    #[inline]
    pub(super) fn require_queue(&self, queue: &Queue) -> Result<()> {
        same_context(queue.own_context(), &self.context, "the shared memory")?;
        match queue.own_device() {
            device if *device == self.device => Ok(()),
            device => self.kind.require_shared(&self.device, device),
        }
    }

    #[inline]
    pub(super) fn touch<'a>(&'a self, part: &'a Part, effect: Effect) -> Touch<'a> {
        Touch { allocation: &self.allocation, part, effect }
    }
}

impl Drop for SvmStorage {
    fn drop(&mut self) {
        // Unlike a memory object, it is not retained by commands.
        self.allocation.keep(self.owner.take());
    }
}
