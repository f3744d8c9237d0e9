//! Reusing the memory of temporary buffers.

use super::buffer::create::allocate;
use super::buffer::{Untyped, bounds};
use super::flags::Flags;
use super::host::allocation_size;
use super::storage::{Block, Source};
use crate::calls::HostBytes;
use crate::context::same_context;
use crate::event::Submit;
use crate::spec::MemFlags;
use crate::track::{Allocation, Lock, Rank, Reclaim, Timeline};
use crate::{Buffer, Context, Device, Memory, Queue, Result};
use bytemuck::Pod;
use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Weak};

/// How many busy blocks are passed over before a new one is allocated.
const MOST_TRIED: usize = 4;
/// It keeps the search for one short.
const MOST_BLOCKS: usize = 1024;

/// Hands out buffers, and takes their memory back when they are dropped. Clones share it.
///
/// A buffer from it is an ordinary [`Buffer`], whose [`size`](Memory::size) may be up to an eighth more
/// than its elements take. Its memory is reused only after the commands that use it have ended, on
/// every queue; only [`scratch`](Self::scratch) may have it sooner. So other code must not keep or use its
/// raw handle after it is dropped.
///
/// When an allocation fails anywhere in the context, the pool gives up what it holds, and that is tried again.
/// If the device has no room for the rounded size, the buffer gets its exact one.
///
/// ```
/// # use cl_info::{*, memory::*};
/// # let device = cl_info::test_device()?;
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
///
/// The limit is on memory that is waiting for reuse. At most 1,024 blocks wait, and the oldest is freed
/// first.
#[derive(Clone)]
pub struct Pool {
    shelf: Arc<Shelf>,
    context: Context,
}

/// The blocks that no buffer has.
struct Shelf {
    limit: usize,
    blocks: Lock<Blocks>,
}

#[derive(Default)]
struct Blocks {
    /// Oldest first.
    all: VecDeque<SpareBlock>,
    bytes: usize,
}

struct SpareBlock {
    block: Block,
    /// That of its last buffer, whose commands may be unfinished.
    last_use: Arc<Allocation>,
    /// If that buffer was scratch memory, its queue. Otherwise it points nowhere.
    scratch_of: Weak<Timeline>,
}

/// Where a buffer's memory goes when it is dropped.
pub(crate) struct Loan {
    shelf: Weak<Shelf>,
    scratch_of: Weak<Timeline>,
    /// For scratch memory, the allocation of the block's previous buffer.
    earlier_use: Option<Arc<Allocation>>,
}

impl Pool {
    /// A pool that holds at most `limit` bytes that are not in a buffer, in at most 1,024 blocks. Past that, it frees the oldest.
    pub fn new(context: &Context, limit: usize) -> Self {
        let shelf = Arc::new(Shelf { limit, blocks: Lock::with_default(Rank::List) });
        context.tracker().add_reclaim(Arc::<Shelf>::downgrade(&shelf));
        Self { shelf, context: context.clone() }
    }

