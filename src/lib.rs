//! Typed, checked OpenCL. It keeps to the specification, and works around the faults of known drivers.
//!
//! 1. Find devices with [`platforms`], and ask them anything. Each getter has the parameter's real
//!    type, and a fixed answer is read only once.
//!
//!    ```
//!    for platform in cl_info::platforms()? {
//!        for device in platform.devices()? {
//!            let name: &str = device.name()?;
//!            let units: u32 = device.max_compute_units()?;
//!            let half: bool = device.extensions()?.contains("cl_khr_fp16");
//!            println!("{name}: {units} compute units, half precision: {half}");
//!        }
//!    }
//!    # Ok::<(), cl_info::Error>(())
//!    ```
//!
//! 2. Make a [`Context`] and a [`Queue`]. The builder asks the device before the driver sees anything.
//!
//!    ```
//!    # let device = cl_info::test_device()?;
//!    let context = cl_info::Context::new(&device)?;
//!    let queue = cl_info::Queue::builder(&context, &device)
//!        .profiling(true)
//!        .priority(cl_info::Preferred(cl_info::Priority::High))
//!        .build()?;
//!    # Ok::<(), cl_info::Error>(())
//!    ```
//!
//! 3. Run kernels with `kernels!` and `Environment`, or with `Buffer`, `Program` and `Kernel` alone.
//!
//! [`spec`] has every parameter, flag and status code. The OpenCL library is opened at run time, so
//! a program starts on machines without one. `CL_INFO_LIBRARY` names another file to open.
//! `CL_INFO_TRACE=FILE` writes a timeline of builds, transfers and launches, which Perfetto opens.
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

/// The manual's whole programs run as tests.
#[cfg(all(doctest, feature = "kernels"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/kernels.md")]
#[doc = include_str!("../docs/objects.md")]
#[doc = include_str!("../docs/migrating.md")]
struct Manual;

#[cfg(all(doctest, feature = "environment", feature = "raw"))]
#[doc = include_str!("../docs/raw.md")]
#[doc = include_str!("../docs/several-devices.md")]
struct FurtherManual;
