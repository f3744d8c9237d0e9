//! What goes with [`Svm`](crate::Svm): its kinds and mappings.
//!
#![doc = include_str!("../../../docs/shared-memory.md")]

mod allocation;
mod block;
mod kind;
mod links;
mod map;
mod pending;
mod reach;
pub(super) mod slice;
mod view;

pub use kind::Kind;
pub use map::{Mapped, MappedMut};
pub(super) use reach::{Reach, Using};
pub(super) use view::View;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing in this module is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
