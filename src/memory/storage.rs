//! What a buffer, its sub-buffers and the images over them have in common.

use super::buffer::given::Owner;
use super::flags::Flags;
use super::map::host_area::HostArea;
use super::pool::Loan;
use crate::Context;
use crate::calls::MemoryHandle;
use crate::event::DropElsewhere;
use crate::quirks::SubBuffers;
use crate::track::{Allocation, FreedOnDrop, Lock, Rank};
use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::{Arc, Weak};

pub(crate) struct Storage {
    pub allocation: Arc<Allocation>,
    pub flags: Flags,
    pub sub_buffers: SubBuffers,
    /// The largest pinned memory that a mapping has used, for the next one.
    pub spare_area: Lock<Option<Arc<HostArea>>>,
    block: Option<Block>,
    source: Source,
}

/// A root object of the driver's.
pub(crate) struct Block {
    pub handle: Arc<MemoryHandle>,
    pub size: usize,
    _last_reference: FreedOnDrop,
}

/// Where the memory came from.
#[derive(Default)]
pub(crate) enum Source {
    #[default]
    Driver,
    Pool(Loan),
    Program(Arc<Owner>),
}

/// A context's storages by their root's handle, so that adopting one again gives the same.
#[derive(Default)]
pub(crate) struct Storages {
    by_handle: HashMap<usize, Weak<Storage>>,
    /// The length at which those that have ended are removed.
    sweep_at: usize,
}

impl Block {
    pub(crate) fn new(context: &Context, handle: &Arc<MemoryHandle>, size: usize) -> Self {
        let _last_reference = context.tracker().freed_on_drop(size, handle.clone());
        Self { handle: handle.clone(), size, _last_reference }
    }
}

impl Storage {
    pub(crate) fn new(context: &Context, block: Block, flags: Flags, source: Source) -> Arc<Self> {
        let key = block.handle.raw().addr();
        let storage = Arc::new(Self {
            allocation: Allocation::new(false),
            flags,
            sub_buffers: SubBuffers::default(),
            spare_area: Lock::with_default(Rank::List),
            block: Some(block),
            source,
        });
        let mut all = context.shared().storages.lock();
        if all.by_handle.len() >= all.sweep_at {
            all.by_handle.retain(|_, storage| storage.strong_count() > 0);
            all.sweep_at = 2 * all.by_handle.len();
        }
        all.by_handle.insert(key, Arc::downgrade(&storage));
        drop(all);
        storage
    }

    pub(crate) fn of_root(context: &Context, root: *mut c_void) -> Option<Arc<Self>> {
        context.shared().storages.lock().by_handle.get(&root.addr())?.upgrade()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        let sub_buffers = std::mem::take(&mut self.sub_buffers);
        let mut block = self.block.take();
        if sub_buffers.must_outlive_commands() {
            self.allocation.keep((sub_buffers, block.take()));
        } else {
            drop(sub_buffers);
        }
        match (std::mem::take(&mut self.source), block) {
            (Source::Pool(loan), Some(block)) => loan.repay(block, &self.allocation),
            // Rusticl calls a buffer's destructor callback while a launch still uses its memory.
            (Source::Program(owner), _) if !self.allocation.poll() => {
                self.allocation.keep(DropElsewhere::new(owner));
            }
            (source, block) => drop((block, source)),
        }
    }
}
