//! Where a platform's or device's answers come from: a driver, or a recording.

use super::{live, refusal};
use crate::loader::Presence;
use crate::spec::{Handle, Param, Status, Value};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::ffi::c_void;

/// `clGetPlatformInfo` or `clGetDeviceInfo`.
type GetInfo = unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32;

pub(crate) enum Source {
    /// The handle stays valid as long as this does, and the function is the one for its kind.
    Live(Handle, GetInfo),
    Recorded(Record),
}

/// All that was recorded of one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    /// By place in the family's table.
    pub answers: BTreeMap<usize, Recorded>,
    /// A missing answer means "not recorded", not "unsupported".
    pub partial: bool,
    /// For a device, how many stand before it in its profile.
    pub position: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recorded {
    pub outcome: Result<Value, Fault>,
    /// The driver's bytes, where encoding the value would not give them.
    pub raw: Option<Vec<u8>>,
}

/// A recorded error. Its status is success where the driver's answer could not be read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub status: Status,
    pub message: String,
}

impl Source {
    /// The answer to `param`. A live driver's bytes are also shown to `witness`.
    pub(crate) fn read(
        &self,
        param: &'static Param,
        promise: &dyn Fn() -> Option<String>,
        witness: &mut dyn FnMut(&[u8]),
    ) -> Result<Value> {
        match self {
            Self::Live(handle, function) => {
                let _presence = Presence::begin();
                let mut get_info = |name, size, buffer, size_out| {
                    // SAFETY: the handle is valid for this function, and so are the pointers.
                    unsafe { function(handle.as_raw(), name, size, buffer, size_out) }
                };
                let mut read = |bytes: &[u8]| {
                    witness(bytes);
                    live::decode(param, bytes)
                };
                // SAFETY: the function is the driver's.
                unsafe { live::bytes(param, &mut get_info, promise, &mut read) }
            }
            Self::Recorded(record) => match record.answers.get(&param.index) {
                Some(recorded) => {
                    recorded.outcome.clone().map_err(|fault| fault.into_error(param, promise))
                }
                None if record.partial => {
                    let message = format!("{} is not recorded in this partial profile", param.name);
                    Err(Error::new(ErrorKind::NotRecorded, message).with_param(param))
                }
                None => Err(refusal::unsupported(param).with_status(Status::INVALID_VALUE)),
            },
        }
    }

    #[inline]
    pub(crate) fn handle(&self) -> *mut c_void {
        match self {
            Self::Live(handle, _) => handle.as_raw(),
            Self::Recorded(_) => std::ptr::null_mut(),
        }
    }
}

impl Fault {
    fn into_error(self, param: &'static Param, promise: &dyn Fn() -> Option<String>) -> Error {
        if self.status == Status::SUCCESS {
            return Error::new(ErrorKind::BadAnswer, self.message).with_param(param);
        }
        let as_live = refusal::refused(param, self.status, promise);
        Error::new(as_live.kind(), self.message).with_status(self.status).with_param(param)
    }
}
