//! Work that outlives its queue or its task.

use crate::*;
use cl_info::event::UserEvent;
use cl_info::spec::ExecutionStatus;
use cl_info::{Event, Pinned};
use std::sync::{Arc, mpsc};
use std::task::{Wake, Waker};

/// Asking for the status starts nothing, as waiting would.
fn ends_unaided(event: &Event) {
    let status = || event.command_execution_status().unwrap();
    eventually("the command ends", || status().raw() <= 0);
    assert_eq!(status(), ExecutionStatus::COMPLETE);
}

#[test]
fn work_runs_when_its_queue_is_dropped() -> Outcome {
    let rig = Rig::new();
    let (buffer, queue) = (rig.counting(1), rig.second_queue());
    let (_pinned, filled) = (Pinned::<u8>::zeros(&queue, 1)?, buffer.fill(&queue, .., 7)?);
    drop(queue);
    ends_unaided(&filled);
    assert_eq!(buffer.to_vec(&rig.queue)?, [7]);
    Ok(())
}

#[test]
fn a_dropped_transfer_runs() -> Outcome {
    let rig = Rig::new();
    let buffer = rig.counting(1);
    let written = buffer.write_async(&rig.queue, 0, vec![7])?.event().clone();
    ends_unaided(&written);
    assert_eq!(buffer.to_vec(&rig.second_queue())?, [7]);
    Ok(())
}

#[test]
fn a_queue_a_gate_and_their_work_can_go_in_any_order() -> Outcome {
    let rig = Rig::new();
    let set = rig.kernel("kernel void set(global uint* x) { x[1] = 8; }", "set");
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let (buffer, queue, gate) =
            (rig.counting(3), rig.second_queue(), UserEvent::new(&rig.context)?);
        let writing = buffer.write_async(queue.after(&[&gate]), 0, vec![7])?;
        // SAFETY: the buffer has that element.
        unsafe { set.launch(&queue, 1, (&buffer,)) }?;
        buffer.fill(&queue, 2.., 9)?;
        let mut objects: [Option<Box<dyn Send>>; 3] =
            [Some(Box::new(queue)), Some(Box::new(gate)), Some(Box::new(writing))];
        order.into_iter().for_each(|index| objects[index] = None);
        assert_eq!(*buffer.map(&rig.queue, ..)?, [7, 8, 9]);
    }
    Ok(())
}

#[test]
fn a_long_backlog_runs_when_its_gate_opens() -> Outcome {
    let rig = Rig::new();
    let (buffer, gate) = (rig.counting(1), UserEvent::new(&rig.context)?);
    rig.queue.after(&[&gate]).marker()?;
    for value in 1..=500 {
        drop(buffer.write_async(&rig.queue, 0, vec![value])?);
    }
    gate.complete()?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [500]);
    Ok(())
}

struct RunOnWake(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Wake for RunOnWake {
    fn wake(self: Arc<Self>) {
        self.0.lock().unwrap().take().unwrap()();
    }
}

#[test]
fn a_waker_may_drop_its_task_use_the_driver_and_await() -> Outcome {
    let rig = Rig::new();
    let (gate, (report, reported)) = (UserEvent::new(&rig.context)?, mpsc::channel());
    let (context, queue, buffer) = (rig.context.clone(), rig.second_queue(), rig.counting(1));
    let task =
        Arc::new(Mutex::new(buffer.read_async(queue.after(&[&gate]), 0, vec![1])?.into_future()));
    let owned_task = task.clone();
    let wake = move || {
        drop(owned_task);
        let inner_gate = UserEvent::new(&context).unwrap();
        let filled = buffer.fill(queue.after(&[&inner_gate]), .., 7).unwrap();
        let mut future = filled.into_future();
        let mut inner_gate = Some(inner_gate);
        // The gate opens only after a poll has found it closed.
        let poll_then_open = std::future::poll_fn(|task| {
            let polled = std::pin::Pin::new(&mut future).poll(task);
            drop(inner_gate.take());
            polled
        });
        pollster::block_on(poll_then_open).unwrap();
        report.send(buffer.to_vec(&queue).unwrap()).unwrap();
    };
    let waker = Waker::from(Arc::new(RunOnWake(Mutex::new(Some(Box::new(wake))))));
    let polled = std::pin::Pin::new(&mut *task.lock().unwrap())
        .poll(&mut std::task::Context::from_waker(&waker));
    assert!(polled.is_pending());
    drop((task, waker));
    gate.complete()?;
    assert_eq!(reported.recv().unwrap(), [7]);
    Ok(())
}

#[test]
fn threads_may_each_have_a_context() {
    let device = Rig::new().device;
    let work = |thread: u32| {
        for round in 0..12 {
            let context = Context::new(&device).unwrap();
            let queue = Queue::builder(&context, &device).build().unwrap();
            let buffer = Buffer::from_slice(&context, &[0; 64]).unwrap();
            buffer.fill(&queue, .., thread + round).unwrap();
            assert_eq!(buffer.to_vec(&queue).unwrap(), [thread + round; 64]);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || work(thread)))));
}

