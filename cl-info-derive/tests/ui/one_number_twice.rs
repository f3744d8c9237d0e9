include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_IL_VERSION: char[])]
    il_version: String,
    /// An answer.
    #[cl(CL_DEVICE_IL_VERSION_KHR: char[])]
    il_version_khr: String,
}

fn main() {}
