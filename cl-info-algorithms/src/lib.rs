//! Sum, scan, sort, select, histogram and map for [`cl_info`]'s buffers. Every call is safe.
//!
//! ```
//! use cl_info_algorithms::Algorithms;
//!
//! let env = cl_info::Environment::new()?;
//! let (algorithms, queue) = (Algorithms::new(&env)?, env.queue());
//! let x = env.buffer(&[3_u32, 1, 2])?;
//! assert_eq!(algorithms.sum(queue, &x)?, 6);
//! algorithms.sort(queue, &x)?;
//! algorithms.inclusive_scan(queue, &x, &x)?;
//! assert_eq!(x.to_vec(queue)?, [1, 3, 6]);
//! # Ok::<(), cl_info::Error>(())
//! ```
//!
//! The calls are the methods of [`Algorithms`]. `docs/algorithms.md` in the repository is the guide.

mod algorithms;
mod call;
mod device;
mod element;
mod extreme;
mod histogram;
mod programs;
mod scan;
mod select;
mod shares;
mod sort;
mod sum;

pub use algorithms::Algorithms;
pub use device::Strategy;
pub use element::{Element, Number};
pub use extreme::Extreme;
