//! What goes with [`Buffer`](crate::Buffer) and [`Image`](crate::Image): flags, pools, mappings,
//! non-blocking transfers, regions and image descriptions.

mod aligned;
pub(crate) mod buffer;
mod contents;
mod flags;
mod host;
mod host_allocated;
pub(crate) mod image;
mod map;
pub(crate) mod object;
mod order;
pub(crate) mod pinned;
mod pool;
mod region;
pub(crate) mod sampler;
mod shared;
mod storage;
#[cfg(feature = "svm")]
pub(crate) mod svm;
#[cfg(not(feature = "svm"))]
#[path = "svm/absent.rs"]
pub(crate) mod svm;
mod transfer;

pub use aligned::Aligned;
pub use buffer::builder::BufferBuilder;
pub use buffer::rect::Rect;
pub use flags::{Access, HostAccess};
pub use image::desc::ImageDesc;
pub use image::format::Color;
pub use map::pending::{Mapping, MappingFuture};
pub use map::rows::{MappedImage, MappedImageMut};
pub use map::slices::{Mapped, MappedMut};
pub use pool::Pool;
pub use region::Region;
pub use transfer::pending::{Host, Transfer, TransferError, TransferFuture};
pub use transfer::staging::Staging;
