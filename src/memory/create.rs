//! Making a buffer and giving it its first contents, by the fastest way.

use super::buffer::{Untyped, bounds};
use super::flags::Flags;
use super::given::Owner;
use super::host::{HostBytes, allocation_size, has_own_memory, is_cpu};
use super::resources::Lease;
use super::storage::Storage;
use crate::loader::{Owned, own};
use crate::quirks::Quirk;
use crate::spec::MemFlags;
use crate::zeroed::zeroed;
use crate::{Context, Memory, Result};
use bytemuck::Pod;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// What a new object starts with.
#[derive(Clone, Copy)]
pub(super) enum Contents<'a> {
    Unwritten,
    Zeros,
    Copy(&'a [u8]),
}

impl<'a> Contents<'a> {
    pub(super) fn of<T: Pod>(data: &'a [T]) -> Self {
        // Elements of no size are refused later.
        Self::Copy(bytemuck::try_cast_slice(data).unwrap_or_default())
    }

    /// The queue on which to give an object of `bytes` these contents. Without one, they are passed
    /// as it is created: that saves a command, but drivers then copy twice, and slowly.
    pub(super) fn queue(self, context: &Context, bytes: usize) -> Option<Lease<'_>> {
        let (device, others) = context.members().split_first()?;
        let driver = context.driver();
        let largest_passed = match self {
            Self::Unwritten => return None,
            Self::Zeros if driver.clEnqueueFillBuffer().is_err() => return None,
            Self::Zeros if has_own_memory(device) => 16 << 10,
            Self::Copy(_) if is_cpu(device) && !driver.has(Quirk::NewBuffersAreSlow) => 2 << 20,
            Self::Zeros | Self::Copy(_) => 64 << 10,
        };
        // A command would put it in one device's memory, and it may be meant for another's.
        let is_homeless = !others.is_empty() && has_own_memory(device);
        let is_worth_it = bytes > largest_passed || context.resources().stager.is_forced();
        match self {
            _ if !is_worth_it || is_homeless => None,
            Self::Zeros => context.fill_queue(device).ok(),
            _ => context.private_queue(device).ok(),
        }
    }

    /// Calls `create` with the `bytes` that are to be passed, if any.
    pub(super) fn passed<T>(
        self,
        bytes: usize,
        create: impl FnOnce(Option<&[u8]>) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Unwritten => create(None),
            Self::Zeros => create(Some(&zeroed(bytes)?)),
            Self::Copy(data) => create(Some(data)),
        }
    }
}

impl Untyped {
    /// A buffer that any queue may use. A copy has exactly its size.
    pub(super) fn create(
        context: &Context,
        len: usize,
        element: usize,
        flags: Flags,
        contents: Contents<'_>,
    ) -> Result<Self> {
        let bytes = allocation_size(context, len, element)?;
        let make = |data: Option<&[u8]>| {
            let copies = data.map_or(MemFlags::empty(), |_| MemFlags::COPY_HOST_PTR);
            let host = data.map_or(null_mut(), |data| data.as_ptr().cast_mut().cast());
            // SAFETY: `host` is null or holds that many bytes, which the driver only reads.
            let handle = unsafe { allocate(context, bytes, flags.for_driver() | copies, host) }?;
            let memory = Memory::new(handle, context, Storage::new(flags, None), None);
            Ok(Self { memory, len, element })
        };
        let Some(queue) = contents.queue(context, bytes) else {
            return contents.passed(bytes, make);
        };
        let (buffer, on) = (make(None)?, (&*queue).into());
        buffer.consider_huge_pages(&queue);
        match contents {
            Contents::Copy(data) if flags.host_access.allows(true) => {
                // SAFETY: the command is over before the borrow is.
                unsafe { buffer.transfer_now(on, 0, HostBytes::source(data)) }
            }
            Contents::Copy(_) => {
                let between = Self::create(context, len, element, Flags::default(), contents)?;
                between.copy_to(on, bounds(..), &buffer, 0).and_then(|copied| copied.wait())
            }
            _ => buffer.clear(&queue),
        }
        .map_err(|error| error.context(format_args!("allocating {bytes} bytes")))?;
        Ok(buffer)
    }

    /// Room for bytes on their way elsewhere, which the host never sees.
    pub(super) fn scratch(context: &Context, bytes: usize) -> Result<Self> {
        Self::create(context, bytes, 1, Flags::default(), Contents::Unwritten)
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
        // SAFETY: the memory outlives the buffer, which is released here if that cannot be arranged.
        let handle = unsafe { allocate(context, bytes, flags.for_driver(), start) }?;
        owner.outlive(&handle)?;
        let storage = Storage::new(flags, Some(owner.clone()));
        Ok(Self { memory: Memory::new(handle, context, storage, None), len, element })
    }
}

/// # Safety
/// `host` is null or holds `bytes`, as `flags` say.
pub(super) unsafe fn allocate(
    context: &Context,
    bytes: usize,
    flags: MemFlags,
    host: *mut c_void,
) -> Result<Owned> {
    let (driver, raw) = (context.driver(), context.as_raw());
    // SAFETY: the context is live, and the caller vouches for `host`.
    let mut create = || unsafe {
        own!(driver, clCreateBuffer(raw, flags.bits(), bytes, host), clReleaseMemObject)
    };
    context
        .with_room(&mut create)
        .map_err(|error| error.context(format_args!("allocating {bytes} bytes")))
}
