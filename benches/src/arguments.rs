//! Launches with held arguments, with shared memory, and from eight threads.

use crate::Result;
use crate::launch::typed;
use crate::measure::{Sample, batch, compare};
use cl_info::kernel::Held;
use cl_info::svm::Kind;
use cl_info::{Buffer, Context, Device, Kernel, Queue, Svm};
use ocl::ffi;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Barrier, Mutex};
use std::time::Instant;

const ITEMS: usize = 64;
const COUNT: usize = 100;
const THREADS: usize = 8;

// SAFETY: this is OpenCL's declaration, which ocl leaves out.
unsafe extern "system" {
    fn clSetKernelArgSVMPointer(kernel: *mut c_void, index: u32, value: *const c_void) -> i32;
}

/// A queue, and six buffers for `add` to change between.
struct Work {
    queue: Queue,
    buffers: Vec<Buffer<f32>>,
    /// A kernel that only C uses.
    kernel: Kernel,
}

impl Work {
    fn new(context: &Context, device: &Device, kernels: &typed::Kernels) -> Result<Self> {
        let buffers =
            (0..6).map(|_| Buffer::zeros(context, ITEMS)).collect::<cl_info::Result<_>>()?;
        let queue = Queue::builder(context, device).build()?;
        Ok(Self { queue, buffers, kernel: kernels.program().kernel("add")? })
    }

    fn three(&self, index: usize) -> [&Buffer<f32>; 3] {
        std::array::from_fn(|slot| &self.buffers[3 * (index % 2) + slot])
    }

    fn time(&self, launch: impl FnMut(usize)) -> Sample {
        let sample = batch(COUNT, launch);
        self.queue.finish().unwrap();
        sample
    }

    /// Launches as C would: it sets the first `changed` arguments, those after the first by `set`.
    fn in_c(&self, changed: u32, set: impl Fn(*mut c_void, u32, usize) -> i32) -> impl Fn(usize) {
        let (kernel, queue) = (self.kernel.as_raw(), self.queue.as_raw());
        // SAFETY: the arguments have the kernel's types, and it stays inside their memory.
        move |index| unsafe {
            let (a, mut status) = (index as f32, 0);
            if changed > 0 {
                status |= ffi::clSetKernelArg(kernel, 0, 4, (&raw const a).cast());
            }
            for slot in 1..changed {
                status |= set(kernel, slot, 3 * (index % 2) + slot as usize - 1);
            }
            let (none, no_event) = (null(), null_mut());
            status |= ffi::clEnqueueNDRangeKernel(
                queue,
                kernel,
                1,
                none,
                &ITEMS,
                none,
                0,
                null(),
                no_event,
            );
            assert_eq!(status, 0);
        }
    }

    fn in_c_on_buffers(&self, changed: u32) -> impl Fn(usize) {
        let handles = Vec::from_iter(self.buffers.iter().map(|buffer| buffer.as_raw()));
        // SAFETY: the pointer is to a live handle.
        self.in_c(changed, move |kernel, slot, which| unsafe {
            ffi::clSetKernelArg(
                kernel,
                slot,
                size_of::<usize>(),
                (&raw const handles[which]).cast(),
            )
        })
    }
}

pub fn run(device: &Device) -> Result {
    let context = Context::new(device)?;
    let kernels = typed::Kernels::new(&context)?;
    let work = || Work::new(&context, device, &kernels);
    held(&work()?, &kernels)?;
    shared_memory(&work()?, &kernels, device)?;
    threads(&(0..THREADS).map(|_| work()).collect::<Result<Vec<_>>>()?, &kernels)
}

