//! What goes with [`Program`](crate::Program) and [`Kernel`](crate::Kernel): arguments, and the
//! answers for one device or one parameter.

pub(crate) mod arg;
mod args;
mod bind;
mod binder;
mod bitcode;
mod buffer_images;
mod build;
mod builder;
mod compile;
#[cfg(feature = "kernels")]
mod declared;
mod define;
mod element;
mod explain;
pub(super) mod grid;
mod held;
mod info;
mod instance;
mod launch;
mod lease;
mod limits;
mod meaning;
pub(crate) mod names;
pub(super) mod object;
mod options;
pub(crate) mod outside;
mod packed;
mod pointer;
pub(super) mod program;
pub(crate) mod reading;
mod signature;
pub(crate) mod snapshot;
mod stored;
pub(crate) mod unit;
mod walk;

pub use arg::{Arg, Null};
pub use args::Args;
pub use builder::{Compiled, ProgramBuilder};
pub use define::MacroValue;
pub use held::Held;
pub use info::{ArgInfo, BuildInfo, WorkGroupInfo};
pub use names::NameOrPosition;
pub use pointer::Pointer;
