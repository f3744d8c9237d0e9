//! The liberties that the driver takes.

use crate::rig::*;
use opencl_sys::*;
use std::ptr::{null, null_mut};

#[test]
fn nothing_starts_before_its_own_queue_is_flushed() {
    let rig = Rig::new();
    let filled = fill(rig.queue, rig.buffer, 7, &[]);
    let follower = marker(rig.other, &[filled]);
    cl!(clFlush(rig.other));
    let third = rig.out_of_order_queue();
    poll(third, marker(third, &[]));
    assert_eq!([status(filled), status(follower)], [CL_QUEUED, CL_SUBMITTED]);
    cl!(clFlush(rig.queue));
    poll(rig.other, follower);
}

#[test]
fn an_out_of_order_queue_runs_the_newest_first_between_barriers() {
    let rig = Rig::new();
    let queue = rig.out_of_order_queue();
    fill(queue, rig.buffer, 2, &[]);
    enqueue!(clEnqueueBarrierWithWaitList(queue), &[]);
    fill(queue, rig.buffer, 3, &[]);
    fill(queue, rig.buffer, 4, &[]);
    finish(queue);
    assert_eq!(read(queue, rig.buffer), 3);
}

#[test]
fn new_memory_and_a_discarding_mapping_hold_garbage() {
    let rig = Rig::new();
    assert_eq!(read(rig.queue, make!(clCreateBuffer(rig.context, 0, LEN, null_mut()))), GARBAGE);
    let mapped = map(rig.queue, rig.buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0);
    assert_eq!(peek(mapped), GARBAGE);
    unmap(rig.queue, rig.buffer, mapped);
    assert_eq!(read(rig.queue, rig.buffer), GARBAGE);
}

#[test]
fn a_mapping_is_a_copy_that_is_written_back_only_if_it_is_for_writing() {
    let rig = Rig::new();
    for (flags, expected) in [(CL_MAP_READ, 1), (CL_MAP_WRITE, 7)] {
        let mapped = map(rig.queue, rig.buffer, flags, 0);
        assert_eq!(peek(mapped), 1);
        poke(mapped, 7);
        unmap(rig.queue, rig.buffer, mapped);
        assert_eq!(read(rig.queue, rig.buffer), expected);
    }
}

#[test]
fn the_programs_own_memory_changes_only_when_it_is_mapped() {
    let rig = Rig::new();
    let own = Vec::leak(vec![1_u8; LEN]).as_mut_ptr().cast();
    let buffer = make!(clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, LEN, own));
    wait(fill(rig.queue, buffer, 7, &[]));
    assert_eq!(peek(own), 1);
    assert_eq!(map(rig.queue, buffer, CL_MAP_READ, 0), own);
    assert_eq!(peek(own), 7);
}

#[test]
fn a_mapped_image_has_room_between_its_rows() {
    let rig = Rig::new();
    let image = rig.image(null_mut());
    let origin = [0; 3];
    let region = [4, 2, 1];
    enqueue!(
        clEnqueueFillImage(
            rig.queue,
            image,
            [7_u32; 4].as_ptr().cast(),
            origin.as_ptr(),
            region.as_ptr()
        ),
        &[]
    );
    let mut pitch = 0;
    let mapped = make!(clEnqueueMapImage(
        rig.queue,
        image,
        CL_TRUE,
        CL_MAP_READ,
        origin.as_ptr(),
        region.as_ptr(),
        &mut pitch,
        null_mut(),
        0,
        null(),
        null_mut()
    ));
    assert_eq!([15, 16, pitch].map(|at| peek(mapped.wrapping_byte_add(at))), [7, GARBAGE, 7]);
}

#[test]
fn a_write_that_does_not_block_reads_the_host_late() {
    let rig = Rig::new();
    let source = Box::into_raw(Box::new(2_u8)).cast();
    enqueue!(clEnqueueWriteBuffer(rig.queue, rig.buffer, CL_FALSE, 0, 1, source), &[]);
    poke(source, 3);
    assert_eq!(read(rig.queue, rig.buffer), 3);
}

#[test]
fn a_launch_keeps_the_arguments_that_it_was_enqueued_with() {
    let rig = Rig::new();
    let kernel = rig.kernel(c"set");
    let halves = [rig.half(0), rig.half(1)];
    set_buffer(kernel, halves[1]);
    launch(rig.queue, kernel);
    set_buffer(kernel, halves[0]);
    assert_eq!(halves.map(|half| read(rig.queue, half)), [1, 7]);
}

#[test]
fn a_read_shows_after_each_kind_of_synchronization_point_and_not_before() {
    let points: [fn(&Rig, Raw); 6] = [
        |_, event| assert_eq!(wait(event), 0),
        |rig, _| assert_eq!(finish(rig.queue), 0),
        |rig, _| assert_eq!(wait(marker(rig.queue, &[])), 0),
        |rig, _| assert_eq!(read(rig.queue, rig.buffer), 1),
        |rig, event| assert_eq!(wait(marker(rig.other, &[event])), 0),
        |_, event| {
            let (sender, called) = std::sync::mpsc::channel();
            on_end(event, move |status| sender.send(status).unwrap());
            assert_eq!(called.recv(), Ok(CL_COMPLETE));
        },
    ];
    let rig = Rig::new();
    for point in points {
        let (event, place) = start_read(rig.queue, rig.buffer);
        poll(rig.queue, event);
        wait(marker(rig.other, &[]));
        assert_eq!(peek(place), GARBAGE);
        point(&rig, event);
        assert_eq!(peek(place), 1);
    }
}

#[test]
fn a_mapping_shows_only_after_a_wait() {
    let rig = Rig::new();
    let mut event = null_mut();
    let mapped = make!(clEnqueueMapBuffer(
        rig.queue,
        rig.buffer,
        CL_FALSE,
        CL_MAP_READ,
        0,
        1,
        0,
        null(),
        &mut event
    ));
    poll(rig.queue, event);
    assert_eq!(peek(mapped), GARBAGE);
    wait(event);
    assert_eq!(peek(mapped), 1);
}

#[test]
fn fine_grained_memory_shows_a_kernels_bytes_only_after_a_wait() {
    let rig = Rig::new();
    let svm = rig.svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    let kernel = rig.kernel(c"set");
    poke(svm, 1);
    cl!(clSetKernelArgSVMPointer(kernel, 0, svm));
    let launched = launch(rig.queue, kernel);
    poll(rig.queue, launched);
    assert_eq!(peek(svm), GARBAGE);
    wait(launched);
    assert_eq!(peek(svm), 7);
}

#[test]
fn coarse_grained_memory_shows_only_while_it_is_mapped() {
    let rig = Rig::new();
    let svm = rig.svm(0);
    let kernel = rig.kernel(c"set");
    cl!(clSetKernelArgSVMPointer(kernel, 0, svm));
    wait(launch(rig.queue, kernel));
    assert_eq!(peek(svm), GARBAGE);
    enqueue!(clEnqueueSVMMap(rig.queue, CL_TRUE, CL_MAP_READ, svm, LEN), &[]);
    assert_eq!(peek(svm), 7);
    wait(enqueue!(clEnqueueSVMUnmap(rig.queue, svm), &[]));
    assert_eq!(peek(svm), GARBAGE);
}
