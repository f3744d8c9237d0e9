//! Owning raw handles, and asking them questions.

use crate::Result;
use crate::loader::{self, Owned};
use crate::query::{live, typed};
use crate::spec::{Family, Info, Key};
use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering};

/// Asks for any parameter of [`spec`](crate::spec), through a `clGet*Info` call that you make.
///
/// This reaches the families that have no object here, such as pipes, sub-groups and semaphores.
/// `get_info` is given the last four arguments of every such function: the parameter, a buffer's
/// size, that buffer or null, and a place for the answer's size. It may be called more than once.
/// The answer is checked and decoded as a getter's is.
///
/// ```
/// use cl_info::{Result, query_raw, spec};
/// use std::ffi::c_void;
///
/// type GetInfo = unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32;
///
/// unsafe fn packet_size(get_pipe_info: GetInfo, pipe: *mut c_void) -> Result<u32> {
///     unsafe {
///         query_raw(spec::pipe::PACKET_SIZE, |name, size, value, size_out| {
///             get_pipe_info(pipe, name, size, value, size_out)
///         })
///     }
/// }
/// ```
///
/// # Safety
/// `get_info` passes its arguments to the OpenCL function that answers the key's family, with valid
/// handles, and returns that function's status.
pub unsafe fn query_raw<F: Family, T: Info>(
    key: Key<F, T>,
    mut get_info: impl FnMut(u32, usize, *mut c_void, *mut usize) -> i32,
) -> Result<T> {
    // SAFETY: the caller vouches that the answer is a driver's.
    typed(key.param(), unsafe { live::value(key.param(), &mut get_info) }?)
}

/// Reads `param` with a `clGet*Info` function and its leading arguments. Needs an `unsafe` block.
macro_rules! ask {
    ($param:expr, $function:ident($($object:expr),+)) => {
        $crate::loader::functions::$function().and_then(|get_info| {
            $crate::query::live::value($param, &mut |name, size, value, out| {
                get_info($($object,)+ name, size, value, out)
            })
        })
    };
}

/// Implements `Query` for a type, given its cache and its `clGet*Info` call.
macro_rules! answers {
    ($type:ty, $family:ident, |$this:ident| $cache:expr, $function:ident($($object:expr),+)) => {
        impl $crate::query::Query<$crate::spec::$family::Family> for $type {
            #[inline]
            fn cache(&self) -> &$crate::query::Cache {
                let $this = self;
                &$cache
            }

            fn read(&self, param: &'static $crate::spec::Param) -> $crate::Result<$crate::spec::Value> {
                let $this = self;
                // SAFETY: `self` keeps its handles live, and `live` passes valid pointers.
                unsafe { $crate::compute::handle::ask!(param, $function($($object),+)) }
            }
        }
    };
}

/// Makes an object and owns the reference, as a `Result<Owned>`. Needs an `unsafe` block.
macro_rules! own {
    ($function:ident($($argument:expr),* $(,)?), $release:ident) => {
        $crate::loader::functions::$release().and_then(|release| {
            let raw = $crate::loader::create!($function($($argument),*))?;
            Ok($crate::loader::Owned::new(raw, release))
        })
    };
}

pub(super) use {answers, ask, own};

/// A new reference to another's object.
///
/// # Safety
/// `raw` is null or a valid object, of the kind that `retain` and `release` are for.
pub(super) unsafe fn retained(
    raw: *mut c_void,
    what: &str,
    retain: loader::Release,
    release: loader::Release,
) -> Result<Owned> {
    let handle = loader::non_null(raw, what)?;
    // SAFETY: the caller vouches for the handle, and the new reference goes to `Owned`.
    unsafe { loader::check("clRetain", retain(raw)).map(|()| Owned::new(handle, release)) }
        .map_err(|error| error.context(format_args!("adopting the {what}")))
}

/// A number that no other object has had. A driver gives a freed handle to the next object.
pub(super) fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
