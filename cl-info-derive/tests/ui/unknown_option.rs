include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_NAME: char[], requires = "cl_khr_name")]
    name: String,
}

fn main() {}