fn held(work: &Work, kernels: &typed::Kernels) -> Result {
    let (mut named, mut typed) = (kernels.program().kernel("add")?, kernels.add_held()?);
    for (title, changed) in [("all 4 change", 4), ("one number changes", 1), ("none changes", 0)] {
        let in_c = work.in_c_on_buffers(changed);
        compare(
            &format!("Launch with 4 held arguments: {title}"),
            1001,
            &mut [
                ("C", &mut || work.time(&in_c)),
                ("cl-info, by name", &mut || {
                    work.time(|index| {
                        if changed > 0 {
                            named.set_arg("a", index as f32).unwrap();
                        }
                        if changed > 1 {
                            let [x, y, z] = work.three(index);
                            named
                                .set_arg("x", x)
                                .unwrap()
                                .set_arg("y", y)
                                .unwrap()
                                .set_arg("z", z)
                                .unwrap();
                        }
                        // SAFETY: the kernel stays inside its buffers.
                        unsafe { named.launch(&work.queue, ITEMS, Held) }.unwrap();
                    })
                }),
                ("cl-info, typed", &mut || {
                    work.time(|index| {
                        if changed > 0 {
                            typed.set_a(index as f32).unwrap();
                        }
                        if changed > 1 {
                            let [x, y, z] = work.three(index);
                            typed.set_x(x).unwrap().set_y(y).unwrap().set_z(z).unwrap();
                        }
                        typed.launch(&work.queue, ITEMS, Held).unwrap();
                    })
                }),
            ],
        );
    }
    Ok(())
}

fn shared_memory(work: &Work, kernels: &typed::Kernels, device: &Device) -> Result {
    let title = "Set a number and 3 coarse SVM pointers, and enqueue";
    if !Kind::Coarse.is_supported_by(device) {
        println!("\n{title}: the device has none");
        return Ok(());
    }
    let all = (0..6).map(|_| Svm::<f32>::zeros(&work.queue, Kind::Coarse, ITEMS));
    let all = all.collect::<cl_info::Result<Vec<_>>>()?;
    // SAFETY: the pointer is to live shared memory, which nothing maps.
    let in_c = work.in_c(4, |kernel, slot, which| unsafe {
        clSetKernelArgSVMPointer(kernel, slot, all[which].as_ptr().cast())
    });
    compare(
        title,
        1001,
        &mut [
            ("C", &mut || work.time(&in_c)),
            ("cl-info, typed", &mut || {
                work.time(|index| {
                    let [x, y, z] = std::array::from_fn(|slot| &all[3 * (index % 2) + slot]);
                    kernels.add(&work.queue, ITEMS, index as f32, x, y, z).unwrap();
                })
            }),
        ],
    );
    Ok(())
}

/// The time from the first thread's start to the last one's end, for each launch.
fn together<'a, L: Fn(usize)>(
    works: &'a [Work],
    launcher: impl Fn(&'a Work) -> L + Sync,
) -> Sample {
    const LAUNCHES: usize = 3 * COUNT;
    let start = Barrier::new(works.len());
    let run = |work| {
        let launch = launcher(work);
        // A new thread's first launch may make a kernel, which a lasting one does once.
        launch(0);
        start.wait();
        let began = Instant::now();
        (0..LAUNCHES).for_each(launch);
        (began, Instant::now())
    };
    let spans = std::thread::scope(|scope| {
        let threads = Vec::from_iter(works.iter().map(|work| scope.spawn(|| run(work))));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    works.iter().for_each(|work| work.queue.finish().unwrap());
    let (began, ended) = (spans.iter().map(|it| it.0).min(), spans.iter().map(|it| it.1).max());
    Sample::of((ended.unwrap() - began.unwrap()).as_secs_f64() / (LAUNCHES * works.len()) as f64)
}

fn threads(works: &[Work], kernels: &typed::Kernels) -> Result {
    let (shared, locked) =
        (kernels.program().kernel("add")?, Mutex::new(kernels.program().kernel("add")?));
    let launch = |kernel: &Kernel, work: &Work, index: usize| {
        let [x, y, z] = work.three(index);
        // SAFETY: the kernel stays inside its buffers.
        unsafe { kernel.launch(&work.queue, ITEMS, (index as f32, x, y, z)) }.unwrap();
    };
    let (shared, locked) = (&shared, &locked);
    compare(
        "8 threads, each with a queue, set 4 arguments and enqueue",
        101,
        &mut [
            ("C, a kernel for each", &mut || together(works, |work| work.in_c_on_buffers(4))),
            ("cl-info, one Kernel", &mut || {
                together(works, |work| move |index| launch(shared, work, index))
            }),
            ("cl-info, one typed module", &mut || {
                together(works, |work| {
                    move |index| {
                        let [x, y, z] = work.three(index);
                        kernels.add(&work.queue, ITEMS, index as f32, x, y, z).unwrap();
                    }
                })
            }),
            ("one Kernel behind a Mutex", &mut || {
                together(works, |work| move |index| launch(&locked.lock().unwrap(), work, index))
            }),
        ],
    );
    Ok(())
}
