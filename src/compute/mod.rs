//! Memory, programs, kernels and events.

pub mod event;
mod handle;
pub mod kernel;
pub mod memory;
#[cfg(feature = "svm")]
pub mod svm;
#[cfg(not(feature = "svm"))]
#[path = "svm/absent.rs"]
mod svm;

pub use event::object::Event;
pub use handle::query_raw;
pub use kernel::arg::Local;
pub use kernel::grid::Grid;
pub use kernel::object::Kernel;
pub use kernel::program::Program;
pub use memory::buffer::Buffer;
pub use memory::half::Half;
pub use memory::image::Image;
pub use memory::object::Memory;
pub use memory::pinned::Pinned;
pub use memory::sampler::Sampler;
#[cfg(feature = "svm")]
pub use svm::slice::Svm;

use crate::{Context, Error, Result};

/// Several drivers take an object from another context without a word, and then crash.
#[inline]
fn same_context(ours: &Context, theirs: &Context, what: &str) -> Result<()> {
    if ours == theirs {
        Ok(())
    } else {
        Err(Error::invalid(format!("{what} belongs to another context")))
    }
}

/// `values` along three axes, with `rest` on those that it leaves out.
#[inline]
fn three_axes<const N: usize>(values: [usize; N], rest: usize) -> [usize; 3] {
    const { assert!(N >= 1 && N <= 3, "OpenCL has one, two or three dimensions") };
    let mut axes = [rest; 3];
    axes[..N].copy_from_slice(&values);
    axes
}