    /// A buffer of `len` zeroed elements. It does not block: the clearing is enqueued on `queue`,
    /// and whatever uses the buffer comes after it, on any queue.
    pub fn zeros<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        let (buffer, target) =
            (self.lend(queue, len, size_of::<T>(), Weak::new())?, Submit::from(queue).target()?);
        match self.context.driver().clEnqueueFillBuffer() {
            _ if len == 0 => {}
            Ok(_) => drop(buffer.zero(&target)?),
            Err(_) => drop(buffer.as_bytes().fill(target, bounds(..), &[0])?),
        }
        Ok(Buffer::typed(buffer))
    }

    /// A buffer with a copy of `data`, which is [written](Buffer::write) on `queue`.
    pub fn from_slice<T: Pod>(&self, queue: &Queue, data: &[T]) -> Result<Buffer<T>> {
        let buffer = Buffer::typed(self.lend(queue, data.len(), size_of::<T>(), Weak::new())?);
        buffer.write(queue, 0, data).map(|()| buffer)
    }

    /// A buffer of `len` elements for `queue`'s device, which may hold an earlier buffer's bytes.
    ///
    /// # Safety
    /// No element is read by the host or mapped before something has written it.
    pub unsafe fn uninit<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        self.lend(queue, len, size_of::<T>(), Weak::new()).map(Buffer::typed)
    }

    /// As [`uninit`](Self::uninit), for a temporary that only `queue` uses. It may get the memory of an
    /// earlier one whose commands are still on that queue, so a loop that never waits allocates only once.
    ///
    /// # Safety
    /// As for `uninit`. Every command on the buffer is on `queue`, and comes after all the queue's earlier
    /// commands: the queue is in order, or there is a barrier between them.
    pub unsafe fn scratch<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        self.lend(queue, len, size_of::<T>(), Arc::downgrade(queue.timeline())).map(Buffer::typed)
    }

    /// The bytes that it holds for reuse.
    pub fn held(&self) -> usize {
        self.shelf.blocks.lock().bytes
    }

    /// Frees the memory that it holds for reuse.
    pub fn clear(&self) {
        self.shelf.reclaim();
    }

    fn lend(
        &self,
        queue: &Queue,
        len: usize,
        element: usize,
        scratch_of: Weak<Timeline>,
    ) -> Result<Untyped> {
        same_context(&self.context, queue.own_context(), "the queue")?;
        let bytes = allocation_size(&self.context, len, element)?;
        if bytes == 0 {
            return Ok(Untyped::empty(&self.context, element, Flags::default()));
        }
        let (device, rounded) = (queue.own_device(), self.block_size(bytes));
        let take = |size| {
            let same_queue = self.shelf.blocks.lock().remove_scratch(size, &scratch_of);
            match same_queue {
                Some(spare) => Some((spare.block, Some(spare.last_use))),
                None => Some((self.shelf.take(size)?, None)),
            }
        };
        let (block, earlier_use) =
            match take(rounded).or_else(|| (rounded != bytes).then(|| take(bytes))?) {
                Some(spare) => spare,
                None => (
                    self.allocate(device, rounded).or_else(|error| {
                        if rounded == bytes {
                            return Err(error);
                        }
                        log::debug!("a pool tries {bytes} bytes in place of {rounded}: {error}");
                        self.allocate(device, bytes)
                    })?,
                    None,
                ),
            };
        let loan = Loan { shelf: Arc::downgrade(&self.shelf), scratch_of, earlier_use };
        let memory = Memory::in_block(block, bytes, &self.context, Source::Pool(loan));
        Ok(Untyped { memory, len, element })
    }

    fn allocate(&self, device: &Device, size: usize) -> Result<Block> {
        // SAFETY: no host memory is named.
        let raw =
            unsafe { allocate(&self.context, size, MemFlags::READ_WRITE, std::ptr::null_mut()) }?;
        let block = || Block::new(&self.context, &raw.handle, size);
        // A card's memory is allocated at the first use, and a failure is better met here than in a
        // launch. A fill would have to wait for the kernels that keep the card busy.
        if self.context.shared().stager.suits(device) {
            let first_byte = Memory::in_block(block(), 1, &self.context, Source::Driver);
            let first_byte = Untyped { memory: first_byte, len: 1, element: 1 };
            let queue = self.context.borrow_queue(device)?;
            // SAFETY: the byte is a constant.
            unsafe { first_byte.transfer_now(queue.target(), 0, HostBytes::source(&[0_u8])) }
                .map_err(|error| error.context(format_args!("allocating {size} bytes")))?;
        }
        Ok(block())
    }

    /// Buffers of nearly one size share a block. There are eight sizes to each doubling, but no step is
    /// more than 64 KiB or a 128th, whichever is larger. So about as many buffers fit as without a pool.
    fn block_size(&self, bytes: usize) -> usize {
        let step = (1 << bytes.ilog2().saturating_sub(3))
            .min((1 << bytes.ilog2().saturating_sub(7)).max(64 << 10));
        let rounded = bytes.next_multiple_of(step);
        let allows =
            |device: &Device| device.max_mem_alloc_size().is_ok_and(|most| rounded as u64 <= most);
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
    fn take(&self, size: usize) -> Option<Block> {
        let newest = self.blocks.lock().remove_newest(size)?;
        if newest.last_use.poll() {
            return Some(newest.block);
        }
        self.put(newest);
        let mut busy = Vec::new();
        let free = loop {
            let Some(spare) = self.blocks.lock().remove_oldest(size) else { break None };
            if spare.last_use.poll() {
                break Some(spare.block);
            }
            spare.last_use.send();
            busy.push(spare);
            if busy.len() == MOST_TRIED {
                break None;
            }
        };
        // As the newest, they do not hide the others next time.
        busy.into_iter().for_each(|spare| self.put(spare));
        free
    }

    fn put(&self, spare: SpareBlock) {
        let mut freed = Vec::new();
        let mut blocks = self.blocks.lock();
        blocks.bytes += spare.block.size;
        blocks.all.push_back(spare);
        while blocks.bytes > self.limit || blocks.all.len() > MOST_BLOCKS {
            freed.extend(blocks.remove(0));
        }
    }
}

impl Reclaim for Shelf {
    fn reclaim(&self) -> bool {
        let freed = std::mem::take(&mut *self.blocks.lock());
        freed.bytes > 0
    }
}

impl Blocks {
    fn remove_oldest(&mut self, size: usize) -> Option<SpareBlock> {
        self.remove(self.all.iter().position(|spare| spare.block.size == size)?)
    }

    fn remove_newest(&mut self, size: usize) -> Option<SpareBlock> {
        self.remove(self.all.iter().rposition(|spare| spare.block.size == size)?)
    }

    fn remove_scratch(&mut self, size: usize, queue: &Weak<Timeline>) -> Option<SpareBlock> {
        if queue.strong_count() == 0 {
            return None;
        }
        let suits = |spare: &SpareBlock| spare.block.size == size && spare.scratch_of.ptr_eq(queue);
        self.remove(self.all.iter().rposition(suits)?)
    }

    fn remove(&mut self, at: usize) -> Option<SpareBlock> {
        self.all.remove(at).inspect(|spare| self.bytes -= spare.block.size)
    }
}

impl Loan {
    pub(crate) fn repay(self, block: Block, last_use: &Arc<Allocation>) {
        if let Some(shelf) = self.shelf.upgrade().filter(|shelf| block.size <= shelf.limit) {
            // An unfinished command of this buffer stands for the earlier ones, since it comes after them.
            let earlier_use = self.earlier_use.filter(|_| last_use.poll());
            let last_use = earlier_use.unwrap_or_else(|| last_use.clone());
            shelf.put(SpareBlock { block, last_use, scratch_of: self.scratch_of });
        }
    }
}