#[test]
fn a_getter_gives_the_parent_that_the_object_holds() -> Outcome {
    let rig = Rig::new();
    let whole = rig.counting(2 * rig.step());
    let (part, filled) = (whole.sub_buffer(rig.step()..)?, whole.fill(&rig.queue, .., 1)?);
    let (queue, parent) = (filled.command_queue()?.unwrap(), part.associated_memobject()?.unwrap());
    assert_eq!(
        (queue.created_by(), queue.granted()),
        (rig.queue.created_by(), rig.queue.granted())
    );
    assert!(queue.created_by().is_some());
    // A new wrapper would have answers of its own, and know of no mapping.
    let answers =
        |context: Context| context.properties().map(|list| std::ptr::from_ref(list).addr());
    for context in [queue.context()?, filled.context()?, part.context()?] {
        assert_eq!(answers(context)?, answers(rig.context.clone())?);
    }
    let (kernel, _mapped) =
        (rig.kernel("kernel void k(global uint* x) {}", "k"), part.map(&queue, ..)?);
    refused(rig.run(&kernel, 1, (&parent,)), "is mapped");
    Ok(())
}

#[test]
fn sub_buffers_that_overlap_can_go_oldest_first() -> Outcome {
    let rig = Rig::new();
    let (whole, step) = (rig.counting(8 * rig.step()), rig.step());
    for round in 0..20 {
        let (outer, inner) =
            (whole.sub_buffer(step..7 * step + round)?, whole.sub_buffer(2 * step..4 * step)?);
        outer.write(&rig.queue, 0, &[1])?;
        inner.fill(&rig.queue, .., round as u32)?;
        drop(outer);
        assert_eq!(inner.to_vec(&rig.queue)?[0], round as u32);
    }
    Ok(())
}

#[test]
fn a_buffer_image_lasts_for_its_launch() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void k(read_only image1d_buffer_t from, global float* to) { *to = read_imagef(from, 1).x; }";
    let (kernel, to) = (rig.kernel(source, "k"), Buffer::<f32>::zeros(&rig.context, 1)?);
    let image = |red: f32| {
        let desc = cl_info::memory::ImageDesc::new_1d_buffer(crate::images::FLOATS, 2);
        cl_info::Image::from_slice(&rig.context, desc, &[red; 8])
    };
    let gate = UserEvent::new(&rig.context)?;
    // SAFETY: the kernel stays inside both.
    unsafe { kernel.launch(rig.queue.after(&[&gate]), 1, (image(7.0)?, &to)) }?;
    // These would take the place of an image that had been freed too soon.
    let _others = (0..8).map(|_| image(1.0)).collect::<Result<Vec<_>, _>>()?;
    gate.complete()?;
    assert_eq!(to.to_vec(&rig.queue)?, [7.0]);
    Ok(())
}

