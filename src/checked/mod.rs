//! Launches without `unsafe`. `cl-check` rewrites a source so that no access leaves its memory, and this
//! module does the host's part.
//!
//! A source becomes a *plan*, which the cache keeps, and two *builds*. The complete one has every check.
//! The proven one lacks those that a test of the grid and the arguments can replace, and runs whenever that
//! test passes. Each is built when it is first needed.

mod arguments;
mod builder;
mod device;
mod kernel;
mod launcher;
mod program;
mod record;
mod stack;

#[cfg(feature = "kernels")]
pub(crate) use builder::Builder;
pub use kernel::CheckedKernel;
pub use program::CheckedProgram;
