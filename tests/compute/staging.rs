use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::Staging;

const LEN: usize = 10_000;

/// A rig whose transfers are cut into many pieces, and a queue that does not profile.
fn staged() -> (Rig, Queue) {
    let rig = Rig::new();
    rig.context.set_staging(Staging::default().forced().threads(3).memory(6 * 1024));
    let queue = rig.second_queue();
    (rig, queue)
}

#[test]
#[cfg(target_os = "linux")]
fn threads_start_when_needed_and_end_with_the_context() -> Outcome {
    let rig = Rig::new();
    // A thread names itself, and is still listed a little after its end.
    let settles_at = |count| {
        eventually(&format!("{count} staging threads"), || {
            threads_named("cl-info staging") == count
        })
    };
    settles_at(0);
    let (context, queue) = rig.foreign_queue();
    let buffer = Buffer::from_slice(&context, &[1_u32; LEN])?;
    for (settings, threads) in [
        (Staging::OFF, 0),
        (Staging::default().forced().threads(3), 3),
        (Staging::default().forced().threads(9).memory(64), 2),
    ] {
        context.set_staging(settings);
        settles_at(0);
        assert_eq!(buffer.to_vec(&queue)?, [1; LEN]);
        settles_at(threads);
    }
    drop((context, queue, buffer));
    settles_at(0);
    Ok(())
}

#[test]
fn a_staged_transfer_keeps_its_place_in_the_queue() -> Outcome {
    let (rig, queue) = staged();
    let (buffer, gate) = (Buffer::<u32>::zeros(&rig.context, LEN)?, UserEvent::new(&rig.context)?);
    buffer.fill(queue.after(&[&gate]), .., 1)?;
    let first = buffer.read_async(&queue, 0, vec![0; LEN])?;
    drop(buffer.write_async(&queue, 0, vec![2; LEN])?);
    let second = buffer.read_async(&queue, 0, vec![0; LEN])?;
    buffer.fill(&queue, ..1, 3)?;
    let last = rig.blocks_until_opened(gate, || buffer.to_vec(&queue))?;
    assert_eq!((first.wait()?, second.wait()?), (vec![1; LEN], vec![2; LEN]));
    assert_eq!((last[0], &last[1..]), (3, &[2; LEN - 1][..]));
    Ok(())
}

#[test]
fn a_discarding_mapping_waits_for_its_queue() -> Outcome {
    let (rig, queue) = staged();
    let (buffer, gate) = (Buffer::<u32>::zeros(&rig.context, LEN)?, UserEvent::new(&rig.context)?);
    buffer.fill(queue.after(&[&gate]), 100.., 1)?;
    rig.blocks_until_opened(gate, || {
        buffer.map_discard(&queue, ..1).map(|mut first| first[0] = 2)
    })?;
    let seen = buffer.to_vec(&queue)?;
    assert_eq!([seen[0], seen[99], seen[100]], [2, 0, 1]);
    Ok(())
}

#[test]
fn transfers_that_share_a_queue_are_never_mixed() -> Outcome {
    let (rig, queue) = staged();
    let buffer = Buffer::<u32>::zeros(&rig.context, LEN)?;
    let work = |thread: u32| {
        for round in 0..20 {
            match (thread + round) % 3 {
                0 => buffer.write(&queue, 0, &[thread; LEN]),
                1 => buffer.fill(&queue, .., thread).map(drop),
                _ => {
                    buffer.write_async(&queue, 0, vec![thread; LEN]).map(drop).map_err(Error::from)
                }
            }?;
            let seen = buffer.to_vec(&queue)?;
            assert!(seen.iter().all(|it| *it == seen[0]), "parts of two commands were seen");
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        [1, 2, 3, 4]
            .map(|it| scope.spawn(move || work(it)))
            .into_iter()
            .try_for_each(|it| it.join().unwrap())
    })
}

#[test]
fn more_threads_than_chunks_can_transfer_at_once() -> Outcome {
    let rig = Rig::new();
    rig.context.set_staging(Staging::default().forced().threads(2).memory(4 * 1024));
    let work = |thread: u32| {
        let (queue, buffer) = (rig.second_queue(), rig.counting(LEN));
        for round in 0..10 {
            let data = Vec::from_iter((0..LEN as u32).map(|at| at * 8 + thread + round));
            buffer.write(&queue, 0, &data)?;
            assert!(buffer.to_vec(&queue)? == data, "thread {thread}, round {round}");
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3, 4, 5].map(|it| scope.spawn(move || work(it)));
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })
}

#[test]
fn large_transfers_are_right_by_the_default_ways() -> Outcome {
    let rig = Rig::new();
    let (queue, len) = (rig.second_queue(), (9 << 20) + 3);
    let data = (0..251_u8).collect::<Vec<_>>().repeat(len / 251 + 2);
    let buffer = Buffer::<u8>::zeros(&rig.context, len)?;
    assert!(buffer.to_vec(&queue)? == vec![0; len]);
    // Enough for a GPU to start staging on the way.
    for shift in 0..8 {
        let (data, mut seen) = (&data[shift..][..len], vec![0; len]);
        assert!(Buffer::from_slice(&rig.context, data)?.to_vec(&queue)? == data);
        buffer.write(&queue, 0, data)?;
        buffer.read(&queue, 0, &mut seen)?;
        assert!(seen == data);
        drop(buffer.write_async(&queue, 1, seen[..len - 1].to_vec())?);
        assert!(buffer.read_async(&queue, 0, seen)?.wait()?[1..] == data[..len - 1]);
    }
    Ok(())
}

#[test]
fn a_timed_transfer_is_one_command() -> Outcome {
    let (rig, _) = staged();
    let writing = rig.counting(LEN).write_async(&rig.queue, 0, vec![1; LEN])?;
    assert_eq!(writing.event().command_type()?, cl_info::spec::CommandType::WRITE_BUFFER);
    writing.wait().map(drop).map_err(Error::from)
}

/// Such a launch takes a marker to wait for, and the queue is idle only once that has ended too.
#[test]
fn a_read_behind_a_launch_without_an_event_is_staged() -> Outcome {
    let (rig, queue) = staged();
    let Some(strict) = crate::strict::Strict::of(&rig.context) else {
        skip("only the strict driver counts calls");
        return Ok(());
    };
    if !child::is_child() {
        child::rerun(None, &[("CL_INFO_QUIRKS", "+failed-launch-fails-later-commands".as_ref())]);
        return Ok(());
    }
    let buffer = rig.counting(10_000);
    let set = rig.kernel("kernel void set(global uint* x) { x[0] = 7; }", "set");
    let before = strict.count("calls=clEnqueueReadBuffer");
    // SAFETY: the buffer has that element.
    unsafe { set.launch(&queue, 1, (&buffer,)) }?;
    assert_eq!(buffer.to_vec(&queue)?[..2], [7, 1]);
    assert!(strict.count("calls=clEnqueueReadBuffer") > before + 1, "it was not read in pieces");
    Ok(())
}
