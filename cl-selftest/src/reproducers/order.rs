//! Waiting, and commands that wait.

use super::rig::{Outcome, Rig, on_threads, repeat};
use cl_info::event::UserEvent;
use cl_info::spec::{ExecutionStatus, MemObjectType};
use cl_info::svm::Kind;
use cl_info::{Event, Svm};

/// Unlike a wait, asking for the status starts nothing.
fn poll_until_ended(event: &Event) -> Outcome {
    while event.command_execution_status()?.raw() > 0 {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Ok(())
}

pub fn flush_behind_user_event(rig: &Rig) -> Outcome {
    let (buffer, gate) = (rig.counting(1)?, UserEvent::new(&rig.context)?);
    let filled = buffer.fill(rig.queue.after(&[&gate]), .., 7)?;
    rig.queue.flush()?;
    gate.complete()?;
    rig.queue.flush()?;
    poll_until_ended(&filled)?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [7]);
    Ok(())
}

pub fn status_after_finish(rig: &Rig) -> Outcome {
    let buffer = rig.counting(1 << 16)?;
    repeat(|round| {
        let filled = buffer.fill(&rig.queue, .., round)?;
        rig.queue.flush()?;
        rig.queue.finish()?;
        let status = filled.command_execution_status()?;
        assert_eq!(status, ExecutionStatus::COMPLETE, "the queue has finished");
        Ok(())
    })
}

pub fn status_ahead_of_user_event(rig: &Rig) -> Outcome {
    let (buffer, gate) = (rig.counting(1)?, UserEvent::new(&rig.context)?);
    let filled = buffer.fill(&rig.queue, .., 7)?;
    rig.queue.after(&[&gate]).marker()?;
    rig.queue.flush()?;
    poll_until_ended(&filled)
}

pub fn threads_wait_on_unordered_queue(rig: &Rig) -> Outcome {
    let unordered = rig.unordered_queue()?;
    on_threads(|_| {
        let buffer = rig.counting(64)?;
        repeat(|round| {
            let first = buffer.fill(&unordered, .., 0)?;
            let second = buffer.fill(rig.queue.after(&[&first]), .., round)?;
            unordered.after(&[&second]).marker()?.wait()?;
            unordered.finish()?;
            assert_eq!(buffer.to_vec(&rig.queue)?, [round; 64]);
            Ok(())
        })
    })
}

pub fn drop_unordered_queue_as_it_ends(rig: &Rig) -> Outcome {
    rig.require_svm(Kind::Coarse)?;
    let shared = Svm::<u32>::zeros(&rig.queue, Kind::Coarse, 1)?;
    // A workaround keeps each of these queues for a second.
    for round in 0..100 {
        shared.fill(&rig.unordered_queue()?, .., round)?;
        assert_eq!(shared.to_vec(&rig.queue)?, [round]);
    }
    Ok(())
}

pub fn drop_events_behind_user_event(rig: &Rig) -> Outcome {
    on_threads(|_| {
        let buffer = rig.counting(64)?;
        repeat(|round| {
            let gate = UserEvent::new(&rig.context)?;
            let filled = buffer.fill(rig.queue.after(&[&gate]), .., round)?;
            gate.complete()?;
            filled.wait()?;
            drop(filled);
            assert_eq!(buffer.to_vec(&rig.queue)?, [round; 64]);
            Ok(())
        })
    })
}

pub fn fill_volume_behind_user_event(rig: &Rig) -> Outcome {
    repeat(|round| {
        let value = round % 256;
        let image = rig.image(MemObjectType::IMAGE3D, [2, 2, 2])?;
        let gate = UserEvent::new(&rig.context)?;
        image.fill(rig.queue.after(&[&gate]), image.region(), [value; 4])?;
        gate.complete()?;
        assert_eq!(image.to_vec::<u8>(&rig.queue)?, [value as u8; 32]);
        Ok(())
    })
}

pub fn threads_launch_and_read(rig: &Rig) -> Outcome {
    let program = rig.build(super::rig::SOURCE)?;
    on_threads(|_| {
        let (queue, add) = (rig.second_queue()?, program.kernel("add")?);
        repeat(|round| {
            let buffer = rig.counting(2)?;
            // SAFETY: the kernel touches the first element.
            unsafe { add.launch(&queue, 1, (&buffer, round)) }?;
            assert_eq!(buffer.to_vec(&queue)?, [round, 1]);
            Ok(())
        })
    })
}
