//! One parameter's answer, ready to serve.

use super::given::{Given, Source};
use crate::spec::{Param, Status, Value};
use cl_core::{Layout, Shape};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

/// Hands bytes to the caller, and returns the call's status.
type Give<'a> = &'a dyn Fn(&[u8]) -> i32;

/// Takes the size of the caller's buffer.
type Compute = Box<dyn Fn(usize, Give<'_>) -> i32 + Send + Sync>;

/// A closure failed, or gave a value that C cannot hold.
const FAILED: Status = Status::OUT_OF_RESOURCES;

pub(super) enum PreparedAnswer {
    Bytes(Box<[u8]>),
    Refusal(Status),
    Computed(Compute),
}

impl PreparedAnswer {
    pub(super) fn new(param: &'static Param, given: Given) -> Result<Self, String> {
        Ok(match given {
            Given::Value(value) => Self::encoded(param, &value)?,
            Given::Bytes(bytes) => Self::Bytes(bytes.into()),
            Given::Refusal(status) => Self::Refusal(status),
            Given::Live(source) if param.shape != Shape::Strings => Self::live(param, source),
            Given::Live(source) | Given::Lazy(source) => {
                let once = OnceLock::new();
                Self::Computed(Box::new(move |size, give| {
                    once.get_or_init(|| {
                        Self::encoded(param, &source()).unwrap_or(Self::Refusal(FAILED))
                    })
                    .answer(size, give)
                }))
            }
        })
    }

    pub(super) fn answer(&self, size: usize, give: Give<'_>) -> i32 {
        match self {
            Self::Bytes(bytes) => give(bytes),
            Self::Refusal(status) => status.raw(),
            // The caller is C, which a panic must not reach.
            Self::Computed(compute) => {
                catch_unwind(AssertUnwindSafe(|| compute(size, give))).unwrap_or(FAILED.raw())
            }
        }
    }

    fn encoded(param: &Param, value: &Value) -> Result<Self, String> {
        let bytes = cl_core::encode(&param.shape, value, Layout::HOST)?;
        if param.shape != Shape::Strings {
            return Ok(Self::Bytes(bytes.into()));
        }
        let strings = bytes.split_inclusive(|&byte| byte == 0);
        let pointers: Vec<u8> =
            strings.flat_map(|string| string.as_ptr().expose_provenance().to_ne_bytes()).collect();
        Ok(Self::Computed(Box::new(move |_, give| {
            // The closure owns the strings, so the pointers hold as long as the table does.
            let _kept = &bytes;
            give(&pointers)
        })))
    }

    fn live(param: &'static Param, source: Source) -> Self {
        Self::Computed(Box::new(move |size, give| {
            let value = source();
            if !param.shape.is_scalar() {
                return Self::encoded(param, &value)
                    .map_or(FAILED.raw(), |encoded| encoded.answer(size, give));
            }
            // A scalar comes in one piece, which needs no buffer.
            let mut status = FAILED.raw();
            let encoded = cl_core::encode_with(&param.shape, &value, Layout::HOST, &mut |bytes| {
                status = give(bytes)
            });
            encoded.map_or(FAILED.raw(), |()| status)
        }))
    }
}
