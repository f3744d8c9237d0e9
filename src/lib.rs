//! Run OpenCL kernels from Rust, without `unsafe`. Their arguments are checked when you compile, and their
//! memory accesses when they run. It works with any vendor's driver, and needs no SDK to build.
//!
//! Given this kernel in `examples/saxpy.cl`:
//!
#![doc = concat!("```c\n", include_str!("../examples/saxpy.cl"), "```")]
//!
//! this program runs it on the machine's best device:
//!
#![cfg_attr(feature = "kernels", doc = "```")]
#![cfg_attr(not(feature = "kernels"), doc = "```ignore")]
//! cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);
//!
//! fn main() -> cl_info::Result<()> {
//!     let env = cl_info::Environment::new()?;
//!     let blas = blas::Kernels::new(&env)?;
//!     let x = env.buffer(&[1.0, 2.0])?;
//!     let y = env.buffer(&[10.0, 20.0])?;
//!     blas.saxpy(env.queue(), x.len(), 2.0, &x, &y)?;
//!     assert_eq!(y.to_vec(env.queue())?, [12.0, 24.0]);
//!     Ok(())
//! }
//! ```
//!
//! # Where to start
//!
//! If cl-info is new to you, follow [the tutorial](guide::tutorial). The whole manual is in [`guide`].
//!
//! | To | Use | Guide |
//! |---|---|---|
//! | Choose a device and set it up | [`Environment`] | [Devices and queues](guide::devices) |
//! | Run kernels from a `.cl` file | [`kernels!`] | [Typed kernels](guide::kernels) |
//! | Run source that is made at run time | [`CheckedProgram`] | [Programs](guide::programs) |
//! | Hold and move data | [`Buffer`], [`Image`], [`Event`] | [Buffers, images and events](guide::buffers) |
//! | Sum, scan or sort | The crate `cl-info-algorithms` | [Algorithms](guide::algorithms) |
//! | Ask what a device can do | [`platforms`], [`DeviceInfo`] | [Devices and queues](guide::devices#ask-a-device) |
//! | Find out what went wrong | [`Error`] | [Debugging](guide::debugging) |
//! | Test without a GPU | [`profile`] | [Testing in CI](guide::ci) |
//!
//! If you know the C name, such as `clEnqueueNDRangeKernel` or `CL_DEVICE_NAME`, search for it to find the safe
//! item. Two large modules are only for looking things up: [`spec`] has every parameter, flag and status code,
//! and [`raw`] has every C function.
//!
//! # Cargo features
//!
//! With no features, you get queries, contexts and queues. The example above needs only `kernels`.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `compute` | on | Buffers, images, programs, kernels and events |
//! | `environment` | on | `Environment`: device choice, a program cache, profiling. Brings `compute` |
//! | `kernels` | on | `kernels!`: Rust types from a `.cl` file. Brings `environment` |
//! | `profile` | on | The `profile` module: recorded devices, import, diff, check. Brings `driver` |
//! | `driver` | on | The `driver` module: the driver's side of `clGet*Info` |
//! | `raw` | on | The `raw` module: every OpenCL function, for sharing, pipes and extensions |
//! | `svm` | on | `Svm`: shared virtual memory, and Intel's unified shared memory. Brings `compute` |
//! | `bindgen` | on | Bindings from the system's headers, if there are any. The API is the same without |
//! | `half` | off | `half::f16` in buffers and arguments. Brings `compute` |
//! | `glam` | off | The vectors of `glam` 0.34 as OpenCL C's, in buffers and arguments. Brings `compute` |
//! | `num-complex` | off | `Complex<f32>` as a `float2`, and likewise for other numbers. Brings `compute` |

// On docs.rs, each item shows the Cargo features that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]
// The overview above links to items of every default feature.
#![cfg_attr(
    not(all(feature = "kernels", feature = "profile", feature = "raw")),
    allow(rustdoc::broken_intra_doc_links)
)]
// The core has crate-private parts that only the optional modules use.
#![cfg_attr(
    not(all(feature = "environment", feature = "profile", feature = "raw")),
    allow(dead_code)
)]

#[cfg(feature = "compute")]
mod axes;
#[cfg(feature = "compute")]
mod calls;
#[cfg(feature = "environment")]
mod checked;
mod context;
mod discover;
#[cfg(feature = "driver")]
pub mod driver;
#[cfg(feature = "compute")]
mod element;
#[cfg(feature = "environment")]
pub mod environment;
mod error;
#[cfg(feature = "compute")]
pub mod event;
#[cfg(any(feature = "environment", feature = "profile"))]
mod file;
#[cfg(any(doc, doctest))]
pub mod guide;
#[cfg(feature = "compute")]
mod half_float;
#[cfg(feature = "compute")]
mod handle;
#[cfg(feature = "compute")]
pub mod kernel;
mod loader;
#[cfg(feature = "compute")]
pub mod memory;
mod platform;
#[cfg(feature = "compute")]
mod pointer;
#[cfg(feature = "profile")]
pub mod profile;
#[cfg(feature = "compute")]
mod program;
mod query;
mod queue;
mod quirks;
#[cfg(feature = "raw")]
pub mod raw;
mod reading;
#[cfg(feature = "compute")]
mod same_layout;
mod selector;
pub mod spec;
#[cfg(feature = "svm")]
pub mod svm;
mod sync;
mod sys;
#[cfg(feature = "compute")]
mod trace;
#[cfg(feature = "compute")]
mod track;
#[cfg(feature = "kernels")]
pub mod typed;
#[cfg(feature = "compute")]
mod zeroed;

#[cfg(feature = "compute")]
pub use self::{
    event::object::Event,
    half_float::Half,
    handle::query_raw,
    kernel::{arg::Local, grid::Grid, object::Kernel},
    memory::{buffer::Buffer, image::Image, object::Memory, pinned::Pinned, sampler::Sampler},
    program::object::Program,
};
#[cfg(feature = "environment")]
pub use checked::{CheckedKernel, CheckedProgram};
pub use context::Context;
#[doc(hidden)]
pub use discover::Loader as TestLoader;
#[cfg(feature = "environment")]
pub use environment::Environment;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "svm")]
pub use memory::svm::slice::Svm;
#[doc(alias = "clGetPlatformIDs")]
pub use platform::platforms;
pub use platform::{Device, DeviceInfo, Platform, PlatformInfo};
pub use queue::{DeviceQueue, DeviceQueueBuilder, Preferred, Queue, QueueBuilder, Setting};
pub use reading::{Reading, Summary};
#[cfg(feature = "compute")]
#[doc(hidden)]
pub use same_layout::Takes;
pub use selector::{Selector, test_device};
pub use spec::{DeviceType, Priority, Status, Throttle, Version};
