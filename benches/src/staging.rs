//! What other limits on staging give, for choosing them on a new machine.

use crate::Result;
use crate::measure::{Timer, batch, row};
use cl_info::memory::Staging;
use cl_info::{Buffer, Context, Device, Queue};
use std::cell::RefCell;

/// Threads, and KiB in a chunk.
const SHAPES: [(usize, usize); 6] =
    [(2, 2048), (4, 2048), (8, 1024), (8, 2048), (12, 1024), (12, 2048)];

pub fn run(device: &Device) -> Result {
    let context = Context::new(device)?;
    let queue = &Queue::builder(&context, device).build()?;
    let (buffer, host) =
        (&Buffer::<u8>::zeros(&context, 512 << 20)?, &RefCell::new(vec![1_u8; 512 << 20]));
    let shapes = SHAPES.map(|(threads, chunk)| {
        (
            threads,
            chunk,
            Staging::default().forced().threads(threads).memory((2 * threads * chunk) << 10),
        )
    });
    for writes in [true, false] {
        println!(
            "\n{}: the time for 2 MiB, and the others against that",
            if writes { "write" } else { "read" }
        );
        for (threads, chunk, settings) in [(0, 0, Staging::OFF)].into_iter().chain(shapes) {
            context.set_staging(settings);
            let timer = |mebibytes: usize| -> Timer<'_> {
                let range = ..mebibytes << 20;
                let call = move |_| match writes {
                    true => buffer.write(queue, 0, &host.borrow()[range]).unwrap(),
                    false => buffer.read(queue, 0, &mut host.borrow_mut()[range]).unwrap(),
                };
                Box::new(move || batch(1, call))
            };
            let timers = [("2", 2), ("4", 4), ("8", 8), ("16", 16), ("64", 64), ("512", 512)]
                .map(|(name, size)| (name, timer(size)));
            row(&format!("{threads} × {chunk} KiB"), 5, timers.into());
        }
    }
    Ok(())
}
