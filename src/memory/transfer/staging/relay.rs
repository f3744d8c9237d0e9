//! One staged transfer. Each piece goes two legs by way of a chunk, one by the pool and one by the
//! device, and the caller's thread hands it on.

use super::chunks::Share;
use super::copy_pool::{CopyPool, Task};
use super::settings::LARGEST_CHUNK;
use crate::Result;
use crate::calls::{Copier, HostBytes, HostCopy, Operation, RawMemory};
use crate::memory::host::copy_past_cache;
use crate::memory::pinned::PinnedMemory;
use crate::quirks::Enqueued;
use crate::track::Timeline;
use std::collections::VecDeque;
use std::sync::Arc;

/// Below this, a command's own cost outweighs its bytes'.
const SMALLEST_PIECE: usize = 512 << 10;
/// A smaller transfer is cut into about this many, so that its two legs overlap.
const FEWEST_PIECES: usize = 16;
/// How many pieces are on their first leg.
const AHEAD: usize = 4;
/// The threads share each piece, so that the first starts and the last ends early.
const PARTS: usize = 8;
/// A write of this much is limited by the host's memory. It spares that by leaving its pieces in the
/// processor's shared cache, where the device finds them.
const SMALLEST_CACHED_WRITE: usize = 128 << 20;

/// When it has been dropped, nothing is running.
struct Relay<'a> {
    pool: &'a CopyPool,
    share: Share<'a>,
    timeline: &'a Timeline,
    memory: &'a RawMemory,
    part: usize,
    copier: Copier,
    /// Oldest first.
    underway: VecDeque<Piece>,
    /// How many of those are on their second leg.
    handed_on: usize,
}

struct Piece {
    copy: HostCopy,
    chunk: PinnedMemory,
    leg: Option<Leg>,
}

enum Leg {
    Copying(Arc<Task>),
    Moving(Enqueued),
}

impl CopyPool {
    /// As `transfer`. If this gives false, the driver's own call is to be made.
    ///
    /// # Safety
    /// As for `transfer`.
    pub(super) unsafe fn try_transfer(
        &self,
        timeline: &Timeline,
        memory: &RawMemory,
        whole: &HostCopy,
    ) -> bool {
        // SAFETY: passed on from the caller.
        let outcome = unsafe { self.transfer(timeline, memory, whole) };
        outcome.inspect_err(|error| log::info!("a transfer is left to the driver: {error}")).is_ok()
    }

    /// Makes the transfer on a queue that has nothing else to do. When it returns, no part is running.
    ///
    /// # Safety
    /// `memory` has the box, and the host's memory is valid and left alone during the call.
    unsafe fn transfer(
        &self,
        timeline: &Timeline,
        memory: &RawMemory,
        whole: &HostCopy,
    ) -> Result<()> {
        let (bytes, writes) = (whole.bytes(), whole.writes());
        let size =
            (bytes / FEWEST_PIECES).max(1).next_multiple_of(SMALLEST_PIECE).min(self.chunks().size);
        // Smaller chunks would stay in the cores' own caches, which the device reads slowly.
        let is_cached = writes && bytes >= SMALLEST_CACHED_WRITE && size == LARGEST_CHUNK;
        let mut relay = Relay {
            pool: self,
            share: self.chunks().share(),
            timeline,
            memory,
            // Threads that share an untouched huge page would each have one zeroed.
            part: if matches!(whole.host, HostBytes::Fresh(_)) { size } else { size / PARTS },
            copier: if is_cached { std::ptr::copy_nonoverlapping } else { copy_past_cache },
            underway: VecDeque::new(),
            handed_on: 0,
        };
        for index in 0..whole.pieces(size) {
            // SAFETY: passed on from the caller, who is still waiting when the relay is dropped.
            unsafe { relay.add(whole.piece(size, index)) }?;
            if relay.underway.len() - relay.handed_on > AHEAD {
                relay.hand_on()?;
            }
        }
        while relay.handed_on < relay.underway.len() {
            relay.hand_on()?;
        }
        (0..relay.handed_on).try_for_each(|_| relay.retire())
    }
}

impl Relay<'_> {
    /// # Safety
    /// As for [`CopyPool::transfer`], until the relay is dropped.
    unsafe fn add(&mut self, copy: HostCopy) -> Result<()> {
        let chunk = loop {
            match self.share.borrow(self.underway.len())? {
                Some(chunk) => break chunk,
                None if self.handed_on > 0 => self.retire()?,
                None => self.hand_on()?,
            }
        };
        self.underway.push_back(Piece { copy, chunk, leg: None });
        self.begin_leg(self.underway.len() - 1, copy.writes())
    }

    /// Begins the next second leg.
    fn hand_on(&mut self) -> Result<()> {
        let at = self.handed_on;
        self.end_leg(at)?;
        self.handed_on += 1;
        self.begin_leg(at, !self.underway[at].copy.writes())
    }

    /// Sees the oldest piece arrive.
    fn retire(&mut self) -> Result<()> {
        self.end_leg(0)?;
        self.handed_on -= 1;
        self.underway.pop_front().into_iter().for_each(|piece| self.share.give_back(piece.chunk));
        Ok(())
    }

    fn begin_leg(&mut self, at: usize, is_copy: bool) -> Result<()> {
        let Piece { copy, chunk, leg } = &mut self.underway[at];
        // SAFETY: `add` was promised the piece's memory, and its chunk is on no other leg.
        *leg = Some(unsafe {
            match is_copy {
                true => Leg::Copying(self.pool.begin(*copy, chunk.start(), self.part, self.copier)),
                false => {
                    let piece = Operation::Transfer(self.memory, copy.through(chunk.start()));
                    Leg::Moving(self.timeline.start_untracked(piece)?)
                }
            }
        });
        Ok(())
    }

    fn end_leg(&mut self, at: usize) -> Result<()> {
        match self.underway[at].leg.take() {
            Some(Leg::Copying(task)) => self.pool.finish(&task),
            Some(Leg::Moving(event)) => self.timeline.wait_untracked(event)?,
            None => {}
        }
        Ok(())
    }
}

impl Drop for Relay<'_> {
    /// Pieces are left only by a failure.
    fn drop(&mut self) {
        while !self.underway.is_empty() {
            let _ = self.end_leg(0);
            self.underway
                .pop_front()
                .into_iter()
                .for_each(|piece| self.share.give_back(piece.chunk));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buffer, Context, Queue};

    #[test]
    fn a_refused_piece_ends_the_transfer_and_costs_no_chunk() -> Result<()> {
        let device = crate::test_device()?;
        let context = Context::new(&device)?;
        let queue = Queue::builder(&context, &device).build()?;
        let pool = CopyPool::start(&context.pinner(&device)?, 3, 64);
        let buffer = Buffer::from_slice(&context, &[0_u8; 1000])?;
        let (data, mut seen) = (Vec::from_iter((0..=250).cycle().take(2000)), vec![0_u8; 2000]);
        // SAFETY: the memory outlives each call, and the driver refuses what is outside the buffer.
        let transfer = |host| unsafe {
            pool.transfer(queue.timeline(), buffer.raw.memory.raw(), &HostCopy::linear(0, host))
        };
        for _ in 0..4 {
            assert!(transfer(HostBytes::source(&data)).is_err());
            assert!(transfer(HostBytes::target(&mut seen)).is_err());
        }
        transfer(HostBytes::source(&data[7..1007]))?;
        transfer(HostBytes::target(&mut seen[..1000]))?;
        assert_eq!((&seen[..1000], pool.chunks().count()), (&data[7..1007], 6));
        Ok(())
    }
}
