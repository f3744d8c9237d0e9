//! The memory behind objects and mappings.

use crate::boundary::{Outcome, lock};
use crate::context::Context;
use crate::faults::Moment;
use crate::rows::{GARBAGE, Rows};
use crate::slow;
use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;
use std::alloc::Layout;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// `CL_DEVICE_MEM_BASE_ADDR_ALIGN`, in bytes.
pub const ALIGNMENT: usize = 128;
/// Later bytes are left untouched, so that tests of limits need no real gigabytes.
const MOST_GARBAGE: usize = 64 << 20;

/// Host memory that starts as garbage.
pub struct Block {
    start: usize,
    layout: Layout,
    is_slow: bool,
}

impl Block {
    /// `size` is not zero.
    pub fn new(size: usize, alignment: usize) -> Outcome<Self> {
        let layout = Layout::from_size_align(size.max(1), alignment.max(ALIGNMENT));
        let layout = layout.map_err(|_| CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        // SAFETY: the size is not zero.
        let start = unsafe { std::alloc::alloc(layout) } as usize;
        if start == 0 {
            return Err(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        }
        let block = Self { start, layout, is_slow: false };
        block.spoil();
        Ok(block)
    }

    /// One that the host is slow to touch.
    pub fn slow(size: usize) -> Outcome<Self> {
        let layout = Layout::from_size_align(size.max(1), ALIGNMENT);
        let layout = layout.map_err(|_| CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        Ok(Self { start: slow::allocate(layout.size()), layout, is_slow: true })
    }

    pub fn rows(&self) -> Rows {
        Rows::line(self.start, self.layout.size())
    }

    pub fn spoil(&self) {
        // SAFETY: the bytes are this block's.
        unsafe {
            (self.start as *mut u8).write_bytes(GARBAGE, self.layout.size().min(MOST_GARBAGE))
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        match self.is_slow {
            // SAFETY: the bytes are this block's.
            true => unsafe { slow::free(self.start, self.layout.size()) },
            // SAFETY: it was allocated with this layout.
            false => unsafe { std::alloc::dealloc(self.start as *mut u8, self.layout) },
        }
    }
}

/// One allocation on the device.
pub struct Storage {
    /// Unlike its address, this is never used again.
    pub id: u64,
    pub block: Arc<Block>,
    pub context: Arc<Context>,
    /// Whether it counts towards the context's budget yet.
    is_charged: Mutex<bool>,
}

impl Storage {
    pub fn new(context: &Arc<Context>, size: usize, alignment: usize) -> Outcome<Arc<Self>> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let storage = Self {
            id: NEXT.fetch_add(1, Relaxed),
            block: Arc::new(Block::new(size, alignment)?),
            context: context.clone(),
            is_charged: Mutex::new(false),
        };
        storage.charge_at(Moment::Creation)?;
        Ok(Arc::new(storage))
    }

    /// Charges it, if the context allocates at this moment.
    pub fn charge_at(&self, moment: Moment) -> Outcome {
        let is_due = self.context.faults().settings.allocates_at == moment;
        if is_due { self.charge() } else { Ok(()) }
    }

    pub fn charge(&self) -> Outcome {
        let mut is_charged = lock(&self.is_charged);
        if !*is_charged {
            self.context.faults().allocate(self.block.layout.size())?;
            *is_charged = true;
        }
        Ok(())
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if *lock(&self.is_charged) {
            self.context.faults().free(self.block.layout.size());
        }
    }
}
