//! Shared virtual memory, and Intel's unified shared memory.

mod allocation;
mod block;
mod kind;
mod links;
mod map;
mod pending;
mod reach;
pub(crate) mod slice;
mod view;

pub use kind::Kind;
pub use map::{Mapped, MappedMut};
pub(crate) use reach::{Reach, Using};
pub(crate) use view::View;

use crate::sync::lock;
