//! A plug-in that has its own copy of the library. `main.rs` is its host.

use cl_info::event::UserEvent;
use cl_info::memory::Aligned;
use cl_info::{Buffer, Context, Program, Queue, Result};
use std::pin::Pin;

fn context_and_queue() -> Result<(Context, Queue)> {
    let device = cl_info::test_device()?;
    let context = Context::new(&device)?;
    let queue = Queue::builder(&context, &device).build()?;
    Ok((context, queue))
}

/// Each function gives a number that its host checks. An error aborts.
fn checked(work: impl FnOnce(Context, Queue) -> Result<u32>) -> u32 {
    context_and_queue().and_then(|(context, queue)| work(context, queue)).unwrap()
}

/// Makes no call.
#[unsafe(no_mangle)]
pub extern "C" fn idle() -> u32 {
    1
}

/// Adds 1 to an element 200 times, and reads it after each launch.
#[unsafe(no_mangle)]
pub extern "C" fn launch() -> u32 {
    checked(|context, queue| {
        let source = "kernel void add(global uint* x) { x[get_global_id(0)] += 1; }";
        let kernel = Program::from_source(&context, source, "")?.kernel("add")?;
        let buffer = Buffer::<u32>::zeros(&context, 64)?;
        let mut seen = 0;
        for _ in 0..200 {
            // SAFETY: there is a work-item for each element.
            unsafe { kernel.launch(&queue, 64, (&buffer,)) }?;
            seen = buffer.to_vec(&queue)?[63];
        }
        Ok(seen)
    })
}

/// Awaits a fill with 7 that is pending at first. That leaves a thread of the library's running.
#[unsafe(no_mangle)]
pub extern "C" fn await_fill() -> u32 {
    checked(|context, queue| {
        let buffer = Buffer::<u32>::zeros(&context, 1)?;
        let gate = UserEvent::new(&context)?;
        let mut filled = buffer.fill(queue.after(&[&gate]), .., 7)?.into_future();
        let mut gate = Some(gate);
        pollster::block_on(std::future::poll_fn(|task| {
            let polled = Pin::new(&mut filled).poll(task);
            drop(gate.take());
            polled
        }))?;
        Ok(buffer.to_vec(&queue)?[0])
    })
}

/// Gives the driver memory that holds 9. The driver calls back when it has let go of it.
#[unsafe(no_mangle)]
pub extern "C" fn give_memory() -> u32 {
    checked(|context, queue| {
        let mut memory = Aligned::<u32>::zeros(1024)?;
        memory.fill(9);
        let buffer = Buffer::builder(&context).over(memory)?;
        Ok(buffer.to_vec(&queue)?[0])
    })
}

/// Leaves a thread that builds programs for ever, and gives 1 once it has built one.
#[unsafe(no_mangle)]
pub extern "C" fn keep_building() -> u32 {
    checked(|context, _| {
        let (sender, built) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            loop {
                let unique = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
                let source = format!("kernel void k(global uint* x) {{ x[0] = {unique}; }}");
                Program::from_source(&context, &source, "").unwrap();
                let _ = sender.send(1);
            }
        });
        Ok(built.recv().unwrap())
    })
}
