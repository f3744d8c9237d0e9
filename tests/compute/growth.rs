//! What the library keeps for the program's sake is bounded.

use crate::*;
use cl_info::event::UserEvent;

#[test]
#[cfg(target_os = "linux")]
fn memory_that_is_slow_to_drop_takes_few_threads() -> Outcome {
    use crate::tracked::Tracked;
    use std::ops::{Deref, DerefMut};
    use std::sync::Arc;

    static OWNER: Mutex<()> = Mutex::new(());
    /// It is given back to a library that is busy.
    struct Frame(Tracked);
    impl Deref for Frame {
        type Target = [u8];
        fn deref(&self) -> &[u8] {
            &self.0
        }
    }
    impl DerefMut for Frame {
        fn deref_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
    }
    impl Drop for Frame {
        fn drop(&mut self) {
            drop(OWNER.lock());
        }
    }

    let (rig, token) = (Rig::new(), Arc::new(()));
    let (busy, gate) = (OWNER.lock(), UserEvent::new(&rig.context)?);
    for _ in 0..100 {
        let buffer = Buffer::builder(&rig.context).over(Frame(Tracked::new(&[0; 256], &token)))?;
        buffer.fill(rig.queue.after(&[&gate]), .., 1)?;
    }
    gate.complete()?;
    rig.queue.finish()?;
    eventually("frames are being dropped", || threads_named("cl-info dropper") > 0);
    // Tasks are still woken.
    pollster::block_on(rig.counting(1).fill(&rig.queue, .., 1)?.into_future())?;
    assert!(threads_named("cl-info dropper") <= 4);
    drop(busy);
    eventually("all are dropped", || {
        rig.let_free_commands_end().is_ok() && Arc::strong_count(&token) == 1
    });
    eventually("the threads end", || threads_named("cl-info dropper") == 0);
    Ok(())
}

#[test]
fn a_sliding_window_of_sub_buffers_keeps_few() -> Outcome {
    const WINDOWS: usize = 200;
    // On any driver, this takes NVIDIA's way.
    if !child::is_child() {
        child::rerun(None, &[("CL_INFO_QUIRKS", "+overlapping-sub-buffers-are-tied".as_ref())]);
    }
    let rig = Rig::new();
    let add = rig.kernel("kernel void add(global uint* x) { *x += 1; }", "add");
    let (step, whole) =
        (rig.step(), Buffer::<u32>::zeros(&rig.context, (WINDOWS + 1) * rig.step())?);
    let mut previous = whole.sub_buffer(..2 * step)?;
    for at in 1..WINDOWS {
        let window = whole.sub_buffer(at * step..(at + 2) * step)?;
        rig.run(&add, 1, (&previous,))?;
        rig.run(&add, 1, (&window,))?;
        // Each sub-buffer that the driver has refers to the buffer, on the drivers that count them.
        assert!(whole.reference_count()? < 60);
        previous = window;
    }
    let firsts = Vec::from_iter(whole.to_vec(&rig.queue)?.into_iter().step_by(step));
    assert_eq!(firsts, [vec![1], vec![2; WINDOWS - 2], vec![1, 0]].concat());
    Ok(())
}

#[test]
fn launches_that_are_never_waited_for_leave_no_trail() -> Outcome {
    let rig = Rig::new();
    let add = rig.kernel("kernel void add(global uint* x) { *x += 1; }", "add");
    let (step, whole) = (rig.step(), Buffer::<u32>::zeros(&rig.context, 16 * rig.step())?);
    let parts =
        (0..16).map(|at| whole.sub_buffer(at * step..=at * step)).collect::<Result<Vec<_>, _>>()?;
    let before = leaks::bytes_in_use();
    for _ in 0..10 {
        for part in parts.iter().cycle().take(16 * 20) {
            // SAFETY: each has the one element.
            unsafe { add.launch(&rig.queue, 1, (part,)) }?;
        }
        // The launches end, and the library is not told.
        opencl3::command_queue::finish(rig.queue.as_raw()).unwrap();
    }
    // The last two batches may be kept, at about 200 bytes for a launch.
    assert!(leaks::bytes_in_use() - before < 160 << 10);
    assert_eq!(whole.to_vec(&rig.queue)?[15 * step], 200);
    Ok(())
}

#[test]
fn the_room_for_a_backlog_is_given_back() -> Outcome {
    if !device::driver_is(&["pocl", "intel"]) {
        skip("other drivers' workarounds keep lists of their own");
        return Ok(());
    }
    let rig = Rig::new();
    let (x, gate) = (rig.counting(1), UserEvent::new(&rig.context)?);
    let before = leaks::bytes_in_use();
    for _ in 0..1000 {
        x.fill(rig.queue.after(&[&gate]), .., 1)?;
    }
    gate.complete()?;
    rig.queue.finish()?;
    x.fill(&rig.queue, .., 2)?.wait()?;
    let kept = leaks::bytes_in_use() - before;
    assert!(kept < 8 << 10, "{kept} bytes");
    Ok(())
}
