//! Host memory that a buffer can be made over.

use super::host::{PAGE, require_element_size};
use crate::Result;
use crate::zeroed::zeroed;
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

/// A slice in ordinary, page-aligned host memory, for [`BufferBuilder::over`](super::BufferBuilder::over).
pub struct Aligned<T> {
    bytes: Vec<u8>,
    elements: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    /// `len` zeroed elements.
    pub fn zeros(len: usize) -> Result<Self> {
        require_element_size(size_of::<T>())?;
        let (size, alignment) = (len.saturating_mul(size_of::<T>()), align_of::<T>().max(PAGE));
        // Drivers that map it to a device take whole pages.
        let bytes = zeroed::<u8>(size.saturating_add(2 * alignment))?;
        let skip = bytes.as_ptr().addr().wrapping_neg() % alignment;
        Ok(Self { bytes, elements: skip..skip + size, element: PhantomData })
    }
}

impl<T> Aligned<T> {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[self.elements.clone()]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.elements.clone()]
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(self.bytes_mut())
    }
}

impl<T: Pod> fmt::Debug for Aligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Aligned<{}>({} elements)", std::any::type_name::<T>(), self.len())
    }
}
