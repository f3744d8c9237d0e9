include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_NAME: char[])]
    title: String,
    /// An answer.
    #[cl(CL_DEVICE_PLATFORM: cl_platform_id)]
    platform: Context,
    /// An answer.
    #[cl(CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR: cl_uint, beta)]
    command_buffer_num_sync_devices_khr: u32,
}

fn main() {}
