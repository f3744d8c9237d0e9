//! What goes with [`Svm`](crate::Svm): its kinds and mappings.
//!
#![doc = include_str!("../docs/shared-memory.md")]

pub use crate::memory::svm::{Kind, Mapped, MappedMut};
