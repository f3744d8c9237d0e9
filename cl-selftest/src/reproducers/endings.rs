//! Processes and threads that end while the driver is in use. These fail after they have returned.

use super::rig::{Outcome, Rig, SOURCE, Stop, require, unique_source};
use cl_info::{ErrorKind, Program};
use std::cell::Cell;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

type Action = Box<dyn FnOnce() + Send>;

/// Each process ends at another stage of the driver's work.
fn pause(rig: &Rig) {
    thread::sleep(Duration::from_millis([5, 20, 60][rig.process.index % 3]));
}

pub fn exit_with_launch_pending(rig: &Rig) -> Outcome {
    let put = rig.build(&unique_source())?.kernel("put")?;
    // SAFETY: the buffer has the one element.
    unsafe { rig.launch(&put, (&rig.counting(1)?,)) }?;
    rig.queue.flush()?;
    std::mem::forget(rig.clone());
    pause(rig);
    Ok(())
}

pub fn exit_while_thread_builds(rig: &Rig) -> Outcome {
    rig.build(SOURCE)?;
    let context = rig.context.clone();
    // A build may fail once the exit has begun.
    thread::spawn(move || while Program::from_source(&context, &unique_source(), "").is_ok() {});
    pause(rig);
    Ok(())
}

static LAST_ACTION: Mutex<Option<Action>> = Mutex::new(None);

/// To be called before the driver is loaded. The handler then runs after the driver's own, as the
/// destructor of a C++ global does.
pub fn add_exit_handler() {
    extern "C" fn handler() {
        let action = LAST_ACTION.lock().unwrap().take();
        action.into_iter().for_each(|action| action());
    }
    // SAFETY: the function is part of the program.
    assert_eq!(unsafe { libc::atexit(handler) }, 0);
}

/// The driver may refuse `work`, or do it. The main thread's thread-local values are gone by then, so
/// it has a thread of its own.
fn after_exit(work: impl FnOnce() -> Outcome + Send + 'static) -> Outcome {
    require(cfg!(unix), "Rust runs no exit handler of a program on this system")?;
    let (start, started) = mpsc::channel::<()>();
    let worker = thread::spawn(move || drop(started.recv().map(|()| work())));
    *LAST_ACTION.lock().unwrap() = Some(Box::new(move || {
        start.send(()).unwrap();
        worker.join().unwrap();
    }));
    Ok(())
}

pub fn build_after_exit(rig: &Rig) -> Outcome {
    rig.build(&unique_source())?;
    let rig = rig.clone();
    after_exit(move || rig.build(&unique_source()).map(drop))
}

pub fn launch_after_exit(rig: &Rig) -> Outcome {
    let (add, buffer) = (rig.kernel("add")?, rig.counting(1)?);
    let rig = rig.clone();
    let add_seven = move |expected: u32| {
        // SAFETY: the buffer has the one element.
        unsafe { rig.launch(&add, (&buffer, 7_u32)) }?;
        assert_eq!(buffer.to_vec(&rig.queue)?, [expected]);
        Ok(())
    };
    add_seven(7)?;
    after_exit(move || add_seven(14))
}

pub fn launch_as_thread_ends(rig: &Rig) -> Outcome {
    struct RunOnDrop(Option<Action>);
    impl Drop for RunOnDrop {
        fn drop(&mut self) {
            self.0.take().into_iter().for_each(|action| action());
        }
    }
    thread_local!(static SLOT: Cell<RunOnDrop> = const { Cell::new(RunOnDrop(None)) });

    let program = rig.build(SOURCE)?;
    for round in 1..20_u32 {
        let (add, buffer, queue) = (program.kernel("add")?, rig.counting(1)?, rig.second_queue()?);
        let (sender, outcomes) = mpsc::channel();
        let add_round = move || {
            // SAFETY: the buffer has the one element.
            unsafe { add.launch(&queue, 1, (&buffer, round)) }?;
            buffer.to_vec(&queue)
        };
        let work = move || {
            // The slot is older than the thread's first call, and so outlives the driver's own values.
            SLOT.set(RunOnDrop(None));
            add_round()?;
            SLOT.set(RunOnDrop(Some(Box::new(move || drop(sender.send(add_round()))))));
            Ok::<_, Stop>(())
        };
        thread::spawn(work).join().unwrap()?;
        match outcomes.recv().unwrap() {
            Err(refusal) if refusal.kind() == ErrorKind::InvalidArgument => {}
            seen => assert_eq!(seen?, [2 * round]),
        }
    }
    Ok(())
}
