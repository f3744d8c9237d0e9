//! Moving 64 MiB to the device and back.

use crate::Result;
use crate::measure::{batch, compare};
use crate::peers::Shared;
use cl_info::{Buffer, Device, Pinned};
use ocl::ffi;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR};
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

const BYTES: usize = 64 << 20;
const ROUNDS: usize = 201;

pub fn run(device: &Device) -> Result {
    let shared = Shared::new(device)?;
    let (queue, buffer) = (&shared.queue, Buffer::<u8>::zeros(&shared.context, BYTES)?);
    let (raw_queue, raw_buffer) = (queue.as_raw(), buffer.as_raw());
    let mut pinned = Pinned::<u8>::zeros(queue, BYTES)?;
    pinned.fill(1);
    let [mut ours, mut for_opencl3, mut for_ocl] = [(); 3].map(|()| vec![1_u8; BYTES]);
    let mut opencl3_buffer = ManuallyDrop::new(opencl3::memory::Buffer::<u8>::new(raw_buffer));
    // SAFETY: the handle is valid, and ocl takes a reference of its own.
    let ocl_buffer = unsafe { ocl::core::Mem::from_raw_copied_ptr(raw_buffer) };

    let mut status = 0;
    // SAFETY: the mapping covers the new buffer, which is kept until the process ends.
    let raw_pinned = unsafe {
        let host = ffi::clCreateBuffer(
            shared.context.as_raw(),
            CL_MEM_ALLOC_HOST_PTR,
            BYTES,
            null_mut(),
            &mut status,
        );
        let start = ffi::clEnqueueMapBuffer(
            raw_queue,
            host,
            1,
            CL_MAP_READ | CL_MAP_WRITE,
            0,
            BYTES,
            0,
            null(),
            null_mut(),
            &mut status,
        );
        assert_eq!(status, 0);
        start.cast::<u8>().write_bytes(1, BYTES);
        start
    };
    let (no_list, no_event) = (|| None::<ocl::core::Event>, || None::<&mut ocl::core::Event>);

    // SAFETY: each call blocks, and its host memory has the buffer's size.
    unsafe {
        compare(
            "Write 64 MiB",
            ROUNDS,
            &mut [
                ("C, pinned", &mut || {
                    batch(1, |_| {
                        assert_eq!(
                            ffi::clEnqueueWriteBuffer(
                                raw_queue,
                                raw_buffer,
                                1,
                                0,
                                BYTES,
                                raw_pinned,
                                0,
                                null(),
                                null_mut()
                            ),
                            0
                        )
                    })
                }),
                ("cl-info, Pinned", &mut || batch(1, |_| buffer.write(queue, 0, &pinned).unwrap())),
                ("cl-info, Vec", &mut || batch(1, |_| buffer.write(queue, 0, &ours).unwrap())),
                ("opencl3, Vec", &mut || {
                    batch(1, |_| {
                        shared
                            .opencl3_queue
                            .enqueue_write_buffer(&mut opencl3_buffer, 1, 0, &for_opencl3, &[])
                            .unwrap()
                    })
                }),
                ("ocl, Vec", &mut || {
                    batch(1, |_| {
                        ocl::core::enqueue_write_buffer(
                            &shared.ocl_queue,
                            &ocl_buffer,
                            true,
                            0,
                            &for_ocl,
                            no_list(),
                            no_event(),
                        )
                        .unwrap()
                    })
                }),
            ],
        );
        compare(
            "Read 64 MiB",
            ROUNDS,
            &mut [
                ("C, pinned", &mut || {
                    batch(1, |_| {
                        assert_eq!(
                            ffi::clEnqueueReadBuffer(
                                raw_queue,
                                raw_buffer,
                                1,
                                0,
                                BYTES,
                                raw_pinned,
                                0,
                                null(),
                                null_mut()
                            ),
                            0
                        )
                    })
                }),
                ("cl-info, Pinned", &mut || {
                    batch(1, |_| buffer.read(queue, 0, &mut pinned).unwrap())
                }),
                ("cl-info, Vec", &mut || batch(1, |_| buffer.read(queue, 0, &mut ours).unwrap())),
                ("opencl3, Vec", &mut || {
                    batch(1, |_| {
                        shared
                            .opencl3_queue
                            .enqueue_read_buffer(&opencl3_buffer, 1, 0, &mut for_opencl3, &[])
                            .unwrap()
                    })
                }),
                ("ocl, Vec", &mut || {
                    batch(1, |_| {
                        ocl::core::enqueue_read_buffer(
                            &shared.ocl_queue,
                            &ocl_buffer,
                            true,
                            0,
                            &mut for_ocl,
                            no_list(),
                            no_event(),
                        )
                        .unwrap()
                    })
                }),
            ],
        );
    }
    Ok(())
}
