//! Shared virtual memory, and Intel's unified shared memory.

mod block;
mod kind;
mod links;
mod map;
mod reach;
pub(crate) mod slice;
mod storage;
mod view;

pub use kind::Kind;
pub use map::{Mapped, MappedMut};
pub(crate) use reach::{Reach, SvmLists};
pub(crate) use view::View;
