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

use crate::sync::lock;
