include!("prelude.in");

/// A device.
#[params(prefix = "CL_DEVICE_")]
struct Device {
    /// An answer.
    #[cl(CL_DEVICE_GLOBAL_MEM_SIZE: cl_ulong)]
    global_mem_size: usize,
}

fn main() {}
