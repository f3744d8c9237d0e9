//! Making a buffer.

use super::builder::require_aligned;
use super::given::Owner;
use super::{Untyped, bounds};
use crate::calls::{HostBytes, RawMemory};
use crate::memory::contents::Contents;
use crate::memory::flags::Flags;
use crate::memory::host::allocation_size;
use crate::memory::storage::Source;
use crate::spec::MemFlags;
use crate::{Context, Memory, Result};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

impl Untyped {
    /// A buffer that any queue may use. A copy has exactly its size.
    pub(crate) fn create(
        context: &Context,
        len: usize,
        element: usize,
        flags: Flags,
        contents: Contents<'_>,
    ) -> Result<Self> {
        let bytes = allocation_size(context, len, element)?;
        if bytes == 0 {
            return Ok(Self::empty(context, element, flags));
        }
        let make = |data: Option<&[u8]>| {
            let copies = data.map_or(MemFlags::empty(), |_| MemFlags::COPY_HOST_PTR);
            let host = data.map_or(null_mut(), |data| data.as_ptr().cast_mut().cast());
            // SAFETY: `host` is null or holds that many bytes, which the driver only reads.
            let raw = unsafe { allocate(context, bytes, flags.for_driver() | copies, host) }?;
            Ok(Self { memory: Memory::new(raw, context, flags, Source::Driver), len, element })
        };
        if !contents.take_a_command(context, bytes) {
            return contents.passed(bytes, make);
        }
        let buffer = make(None)?;
        match contents {
            Contents::Copy(data) => buffer.write_first(data),
            _ => context.zero_new_object(bytes, |target| buffer.zero(target)),
        }
        .map_err(|error| error.context(format_args!("allocating {bytes} bytes")))?;
        Ok(buffer)
    }

    fn write_first(&self, data: &[u8]) -> Result<()> {
        let context = self.memory.own_context();
        let queue = context.borrow_queue(&context.members()[0])?;
        if self.memory.storage().flags.host_access.allows(true) {
            // SAFETY: the command is over before the borrow is.
            return unsafe { self.transfer_now(queue.target(), 0, HostBytes::source(data)) };
        }
        let between =
            Self::create(context, self.len, self.element, Flags::default(), Contents::Copy(data))?;
        between.copy_to(&queue.target(), bounds(..), self, 0)?.command.wait()
    }

    /// # Safety
    /// `start` has `len` elements, which `owner` keeps and nothing else reaches.
    pub(super) unsafe fn over(
        context: &Context,
        len: usize,
        element: usize,
        flags: Flags,
        start: *mut c_void,
        owner: &Arc<Owner>,
    ) -> Result<Self> {
        let bytes = allocation_size(context, len, element)?;
        if bytes == 0 {
            return Ok(Self::empty(context, element, flags));
        }
        require_aligned(context, start.addr(), "the host memory")?;
        // SAFETY: the memory outlives the buffer, which is released here if that cannot be arranged.
        let raw = unsafe { allocate(context, bytes, flags.for_driver(), start) }?;
        owner.outlive(&raw)?;
        let memory = Memory::new(raw, context, flags, Source::Program(owner.clone()));
        let buffer = Self { memory, len, element };
        if let [device] = context.members()
            && context.tracker().remedies().first_use_stalls()
            && let Ok(queue) = context.borrow_queue(device)
            && let Ok(byte) = Self::create(context, 1, 1, Flags::default(), Contents::Unwritten)
            && let Ok(copy) = buffer.as_bytes().copy_to(&queue.target(), bounds(..1), &byte, 0)
        {
            // It only saves time. If memory is short, the next command will say so.
            let _ = copy.command.wait_for_end();
        }
        Ok(buffer)
    }
}

/// # Safety
/// `host` is null or holds `bytes`, as `flags` say.
pub(crate) unsafe fn allocate(
    context: &Context,
    bytes: usize,
    flags: MemFlags,
    host: *mut c_void,
) -> Result<RawMemory> {
    let tracker = context.tracker();
    let flags = tracker.remedies().creation_flags(flags, bytes);
    // SAFETY: the context is live, and the caller vouches for `host`.
    let create =
        || unsafe { RawMemory::buffer(context.driver(), context.as_raw(), bytes, flags, host) };
    tracker
        .with_room(create)
        .map_err(|error| error.context(format_args!("allocating {bytes} bytes")))
}
