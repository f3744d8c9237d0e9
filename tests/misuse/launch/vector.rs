use cl_info::*;

pub unsafe fn run(kernel: &Kernel, queue: &Queue, x: Vec<f32>) {
    let _ = unsafe { kernel.launch(queue, 1, &(x,)) };
}

fn main() {}
