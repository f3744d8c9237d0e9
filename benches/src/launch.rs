//! Setting four arguments and enqueueing.

use crate::Result;
use crate::measure::{Sample, batch, compare};
use crate::peers::Shared;
use cl_info::{Buffer, Device};
use ocl::ffi;
use std::ptr::{null, null_mut};

cl_info::kernels!(pub mod typed = "cl/add.cl");

const ITEMS: usize = 64;
const COUNT: usize = 100;

pub fn run(device: &Device) -> Result {
    let shared = Shared::new(device)?;
    let typed = typed::Kernels::new(&shared.context)?;
    let program = typed.program();
    let new_buffer = |_| {
        ocl::Buffer::<f32>::builder()
            .queue(shared.ocl_queue.clone())
            .len(ITEMS)
            .fill_val(0.0)
            .build()
    };
    let ocl_buffers = (0..6).map(new_buffer).collect::<ocl::Result<Vec<_>>>()?;
    // SAFETY: the handles are valid, and nothing maps these buffers.
    let buffers =
        ocl_buffers.iter().map(|buffer| unsafe { Buffer::<f32>::from_raw(buffer.as_ptr()) });
    let buffers = buffers.collect::<cl_info::Result<Vec<_>>>()?;
    let handles: Vec<_> = buffers.iter().map(|buffer| buffer.as_raw()).collect();

    let (ours, for_c, for_opencl3) =
        (program.kernel("add")?, program.kernel("add")?, program.kernel("add")?);
    assert!(ours.checks_arguments());
    let (raw_kernel, raw_queue) = (for_c.as_raw(), shared.queue.as_raw());
    let opencl3_kernel =
        std::mem::ManuallyDrop::new(opencl3::kernel::Kernel::new(for_opencl3.as_raw()));
    // SAFETY: the handle is valid, and ocl takes a reference of its own.
    let ocl_program: ocl::Program =
        unsafe { ocl::core::Program::from_raw_copied_ptr(program.as_raw()) }.into();
    let mut builder = ocl::Kernel::builder();
    builder
        .program(&ocl_program)
        .name("add")
        .queue(shared.ocl_queue.clone())
        .global_work_size(ITEMS);
    let ocl_checked = builder
        .arg(0.0_f32)
        .arg(&ocl_buffers[0])
        .arg(&ocl_buffers[1])
        .arg(&ocl_buffers[2])
        .build()?;
    // SAFETY: the arguments have the kernel's types.
    let ocl_unchecked = unsafe { builder.disable_arg_type_check() }.build()?;

    let finished = |sample: Sample| {
        shared.queue.finish().unwrap();
        sample
    };
    for (title, step) in [
        ("Set 4 arguments and enqueue: all 4 change", 1),
        ("Set 4 arguments and enqueue: none changes", 0),
    ] {
        let arguments = |index: usize| ((index * step) as f32, 3 * (index * step % 2));
        let with_ocl = |kernel: &ocl::Kernel| {
            finished(batch(COUNT, |index| {
                let (a, first) = arguments(index);
                kernel.set_arg(0, a).unwrap();
                (0..3).for_each(|slot| {
                    kernel.set_arg(slot as u32 + 1, &ocl_buffers[first + slot]).unwrap()
                });
                // SAFETY: the kernel stays inside its buffers.
                unsafe { kernel.enq() }.unwrap();
            }))
        };
        // Each contender has one work-item for each element of the buffers.
        compare(
            title,
            2001,
            &mut [
                ("C", &mut || {
                    // SAFETY: the kernel stays inside its buffers.
                    finished(batch(COUNT, |index| unsafe {
                        let (a, first) = arguments(index);
                        let mut status =
                            ffi::clSetKernelArg(raw_kernel, 0, 4, (&raw const a).cast());
                        for slot in 0..3 {
                            status |= ffi::clSetKernelArg(
                                raw_kernel,
                                slot as u32 + 1,
                                size_of::<usize>(),
                                (&raw const handles[first + slot]).cast(),
                            );
                        }
                        status |= ffi::clEnqueueNDRangeKernel(
                            raw_queue,
                            raw_kernel,
                            1,
                            null(),
                            &ITEMS,
                            null(),
                            0,
                            null(),
                            null_mut(),
                        );
                        assert_eq!(status, 0);
                    }))
                }),
                ("cl-info", &mut || {
                    finished(batch(COUNT, |index| {
                        let (a, first) = arguments(index);
                        // SAFETY: the kernel stays inside its buffers.
                        unsafe {
                            ours.launch(
                                &shared.queue,
                                ITEMS,
                                (a, &buffers[first], &buffers[first + 1], &buffers[first + 2]),
                            )
                        }
                        .unwrap();
                    }))
                }),
                ("cl-info, typed and checked", &mut || {
                    finished(batch(COUNT, |index| {
                        let (a, first) = arguments(index);
                        let (x, y, z) = (&buffers[first], &buffers[first + 1], &buffers[first + 2]);
                        typed.add(&shared.queue, ITEMS, a, x, y, z).unwrap();
                    }))
                }),
                ("opencl3", &mut || {
                    // SAFETY: the kernel stays inside its buffers.
                    finished(batch(COUNT, |index| unsafe {
                        let (a, first) = arguments(index);
                        opencl3_kernel.set_arg(0, &a).unwrap();
                        (0..3).for_each(|slot| {
                            opencl3_kernel.set_arg(slot as u32 + 1, &handles[first + slot]).unwrap()
                        });
                        shared
                            .opencl3_queue
                            .enqueue_nd_range_kernel(
                                opencl3_kernel.get(),
                                1,
                                null(),
                                &ITEMS,
                                null(),
                                &[],
                            )
                            .unwrap()
                    }))
                }),
                ("ocl", &mut || with_ocl(&ocl_checked)),
                ("ocl, its checks off", &mut || with_ocl(&ocl_unchecked)),
            ],
        );
    }
    Ok(())
}
