//! Exits that must not wait for nothing, and exit handlers that need other threads.
//!
//! A needless wait lasts ten seconds or more. An alarm ends the process before that.

use crate::*;
use cl_info::event::UserEvent;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

const SET: &str = "kernel void set(global uint* x) { x[0] = 7; }";

/// Runs the calling test again for each case. In such a run, it gives the case.
fn in_a_process_each(cases: &[&str]) -> Option<String> {
    if !child::is_child() {
        cases.iter().for_each(|case| drop(child::rerun(None, &[("CASE", case.as_ref())])));
    }
    std::env::var("CASE").ok().filter(|_| child::is_child())
}

/// Reports a skip on the strict driver, whose own exit handler stops other threads for good.
fn serves_threads_during_exit() -> bool {
    let is_strict = device::driver_is(&["strict"]);
    if is_strict {
        skip("the strict driver takes no call from another thread once the exit has begun");
    }
    !is_strict
}

fn must_end_soon() {
    // SAFETY: the signal only ends the process.
    unsafe { libc::alarm(9) };
}

/// Runs `handler` at the exit, before the handlers that exist now. A panic in it aborts.
fn at_exit(handler: impl FnOnce() + Send + 'static) {
    static HANDLERS: Mutex<Vec<Box<dyn FnOnce() + Send>>> = Mutex::new(Vec::new());
    extern "C" fn run_newest() {
        let newest = HANDLERS.lock().unwrap().pop().unwrap();
        newest();
    }
    HANDLERS.lock().unwrap().push(Box::new(handler));
    // SAFETY: the function is part of the program.
    assert_eq!(unsafe { libc::atexit(run_newest) }, 0);
}

/// Gives work that launches a kernel and checks its result. It has been done once.
fn checked_work(rig: &Rig) -> impl Fn() + Clone + Send + 'static {
    let kernel = Arc::new(rig.kernel(SET, "set"));
    let context = rig.context.clone();
    let queue = rig.second_queue();
    let work = move || {
        let buffer = Buffer::from_slice(&context, &[0_u32]).unwrap();
        // SAFETY: the buffer has that element.
        unsafe { kernel.launch(&queue, 1, (&buffer,)) }.unwrap();
        assert_eq!(buffer.to_vec(&queue).unwrap(), [7]);
    };
    work();
    work
}

/// Starts a thread that builds programs for ever, and returns once it has built one.
fn keep_building(context: Context) {
    let (sender, built) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let unique = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos();
            let source = format!("kernel void k(global uint* x) {{ x[0] = {unique}; }}");
            Program::from_source(&context, &source, "").unwrap();
            let _ = sender.send(());
        }
    });
    built.recv().unwrap();
}

