//! How long the host is held up by making a buffer and enqueueing a launch on it, while an earlier
//! kernel fills the device.

use crate::Result;
use crate::everyday::{ITEMS, SIZES};
use crate::libraries::{C, Library, Ours};
use crate::measure::{Timer, batch, row};
use cl_info::{Buffer, Context, Device, Program, Queue};
use std::time::Duration;

const SOURCE: &str = "
kernel void occupy(uint steps, global float* result) {
    float x = result[0];
    for (uint step = 0; step < steps; step++) x = x * x + 1;
    if (x == 3) result[1] = x;
}";

const SHORTEST_KERNEL: Duration = Duration::from_millis(10);
/// For the kernel to begin.
const HEAD_START: Duration = Duration::from_micros(200);

fn timer<'a, L: Library>(
    library: &'a L,
    call: &'a str,
    host: &'a [u32],
    occupy: &'a dyn Fn(),
) -> Timer<'a> {
    Box::new(move || {
        occupy();
        let mut made = None;
        let sample = batch(1, |_| {
            let buffer = made.insert(match call {
                "zeros" => library.zeros(host.len()),
                "from_slice" => library.copy_of(host),
                _ => library.temporary(host.len()),
            });
            library.launch(buffer, buffer, ITEMS);
        });
        library.finish();
        sample
    })
}

pub fn run(device: &Device) -> Result {
    let context = Context::new(device)?;
    let queue = Queue::builder(&context, device).build()?;
    let (c, ours) = (C(Ours::new(&context, &queue)?), Ours::new(&context, &queue)?);
    let kernel = Program::from_source(&context, SOURCE, "")?.kernel("occupy")?;
    let (result, items) =
        (Buffer::<f32>::zeros(&context, 2)?, 8192 * device.max_compute_units()? as usize);
    // SAFETY: the buffer has the two elements.
    let launch = |steps: u32| unsafe { kernel.launch(&queue, items, (steps, &result)) }.unwrap();
    let seconds = |steps| batch(1, |_| (launch(steps), ours.finish())).seconds;
    // The first launch may compile.
    seconds(1);
    let is_long = |steps: &u32| seconds(*steps) >= SHORTEST_KERNEL.as_secs_f64();
    let steps = (0..32).map(|bits| 1 << bits).find(is_long).ok_or("the kernel takes no time")?;
    let occupy = || {
        ours.pool.clear();
        launch(steps);
        queue.flush().unwrap();
        std::thread::sleep(HEAD_START);
    };
    for call in ["zeros", "from_slice", "temporary"] {
        println!("\n{call}, behind a kernel of {:.0} ms", 1e3 * seconds(steps));
        for (size, bytes, ..) in &SIZES[1..4] {
            let host = &vec![1_u32; bytes / 4];
            let timers = vec![
                ("C", timer(&c, call, host, &occupy)),
                ("cl-info", timer(&ours, call, host, &occupy)),
            ];
            row(size, 15, timers);
        }
    }
    Ok(())
}
