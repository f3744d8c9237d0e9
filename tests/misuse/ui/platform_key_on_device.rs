use cl_info::{Device, spec::platform};

fn ask(device: &Device) {
    let _ = device.get(platform::NAME);
}

fn main() {}
