//! A failure is never hidden. Most of these need the strict driver, which fails on request.

use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::{Pool, Region, Staging};
use cl_info::spec::Status;
use std::panic::{AssertUnwindSafe, catch_unwind};
use strict::Strict;

const ADD: &str = "kernel void add(global const uint* from, global uint* to) { *to += *from; }";
const DAMAGED: &str = "no valid contents until it is written anew";

fn on_strict_driver(test: impl FnOnce(&Rig, Strict) -> Outcome) -> Outcome {
    let rig = Rig::new();
    match Strict::of(&rig.context) {
        Some(strict) => test(&rig, strict),
        None => {
            skip("only the strict driver fails on request");
            Ok(())
        }
    }
}

/// The one way to make a real driver fail the commands that wait for `gate`.
fn fail(gate: &UserEvent) {
    opencl3::event::set_user_event_status(gate.as_raw(), -5).unwrap();
}

fn launch_add(kernel: &Kernel, queue: &Queue, from: &Buffer<u32>, to: &Buffer<u32>) -> Outcome {
    // SAFETY: each buffer has the one element.
    unsafe { kernel.launch(queue, 1, (from, to)) }
}

#[test]
fn a_failed_command_is_reported_by_finish_and_by_its_bytes() -> Outcome {
    let rig = Rig::new();
    let (queue, x, gate) = (&rig.queue, rig.counting(4), UserEvent::new(&rig.context)?);
    let filled = x.fill(queue.after(&[&gate]), 1..3, 7)?;
    fail(&gate);
    fails(queue.finish(), ErrorKind::Driver, "failed with");
    // OpenCL lets a driver fail every later command of that queue, and rusticl 25 does.
    let is_lost = rig.device.platform_info().name()? == "rusticl" && queue.finish().is_err();
    let queue = &if is_lost { rig.second_queue() } else { queue.clone() };
    queue.finish()?;
    fails(filled.wait(), ErrorKind::Driver, "failed with");
    fails(queue.after(&[&filled]).marker(), ErrorKind::Driver, "an event to wait for");

    let other = &rig.second_queue();
    fails(x.to_vec(other), ErrorKind::Driver, DAMAGED);
    fails(x.read_async(queue, 1, vec![0]), ErrorKind::Driver, DAMAGED);
    fails(x.map(queue, 2..), ErrorKind::Driver, DAMAGED);
    fails(x.map_mut_async(queue, ..), ErrorKind::Driver, DAMAGED);
    assert_eq!(*x.map(queue, 3..)?, [3]);

    x.write(other, 1, &[10])?;
    fails(x.to_vec(queue), ErrorKind::Driver, DAMAGED);
    x.fill(queue, 2..3, 20)?;
    assert_eq!(x.to_vec(queue)?, [0, 10, 20, 3]);
    Ok(())
}

#[test]
fn awaiting_a_failed_command_gives_its_error() -> Outcome {
    let rig = Rig::new();
    let (x, gate) = (rig.counting(1), UserEvent::new(&rig.context)?);
    let reading = x.read_async(rig.queue.after(&[&gate]), 0, vec![9])?;
    fail(&gate);
    let failure = pollster::block_on(reading.into_future()).unwrap_err();
    assert_eq!(failure.error().kind(), ErrorKind::Driver);
    assert!(failure.into_host().is_some());
    Ok(())
}

#[test]
fn a_failure_that_only_the_wait_reports_does_not_lose_the_context() -> Outcome {
    on_strict_driver(|rig, strict| {
        let x = rig.counting(1);
        let filled = x.fill(&rig.queue, .., 7)?;
        opencl3::event::wait_for_events(&[filled.as_raw()]).unwrap();
        let failed = Status::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST.raw();
        strict.set(&format!("fail-call=clWaitForEvents:1:{failed}"));
        fails(filled.wait(), ErrorKind::Driver, "the command failed with");
        fails(x.to_vec(&rig.queue), ErrorKind::Driver, DAMAGED);
        x.write(&rig.queue, 0, &[8])?;
        assert_eq!(x.to_vec(&rig.queue)?, [8]);
        Ok(())
    })
}

#[test]
fn damage_spreads_through_copies_and_launches() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, add) = (&rig.queue, rig.kernel(ADD, "add"));
        let [failed, copied, added, untouched] = [(); 4].map(|()| rig.counting(1));
        strict.set("fail-command=clEnqueueFillBuffer");
        assert!(failed.fill(queue, .., 7)?.wait().is_err());
        failed.copy_to(queue, .., &copied, 0)?;
        launch_add(&add, queue, &copied, &added)?;
        for damaged in [&failed, &copied, &added] {
            fails(damaged.to_vec(queue), ErrorKind::Driver, DAMAGED);
        }
        assert_eq!(untouched.to_vec(queue)?, [0]);
        added.write_with(queue, .., |it| it[0] = 5)?;
        assert_eq!(added.to_vec(queue)?, [5]);
        Ok(())
    })
}

