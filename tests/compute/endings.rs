//! Processes and threads that end while the driver is in use.

#[cfg(target_os = "linux")]
#[path = "endings/handlers.rs"]
mod handlers;

use crate::*;
use cl_info::event::UserEvent;
use std::cell::Cell;
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// The source differs each time, so that a driver that compiles at the launch is busy at the exit.
#[test]
fn a_process_may_end_with_a_launch_pending() -> Outcome {
    if !child::is_child() {
        for (pause, drops) in ["0", "5", "20", "60"].into_iter().zip(["", "1"].into_iter().cycle())
        {
            child::rerun(None, &[("PAUSE", pause.as_ref()), ("DROPS", drops.as_ref())]);
        }
        return Ok(());
    }
    let rig = Rig::new();
    let unique = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
    let kernel = rig.kernel(&format!("kernel void k(global uint* x) {{ x[0] = {unique}; }}"), "k");
    // SAFETY: the buffer has that element.
    unsafe { kernel.launch(&rig.queue, 1, (&rig.counting(1),)) }?;
    rig.queue.flush()?;
    if std::env::var("DROPS").unwrap().is_empty() {
        std::mem::forget(rig.queue.clone());
    }
    std::thread::sleep(Duration::from_millis(std::env::var("PAUSE").unwrap().parse().unwrap()));
    Ok(())
}

#[test]
fn a_process_may_end_while_other_threads_work_and_build() -> Outcome {
    if !child::is_child() {
        (0..3).for_each(|_| drop(child::rerun(None, &[])));
        return Ok(());
    }
    let (rig, (sender, rounds)) = (Rig::new(), mpsc::channel());
    let kernel = Arc::new(rig.kernel("kernel void k(global uint* x) { x[0] = 7; }", "k"));
    for _ in 0..2 {
        let (context, queue) = (rig.context.clone(), rig.second_queue());
        let (kernel, sender) = (kernel.clone(), sender.clone());
        std::thread::spawn(move || {
            loop {
                let buffer = Buffer::<u32>::zeros(&context, 100_000).unwrap();
                // SAFETY: the buffer has that element.
                unsafe { kernel.launch(&queue, 1, (&buffer,)) }.unwrap();
                let _ = sender.send(buffer.map(&queue, ..).unwrap()[0]);
            }
        });
    }
    assert!(rounds.iter().take(10).all(|seen| seen == 7));
    let context = rig.context.clone();
    std::thread::spawn(move || {
        loop {
            let unique = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
            let source = format!("kernel void k(global uint* x) {{ x[0] = {unique}; }}");
            Program::from_source(&context, &source, "").unwrap();
        }
    });
    std::thread::sleep(Duration::from_millis(10));
    Ok(())
}

#[test]
fn a_process_may_end_while_another_thread_starts_the_driver() {
    if !child::is_child() {
        for pause in ["5", "15", "30", "50", "80"] {
            child::rerun(None, &[("PAUSE", pause.as_ref())]);
        }
        return;
    }
    std::thread::spawn(|| drop(Rig::new()));
    std::thread::sleep(Duration::from_millis(std::env::var("PAUSE").unwrap().parse().unwrap()));
}

/// The slot is older than the thread's first call, so it outlives the driver's thread-local values.
#[test]
fn a_thread_local_value_may_use_and_drop_objects_as_its_thread_ends() -> Outcome {
    struct RunOnDrop(Option<Box<dyn FnOnce()>>);
    impl Drop for RunOnDrop {
        fn drop(&mut self) {
            self.0.take().unwrap()();
        }
    }
    thread_local!(static SLOT: Cell<Option<RunOnDrop>> = const { Cell::new(None) });

    let rig = Rig::new();
    let set = Arc::new(rig.kernel("kernel void set(global uint* x, uint a) { *x = a; }", "set"));
    for round in 0..20_u32 {
        let (gate, (sender, outcomes)) = (UserEvent::new(&rig.context)?, mpsc::channel());
        let gated = rig.counting(1);
        gated.fill(rig.queue.after(&[&gate]), .., 7)?;
        let (set, queue, buffer) = (set.clone(), rig.second_queue(), rig.counting(1));
        let kept = buffer.clone();
        let work = move || {
            SLOT.set(None);
            queue.finish().unwrap();
            SLOT.set(Some(RunOnDrop(Some(Box::new(move || {
                let _ = buffer.flags();
                // SAFETY: the buffer has that element.
                let launched = unsafe { set.launch(&queue, 1, (&buffer, round)) };
                sender.send(launched.and_then(|()| buffer.to_vec(&queue))).unwrap();
                drop(gate);
            })))));
        };
        std::thread::spawn(work).join().unwrap();
        match outcomes.recv().unwrap() {
            Ok(seen) => assert_eq!(seen, [round]),
            Err(error) => {
                assert_eq!(rig.device.platform()?.name()?, "Oclgrind");
                assert!(error.to_string().contains("before the thread ends"), "{error}");
            }
        }
        assert_eq!(gated.to_vec(&rig.queue)?, [7]);
        assert_eq!(kept.flags()?, gated.flags()?);
    }
    Ok(())
}
