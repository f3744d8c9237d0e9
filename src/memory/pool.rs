//! Reusing the memory of temporary buffers.

use super::buffer::{Untyped, bounds};
use super::clearing::Clearing;
use super::create::allocate;
use super::host::{HostBytes, allocation_size};
use super::storage::Storage;
use crate::context::same_context;
use crate::in_flight::Unfinished;
use crate::loader::Owned;
use crate::spec::MemFlags;
use crate::sync::lock;
use crate::{Buffer, Context, Memory, Queue, Result};
use bytemuck::Pod;
use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};

/// How many busy blocks are passed over before a new one is allocated.
const MOST_TRIED: usize = 4;
/// It keeps the search for one short.
const MOST_BLOCKS: usize = 1024;

/// Hands out buffers, and takes their memory back when they are dropped. Clones share it.
///
/// A buffer from it is an ordinary [`Buffer`], whose [`size`](Memory::size) may be up to an eighth more
/// than its elements take. Its memory is reused only after the commands that use it have ended, on
/// every queue. So other code must not keep or use its raw handle after it is dropped. When an
/// allocation fails anywhere in the context, the pool gives up what it holds, and that is tried again.
///
/// ```
/// # use cl_info::{*, memory::*};
/// # let device = platforms()?[0].devices()?.remove(0);
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let pool = Pool::new(&context, 256 << 20);
/// for _ in 0..100 {
///     let sums = pool.zeros::<f32>(&queue, 1024)?;
///     assert_eq!(sums.to_vec(&queue)?, [0.0; 1024]);
/// }
/// assert_eq!(pool.held(), 4096);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Pool {
    shelf: Arc<Shelf>,
    context: Context,
}

/// The blocks that no buffer has. The driver is never called while it is locked.
pub(super) struct Shelf {
    limit: usize,
    blocks: Mutex<Blocks>,
}

#[derive(Default)]
struct Blocks {
    /// Oldest first.
    all: VecDeque<Block>,
    bytes: usize,
}

struct Block {
    size: usize,
    handle: Arc<Owned>,
    users: Unfinished,
}

/// Where a buffer's memory goes when it is dropped.
pub(super) struct Loan {
    shelf: Weak<Shelf>,
    size: usize,
}

impl Pool {
    /// A pool that holds at most `limit` bytes that are not in a buffer, in at most 1,024 blocks. Past that, it frees the oldest.
    pub fn new(context: &Context, limit: usize) -> Self {
        let shelf = Arc::new(Shelf { limit, blocks: Mutex::default() });
        let mut pools = lock(&context.resources().pools);
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&shelf));
        Self { shelf, context: context.clone() }
    }

    /// A buffer of `len` zeroed elements. It does not block: the clearing is enqueued on `queue`,
    /// and whatever uses the buffer comes after it, on any queue.
    pub fn zeros<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        let buffer = self.lend(queue, len, size_of::<T>())?;
        let cleared = buffer.as_bytes().fill(queue.into(), bounds(..), &[0])?;
        buffer.memory.set_clearing(Clearing::Queued(cleared));
        Ok(Buffer::typed(buffer))
    }

    /// A buffer with a copy of `data`, which is [written](Buffer::write) on `queue`.
    pub fn from_slice<T: Pod>(&self, queue: &Queue, data: &[T]) -> Result<Buffer<T>> {
        let buffer = Buffer::typed(self.lend(queue, data.len(), size_of::<T>())?);
        buffer.write(queue, 0, data).map(|()| buffer)
    }

    /// A buffer of `len` elements for `queue`'s device, which may hold an earlier buffer's bytes.
    ///
    /// # Safety
    /// No element is read by the host or mapped before something has written it.
    pub unsafe fn uninit<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        self.lend(queue, len, size_of::<T>()).map(Buffer::typed)
    }

    /// The bytes that it holds for reuse.
    pub fn held(&self) -> usize {
        lock(&self.shelf.blocks).bytes
    }

    /// Frees the memory that it holds for reuse.
    pub fn clear(&self) {
        self.shelf.clear();
    }

    fn lend(&self, queue: &Queue, len: usize, element: usize) -> Result<Untyped> {
        same_context(&self.context, queue.own_context(), "the queue")?;
        let size = self.block_size(allocation_size(&self.context, len, element)?);
        let loan = || Some(Loan { shelf: Arc::downgrade(&self.shelf), size });
        let wrap = |handle: Arc<Owned>, loan| Untyped {
            memory: Memory::new(handle, &self.context, Storage::default(), loan),
            len,
            element,
        };
        if let Some(handle) = self.shelf.take(size) {
            return Ok(wrap(handle, loan()));
        }
        // SAFETY: no host memory is named.
        let handle = Arc::new(unsafe {
            allocate(&self.context, size, MemFlags::READ_WRITE, std::ptr::null_mut())
        }?);
        // A card's memory is allocated at the first use, and a failure is better met here than in a
        // launch. A fill would have to wait for the kernels that keep the card busy.
        if self.context.resources().stager.suits(queue.own_device())
            && let Ok(private) = self.context.private_queue(queue.own_device())
        {
            let (first, zero) = (wrap(handle.clone(), None).as_bytes(), HostBytes::source(&[0_u8]));
            // SAFETY: the byte is a constant.
            unsafe { first.transfer_now((&*private).into(), 0, zero) }
                .map_err(|error| error.context(format_args!("allocating {size} bytes")))?;
        }
        Ok(wrap(handle, loan()))
    }

    /// There are eight sizes to each doubling, so that buffers of nearly one size can share a block.
    fn block_size(&self, bytes: usize) -> usize {
        let rounded = bytes.next_multiple_of(1 << bytes.ilog2().saturating_sub(3));
        let allows = |device: &crate::Device| {
            device.max_mem_alloc_size().is_ok_and(|most| rounded as u64 <= most)
        };
        if rounded <= self.shelf.limit && self.context.members().iter().all(allows) {
            rounded
        } else {
            bytes
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pool({} of {} bytes)", self.held(), self.shelf.limit)
    }
}

