//! What goes with [`Program`](crate::Program) and [`Kernel`](crate::Kernel): arguments, and the
//! answers for one device or one parameter.

pub(crate) mod arg;
mod args;
pub(crate) mod arguments;
mod bind;
mod check;
pub(crate) mod checks;
#[cfg(feature = "kernels")]
mod declared;
mod explain;
pub(super) mod grid;
mod held;
mod info;
mod instance;
mod launch;
mod limits;
pub(crate) mod names;
pub(super) mod object;

pub use crate::pointer::Pointer;
pub use crate::program::builder::{Compiled, ProgramBuilder};
pub use crate::program::define::MacroValue;
pub use crate::program::info::BuildInfo;
pub use arg::{Arg, Null};
pub use args::Args;
pub use grid::GridSize;
pub use held::Held;
pub use info::{ArgInfo, WorkGroupInfo};
pub use names::NameOrPosition;