#[test]
fn a_failed_rectangle_damages_only_its_own_rows() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, x) = (&rig.queue, rig.counting(4));
        let [left, right] = [0, 1].map(|column| Region::new([column, 0], [1, 2]).within([2, 2]));
        strict.set("fail-command=clEnqueueWriteBufferRect");
        assert!(x.write_rect(queue, left, &[7, 7]).is_err());
        x.read_rect(queue, right, &mut [0; 2])?;
        fails(x.read(queue, 2, &mut [0]), ErrorKind::Driver, DAMAGED);
        x.write_rect(queue, left, &[8, 9])?;
        assert_eq!(x.to_vec(queue)?, [8, 1, 9, 3]);
        Ok(())
    })
}

#[test]
fn a_failed_fill_of_zeros_shows_in_the_first_read() -> Outcome {
    on_strict_driver(|rig, strict| {
        strict.set("fail-command=clEnqueueFillBuffer");
        let x = Buffer::<u8>::zeros(&rig.context, 1 << 20)?;
        fails(x.to_vec(&rig.queue), ErrorKind::Driver, DAMAGED);
        Ok(())
    })
}

#[test]
fn a_launch_without_an_event_is_named_when_it_fails() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, add) = (&rig.queue, rig.kernel(ADD, "add"));
        for way in ["later=fail finish=silent", "later=run finish=reports"] {
            let (from, to) = (rig.counting(1), rig.counting(1));
            strict.set(&format!("{way} fail-command=clEnqueueNDRangeKernel"));
            launch_add(&add, queue, &from, &to)?;
            fails(queue.finish(), ErrorKind::Driver, "kernel `add`");
            fails(to.to_vec(queue), ErrorKind::Driver, "kernel `add`");
            assert_eq!(from.to_vec(queue)?, [0]);
        }
        Ok(())
    })
}

#[test]
fn a_failed_launch_spares_what_earlier_ones_wrote() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, add) = (&rig.queue, rig.kernel(ADD, "add"));
        let other = rig.kernel(&ADD.replace("add", "other"), "other");
        let one = Buffer::from_slice(&rig.context, &[1_u32])?;
        // The longer run takes several batches.
        for (way, good) in [("later=run", 2), ("later=fail", 2), ("later=run", 600)] {
            let [before, again, after] = [(); 3].map(|()| rig.counting(1));
            strict.set(&format!("{way} fail-command=clEnqueueNDRangeKernel:{}", good + 2));
            launch_add(&add, queue, &one, &again)?;
            (0..good).try_for_each(|_| launch_add(&add, queue, &one, &before))?;
            launch_add(&other, queue, &one, &again)?;
            launch_add(&add, queue, &again, &after)?;
            fails(queue.finish(), ErrorKind::Driver, "kernel `other`");
            assert_eq!(before.to_vec(queue)?, [good]);
            fails(again.to_vec(queue), ErrorKind::Driver, DAMAGED);
            fails(after.to_vec(queue), ErrorKind::Driver, DAMAGED);
        }
        Ok(())
    })
}

#[test]
fn a_retry_for_memory_does_not_swallow_a_launchs_failure() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, add) = (&rig.queue, rig.kernel(ADD, "add"));
        for status in [Status::OUT_OF_RESOURCES, Status::MEM_OBJECT_ALLOCATION_FAILURE] {
            let (pool, from, to) =
                (Pool::new(&rig.context, 1024), rig.counting(1), rig.counting(1));
            drop(pool.from_slice(queue, &[0_u8; 64])?);
            launch_add(&add, queue, &from, &to)?;
            // A driver may say so in the next call, and only once.
            strict.set(&format!("fail-call=clEnqueueReadBuffer:1:{}", status.raw()));
            for _ in 0..2 {
                assert_eq!(to.to_vec(queue).unwrap_err().status(), Some(status));
            }
        }
        Ok(())
    })
}

#[test]
fn a_pool_gives_way_when_memory_runs_out() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, pool) = (&rig.queue, Pool::new(&rig.context, 1 << 20));
        for when in ["creation", "enqueue"] {
            strict.set(&format!("allocate={when} budget={}", strict.count("bytes") + 6000));
            drop(pool.from_slice(queue, &[1_u8; 4096])?);
            assert_eq!(pool.held(), 4096);
            let x = Buffer::from_slice(&rig.context, &[2_u8; 4000])?;
            assert_eq!((x.to_vec(queue)?, pool.held()), (vec![2; 4000], 0));
        }
        Ok(())
    })
}

#[test]
fn a_pool_tries_the_exact_size_when_a_rounded_one_is_refused() -> Outcome {
    on_strict_driver(|rig, strict| {
        strict.set(&format!("allocate=creation budget={}", strict.count("bytes") + 4100));
        let pool = Pool::new(&rig.context, 1 << 20);
        for _ in 0..2 {
            assert_eq!(pool.zeros::<u8>(&rig.queue, 4097)?.to_vec(&rig.queue)?, [0; 4097]);
            assert_eq!(pool.held(), 4097);
        }
        assert_eq!(strict.count("calls=clEnqueueFillBuffer"), 2);
        Ok(())
    })
}

