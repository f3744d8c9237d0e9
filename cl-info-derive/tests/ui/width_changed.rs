use cl_info_derive::params;

/// Headers in which a type has grown.
#[allow(non_camel_case_types)]
mod c {
    pub type cl_uint = u64;
    pub const CL_DEVICE_VENDOR_ID: u32 = 0x1001;
}

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_VENDOR_ID: cl_uint)]
    vendor_id: u32,
}

fn main() {}
