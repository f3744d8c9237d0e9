//! Filling buffers.

use super::{Bounds, Untyped, bounds};
use crate::Result;
use crate::calls::{BufferBox, HostBytes, HostCopy, Operation};
use crate::event::Target;
use crate::memory::contents::Contents;
use crate::memory::flags::Flags;
use crate::memory::host::repeated;
use crate::track::{Role, TrackedEvent};
use std::ops::Range;

pub(crate) const WIDEST_PATTERN: usize = 128;

impl Untyped {
    pub(crate) fn fill(
        &self,
        target: Target<'_>,
        range: Bounds,
        pattern: &[u8],
    ) -> Result<TrackedEvent> {
        let bytes = self.range(range)?;
        if bytes.is_empty() {
            return self.memory.part(&target, bytes.into()).and_then(|_| target.marker());
        }
        let can_fill = pattern.len().is_power_of_two()
            && pattern.len() <= WIDEST_PATTERN
            && target.context.driver().clEnqueueFillBuffer().is_ok();
        match can_fill {
            true => self.fill_on_device(&target, bytes, pattern, Role::Plain),
            false => self.fill_from_host(target, bytes, pattern),
        }
    }

    /// Zeroes a buffer that no one else has yet. Every later command on it comes after that.
    pub(crate) fn zero(&self, target: &Target<'_>) -> Result<TrackedEvent> {
        let zero = |bytes| self.fill_on_device(target, bytes, &[0], Role::ZeroFill);
        // An odd end gets a command of its own, so that it does not slow the rest.
        match (self.bytes() - self.bytes() % WIDEST_PATTERN, self.bytes()) {
            (bulk, all) if bulk < 64 << 10 || bulk == all => zero(0..all),
            (bulk, all) => zero(0..bulk).and_then(|_| zero(bulk..all)),
        }
    }

    /// The buffer has the `bytes`, and they are whole patterns of a size that OpenCL takes.
    fn fill_on_device(
        &self,
        target: &Target<'_>,
        bytes: Range<usize>,
        pattern: &[u8],
        role: Role<'_>,
    ) -> Result<TrackedEvent> {
        // CPU drivers copy a pattern at a time, and a GPU stores 16 bytes at once.
        let fastest = if target.device.is_cpu() { WIDEST_PATTERN } else { 16 };
        let width = pattern.len().max(1 << (fastest | bytes.start | bytes.end).trailing_zeros());
        let wide: [u8; WIDEST_PATTERN] = std::array::from_fn(|at| pattern[at % pattern.len()]);
        let bytes = bytes.into();
        let fill = Operation::FillBuffer {
            target: BufferBox { buffer: self.memory.raw(), bytes },
            pattern: &wide[..width],
        };
        // SAFETY: the bytes are inside the buffer.
        unsafe { self.memory.fill_bytes(target, bytes, fill, role) }
    }

    fn fill_from_host(
        &self,
        target: Target<'_>,
        bytes: Range<usize>,
        pattern: &[u8],
    ) -> Result<TrackedEvent> {
        let data = repeated(pattern, bytes.len())?;
        if !self.memory.storage().flags.host_access.allows(true) {
            let (context, contents) = (self.memory.own_context(), Contents::Copy(&data));
            let between = Self::create(context, data.len(), 1, Flags::default(), contents)?;
            return between.copy_to(&target, bounds(..), &self.as_bytes(), bytes.start);
        }
        let copy = HostCopy::linear(bytes.start, HostBytes::source(&data));
        // SAFETY: the buffer has the bytes, and the command is over before `data` is dropped.
        let written = unsafe { self.memory.start_transfer(target, bytes.into(), copy) }?;
        written.command.wait().map(|()| written)
    }
}
