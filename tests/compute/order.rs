//! What blocking calls wait for.

use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::Region;
use cl_info::spec::QueueFlags;

const SET: &str = "kernel void set(global uint* x, uint value) { x[0] = value; }";

#[test]
fn reads_and_mappings_wait_for_earlier_launches_and_commands() -> Outcome {
    let rig = Rig::new();
    rig.queue_of_each_order().iter().try_for_each(|queue| each_look_waits(&rig, queue))
}

fn each_look_waits(rig: &Rig, queue: &Queue) -> Outcome {
    let set = rig.kernel(SET, "set");
    let step = rig.step();
    let whole = rig.counting(2 * step);
    let part = whole.sub_buffer(step..)?;
    let looks: [&(dyn Fn() -> u32 + Sync); 4] = [
        &|| part.to_vec(queue).unwrap()[0],
        &|| whole.to_vec(queue).unwrap()[step],
        &|| whole.map(queue, step..).unwrap()[0],
        &|| {
            let mut one = [0];
            part.read_rect(queue, Region::new([0], [1]).within([1]), &mut one)
                .map(|()| one[0])
                .unwrap()
        },
    ];
    for (value, look) in (1..).zip(looks.iter().chain(&looks)) {
        let gate = UserEvent::new(&rig.context)?;
        match value {
            // SAFETY: the kernel writes one element.
            ..=4 => unsafe { set.launch(queue.after(&[&gate]), 1, (&part, value)) }?,
            _ => drop(part.fill(queue.after(&[&gate]), .., value)?),
        }
        assert_eq!(rig.blocks_until_opened(gate, look), value);
    }
    Ok(())
}

#[test]
fn reads_and_mappings_wait_for_no_other_command() -> Outcome {
    let rig = Rig::new();
    let set = rig.kernel(SET, "set");
    for queue in &rig.queue_of_each_order() {
        let busy = rig.counting(1);
        let idle = rig.counting(2);
        let gate = UserEvent::new(&rig.context)?;
        // SAFETY: the kernel writes one element.
        unsafe { set.launch(queue.after(&[&gate]), 1, (&busy, 7_u32)) }?;
        // If the launch's queue is in order, only another queue can pass it.
        let is_unordered = queue.properties()?.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE);
        let passing = if is_unordered { queue } else { &rig.queue };
        idle.write(passing, 0, &[5])?;
        idle.write(passing, 0, &[])?;
        idle.map_mut(passing, 1..)?[0] = 6;
        assert_eq!(idle.to_vec(passing)?, [5, 6]);
        gate.complete()?;
        assert_eq!(busy.to_vec(queue)?, [7]);
    }
    Ok(())
}

#[test]
fn a_barrier_behind_a_gate_holds_back_later_commands() -> Outcome {
    let rig = Rig::new();
    for queue in &rig.queue_of_each_order() {
        let gate = UserEvent::new(&rig.context)?;
        let (from, to) = (rig.counting(1), rig.counting(1));
        from.fill(queue.after(&[&gate]), .., 7)?;
        queue.barrier()?;
        let copied = from.copy_to(queue, .., &to, 0)?;
        queue.flush()?;
        rig.assert_held_back(&copied);
        assert_eq!(rig.blocks_until_opened(gate, || to.to_vec(queue))?, [7]);
    }
    Ok(())
}

#[test]
fn another_thread_can_open_the_gate_that_a_wait_is_behind() -> Outcome {
    let rig = Rig::new();
    let (queue, other, buffer) = (&rig.queue, &rig.second_queue(), &rig.counting(1));
    let waits: [&(dyn Fn(cl_info::Event) -> Outcome + Sync); 4] = [
        &|filled| filled.wait(),
        &|filled| pollster::block_on(filled.into_future()),
        &|filled| other.after(&[&filled]).marker()?.wait(),
        &|_| queue.finish(),
    ];
    for (value, wait) in (1..).zip(waits) {
        let gate = UserEvent::new(&rig.context)?;
        let filled = buffer.fill(queue.after(&[&gate]), .., value)?;
        assert_eq!(
            rig.blocks_until_opened(gate, || wait(filled).and_then(|()| buffer.to_vec(other)))?,
            [value]
        );
    }
    Ok(())
}

#[test]
fn an_image_fill_does_not_block_behind_a_gate() -> Outcome {
    let rig = Rig::new();
    let desc = cl_info::memory::ImageDesc::new_3d(crate::images::FLOATS, 2, 2, 2);
    let (image, gate) = (cl_info::Image::zeros(&rig.context, desc)?, UserEvent::new(&rig.context)?);
    image.fill(rig.queue.after(&[&gate]), image.region(), [0.5_f32; 4])?;
    gate.complete()?;
    assert_eq!(image.to_vec::<f32>(&rig.queue)?, [0.5; 32]);
    Ok(())
}

#[test]
fn the_host_waits_for_launches_on_another_in_order_queue() -> Outcome {
    let rig = Rig::new();
    let (set, x, other) = (rig.kernel(SET, "set"), rig.counting(1), &rig.second_queue());
    let looks: [&(dyn Fn() -> u32 + Sync); 4] = [
        &|| x.to_vec(other).unwrap()[0],
        &|| x.map(other, ..).unwrap()[0],
        &|| x.read_async(other, 0, vec![0]).unwrap().wait().unwrap()[0],
        &|| x.map_async(other, ..).unwrap().wait().unwrap()[0],
    ];
    for (value, look) in (1_u32..).zip(looks) {
        // SAFETY: the kernel writes one element.
        let launch = |value: u32| unsafe { set.launch(&rig.queue, 1, (&x, value)) };
        // This one has no event, and nothing else flushes its queue.
        launch(10 * value)?;
        assert_eq!(look(), 10 * value);

        let gate = UserEvent::new(&rig.context)?;
        rig.queue.after(&[&gate]).marker()?;
        launch(value)?;
        assert_eq!(rig.blocks_until_opened(gate, look), value);
    }
    Ok(())
}

#[test]
fn a_write_waits_for_a_launch_that_only_reads_and_a_read_does_not() -> Outcome {
    let rig = Rig::new();
    let copy = rig.kernel(
        "kernel void copy(global const uint* from, global uint* to) { *to = *from; }",
        "copy",
    );
    let (from, to) = (Buffer::from_slice(&rig.context, &[7_u32])?, rig.counting(1));
    let (other, gate) = (&rig.second_queue(), UserEvent::new(&rig.context)?);
    // SAFETY: each buffer has the one element.
    unsafe { copy.launch(rig.queue.after(&[&gate]), 1, (&from, &to)) }?;
    if copy.arg_info(0)?.type_qualifier()?.contains(cl_info::spec::ArgTypeQualifier::CONST) {
        assert_eq!(from.to_vec(other)?, [7]);
    } else {
        skip("the driver does not say that a parameter is const");
    }
    rig.blocks_until_opened(gate, || from.write(other, 0, &[8]))?;
    assert_eq!(to.to_vec(other)?, [7]);
    Ok(())
}
