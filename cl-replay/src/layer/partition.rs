//! Sub-devices: parts of the host, with the profile's limits.

use super::next::call;
use super::session::session;
use super::violation::Site;
use crate::boundary::{self, Raw, lock};
use cl_info::Status;
use cl_info::spec::{PartitionScheme, device};
use opencl_sys as sys;
use std::collections::BTreeSet;
use std::sync::Mutex;

/// The addresses of all that were made. The driver knows which are still alive.
static SUB_DEVICES: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

pub fn is_sub_device(device: Raw) -> bool {
    lock(&SUB_DEVICES).contains(&device.addr())
}

/// Whether a sub-device's answer differs from its parent's.
pub fn describes(param: u32) -> bool {
    [
        sys::CL_DEVICE_MAX_COMPUTE_UNITS,
        sys::CL_DEVICE_PARENT_DEVICE,
        sys::CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
        sys::CL_DEVICE_PARTITION_TYPE,
        sys::CL_DEVICE_REFERENCE_COUNT,
    ]
    .contains(&param)
}

pub unsafe extern "C" fn create(
    parent: Raw,
    list: *const isize,
    room: u32,
    out: *mut Raw,
    count_out: *mut u32,
) -> i32 {
    boundary::status(|| {
        let (session, site) = (session()?, Site::of("clCreateSubDevices"));
        session.require_device(parent)?;
        // SAFETY: OpenCL requires null or a terminated list of the caller.
        let scheme =
            PartitionScheme::from_raw(*unsafe { list.as_ref() }.ok_or(Status::INVALID_VALUE)?);
        if !session.device.partition_properties().is_ok_and(|schemes| schemes.contains(&scheme)) {
            let asked = scheme.to_string();
            session.lacks(site, device::PARTITION_PROPERTIES, &asked, Status::INVALID_VALUE)?;
        }
        let mut count = 0;
        // SAFETY: the program's own list is passed on, and `count` is writable.
        unsafe { call!(clCreateSubDevices(parent, list, 0, std::ptr::null_mut(), &mut count)) }?;
        session.hold(site, &session.limits.sub_devices, count.into())?;
        // SAFETY: the program's own arguments are passed on, and the driver fills that many places.
        let made = unsafe {
            call!(clCreateSubDevices(parent, list, room, out, count_out))?;
            boundary::items(out, count.min(room))
        };
        lock(&SUB_DEVICES).extend(made.iter().map(|device| device.addr()));
        Ok(())
    })
}
