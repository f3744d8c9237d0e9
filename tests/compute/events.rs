use crate::*;
use cl_info::event::UserEvent;
use cl_info::spec::{CommandType, ExecutionStatus, QueueFlags};
use cl_info::{Event, Preferred};
use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Poll, Wake, Waker};
use std::time::Duration;

fn poll<F: Future + Unpin>(future: &mut F, waker: &Waker) -> Poll<F::Output> {
    Pin::new(future).poll(&mut std::task::Context::from_waker(waker))
}

/// Reports that it was woken, and then panics if told to.
struct Alarm(mpsc::Sender<()>, bool);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.send(()).unwrap();
        assert!(!self.1, "this waker panics on purpose");
    }
}

fn alarm(panics: bool) -> (Waker, mpsc::Receiver<()>) {
    let (sender, receiver) = mpsc::channel();
    (Arc::new(Alarm(sender, panics)).into(), receiver)
}

#[test]
fn every_event_is_complete_once_its_queue_has_finished() -> Outcome {
    let rig = Rig::new();
    let (x, saxpy) = (Buffer::<f32>::zeros(&rig.context, 16)?, rig.kernel(SAXPY, "saxpy"));
    for _ in 0..300 {
        let filled = x.fill(&rig.queue, .., 1.0)?;
        // SAFETY: the buffer has the one element.
        unsafe { saxpy.launch(&rig.queue, 1, (1_u32, 1_f32, &x, &x)) }?;
        rig.queue.finish()?;
        assert_eq!(filled.command_execution_status()?, ExecutionStatus::COMPLETE);
    }
    Ok(())
}

#[test]
fn a_user_event_holds_commands_back_until_completed_or_dropped() -> Outcome {
    let rig = Rig::new();
    let buffer = rig.counting(1);
    for (value, open) in [(5, (|gate| UserEvent::complete(gate).unwrap()) as fn(_)), (6, drop)] {
        let gate = UserEvent::new(&rig.context)?;
        assert_eq!((gate.command_type()?, gate.command_queue()?), (CommandType::USER, None));
        let filled = buffer.fill(rig.queue.after(&[&gate]), .., value)?;
        assert_ne!(filled.command_execution_status()?, ExecutionStatus::COMPLETE);
        open(gate);
        filled.wait()?;
        assert_eq!(buffer.to_vec(&rig.queue)?, [value]);
    }
    Ok(())
}

#[test]
fn wait_lists_of_any_length_order_two_queues() -> Outcome {
    let rig = Rig::new();
    let (buffer, other) = (rig.counting(40), rig.second_queue());
    for count in [1, 16, 17, 40] {
        let fill = |index| buffer.fill(&other, index..=index, count as u32).unwrap();
        let fills: Vec<Event> = (0..count).map(fill).collect();
        let seen = buffer.to_vec(rig.queue.after(&fills.iter().collect::<Vec<_>>()))?;
        assert_eq!(seen[..count], vec![count as u32; count]);
    }
    Ok(())
}

#[test]
fn a_barrier_orders_an_out_of_order_queue() -> Outcome {
    let rig = Rig::new();
    let queue = Queue::builder(&rig.context, &rig.device).out_of_order(Preferred(true)).build()?;
    let offered = rig.device.queue_on_host_properties()?;
    let flag = QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    assert_eq!(queue.properties()? & flag, offered & flag);
    let (a, b) = (rig.counting(1 << 16), rig.counting(1 << 16));
    a.fill(&queue, .., 3)?;
    queue.barrier()?;
    let copied = a.copy_to(&queue, .., &b, 0)?;
    queue.after(&[&copied]).marker()?.wait()?;
    assert!(b.to_vec(&queue)?.iter().all(|value| *value == 3));
    Ok(())
}

#[test]
fn awaiting_needs_no_flush() -> Outcome {
    let rig = Rig::new();
    let buffer = rig.counting(1 << 12);
    pollster::block_on(async {
        for value in 0..200 {
            let filled = buffer.fill(&rig.queue, .., value)?;
            (&filled).await?;
            assert_eq!(filled.command_execution_status()?, ExecutionStatus::COMPLETE);
            // By now it has ended.
            filled.await?;
        }
        Ok(())
    })
}

#[test]
fn only_the_latest_waker_is_woken_and_its_panic_stays_out_of_the_driver() -> Outcome {
    let rig = Rig::new();
    let gate = UserEvent::new(&rig.context)?;
    let mut future = (&*gate).into_future();
    let ((first, first_woken), (second, second_woken)) = (alarm(false), alarm(true));
    assert!(poll(&mut future, &first).is_pending() && poll(&mut future, &second).is_pending());
    gate.complete()?;
    second_woken.recv_timeout(Duration::from_secs(60)).unwrap();
    assert!(first_woken.try_recv().is_err());
    assert!(matches!(poll(&mut future, &first), Poll::Ready(Ok(()))));
    Ok(())
}

#[test]
fn a_dropped_future_lets_go_of_its_waker() -> Outcome {
    let rig = Rig::new();
    let (gate, (waker, woken)) = (UserEvent::new(&rig.context)?, alarm(false));
    assert!(poll(&mut (&*gate).into_future(), &waker).is_pending());
    drop(waker);
    assert_eq!(woken.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    gate.complete()
}

#[test]
fn a_failed_event_is_an_error_with_its_status() -> Outcome {
    let rig = Rig::new();
    let gate = UserEvent::new(&rig.context)?;
    let mut future = (&*gate).into_future();
    assert!(poll(&mut future, Waker::noop()).is_pending());
    opencl3::event::set_user_event_status(gate.as_raw(), -5).unwrap();
    fails(gate.wait(), ErrorKind::Driver, "CL_OUT_OF_RESOURCES");
    fails(pollster::block_on(future), ErrorKind::Driver, "CL_OUT_OF_RESOURCES");
    Ok(())
}
