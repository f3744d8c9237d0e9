include!("prelude.in");

/// Floating-point features.
#[flags(cl_device_fp_config, prefix = "CL_FP_")]
enum FpConfig {
    CL_FP_DENORM,
}

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_TYPE: cl_device_type)]
    device_type: FpConfig,
}

fn main() {}
