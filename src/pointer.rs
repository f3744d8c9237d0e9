//! Pointers as data.

use bytemuck::{Pod, Zeroable};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// A `global T*` of a 64-bit device, as an element or a field. It is only an address, which keeps
/// nothing alive. `Svm::pointer_to` makes one, and `Svm::index_of` follows one on the host.
#[repr(transparent)]
pub struct Pointer<T>(pub(crate) u64, pub(crate) PhantomData<fn() -> T>);

// SAFETY: it is a `u64`.
unsafe impl<T> Zeroable for Pointer<T> {}
// SAFETY: it is a `u64`, and safe code cannot read through it.
unsafe impl<T: 'static> Pod for Pointer<T> {}

impl<T> Pointer<T> {
    /// Points to nothing.
    pub const NULL: Self = Self(0, PhantomData);

    /// Whether it is [`NULL`](Self::NULL).
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// The same address, as a pointer to another type.
    pub const fn cast<U>(self) -> Pointer<U> {
        Pointer(self.0, PhantomData)
    }
}

impl<T> Clone for Pointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pointer<T> {}

impl<T> Default for Pointer<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> PartialEq for Pointer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Pointer<T> {}

impl<T> Hash for Pointer<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Pointer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
