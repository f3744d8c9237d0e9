//! What the modules that [`kernels!`](crate::kernels) makes have in common.

mod argument;
mod bodies;
mod compiler;
mod data;
mod embedded;
mod explain;
mod log;
mod module;
#[doc(hidden)]
pub mod private;

pub use argument::ArgFor;
pub use compiler::Compiler;
pub use data::Unaligned;

/// Turns an OpenCL C file into a module whose kernels and structs have checked Rust types.
///
/// ```
/// cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);
///
/// # fn main() -> cl_info::Result<()> {
/// # let env = cl_info::Environment::builder().cache(cl_info::environment::CacheSettings::in_memory()).build()?;
/// let blas = blas::Kernels::new(&env)?;
/// let (x, y) = (env.buffer(&[1.0, 2.0])?, env.buffer(&[10.0, 20.0])?);
/// blas.saxpy(env.queue(), x.len(), 2.0, &x, &y)?;
/// assert_eq!(y.to_vec(env.queue())?, [12.0, 24.0]);
/// # Ok(())
/// # }
/// ```
///
/// The path starts at the folder of the crate's `Cargo.toml`. After it come any number of `NAME`,
/// `NAME = value` and `NAME(a, b) = value`, and one `options = "-I include -cl-std=CL2.0"`.
///
/// | The module has | For |
/// |---|---|
/// | `Kernels::new(&env)`, `Kernels::with_options(&env, "-DTILE=16")` | Building, on any [`Compiler`](crate::typed::Compiler) |
/// | `saxpy(queue, grid, …)`, `saxpy_with_event(queue, grid, …)` | Launching, as [`CheckedKernel::launch`](crate::CheckedKernel::launch) does. [`ArgFor`](crate::typed::ArgFor) has the types |
/// | `saxpy_kernel()` | The kernel, for its limits and other getters |
/// | `saxpy_bound(…)` | The kernel and its arguments, for profiling and tuning |
/// | `saxpy_held()` | A kernel that [holds](crate::Kernel::set_arg) its arguments, with `set_x(…)` for each parameter |
/// | `unchecked()` | The same methods for the source as it is written. Its launches are `unsafe` |
/// | A `Pod` struct with `new`, for each struct | Buffers and arguments with the device's layout |
/// | Constants for enums, and aliases for typedefs | |
///
/// Every access of a kernel is checked, so its methods are safe. If it does something that cannot be checked,
/// they are `unsafe`, and their documentation says why.
///
/// The file and its headers are embedded. If a device or an option gives a kernel other types than
/// the module has, building fails and says what differs. `docs/kernels.md` in the repository is the guide.
#[cfg_attr(docsrs, doc(cfg(feature = "kernels")))]
#[macro_export]
macro_rules! kernels {
    ($($input:tt)*) => {
        $crate::typed::private::kernels! { $crate $($input)* }
    };
}
