//! What goes with [`Buffer`](crate::Buffer) and [`Image`](crate::Image): flags, pools, mappings,
//! non-blocking transfers, regions and image descriptions.

mod aligned;
pub(crate) mod buffer;
mod builder;
mod clearing;
mod create;
mod desc;
mod fill;
mod flags;
mod format;
mod given;
mod guard;
pub(crate) mod host;
pub(crate) mod huge_pages;
pub(crate) mod image;
mod image_copy;
mod image_handle;
mod map;
mod map_image;
mod mapping;
pub(crate) mod object;
mod passage;
pub(crate) mod pinned;
mod pool;
mod rect;
mod region;
mod resources;
pub(crate) mod sampler;
mod shadow;
mod staging;
mod storage;
mod sub_buffers;
#[cfg(feature = "svm")]
pub(crate) mod svm;
#[cfg(not(feature = "svm"))]
#[path = "svm/absent.rs"]
pub(crate) mod svm;
mod transfer;
mod usage;
mod uses;
mod window;

pub use aligned::Aligned;
pub use builder::BufferBuilder;
pub use desc::ImageDesc;
pub use flags::{Access, HostAccess};
pub use format::Color;
pub use map::{Mapped, MappedMut};
pub use map_image::{MappedImage, MappedImageMut};
pub use mapping::{Mapping, MappingFuture};
pub use pool::Pool;
pub use rect::Rect;
pub use region::Region;
pub(crate) use resources::Resources;
pub use staging::Staging;
pub use transfer::{Host, Transfer, TransferError, TransferFuture};

#[cfg(all(doctest, feature = "environment"))]
#[doc = include_str!("../../docs/memory.md")]
struct Manual;
pub(crate) use storage::any_needs_care;
