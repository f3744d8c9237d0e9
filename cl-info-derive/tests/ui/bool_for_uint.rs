include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_MAX_COMPUTE_UNITS: cl_uint)]
    max_compute_units: bool,
}

fn main() {}
