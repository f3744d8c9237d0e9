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
//! The calls are the methods of [`Algorithms`]. `docs/tasks/algorithms.md` in the repository is the guide.

mod algorithms;
mod call;
mod checked;
mod device;
mod element;
mod expression;
mod extreme;
mod histogram;
mod map;
mod operator;
mod programs;
mod scan;
mod select;
mod shares;
mod sort;
mod sum;
mod syntax;

pub use algorithms::Algorithms;
pub use device::Strategy;
pub use element::{Element, Number};
pub use expression::Expression;
pub use extreme::Extreme;

#[cfg(doctest)]
#[doc = include_str!("../manual.md")]
struct Guide;
