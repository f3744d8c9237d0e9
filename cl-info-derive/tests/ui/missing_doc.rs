include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    #[cl(CL_DEVICE_NAME: char[])]
    name: String,
}

fn main() {}
