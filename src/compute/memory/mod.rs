//! What goes with [`Buffer`](crate::Buffer) and [`Image`](crate::Image): mappings, non-blocking
//! transfers, regions and image descriptions.

pub(super) mod buffer;
mod desc;
mod format;
pub(super) mod half;
pub(super) mod host;
pub(super) mod image;
mod map;
pub(super) mod object;
pub(super) mod pinned;
mod rect;
mod region;
pub(super) mod sampler;
mod storage;
mod sub_buffers;
mod transfer;

pub use desc::{Access, ImageDesc};
pub use format::Color;
pub use map::{Mapped, MappedMut};
pub use rect::Rect;
pub use region::Region;
pub use transfer::{Host, Transfer, TransferError, TransferFuture};
