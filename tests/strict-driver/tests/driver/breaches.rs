//! Each breach ends the process, and the legal way to do the same does not.

use crate::rig::*;
use opencl_sys::*;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::ptr::{null, null_mut};

/// Runs `program` in two child processes. It must pass when told to be legal, and otherwise abort
/// with these words.
fn caught(words: &str, program: impl FnOnce(&Rig, bool)) {
    if let Ok(way) = std::env::var("STRICT_TEST_WAY") {
        return program(&Rig::new(), way == "legal");
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let [legal, illegal] = ["legal", "illegal"].map(|way| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args([&test, "--exact"]).env("STRICT_TEST_WAY", way).env_remove("RUST_BACKTRACE");
        child.output().unwrap()
    });
    let has_passed = String::from_utf8_lossy(&legal.stdout).contains("1 passed");
    assert!(legal.status.success() && has_passed, "{legal:?}");
    let message = String::from_utf8_lossy(&illegal.stderr);
    assert!(
        illegal.status.signal() == Some(libc::SIGABRT) && message.contains(words),
        "{illegal:?}"
    );
}

#[test]
fn a_command_on_other_bytes_of_a_mapped_buffer() {
    let words =
        "clEnqueueReadBuffer breaks \"Accessing Mapped Regions\": it reads an object that has";
    caught(words, |rig, is_legal| {
        map(rig.queue, rig.buffer, if is_legal { CL_MAP_READ } else { CL_MAP_WRITE }, 256);
        assert_eq!(read(rig.queue, rig.buffer), 1);
    });
}

#[test]
fn a_command_on_the_parent_of_a_mapped_sub_buffer() {
    caught(
        "writes a buffer whose sub-buffer or image has a mapping for reading",
        |rig, is_legal| {
            map(rig.queue, rig.half(1), CL_MAP_READ, 0);
            wait(fill(rig.queue, if is_legal { rig.half(0) } else { rig.buffer }, 7, &[]));
        },
    );
}

#[test]
fn a_command_on_a_sub_buffer_of_a_mapped_buffer() {
    caught("writes an object whose parent has", |rig, is_legal| {
        let mapped = map(rig.queue, rig.buffer, CL_MAP_WRITE, 256);
        if is_legal {
            unmap(rig.queue, rig.buffer, mapped);
        }
        wait(fill(rig.queue, rig.half(0), 7, &[]));
    });
}

#[test]
fn a_command_on_mapped_bytes_through_another_sub_buffer() {
    caught("reads bytes that are in a mapping for writing", |rig, is_legal| {
        map(rig.queue, rig.half(0), CL_MAP_WRITE, if is_legal { 16 } else { 0 });
        read(rig.queue, rig.half(0));
    });
}

#[test]
fn a_command_on_an_image_over_a_mapped_buffer() {
    caught("clEnqueueFillImage breaks \"Accessing Mapped Regions\"", |rig, is_legal| {
        let halves = [rig.half(0), rig.half(1)];
        let image = rig.image(halves[0]);
        map(rig.queue, halves[usize::from(is_legal)], CL_MAP_READ, 128);
        let color = [7_u32; 4];
        wait(enqueue!(
            clEnqueueFillImage(
                rig.queue,
                image,
                color.as_ptr().cast(),
                [0; 3].as_ptr(),
                [1; 3].as_ptr()
            ),
            &[]
        ));
        assert_eq!(read(rig.queue, halves[0]), 7);
    });
}

#[test]
fn a_launch_that_may_write_a_mapped_buffer() {
    caught("clEnqueueNDRangeKernel breaks \"Accessing Mapped Regions\"", |rig, is_legal| {
        let kernel = rig.kernel(if is_legal { c"look" } else { c"set" });
        set_buffer(kernel, rig.buffer);
        map(rig.queue, rig.buffer, CL_MAP_READ, 256);
        wait(launch(rig.queue, kernel));
    });
}

#[test]
fn a_command_that_overtakes_an_unmap() {
    caught("whose unmap is enqueued but has not run", |rig, is_legal| {
        let unmapped = unmap(rig.queue, rig.buffer, map(rig.queue, rig.buffer, CL_MAP_WRITE, 0));
        if is_legal {
            wait(unmapped);
        }
        read(rig.other, rig.buffer);
    });
}

#[test]
fn overlapping_mappings_for_writing() {
    caught("a mapping for writing overlaps a mapping for writing", |rig, is_legal| {
        map(rig.queue, rig.buffer, CL_MAP_WRITE, 0);
        map(rig.queue, rig.half(0), CL_MAP_WRITE, if is_legal { 16 } else { 15 });
    });
}

#[test]
fn unmapping_a_wrong_pointer() {
    caught("is not a mapping of this memory", |rig, is_legal| {
        let mapped = map(rig.queue, rig.buffer, CL_MAP_READ, 0);
        wait(unmap(rig.queue, rig.buffer, mapped.wrapping_byte_add(usize::from(!is_legal))));
    });
}

#[test]
fn an_unmap_that_runs_before_its_map() {
    caught("runs before the command that maps", |rig, is_legal| {
        let mapped = make!(clEnqueueMapBuffer(
            rig.queue,
            rig.buffer,
            CL_FALSE,
            CL_MAP_READ,
            0,
            1,
            0,
            null(),
            null_mut()
        ));
        wait(unmap(if is_legal { rig.queue } else { rig.other }, rig.buffer, mapped));
    });
}

