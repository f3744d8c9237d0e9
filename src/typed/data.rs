//! The parts that generated structs and unions are made of.

use bytemuck::{Pod, Zeroable};
use std::fmt;

/// A field that OpenCL C packs in a way that Rust's `packed` cannot. Read and write it as `.0`.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T>(pub T);

// SAFETY: it has the bytes of a `T`, and no others.
unsafe impl<T: Zeroable> Zeroable for Unaligned<T> {}
// SAFETY: it has the bytes of a `T`, and no others.
unsafe impl<T: Pod> Pod for Unaligned<T> {}

impl<T: Copy + PartialEq> PartialEq for Unaligned<T> {
    fn eq(&self, other: &Self) -> bool {
        let (own, other) = (self.0, other.0);
        own == other
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Unaligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        { self.0 }.fmt(f)
    }
}

/// The bytes between fields. A kernel may leave anything in them, so they do not count in `==`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Padding<const N: usize>([u8; N]);

impl<const N: usize> Padding<N> {
    /// What a constructor puts there.
    pub const ZERO: Self = Self([0; N]);
}

impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The member of a union that is a `T`.
pub fn member<T: Pod>(union: &impl Pod) -> T {
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(union)[..size_of::<T>()])
}

/// The union that holds `member`.
pub fn holding<U: Pod>(member: &impl Pod) -> U {
    let (mut union, bytes) = (U::zeroed(), bytemuck::bytes_of(member));
    bytemuck::bytes_of_mut(&mut union)[..bytes.len()].copy_from_slice(bytes);
    union
}
