//! Host allocations that may fail.

use crate::spec::Status;
use crate::{Error, ErrorKind, Result};
use bytemuck::Pod;

/// `len` zeroed elements, or an error where `vec!` would abort.
pub(crate) fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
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