#[test]
fn a_new_sub_buffer_does_not_harm_a_waiting_command() -> Outcome {
    let rig = Rig::new();
    let (whole, step) = (rig.counting(8 * rig.step()), rig.step());
    let (first, gate) = (whole.sub_buffer(3 * step..)?, UserEvent::new(&rig.context)?);
    first.fill(rig.queue.after(&[&gate]), .., 7)?;
    let overlapping = || whole.sub_buffer(2 * step..4 * step);
    if rig.device.vendor()?.contains("NVIDIA") {
        fails(overlapping(), ErrorKind::Unsupported, "closed user event");
    } else {
        overlapping()?;
    }
    gate.complete()?;
    assert_eq!(overlapping()?.to_vec(&rig.queue)?[step - 1..=step], [3 * step as u32 - 1, 7]);
    Ok(())
}

/// NVIDIA's out-of-order queues let no command pass another.
#[test]
fn a_new_sub_buffer_does_not_wait_for_what_an_unrelated_gate_may_hold_up() -> Outcome {
    if !child::is_child() {
        child::rerun(None, &[("CL_INFO_QUIRKS", "+overlapping-sub-buffers-are-tied".as_ref())]);
        return Ok(());
    }
    let rig = Rig::new();
    let Some(unordered) = rig.unordered_queue() else { return Ok(()) };
    let (whole, step) = (rig.counting(8 * rig.step()), rig.step());
    let (first, gate) = (whole.sub_buffer(3 * step..)?, UserEvent::new(&rig.context)?);
    let held_up = rig.counting(1).fill(unordered.after(&[&gate]), .., 1)?;
    let passing = rig.counting(1).fill(&unordered, .., 2)?;
    // It is also behind the gate through another queue's command, unless that has passed.
    let filled = first.fill(rig.queue.after(&[&passing]), .., 7)?;
    let made = whole.sub_buffer(2 * step..4 * step).map(drop);
    if made.is_err() || device::driver_is(&["strict"]) {
        fails(made, ErrorKind::Unsupported, "closed user event");
    }
    gate.complete()?;
    held_up.wait().and(filled.wait())?;
    let overlapping = whole.sub_buffer(2 * step..4 * step)?;
    assert_eq!(overlapping.to_vec(&rig.queue)?[step - 1..=step], [3 * step as u32 - 1, 7]);
    Ok(())
}

#[test]
fn a_new_sub_buffer_does_not_harm_launches_that_have_no_event() -> Outcome {
    let rig = Rig::new();
    let add = rig.kernel("kernel void add(global uint* x) { x[0] += 1; }", "add");
    for _ in 0..20 {
        let (whole, step) = (rig.counting(8 * rig.step()), rig.step());
        let first = whole.sub_buffer(3 * step..)?;
        for _ in 0..50 {
            // SAFETY: the kernel writes one element.
            unsafe { add.launch(&rig.queue, 1, (&first,)) }?;
        }
        let overlapping = whole.sub_buffer(2 * step..4 * step)?;
        assert_eq!(overlapping.to_vec(&rig.queue)?[step], 3 * step as u32 + 50);
    }
    Ok(())
}

#[test]
fn a_buffer_and_its_sub_buffer_may_go_before_a_command_on_the_whole() -> Outcome {
    if !child::is_child() {
        // The GNU C library then spoils freed memory, so that a use of it shows.
        let tunables = "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0";
        child::rerun(None, &[("GLIBC_TUNABLES", tunables.as_ref())]);
        return Ok(());
    }
    let rig = Rig::new();
    let (whole, step) = (rig.counting(4 * rig.step()), rig.step());
    let (part, gate) = (whole.sub_buffer(step..2 * step)?, UserEvent::new(&rig.context)?);
    let reading = whole.read_async(rig.queue.after(&[&gate]), 1, vec![0; 2])?;
    drop((part, whole));
    gate.complete()?;
    rig.queue.finish()?;
    assert_eq!(reading.wait()?, [1, 2]);
    Ok(())
}