#[test]
fn a_handler_may_wait_for_a_worker_that_uses_the_driver() {
    if !serves_threads_during_exit() {
        return;
    }
    let Some(case) = in_a_process_each(&["join", "channel", "poll", "join beside a builder"])
    else {
        return;
    };
    let rig = Rig::new();
    let work = checked_work(&rig);
    if case.ends_with("builder") {
        keep_building(rig.context.clone());
    }
    // The second handler meets an exit that has let a thread go on once before.
    for _ in 0..if case == "poll" { 1 } else { 2 } {
        let (stop, stopped) = mpsc::channel::<()>();
        let (report, reported) = mpsc::channel();
        let is_done = Arc::new(AtomicBool::new(false));
        let (work, has_worked) = (work.clone(), is_done.clone());
        let worker = std::thread::spawn(move || {
            let _ = stopped.recv();
            (0..50).for_each(|_| work());
            drop(work);
            has_worked.store(true, SeqCst);
            let _ = report.send(());
        });
        let case = case.clone();
        at_exit(move || {
            drop(stop);
            match case.as_str() {
                "channel" => reported.recv().unwrap(),
                "poll" => {
                    while !is_done.load(SeqCst) {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                }
                _ => worker.join().unwrap(),
            }
            assert!(is_done.load(SeqCst));
        });
    }
    must_end_soon();
}

/// As the destructor of a C++ global does, this handler runs after those of the driver.
#[test]
fn a_handler_that_is_older_than_the_driver_may_join_a_worker() {
    if !serves_threads_during_exit() || in_a_process_each(&[""]).is_none() {
        return;
    }
    let (stop, stopped) = mpsc::channel::<()>();
    let (give, given) = mpsc::channel::<(Context, Queue, Kernel, Buffer<u32>)>();
    let worker = std::thread::spawn(move || {
        let (context, queue, kernel, buffer) = given.recv().unwrap();
        let _ = stopped.recv();
        buffer.write(&queue, 0, &[1]).unwrap();
        assert_eq!(buffer.to_vec(&queue).unwrap(), [1]);
        // SAFETY: the buffer has that element.
        let launched = unsafe { kernel.launch(&queue, 1, (&buffer,)) };
        if device::works_around("launches-crash-after-exit") {
            refused(launched, "the process is ending");
        } else {
            assert_eq!(launched.and_then(|()| buffer.to_vec(&queue)).unwrap(), [7]);
        }
        refused(Program::from_source(&context, SET, ""), "the process is ending");
    });
    at_exit(move || {
        drop(stop);
        worker.join().unwrap();
    });
    let rig = Rig::new();
    let kernel = rig.kernel(SET, "set");
    let buffer = rig.counting(1);
    rig.run(&kernel, 1, (&buffer,)).unwrap();
    give.send((rig.context.clone(), rig.second_queue(), kernel, buffer)).unwrap();
    must_end_soon();
}

/// Threads of the library's do the copying, and the exit has stopped those too.
#[test]
fn a_handler_may_make_staged_transfers() {
    if in_a_process_each(&[""]).is_none() {
        return;
    }
    let rig = Rig::new();
    checked_work(&rig)();
    rig.context.set_staging(cl_info::memory::Staging::default().forced().memory(4096));
    let queue = rig.second_queue();
    let buffer = rig.counting(10_000);
    at_exit(move || {
        let written = buffer.write_async(&queue, 0, vec![3; 10_000]).unwrap().wait().unwrap();
        assert!(buffer.read_async(&queue, 0, vec![0; 10_000]).unwrap().wait().unwrap() == written);
    });
    must_end_soon();
}

/// The driver has been taken apart by then, so the builder must stay paused.
#[test]
fn a_slow_handler_lets_no_other_thread_into_the_driver() {
    let Some(case) = in_a_process_each(&["sleep", "join"]) else { return };
    let linger = || std::thread::sleep(Duration::from_secs(1));
    at_exit(move || match case.as_str() {
        "sleep" => linger(),
        _ => std::thread::spawn(linger).join().unwrap(),
    });
    keep_building(Rig::new().context.clone());
}

#[test]
fn the_exit_does_not_wait_for_what_cannot_end() -> Outcome {
    let cases = ["nothing", "launch", "launch and thread", "thread"];
    let Some(case) = in_a_process_each(&cases) else { return Ok(()) };
    let rig = Rig::new();
    checked_work(&rig)();
    let kernel = rig.kernel(SET, "set");
    let buffer = rig.counting(1);
    let gate = UserEvent::new(&rig.context)?;
    if case.contains("launch") {
        // SAFETY: the buffer has that element.
        unsafe { kernel.launch(rig.queue.after(&[&gate]), 1, (&buffer,)) }?;
    }
    if case.contains("thread") {
        let filled = buffer.fill(rig.queue.after(&[&gate]), .., 1)?;
        let (sender, started) = mpsc::channel();
        std::thread::spawn(move || sender.send(()).map(|()| filled.wait()));
        started.recv().unwrap();
        rig.let_free_commands_end()?;
    }
    std::mem::forget((gate, rig.queue.clone(), buffer, kernel));
    must_end_soon();
    Ok(())
}
