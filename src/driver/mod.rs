//! The driver's side of `clGet*Info`, for people who write OpenCL drivers.
//!
//! 1. Set typed answers, or closures for those that are live or costly. A wrong type does not compile.
//! 2. Ask what the version that you claim still requires.
//! 3. Forward the C call.
//!
//! ```
//! use cl_info::driver::Answers;
//! use cl_info::spec::{Version, device};
//!
//! let answers = Answers::builder()
//!     .set(device::NAME, "Example".to_owned())
//!     .set(device::MAX_COMPUTE_UNITS, 8)
//!     .live(device::AVAILABLE, || true)
//!     .build()?;
//!
//! assert!(answers.missing(Version::new(1, 2, 0)).contains(&device::VENDOR.param()));
//!
//! let (mut units, mut size) = (0_u32, 0);
//! // SAFETY: `units` has the 4 bytes that the call is told of.
//! let status = unsafe { answers.get_info(0x1002, 4, (&raw mut units).cast(), &mut size) };
//! assert_eq!((status, units, size), (0, 8, 4));
//! # Ok::<(), cl_info::Error>(())
//! ```
//!
//! `examples/minimal_driver.rs` is a whole driver that a loader accepts.

mod builder;
mod given;
mod prepared;
mod rules;

pub use builder::AnswersBuilder;
#[cfg(feature = "profile")]
pub(crate) use given::Given;

use crate::spec::{ContextProperties, Family, Param, Status, Version};
use crate::{DeviceInfo, query};
use cl_core::Shape;
use prepared::PreparedAnswer;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// One object's answers to the parameters of the family `F`, such as [`device::Family`](crate::spec::device::Family).
///
/// A lookup is a generated `match`, and fixed answers and live scalars are served with no allocation. A
/// query ends in one of these ways:
///
/// | Case | Status | Buffer | Size |
/// |---|---|---|---|
/// | Unknown or unanswered parameter | `CL_INVALID_VALUE` | untouched | untouched |
/// | Null buffer | success | | written |
/// | Buffer too small | `CL_INVALID_VALUE` | untouched | untouched |
/// | Empty answer | success | untouched | 0 |
/// | Otherwise | success | the answer; the rest untouched | written, counting a string's NUL |
pub struct Answers<F> {
    /// One for each parameter, in the family's order.
    prepared: Box<[PreparedAnswer]>,
    extensions: crate::spec::Extensions,
    family: PhantomData<fn() -> F>,
}

impl<F: Family> Answers<F> {
    /// Starts with no answers.
    pub fn builder() -> AnswersBuilder<F> {
        AnswersBuilder::new()
    }

    /// Answers a `clGet*Info` call, given its last four arguments, and returns its status.
    ///
    /// An unknown parameter or a buffer too small gives `CL_INVALID_VALUE` and writes nothing. With a
    /// null `value`, only the size is written. A closure that panics gives `CL_OUT_OF_RESOURCES`.
    /// String pointers in an answer stay valid as long as `self`.
    ///
    /// # Safety
    /// `value` is null or can take `size` bytes, `size_out` is null or can take a `usize`, and the two
    /// do not overlap.
    #[inline]
    pub unsafe fn get_info(
        &self,
        param: u32,
        size: usize,
        value: *mut c_void,
        size_out: *mut usize,
    ) -> i32 {
        match F::index_of(param).and_then(|index| self.prepared.get(index)) {
            // SAFETY: passed on from the caller.
            Some(PreparedAnswer::Bytes(bytes)) => unsafe { give(bytes, size, value, size_out) },
            Some(other) => {
                // SAFETY: passed on from the caller.
                other.answer(size, &move |bytes| unsafe { give(bytes, size, value, size_out) })
            }
            None => Status::INVALID_VALUE.raw(),
        }
    }

    /// The parameters that `version` or the listed extensions require, and that have no answer.
    pub fn missing(&self, version: Version) -> Vec<&'static Param> {
        let refused = F::PARAMS
            .iter()
            .zip(&self.prepared)
            .filter(|(_, answer)| matches!(answer, PreparedAnswer::Refusal(_)));
        let promised =
            |param: &&Param| query::promise(param, Some(version), Some(&self.extensions)).is_some();
        refused.map(|(param, _)| param).filter(promised).collect()
    }
}

/// Hands `bytes` to a C caller, and returns the call's status.
///
/// # Safety
/// As for [`Answers::get_info`].
#[inline]
unsafe fn give(bytes: &[u8], size: usize, value: *mut c_void, size_out: *mut usize) -> i32 {
    // SAFETY: the two have one layout, and this slice is only read.
    let bytes = unsafe { &*(std::ptr::from_ref(bytes) as *const [MaybeUninit<u8>]) };
    // SAFETY: the caller vouches for `size` bytes, and the slice is no longer.
    let buffer = (!value.is_null()).then(|| unsafe {
        std::slice::from_raw_parts_mut(value.cast::<MaybeUninit<u8>>(), size.min(bytes.len()))
    });
    // SAFETY: the caller vouches for the pointer, and `MaybeUninit` asks nothing of what is there.
    let size_out = unsafe { size_out.cast::<MaybeUninit<usize>>().as_mut() };
    cl_core::protocol::answer(bytes, buffer, size_out)
}

impl<F: Family> std::fmt::Debug for Answers<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let answered = F::PARAMS
            .iter()
            .zip(&self.prepared)
            .filter(|(_, answer)| !matches!(answer, PreparedAnswer::Refusal(_)));
        f.debug_set().entries(answered.map(|(param, _)| param)).finish()
    }
}

/// Whether `device` can make a queue with these keys and values.
///
/// An error's [`status`](crate::Error::status) is the one that a driver should return.
pub fn check_queue_properties(device: &DeviceInfo, pairs: &[(u64, u64)]) -> crate::Result<()> {
    crate::queue::check_list(device, pairs)
        .map_err(|objection| objection.error.with_status(objection.status))
}

/// Whether `device` can be in a context with these keys and values. Handles are not checked.
///
/// An error's [`status`](crate::Error::status) is the one that a driver should return.
pub fn check_context_properties(device: &DeviceInfo, pairs: &[(u64, u64)]) -> crate::Result<()> {
    crate::context::check_list(device, pairs)
        .and_then(|()| pairs.iter().try_for_each(|&(key, value)| check_context_value(key, value)))
        .map_err(|error| error.with_status(Status::INVALID_PROPERTY))
}

fn check_context_value(key: u64, value: u64) -> crate::Result<()> {
    let Some(row) = ContextProperties::ROWS.iter().find(|row| row.number == key) else {
        return Ok(());
    };
    let is_valid = match row.shape {
        Shape::Bool => value <= 1,
        Shape::Enum(names) => names.name_of(value.into()).is_some(),
        Shape::Flags(names) => {
            names.entries.iter().fold(i128::from(value), |rest, flag| rest & !flag.1) == 0
        }
        _ => true,
    };
    match is_valid {
        true => Ok(()),
        false => Err(crate::Error::invalid(format!("{value:#x} is no value of {}", row.name))),
    }
}
