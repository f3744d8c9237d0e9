//! One staged transfer. Each piece goes two legs by way of a chunk, one by the crew and one by the
//! device, and the caller's thread hands it on.

use super::chunks::Share;
use super::crew::{Crew, Task};
use super::settings::LARGEST_CHUNK;
use crate::event::Submit;
use crate::memory::host::{Copier, HostBytes, copy_past_cache};
use crate::memory::passage::Passage;
use crate::memory::window::Window;
use crate::{Event, Queue, Result};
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
    crew: &'a Crew,
    share: Share<'a>,
    queue: &'a Queue,
    part: usize,
    copy: Copier,
    /// Oldest first.
    underway: VecDeque<Piece>,
    /// How many of those are on their second leg.
    handed_on: usize,
}

struct Piece {
    passage: Passage,
    chunk: Window,
    leg: Option<Leg>,
}

enum Leg {
    Copying(Arc<Task>),
    Moving(Event),
}

impl Crew {
    /// Moves `passage` on `queue`, a private one. When it returns, no part of that is running.
    ///
    /// # Safety
    /// As for [`Passage::enqueue`].
    pub(super) unsafe fn transfer(&self, queue: &Queue, passage: &Passage) -> Result<()> {
        let (bytes, writes) = (passage.bytes(), passage.writes());
        let size =
            (bytes / FEWEST_PIECES).max(1).next_multiple_of(SMALLEST_PIECE).min(self.chunks().size);
        // Smaller chunks would stay in the cores' own caches, which the device reads slowly.
        let is_cached = writes && bytes >= SMALLEST_CACHED_WRITE && size == LARGEST_CHUNK;
        let mut relay = Relay {
            crew: self,
            share: self.chunks().share(),
            queue,
            // Threads that share an untouched huge page would each have one zeroed.
            part: if matches!(passage.host, HostBytes::Fresh(_)) { size } else { size / PARTS },
            copy: if is_cached { std::ptr::copy_nonoverlapping } else { copy_past_cache },
            underway: VecDeque::new(),
            handed_on: 0,
        };
        for index in 0..passage.pieces(size) {
            // SAFETY: passed on from the caller, who is still waiting when the relay is dropped.
            unsafe { relay.add(passage.piece(size, index)) }?;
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
    /// As for [`Passage::enqueue`], until the relay is dropped.
    unsafe fn add(&mut self, passage: Passage) -> Result<()> {
        let chunk = loop {
            match self.share.borrow(self.underway.len())? {
                Some(chunk) => break chunk,
                None if self.handed_on > 0 => self.retire()?,
                None => self.hand_on()?,
            }
        };
        self.underway.push_back(Piece { passage, chunk, leg: None });
        self.begin_leg(self.underway.len() - 1, passage.writes())
    }

    /// Begins the next second leg.
    fn hand_on(&mut self) -> Result<()> {
        let at = self.handed_on;
        self.end_leg(at)?;
        self.handed_on += 1;
        self.begin_leg(at, !self.underway[at].passage.writes())
    }

    /// Sees the oldest piece arrive.
    fn retire(&mut self) -> Result<()> {
        self.end_leg(0)?;
        self.handed_on -= 1;
        self.underway.pop_front().into_iter().for_each(|piece| self.share.give_back(piece.chunk));
        Ok(())
    }

    fn begin_leg(&mut self, at: usize, is_copy: bool) -> Result<()> {
        let Piece { passage, chunk, leg } = &mut self.underway[at];
        // SAFETY: `add` was promised the piece's memory, and its chunk is on no other leg.
        *leg = Some(unsafe {
            match is_copy {
                true => {
                    Leg::Copying(self.crew.start(*passage, chunk.start(), self.part, self.copy))
                }
                false => Leg::Moving(
                    Submit::from(self.queue)
                        .started(&mut |call| passage.through(chunk.start()).enqueue(call))?,
                ),
            }
        });
        if is_copy { Ok(()) } else { self.queue.flush() }
    }

    fn end_leg(&mut self, at: usize) -> Result<()> {
        match self.underway[at].leg.take() {
            Some(Leg::Copying(task)) => self.crew.finish(&task),
            Some(Leg::Moving(event)) => event.wait()?,
            None => {}
        }
        Ok(())
    }
}

impl Drop for Relay<'_> {
    /// Pieces are left only by a failure, after which a command may be running all the same.
    fn drop(&mut self) {
        let has_ended = self.underway.is_empty() || self.queue.finish().is_ok();
        for Piece { chunk, leg, .. } in self.underway.drain(..) {
            if let Some(Leg::Copying(task)) = leg {
                self.crew.finish(&task);
            }
            if has_ended { self.share.give_back(chunk) } else { self.share.abandon(chunk) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buffer, Context};

    #[test]
    fn a_refused_piece_ends_the_transfer_and_costs_no_chunk() -> Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = Context::new(&device)?;
        let queue = Queue::builder(&context, &device).build()?;
        let (crew, buffer) = (Crew::hire(&queue, 3, 64), Buffer::<u8>::zeros(&context, 1000)?);
        let (data, mut seen) = (Vec::from_iter((0..=250).cycle().take(2000)), vec![0_u8; 2000]);
        // SAFETY: the memory outlives each call, and the driver refuses what is outside the buffer.
        let transfer = |host| unsafe { crew.transfer(&queue, &Passage::linear(&buffer, 0, host)) };
        for _ in 0..4 {
            assert!(transfer(HostBytes::source(&data)).is_err());
            assert!(transfer(HostBytes::target(&mut seen)).is_err());
        }
        transfer(HostBytes::source(&data[7..1007]))?;
        transfer(HostBytes::target(&mut seen[..1000]))?;
        assert_eq!((&seen[..1000], crew.chunks().count()), (&data[7..1007], 6));
        Ok(())
    }
}