#[test]
fn an_unmap_that_is_never_flushed() {
    caught("this unmap was never flushed", |rig, is_legal| {
        unmap(rig.queue, rig.buffer, map(rig.queue, rig.buffer, CL_MAP_READ, 0));
        if is_legal {
            cl!(clReleaseCommandQueue(rig.queue));
        }
    });
}

#[test]
fn a_wait_behind_an_unflushed_queue() {
    caught(
        "clFinish breaks \"Flush and Finish\": it waits for a clEnqueueFillBuffer",
        |rig, is_legal| {
            rig.control("patience=50");
            marker(rig.queue, &[fill(rig.other, rig.buffer, 7, &[])]);
            if is_legal {
                cl!(clFlush(rig.other));
            }
            finish(rig.queue);
        },
    );
}

#[test]
fn a_wait_behind_a_user_event_that_nobody_can_set() {
    caught("released before it was set", |rig, is_legal| {
        rig.control("patience=50");
        let gate = rig.gate();
        marker(rig.queue, &[gate]);
        if is_legal {
            cl!(clSetUserEventStatus(gate, CL_COMPLETE));
        }
        cl!(clReleaseEvent(gate));
        finish(rig.queue);
    });
}

#[test]
fn a_released_event() {
    caught("clWaitForEvents breaks \"Reference Counts\": the event", |rig, is_legal| {
        let event = marker(rig.queue, &[]);
        if is_legal {
            cl!(clRetainEvent(event));
        }
        cl!(clReleaseEvent(event));
        wait(event);
    });
}

#[test]
fn an_argument_that_is_released_before_its_launch() {
    caught("clEnqueueNDRangeKernel breaks \"Reference Counts\": the memory", |rig, is_legal| {
        let kernel = rig.kernel(c"set");
        set_buffer(kernel, rig.buffer);
        let early = is_legal.then(|| launch(rig.queue, kernel));
        cl!(clReleaseMemObject(rig.buffer));
        assert_eq!(wait(early.unwrap_or_else(|| launch(rig.queue, kernel))), 0);
    });
}

#[test]
fn freeing_shared_memory_that_a_command_uses() {
    caught("a clEnqueueSVMMemFill that uses the memory has not ended", |rig, is_legal| {
        let svm = rig.svm(0);
        let filled = fill_svm(rig.queue, svm, 7);
        if is_legal {
            wait(filled);
        }
        cl!(clSVMFree(rig.context, svm));
    });
}

#[test]
fn using_freed_shared_memory() {
    caught("has been freed", |rig, is_legal| {
        let svm = rig.svm(0);
        cl!(clSVMFree(rig.context, if is_legal { null_mut() } else { svm }));
        wait(fill_svm(rig.queue, svm, 7));
    });
}

#[test]
fn a_command_on_mapped_shared_memory() {
    caught("clEnqueueSVMMemFill breaks \"Accessing Mapped Regions\"", |rig, is_legal| {
        let svm = rig.svm(if is_legal { CL_MEM_SVM_FINE_GRAIN_BUFFER } else { 0 });
        enqueue!(clEnqueueSVMMap(rig.queue, CL_TRUE, CL_MAP_READ, svm, LEN), &[]);
        wait(fill_svm(rig.queue, svm, 7));
    });
}

#[test]
fn mapping_on_another_queue_after_a_polled_status() {
    caught("clEnqueueMapBuffer breaks \"Synchronization Points\"", |rig, is_legal| {
        fill(rig.queue, rig.buffer, 7, &[]);
        let later = marker(rig.queue, &[]);
        poll(rig.queue, later);
        if is_legal {
            wait(marker(rig.out_of_order_queue(), &[later]));
        }
        assert_eq!(peek(map(rig.other, rig.buffer, CL_MAP_READ, 0)), 7);
    });
}

#[test]
fn reading_on_another_queue_after_a_blocking_write() {
    caught("the return of a blocking write", |rig, is_legal| {
        enqueue!(
            clEnqueueWriteBuffer(rig.queue, rig.buffer, CL_TRUE, 0, 1, [7_u8].as_ptr().cast()),
            &[]
        );
        assert_eq!(read(if is_legal { rig.queue } else { rig.other }, rig.buffer), 7);
    });
}

#[test]
fn reusing_the_memory_of_a_read_after_a_polled_status() {
    caught("changed or freed the memory of its result", |rig, is_legal| {
        let (event, place) = start_read(rig.queue, rig.buffer);
        poll(rig.queue, event);
        if is_legal {
            wait(event);
        }
        poke(place, 0);
        finish(rig.queue);
    });
}

#[test]
fn blocking_in_a_callback() {
    caught("clFinish breaks \"Callbacks\"", |rig, is_legal| {
        let (sender, done) = std::sync::mpsc::channel();
        let other = rig.other;
        on_end(marker(rig.queue, &[]), move |_| {
            sender.send(if is_legal { cl!(clFlush(other)) } else { finish(other) }).unwrap();
        });
        finish(rig.queue);
        assert_eq!(done.recv(), Ok(0));
    });
}
