//! The calls that make and move memory, at each size: repeated, and first in a new process.

use crate::Result;
use crate::libraries::{C, Library, Ocl, Opencl3, Ours};
use crate::measure::{Sample, Timer, batch, child, row};
use crate::peers::Shared;
use cl_info::{Device, Environment, Pinned};
use std::cell::RefCell;
use std::ops::DerefMut;

pub const CHILD: &str = "first-call";

/// Each with its bytes, its rounds, and the calls in a round.
pub const SIZES: [(&str, usize, usize, usize); 5] = [
    ("4 KiB", 4 << 10, 401, 10),
    ("1 MiB", 1 << 20, 201, 4),
    ("16 MiB", 16 << 20, 61, 1),
    ("64 MiB", 64 << 20, 21, 1),
    ("512 MiB", 512 << 20, 7, 1),
];

const CALLS: [&str; 6] = ["zeros", "from_slice", "write", "read", "to_vec", "temporary"];

/// A launch of next to no work. NVIDIA's driver takes twice as long to enqueue a single item.
pub const ITEMS: usize = 64;
const UNAWAITED: usize = 50;

/// Prepares `call` on `host`, and gives what times it. A new buffer is launched on, since drivers
/// put off allocating it.
fn timer<'a, L: Library>(
    library: &'a L,
    call: &'a str,
    host: &'a RefCell<impl DerefMut<Target = [u32]>>,
    count: usize,
) -> Timer<'a> {
    let used = |buffer: L::Buffer| {
        library.launch(&buffer, &buffer, ITEMS);
        library.finish();
        buffer
    };
    let is_reused = matches!(call, "write" | "read" | "to_vec" | "launch");
    let len = host.borrow().len();
    let mut buffer = used(library.temporary(if is_reused { len } else { ITEMS }));
    if is_reused {
        // A kernel writes it, so that no transfer is made ahead of the first.
        library.launch(&buffer, &buffer, len);
        library.finish();
    }
    Box::new(move || {
        let (mut host, mut results) = (host.borrow_mut(), Vec::with_capacity(count));
        batch(count, |_| match call {
            "zeros" => drop(used(library.zeros(len))),
            "from_slice" => drop(used(library.copy_of(&host))),
            "temporary" => drop(used(library.temporary(len))),
            "launch" => {
                library.launch(&buffer, &buffer, ITEMS);
                library.finish();
            }
            "write" => {
                library.write(&mut buffer, &host);
                library.await_write();
            }
            "read" => library.read(&buffer, &mut host),
            _ => results.push(library.to_vec(&buffer, len)),
        })
    })
}

/// A temporary for each launch, as in a pipeline that waits only for its result.
fn unawaited(library: &impl Library, len: usize, reuses: bool) -> Timer<'_> {
    let reused = reuses.then(|| library.temporary(len));
    Box::new(move || {
        batch(UNAWAITED, |index| {
            let launch = |buffer: &_| library.launch(buffer, buffer, ITEMS);
            reused.as_ref().map_or_else(|| launch(&library.temporary(len)), launch);
            if index + 1 == UNAWAITED {
                library.finish();
            }
        })
    })
}

pub fn repeated(device: &Device) -> Result {
    let shared = Shared::new(device)?;
    let new = || Ours::new(&shared.context, &shared.queue);
    let (c, ours, opencl3, ocl) = (C(new()?), new()?, Opencl3::new(&shared)?, Ocl::new(&shared)?);
    // Staging is in use from here on, as in any program that has moved this much.
    ours.to_vec(&ours.zeros(16 << 20), 16 << 20);
    for call in CALLS {
        println!("\n{call}, repeated");
        for (size, bytes, rounds, count) in SIZES {
            // Where its pages lie changes a transfer's time, so all have the same memory.
            let host = &RefCell::new(vec![1_u32; bytes / 4]);
            let pinned =
                matches!(call, "write" | "read").then(|| Pinned::zeros(&shared.queue, bytes / 4));
            let pinned = pinned.transpose()?.map(RefCell::new);
            let mut timers = vec![
                ("C", timer(&c, call, host, count)),
                ("cl-info", timer(&ours, call, host, count)),
                ("opencl3", timer(&opencl3, call, host, count)),
                ("ocl", timer(&ocl, call, host, count)),
            ];
            if let Some(pinned) = &pinned {
                timers.push(("pinned C", timer(&c, call, pinned, count)));
                timers.push(("Pinned", timer(&ours, call, pinned, count)));
            }
            if call == "temporary" {
                timers.push(("C, one buffer reused", timer(&c, "launch", host, count)));
            }
            row(size, rounds, timers);
        }
    }
    println!("\ntemporary, {UNAWAITED} with one wait at the end");
    for (size, bytes, rounds, _) in &SIZES[..4] {
        ours.pool.clear();
        let timers = vec![
            ("C", unawaited(&c, bytes / 4, false)),
            ("cl-info", unawaited(&ours, bytes / 4, false)),
            ("C, one buffer reused", unawaited(&c, bytes / 4, true)),
        ];
        row(size, *rounds.min(&61), timers);
        println!("  {:14}the pool came to hold {} blocks", "", ours.pool.held() / bytes);
    }
    println!("\ntemporary, zeroed, repeated");
    for (size, bytes, rounds, count) in SIZES {
        let host = RefCell::new(vec![0; bytes / 4]);
        let pooled = |_| {
            let buffer = ours.pool.zeros(&ours.queue, bytes / 4).unwrap();
            ours.launch(&buffer, &buffer, ITEMS);
            ours.finish();
        };
        let pooled: Timer<'_> = Box::new(|| batch(count, pooled));
        row(size, rounds, vec![("C", timer(&c, "zeros", &host, count)), ("cl-info", pooled)]);
    }
    Ok(())
}

pub fn first(_: &Device) -> Result {
    for call in &CALLS[..5] {
        println!("\n{call}, a process's first");
        for (size, bytes, ..) in SIZES {
            let timer = |library| -> Timer<'_> {
                Box::new(move || child(&[CHILD, library, call, &bytes.to_string()]))
            };
            row(
                size,
                if bytes > 16 << 20 { 3 } else { 15 },
                vec![("C", timer("C")), ("cl-info", timer("cl-info"))],
            );
        }
    }
    Ok(())
}

/// Prints the seconds of one call.
pub fn first_call(library: &str, call: &str, bytes: usize) -> Result {
    let env = Environment::new()?;
    let (ours, host) =
        (Ours::new(env.context(), env.queue())?, &RefCell::new(vec![1_u32; bytes / 4]));
    let sample: Sample = if library == "C" {
        timer(&C(ours), call, host, 1)()
    } else {
        timer(&ours, call, host, 1)()
    };
    println!("{}", sample.seconds);
    Ok(())
}
