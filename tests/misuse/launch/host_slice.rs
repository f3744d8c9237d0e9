use cl_info::*;

pub unsafe fn run(kernel: &Kernel, queue: &Queue, x: &[f32]) {
    let _ = unsafe { kernel.launch(queue, 1, (2.0_f32, x)) };
}

fn main() {}