#[test]
fn a_staged_transfers_event_has_its_failure() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, x) = (&rig.second_queue(), rig.counting(16));
        // Its one piece fails, and then the driver's own call.
        rig.context.set_staging(Staging::default().forced().threads(1).memory(4096));
        x.to_vec(queue)?;
        let gate = UserEvent::new(&rig.context)?;
        let writing = x.write_async(queue.after(&[&gate]), 0, vec![1; 16])?;
        strict.set("fail-command=clEnqueueWriteBuffer fail-call=clEnqueueWriteBuffer:2");
        gate.complete()?;
        fails(writing.event().wait(), ErrorKind::Driver, "clEnqueueWriteBuffer");
        assert!(writing.event().command_execution_status()?.raw() < 0);
        assert!(writing.wait().is_err() && queue.finish().is_err());
        fails(x.to_vec(queue), ErrorKind::Driver, DAMAGED);
        Ok(())
    })
}

#[test]
fn a_lost_context_says_so_and_names_the_unfinished_launches() -> Outcome {
    on_strict_driver(|rig, strict| {
        let (queue, x, y) = (&rig.queue, rig.counting(1), rig.counting(1));
        let [finished, guilty, innocent] = ["finished", "guilty", "innocent"]
            .map(|name| rig.kernel(&ADD.replace("add", name), name));
        launch_add(&finished, queue, &x, &y).and(queue.finish())?;
        strict.set("context=lost fail-command=clEnqueueNDRangeKernel");
        launch_add(&guilty, queue, &x, &y)?;
        assert!(!rig.context.is_lost());
        for outcome in
            [queue.finish(), launch_add(&innocent, queue, &x, &y), x.to_vec(queue).map(drop)]
        {
            let message = outcome.unwrap_err().to_string();
            assert!(
                message.starts_with("the context is lost") && message.ends_with(": `guilty`"),
                "{message}"
            );
        }
        assert!(rig.context.is_lost());
        Ok(())
    })
}

#[test]
fn a_panic_commits_no_other_bytes() -> Outcome {
    let rig = Rig::new();
    for staging in [Staging::default(), Staging::default().forced()] {
        rig.context.set_staging(staging);
        let (queue, x) = (&rig.queue, Buffer::from_slice(&rig.context, &[1_u32, 2, 3, 4])?);
        x.write_with(queue, ..2, |part| part.fill(9))?.wait()?;
        let in_closure = || x.write_with(queue, 2.., |_| panic!("on purpose"));
        assert!(catch_unwind(AssertUnwindSafe(in_closure)).is_err());
        let while_mapped = || x.map_discard(queue, ..).map(|_mapped| panic!("on purpose"));
        assert!(catch_unwind(AssertUnwindSafe(while_mapped)).is_err());
        assert_eq!(x.to_vec(queue)?, [9, 9, 3, 4]);
    }
    Ok(())
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn a_cpu_driver_that_runs_out_of_address_space_gives_an_error() -> Outcome {
    if !child::is_child() {
        child::rerun(None, &[]);
        return Ok(());
    }
    let rig = Rig::new();
    if !device::driver_is(&["pocl", "pocl7", "intel", "rusticl", "oclgrind"]) {
        skip("the driver is not known to allocate in the process's address space");
        return Ok(());
    }
    Buffer::<u8>::zeros(&rig.context, 1 << 20)?.to_vec(&rig.queue)?;
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    let used = pages.split(' ').next().unwrap().parse::<u64>().unwrap() * 4096;
    let limit = libc::rlimit { rlim_cur: used + (300 << 20), rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a whole `rlimit`.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    let large = Buffer::<u8>::zeros(&rig.context, 500 << 20);
    assert!(large.and_then(|it| it.read(&rig.queue, 0, &mut [0])).is_err());
    Ok(())
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_marker_stands_for_an_event_that_the_driver_leaves_out() -> Outcome {
    if !child::is_child() {
        let folder = tempfile::tempdir().unwrap();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/without_events.rs");
        let made = folder.path().join("without_events.so");
        library::compile(source, &["-Clink-args=-Wl,--no-as-needed -lOpenCL"], &made);
        child::rerun(None, &[("CL_INFO_LIBRARY", made.as_os_str())]);
        return Ok(());
    }
    let rig = Rig::new();
    let (add, sum) = (rig.kernel(ADD, "add"), rig.counting(1));
    launch_add(&add, &rig.queue, &Buffer::from_slice(&rig.context, &[5_u32])?, &sum)?;
    assert_eq!(sum.to_vec(&rig.second_queue())?, [5]);
    rig.queue.finish()
}
