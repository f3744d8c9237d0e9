include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_MAX_SAMPLERS: cl_uint, min(16, since = "2.0"), min(8, since = "1.1"))]
    max_samplers: u32,
}

fn main() {}
