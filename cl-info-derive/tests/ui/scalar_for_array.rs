include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_MAX_WORK_ITEM_SIZES: size_t[])]
    max_work_item_sizes: usize,
}

fn main() {}
