//! The host's side of memory: the bytes of a transfer, and allocations that may fail.

use crate::spec::Status;
use crate::{Context, Error, ErrorKind, Result};
use bytemuck::Pod;

/// When a transfer's call returns.
#[derive(Clone, Copy)]
pub(super) enum Until {
    Enqueued,
    Ended,
}

/// The host's end of a transfer.
#[derive(Clone, Copy)]
pub(super) enum HostBytes {
    Target(*mut [u8]),
    Source(*const [u8]),
}

impl HostBytes {
    pub(super) fn target<T: Pod>(data: &mut [T]) -> Self {
        Self::Target(bytemuck::cast_slice_mut::<T, u8>(data))
    }

    pub(super) fn source<T: Pod>(data: &[T]) -> Self {
        Self::Source(bytemuck::cast_slice::<T, u8>(data))
    }

    pub(super) fn len(self) -> usize {
        match self {
            Self::Target(bytes) => bytes.len(),
            Self::Source(bytes) => bytes.len(),
        }
    }
}

/// The size of an allocation of `len` elements, if a device of `context` allows it.
pub(super) fn allocation_size(context: &Context, len: usize, element: usize) -> Result<usize> {
    let bytes = len.checked_mul(element).filter(|bytes| isize::try_from(*bytes).is_ok());
    let bytes = bytes.ok_or_else(|| {
        Error::invalid(format!("{len} elements of {element} bytes exceed the address space"))
    })?;
    if bytes == 0 {
        return Err(Error::invalid("OpenCL has no empty memory objects"));
    }
    // NVIDIA's driver allocates more than its stated limit, so only the whole memory is a sure bound.
    let sizes = context.members().iter().map(|device| device.global_mem_size().unwrap_or(u64::MAX));
    match sizes.max() {
        Some(most) if bytes as u64 > most => Err(Error::unsupported(format!(
            "{bytes} bytes exceed the device's memory of {most} bytes"
        ))),
        _ => Ok(bytes),
    }
}

/// `len` zeroed elements, or an error where `vec!` would abort.
pub(in crate::compute) fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    let layout = std::alloc::Layout::array::<T>(len).map_err(|_| out_of_memory())?;
    if layout.size() == 0 {
        return Ok(Vec::new());
    }
    // SAFETY: the size is not zero.
    let start = unsafe { std::alloc::alloc_zeroed(layout) }.cast::<T>();
    if start.is_null() {
        return Err(out_of_memory());
    }
    // SAFETY: the global allocator gave room for `len` elements, and zeros are a valid `Pod`.
    Ok(unsafe { Vec::from_raw_parts(start, len, len) })
}

fn out_of_memory() -> Error {
    Error::new(ErrorKind::Driver, "the host is out of memory")
        .with_status(Status::OUT_OF_HOST_MEMORY)
}
