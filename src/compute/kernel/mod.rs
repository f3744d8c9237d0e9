//! What goes with [`Program`](crate::Program) and [`Kernel`](crate::Kernel): arguments, and the
//! answers for one device or one parameter.

pub(crate) mod arg;
mod args;
mod bind;
mod build;
mod element;
pub(super) mod grid;
pub(crate) mod includes;
mod info;
mod launch;
mod limits;
pub(super) mod object;
mod options;
pub(super) mod program;
mod signature;
mod stored;
mod typedefs;

pub use arg::{Arg, Null};
pub use args::Args;
pub use info::{ArgInfo, BuildInfo, WorkGroupInfo};
