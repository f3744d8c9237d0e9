//! A whole job: upload, filter and download a stream of frames.

use crate::Result;
use crate::libraries::{C, Library, Ocl, Opencl3, Ours};
use crate::measure::{Timer, batch, row};
use crate::peers::Shared;
use cl_info::{Buffer, Device};
use ocl::ffi;
use std::cell::RefCell;

const FRAMES: [(&str, usize); 3] =
    [("640 × 480", 640 * 480), ("1920 × 1080", 1920 * 1080), ("3840 × 2160", 3840 * 2160)];
const COUNT: usize = 8;
const ROUNDS: usize = 15;

fn copying<'a>(library: &'a impl Library, frame: &'a RefCell<Vec<u32>>) -> Timer<'a> {
    let len = frame.borrow().len();
    let (mut from, to) = (library.zeros(len), library.zeros(len));
    Box::new(move || {
        let mut frame = frame.borrow_mut();
        batch(COUNT, |index| {
            frame[len - 1] = index as u32;
            library.write(&mut from, &frame);
            library.launch(&from, &to, len);
            library.read(&to, &mut frame);
            assert_eq!(frame[len - 1], index as u32 + 0x01010101);
        })
    })
}

fn ours_in_place(ours: &Ours, len: usize) -> Timer<'_> {
    let [from, to] =
        [(); 2].map(|()| Buffer::<u32>::builder(&ours.context).in_place().zeros(len).unwrap());
    Box::new(move || {
        batch(COUNT, |index| {
            from.write_with(&ours.queue, .., |frame| frame[len - 1] = index as u32).unwrap();
            ours.launch(&from, &to, len);
            assert_eq!(
                to.read_with(&ours.queue, .., |frame| frame[len - 1]).unwrap(),
                index as u32 + 0x01010101
            );
        })
    })
}

fn c_in_place(c: &C, len: usize, flags: u64) -> Timer<'_> {
    let [from, to] = [(); 2].map(|()| c.create(flags, len));
    // Pages that were never written are all one page, and would stay in the cache.
    c.mapped(&from, ffi::CL_MAP_WRITE, len, |frame| frame.fill(1));
    Box::new(move || {
        batch(COUNT, |index| {
            c.mapped(&from, ffi::CL_MAP_WRITE_INVALIDATE_REGION, len, |frame| {
                frame[len - 1] = index as u32
            });
            c.launch(&from, &to, len);
            assert_eq!(
                c.mapped(&to, ffi::CL_MAP_READ, len, |frame| frame[len - 1]),
                index as u32 + 0x01010101
            );
        })
    })
}

pub fn run(device: &Device) -> Result {
    let shared = Shared::new(device)?;
    let new = || Ours::new(&shared.context, &shared.queue);
    let (c, ours, opencl3, ocl) = (C(new()?), new()?, Opencl3::new(&shared)?, Ocl::new(&shared)?);
    println!("\nA frame, copied");
    for (name, len) in FRAMES {
        let frame = &RefCell::new(vec![0; len]);
        let timers = [
            copying(&c, frame),
            copying(&ours, frame),
            copying(&opencl3, frame),
            copying(&ocl, frame),
        ];
        row(name, ROUNDS, ["C", "cl-info", "opencl3", "ocl"].into_iter().zip(timers).collect());
    }
    println!("\nA frame, in place");
    for (name, len) in FRAMES {
        let timers = [
            c_in_place(&c, len, ffi::CL_MEM_ALLOC_HOST_PTR),
            c_in_place(&c, len, 0),
            ours_in_place(&ours, len),
        ];
        row(
            name,
            ROUNDS,
            ["C, host-allocated", "C, mapped", "cl-info"].into_iter().zip(timers).collect(),
        );
    }
    Ok(())
}
