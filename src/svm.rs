//! What goes with [`Svm`](crate::Svm): its kinds and mappings.

pub use crate::memory::svm::{Kind, Mapped, MappedMut};
