//! What OpenCL values look like as bytes. This crate is an implementation detail of
//! [`cl-info`](https://docs.rs/cl-info), which re-exports what programs need; the rest may change
//! in any release.
//!
//! An answer passes through three forms:
//!
//! 1. bytes, fetched by [`protocol::ask`] or served by [`protocol::answer`];
//! 2. a [`Value`], made by [`decode`] and unmade by [`encode`], both driven by a [`Shape`];
//! 3. a Rust type that implements [`Info`].
//!
//! Only the last step is generic, so one decoder serves every parameter, pointer width and byte order.

#![forbid(unsafe_code)]

mod decode;
mod encode;
mod extensions;
mod ids;
mod lists;
mod param;
#[doc(hidden)]
pub mod private;
pub mod properties;
pub mod protocol;
mod shape;
mod typed;
mod value;
mod version;
mod words;

pub use decode::{decode, scrub};
pub use encode::{encode, encode_with};
pub use extensions::Extensions;
pub use ids::{Handle, Luid, Uuid, from_hex, to_hex};
pub use lists::{Pairs, Partition};
pub use param::{Family, Key, Param, Unit};
pub use shape::{Field, Layout, Names, Shape, Width};
pub use typed::Info;
pub use value::{Object, Symbol, Value};
pub use version::{NameVersion, ParseVersionError, Version, VersionText};
pub use words::escape;
#[cfg(feature = "spelling")]
pub use words::nearest;
