//! Filling buffers.

use super::buffer::{Bounds, Untyped, bounds};
use super::create::Contents;
use super::flags::Flags;
use super::host::{HostBytes, is_cpu};
use super::passage::Passage;
use crate::event::Submit;
use crate::event::submit::enqueue;
use crate::zeroed::zeroed;
use crate::{Event, Queue, Result};
use std::ops::Range;

const WIDEST_PATTERN: usize = 128;

/// The width of pattern that fills `bytes` fastest, if it is a multiple of the one wanted. CPU drivers
/// copy a pattern at a time, and a GPU stores 16 bytes at once.
fn fastest_width(queue: &Queue, bytes: &Range<usize>) -> usize {
    let best = if is_cpu(queue.own_device()) { WIDEST_PATTERN } else { 16 };
    1 << (best | bytes.start | bytes.end).trailing_zeros()
}

impl Untyped {
    pub(super) fn fill(&self, on: Submit<'_>, range: Bounds, pattern: &[u8]) -> Result<Event> {
        let (raw, range) = (self.memory.cl_mem(), self.range(range)?);
        let can_fill = pattern.len().is_power_of_two()
            && pattern.len() <= WIDEST_PATTERN
            && on.queue.driver().clEnqueueFillBuffer().is_ok();
        if !can_fill && !range.is_empty() {
            return self.fill_from_host(on, range, pattern);
        }
        let (start, size) = (range.start, range.len());
        let width = fastest_width(on.queue, &range).max(pattern.len());
        let wide: [u8; WIDEST_PATTERN] =
            std::array::from_fn(|at| pattern[at & (pattern.len() - 1)]);
        self.memory.start(on, range.into(), true, &mut || match size {
            0 => on.marker(),
            // SAFETY: the range is inside the buffer, and the driver copies the pattern at once.
            _ => unsafe {
                enqueue!(on, clEnqueueFillBuffer(raw, wide.as_ptr().cast(), width, start, size))
            },
        })
    }

    fn fill_from_host(&self, on: Submit<'_>, range: Range<usize>, pattern: &[u8]) -> Result<Event> {
        let mut data = zeroed::<u8>(range.len())?;
        data.chunks_exact_mut(pattern.len()).for_each(|element| element.copy_from_slice(pattern));
        if !self.memory.storage().flags.host_access.allows(true) {
            let (context, contents) = (self.memory.own_context(), Contents::Copy(&data));
            let between = Self::create(context, data.len(), 1, Flags::default(), contents)?;
            return between.copy_to(on, bounds(..), &self.as_bytes(), range.start);
        }
        let passage = Passage::linear(&self.memory, range.start, HostBytes::source(&data));
        let _claim = self.memory.begin_blocking(on, range.into(), &passage)?;
        // SAFETY: the command is over before `data` is dropped.
        on.to_the_end(&mut |on, _| on.started(&mut |call| unsafe { passage.enqueue(call) }))
    }

    /// Zeroes a buffer that no one else has yet, on the context's queue for fills.
    pub(super) fn clear(&self, queue: &Queue) -> Result<()> {
        let (on, raw, bytes) = (Submit::from(queue), self.memory.cl_mem(), self.bytes());
        let zeros = [0_u8; WIDEST_PATTERN];
        let zero = |part: Range<usize>| {
            let (width, zeros) = (fastest_width(queue, &part), zeros.as_ptr().cast());
            // SAFETY: the part is inside the buffer, and the driver copies the pattern at once.
            unsafe { enqueue!(on, clEnqueueFillBuffer(raw, zeros, width, part.start, part.len())) }
        };
        // An odd end gets a command of its own, so that it does not slow the rest.
        let last = match bytes - bytes % WIDEST_PATTERN {
            bulk if bulk == 0 || bulk == bytes => zero(0..bytes),
            bulk => zero(0..bulk).and_then(|_| zero(bulk..bytes)),
        }?;
        self.memory.leave_clearing(last, bytes)
    }
}
