include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_COLOUR: cl_uint)]
    colour: u32,
}

fn main() {}
