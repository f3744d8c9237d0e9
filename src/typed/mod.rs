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
mod text;

pub use argument::ArgFor;
pub use compiler::Compiler;
pub use data::Unaligned;

/// Turns OpenCL C into a module whose kernels and structs have checked Rust types.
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
/// # What the module has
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
/// the module has, building fails and says what differs. The manual has [a guide](crate::guide::kernels).
///
/// # The source
///
/// | After `mod name =` | The source is |
/// |---|---|
/// | `"src/blas.cl"` | A file. The path starts at the folder of the crate's `Cargo.toml` |
/// | `concat!(env!("OUT_DIR"), "/made.cl")` | A file whose path is made of `concat!` and `env!`, such as a build script's |
/// | `include_str!("blas.cl")` | A file whose path starts at the folder of the Rust file |
/// | `inline(r#"…"#)` | This text. Its `#include`s start at the crate's folder |
/// | `["common.cl", "blur.cl", inline("…")]` | Any of these, joined in order. An `#if` must end in the part where it starts |
///
/// Cargo rebuilds when a file, a header or a variable changes. Faults and the compiler's errors name each part's own
/// file and line. For inline text those are the Rust file's, so a program is built again when its text has moved.
/// If escapes or `concat!` give the text other lines than the file has, `src/main.rs (text at line 12):3` means the
/// text's third line.
///
/// ```
/// cl_info::kernels!(mod counting = inline(r#"
///     kernel void count(global uint* out) {
///         out[get_global_id(0)] = get_global_id(0);
///     }
/// "#));
///
/// # fn main() -> cl_info::Result<()> {
/// # let env = cl_info::Environment::builder().cache(cl_info::environment::CacheSettings::in_memory()).build()?;
/// let out = env.buffer(&[0; 3])?;
/// counting::Kernels::new(&env)?.count(env.queue(), out.len(), &out)?;
/// assert_eq!(out.to_vec(env.queue())?, [0, 1, 2]);
/// # Ok(())
/// # }
/// ```
///
/// # Settings
///
/// | After the source | Meaning |
/// |---|---|
/// | `NAME`, `NAME = value`, `NAME(a, b) = value` | A definition, as `-D` makes |
/// | `options = "-I include -cl-std=CL2.0"` | Build options. They may be made of `concat!` and `env!` too |
/// | `headers = ["lens.h"]` | Headers whose text is given at run time |
/// | `types = [settings, struct tile]` | More types that must be the same on the device |
///
/// ## Headers at run time
///
/// With `headers`, the module has `Kernels::with_headers(&env, headers, options)` in place of `new` and `with_options`.
///
/// ```
/// cl_info::kernels!(
///     mod warp = inline(r#"
///         #include "lens.h"
///         kernel void warp(global float* r) { r[get_global_id(0)] = distort(r[get_global_id(0)]); }
///     "#),
///     headers = ["lens.h"],
/// );
///
/// # fn main() -> cl_info::Result<()> {
/// # let env = cl_info::Environment::builder().cache(cl_info::environment::CacheSettings::in_memory()).build()?;
/// let lens = "float distort(float r) { return r * (1 + r * r); }";
/// let warp = warp::Kernels::with_headers(&env, &[("lens.h", lens)], "")?;
/// let r = env.buffer(&[1.0, 2.0])?;
/// warp.warp(env.queue(), r.len(), &r)?;
/// assert_eq!(r.to_vec(env.queue())?, [2.0, 10.0]);
/// # Ok(())
/// # }
/// ```
///
/// The macro reads such a header as empty, so the kernels' parameters must not need it, and building fails if it
/// changes them. It may be included inside a function too. It may include other headers that are given with it, but no
/// files. It is checked and cached with the rest of the source, and faults and errors in it have its name and line.
///
/// All methods of such a module are safe. A kernel that cannot be checked with these headers gives
/// [`Unsupported`](crate::ErrorKind::Unsupported) with the reason, and only `unchecked()` can launch it.
///
/// ## Structs behind `void*`
///
/// Every struct gets a Rust type, but building compares only those that a parameter reaches with the device's. Name a
/// struct in `types` if kernels get it only through a cast.
///
/// ```
/// cl_info::kernels!(
///     mod scaling = inline(r#"
///         typedef struct { char mode; REAL gain; } settings;
///         kernel void scale(constant void* raw, global float* x) {
///             x[get_global_id(0)] *= ((constant settings*)raw)->gain;
///         }
///     "#),
///     REAL = float,
///     types = [settings],
/// );
///
/// # fn main() -> cl_info::Result<()> {
/// # let env = cl_info::Environment::builder().cache(cl_info::environment::CacheSettings::in_memory()).build()?;
/// let (settings, x) = (env.buffer(&[scaling::settings::new(0, 3.0)])?, env.buffer(&[2.0])?);
/// scaling::Kernels::new(&env)?.scale(env.queue(), x.len(), &settings, &x)?;
/// assert_eq!(x.to_vec(env.queue())?, [6.0]);
///
/// let error = scaling::Kernels::with_options(&env, "-DREAL=int").unwrap_err();
/// assert!(error.to_string().contains("`gain` in `settings` is not a `float`"));
/// # Ok(())
/// # }
/// ```
#[cfg_attr(docsrs, doc(cfg(feature = "kernels")))]
#[macro_export]
macro_rules! kernels {
    ($($input:tt)*) => {
        $crate::typed::private::kernels! { $crate $($input)* }
    };
}
