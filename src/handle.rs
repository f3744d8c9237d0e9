//! Adopting raw handles, and asking them questions.

use crate::Result;
use crate::query::{live, typed};
use crate::spec::{Family, Info, Key};
use std::ffi::c_void;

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

/// Implements `Query` for a type, given its driver, its cache, its `clGet*Info` call and its parents.
macro_rules! answers {
    (
        $type:ty, $family:ident, |$this:ident| $driver:expr, $cache:expr,
        $function:ident($($object:expr),+) $(, parent: $parent:expr)?
    ) => {
        impl $crate::query::Query<$crate::spec::$family::Family> for $type {
            #[inline]
            fn cache(&self) -> &$crate::query::Cache {
                let $this = self;
                &$cache
            }

            fn read(&self, param: &'static $crate::spec::Param) -> $crate::Result<$crate::spec::Value> {
                let $this = self;
                // SAFETY: `self` keeps its handles live, and `live` passes valid pointers.
                unsafe { $crate::query::ask!($driver, param, $function($($object),+)) }
            }

            $(fn parent<O: $crate::query::Adopt>(&self) -> Option<O> {
                let $this = self;
                $parent
            })?
        }
    };
}

/// Adopts the context of another's object, and takes a reference to the object, as a
/// `Result<(Owned, Context)>`. Needs an `unsafe` block.
macro_rules! adopt {
    ($raw:expr, $what:literal, $family:ident, $get_info:ident, $retain:ident, $release:ident) => {
        $crate::loader::non_null($raw, $what).and_then(|handle| {
            let context: $crate::spec::Handle =
                $crate::query::ask_stranger!($crate::spec::$family::CONTEXT, $get_info(handle))?;
            let context = $crate::Context::from_raw(context.as_raw())?;
            Ok(($crate::loader::retain!(context.driver(), $retain(handle), $release)?, context))
        })
    };
}

pub(crate) use {adopt, answers};
