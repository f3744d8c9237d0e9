//! A launch under `cl-info emulate`, beside one that goes straight to the driver in the same process.

use crate::Result;
use crate::measure::{Contender, batch, compare};
use cl_info::{Buffer, Context, Device, Program, Queue};
use ocl::ffi;
use std::ffi::c_void;
use std::process::Command;
use std::ptr::{null, null_mut};

type Raw = *mut c_void;
type Sizes = *const usize;
type SetArgument = unsafe extern "system" fn(Raw, u32, usize, *const c_void) -> i32;
type Enqueue =
    unsafe extern "system" fn(Raw, Raw, u32, Sizes, Sizes, Sizes, u32, *const Raw, *mut Raw) -> i32;

const PROFILE: &str = include_str!("../../profiles/adreno-650.json");
/// Their places in a dispatch table.
const SET_ARGUMENT: usize = 38;
const ENQUEUE: usize = 59;
/// More than the profile's largest work-group.
const MANY: usize = 2048;
const COUNT: usize = 100;

pub fn run(device: &Device) -> Result {
    if device.platform()?.is_emulated() {
        return measure(device);
    }
    let (this, profile) = (std::env::current_exe()?, tempfile::NamedTempFile::new()?);
    std::fs::write(&profile, PROFILE)?;
    let beside = Some(this.with_file_name("cl-info")).filter(|path| path.is_file());
    let output = Command::new(beside.unwrap_or_else(|| this.with_file_name("../cl-info")))
        .args(["emulate".as_ref(), profile.path(), "--".as_ref(), &this, "emulate".as_ref()])
        .output()?;
    print!("{}", String::from_utf8_lossy(&output.stdout));
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn measure(device: &Device) -> Result {
    let context = Context::new(device)?;
    let queue = Queue::builder(&context, device).build()?;
    let program = Program::from_source(&context, include_str!("../cl/add.cl"), "")?;
    let buffers = (0..6).map(|_| Buffer::<f32>::zeros(&context, MANY));
    let buffers = buffers.collect::<cl_info::Result<Vec<_>>>()?;
    let handles: Vec<Raw> = buffers.iter().map(|buffer| buffer.as_raw()).collect();
    let kernel = program.kernel("add")?;
    // SAFETY: every object starts with a pointer to its driver's table, whose slots have these types.
    let direct = unsafe {
        let slots = *kernel.as_raw().cast::<*const Raw>();
        (*slots.add(SET_ARGUMENT).cast::<SetArgument>(), *slots.add(ENQUEUE).cast::<Enqueue>())
    };
    let layered: (SetArgument, Enqueue) = (ffi::clSetKernelArg, ffi::clEnqueueNDRangeKernel);
    let largest = device.max_work_group_size()?;

    for (title, items, local) in [
        ("with a local size", 64, Some(&32)),
        ("with none", 64, None),
        ("with none, which the layer must choose", MANY, None),
    ] {
        let time = |(set, enqueue): (SetArgument, Enqueue), local: Option<&usize>| {
            let local = local.map_or(null(), std::ptr::from_ref);
            let (raw_kernel, raw_queue) = (kernel.as_raw(), queue.as_raw());
            // SAFETY: the kernel stays inside its buffers.
            let sample = batch(COUNT, |index| unsafe {
                let (a, first) = (index as f32, 3 * (index % 2));
                let mut status = set(raw_kernel, 0, 4, (&raw const a).cast());
                for (slot, handle) in (1..).zip(&handles[first..first + 3]) {
                    status |=
                        set(raw_kernel, slot, size_of::<Raw>(), std::ptr::from_ref(handle).cast());
                }
                status |=
                    enqueue(raw_queue, raw_kernel, 1, null(), &items, local, 0, null(), null_mut());
                assert_eq!(status, 0);
            });
            queue.finish().unwrap();
            sample
        };
        let (mut alone, mut emulated) = (|| time(direct, local), || time(layered, local));
        let mut contenders: Vec<Contender<'_>> =
            vec![("the driver", &mut alone), ("under emulate", &mut emulated)];
        // A driver's own choice can be cheaper to launch than any that the profile allows.
        let mut alike = || time(direct, Some(&largest));
        if items > largest {
            contenders.push(("the driver, with the layer's choice", &mut alike));
        }
        compare(&format!("Set 4 arguments and enqueue, {title}"), 501, &mut contenders);
    }
    Ok(())
}
