//! Images, and transfers that do not block, beside C.

use crate::Result;
use crate::everyday::SIZES;
use crate::libraries::{C, Library, Mem, Ours, enqueue};
use crate::measure::{Timer, batch, row};
use cl_info::memory::ImageDesc;
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};
use cl_info::{Context, Device, Image, Queue};
use ocl::ffi;
use std::cell::RefCell;
use std::ptr::null_mut;

pub fn run(device: &Device) -> Result {
    let context = Context::new(device)?;
    let queue = Queue::builder(&context, device).build()?;
    let (c, ours) = (C(Ours::new(&context, &queue)?), Ours::new(&context, &queue)?);
    ours.to_vec(&ours.zeros(16 << 20), 16 << 20);
    for call in ["zeros", "from_slice", "write", "read", "to_vec"] {
        println!("\nImage::{call}");
        // A small image's contents are passed at its creation, and the driver puts off the upload.
        let is_new = matches!(call, "zeros" | "from_slice");
        for (size, bytes, rounds, count) in SIZES.into_iter().skip(is_new.into()) {
            images(&c, call, (size, bytes, rounds, count))?;
        }
    }
    for writes in [true, false] {
        println!("\n{}_async, and waiting for it", if writes { "write" } else { "read" });
        for (size, bytes, rounds, count) in SIZES {
            let (buffer, mut theirs, mut host) =
                (ours.zeros(bytes / 4), vec![1_u32; bytes / 4], vec![1_u32; bytes / 4]);
            let (raw, start) = (buffer.as_raw(), theirs.as_mut_ptr().cast());
            // SAFETY: the memory is as long as the buffer, and is left alone until the event has ended.
            let in_c = |_| unsafe {
                let (queue, mut event) = (queue.as_raw(), null_mut());
                let status = match writes {
                    true => ffi::clEnqueueWriteBuffer(
                        queue,
                        raw,
                        0,
                        0,
                        bytes,
                        start,
                        0,
                        null_mut(),
                        &mut event,
                    ),
                    false => ffi::clEnqueueReadBuffer(
                        queue,
                        raw,
                        0,
                        0,
                        bytes,
                        start,
                        0,
                        null_mut(),
                        &mut event,
                    ),
                };
                assert_eq!(
                    [status, ffi::clWaitForEvents(1, &event), ffi::clReleaseEvent(event)],
                    [0; 3]
                );
            };
            let mut with_ours = |_| {
                let data = std::mem::take(&mut host);
                let started = if writes {
                    buffer.write_async(&queue, 0, data)
                } else {
                    buffer.read_async(&queue, 0, data)
                };
                host = started.unwrap().wait().unwrap();
            };
            let timers: [Timer<'_>; 2] =
                [Box::new(|| batch(count, in_c)), Box::new(|| batch(count, &mut with_ours))];
            row(size, rounds, ["C", "cl-info"].into_iter().zip(timers).collect());
        }
    }
    Ok(())
}

fn images(c: &C, call: &str, (size, bytes, rounds, count): (&str, usize, usize, usize)) -> Result {
    let Ours { context, queue, .. } = &c.0;
    let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
    let width = 1 << (bytes / 16).ilog2().div_ceil(2);
    let (extent, origin) = ([width, bytes / 16 / width, 1], [0; 3]);
    let desc = ImageDesc::new_2d(format, width, extent[1]);
    let (image, host) = (Image::zeros(context, desc)?, RefCell::new(vec![1_u32; bytes / 4]));
    let (origin, extent_at) = (origin.as_ptr(), extent.as_ptr());
    // SAFETY: every call is on the whole image, and on memory of its size until the queue has finished.
    let in_c = |_| unsafe {
        let create = || {
            let format = ffi::cl_image_format {
                image_channel_order: ffi::CL_RGBA,
                image_channel_data_type: ffi::CL_FLOAT,
            };
            let desc = ffi::cl_image_desc {
                image_type: ffi::CL_MEM_OBJECT_IMAGE2D,
                image_width: width,
                image_height: extent[1],
                ..std::mem::zeroed()
            };
            Mem(ffi::clCreateImage(context.as_raw(), 0, &format, &desc, null_mut(), null_mut()))
        };
        let new = matches!(call, "zeros" | "from_slice").then(create);
        let raw = new.as_ref().map_or(image.as_raw(), |it| it.0);
        let mut fresh = vec![0_u32; if call == "to_vec" { bytes / 4 } else { 0 }];
        let start =
            if call == "to_vec" { fresh.as_mut_ptr() } else { host.borrow_mut().as_mut_ptr() }
                .cast();
        match call {
            "zeros" => {
                enqueue!(c, clEnqueueFillImage(raw, [0_u32; 4].as_ptr().cast(), origin, extent_at))
            }
            "from_slice" | "write" => {
                enqueue!(c, clEnqueueWriteImage(raw, 1, origin, extent_at, 0, 0, start))
            }
            _ => return enqueue!(c, clEnqueueReadImage(raw, 1, origin, extent_at, 0, 0, start)),
        }
        c.finish();
    };
    let with_ours = |_| {
        match call {
            // Asking for the handle waits for the fill.
            "zeros" => Image::zeros(context, desc).map(|image| _ = image.as_raw()),
            "from_slice" => Image::from_slice(context, desc, &host.borrow()).map(drop),
            "write" => image.write(queue, image.region(), &host.borrow()),
            "read" => image.read(queue, image.region(), &mut host.borrow_mut()),
            _ => image.to_vec::<u32>(queue).map(drop),
        }
        .unwrap()
    };
    let timers: [Timer<'_>; 2] =
        [Box::new(|| batch(count, in_c)), Box::new(|| batch(count, with_ours))];
    row(size, rounds, ["C", "cl-info"].into_iter().zip(timers).collect());
    Ok(())
}