impl Shelf {
    /// A block of `size` that no command uses. The newest is the likeliest to be in a cache, and the
    /// oldest to be free.
    fn take(&self, size: usize) -> Option<Arc<Owned>> {
        let mut newest = lock(&self.blocks).remove_newest(size)?;
        if newest.users.are_known_to_have_ended() {
            return Some(newest.handle);
        }
        self.put(newest);
        let mut busy = Vec::new();
        let free = loop {
            let Some(mut block) = lock(&self.blocks).remove_oldest(size) else { break None };
            if block.users.have_ended() {
                break Some(block.handle);
            }
            busy.push(block);
            if busy.len() == MOST_TRIED {
                break None;
            }
        };
        // As the newest, they do not hide the others next time.
        busy.into_iter().for_each(|block| self.put(block));
        free
    }

    fn put(&self, block: Block) {
        let mut freed = Vec::new();
        let mut blocks = lock(&self.blocks);
        blocks.bytes += block.size;
        blocks.all.push_back(block);
        while (blocks.bytes > self.limit || blocks.all.len() > MOST_BLOCKS)
            && let Some(oldest) = blocks.all.pop_front()
        {
            blocks.bytes -= oldest.size;
            freed.push(oldest);
        }
    }

    /// True if it held anything.
    pub(super) fn clear(&self) -> bool {
        let freed = std::mem::take(&mut *lock(&self.blocks));
        freed.bytes > 0
    }
}

impl Blocks {
    fn remove_oldest(&mut self, size: usize) -> Option<Block> {
        self.remove(self.all.iter().position(|block| block.size == size)?)
    }

    fn remove_newest(&mut self, size: usize) -> Option<Block> {
        self.remove(self.all.iter().rposition(|block| block.size == size)?)
    }

    fn remove(&mut self, at: usize) -> Option<Block> {
        self.all.remove(at).inspect(|block| self.bytes -= block.size)
    }
}

impl Loan {
    pub(super) fn repay(&self, context: &Context, handle: &Arc<Owned>) {
        if let Some(shelf) = self.shelf.upgrade().filter(|shelf| self.size <= shelf.limit) {
            let users = Unfinished::that_may_use(context.as_raw(), handle.raw().addr());
            shelf.put(Block { size: self.size, handle: handle.clone(), users });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::spec::Status;

    /// No driver that the tests have runs out of memory before the machine does.
    #[test]
    fn a_failed_allocation_empties_the_pools_and_is_tried_again() -> Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = Context::new(&device)?;
        let (queue, pool) = (Queue::builder(&context, &device).build()?, Pool::new(&context, 1024));
        let fail_while_held = |status| {
            let allocate =
                &mut || if pool.held() > 0 { Err(Error::driver("a call", status)) } else { Ok(()) };
            context.rewrapped()?.with_room(allocate)
        };
        pool.from_slice(&queue, &[1_u8; 64])?;
        assert!(fail_while_held(Status::INVALID_VALUE).is_err());
        fail_while_held(Status::MEM_OBJECT_ALLOCATION_FAILURE)
    }
}
