//! What reproducers work with.

use cl_info::kernel::Args;
use cl_info::memory::{Access, ImageDesc, TransferError};
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat, MemObjectType};
use cl_info::svm::Kind;
use cl_info::{Buffer, Context, Device, Error, Image, Kernel, Program, Queue};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Why a reproducer did not reach its end.
#[derive(Debug)]
pub enum Stop {
    /// The device lacks something that it needs, or the library refused a call for the driver's sake.
    Skipped(String),
    /// A valid call gave an error.
    Failed(Error),
}

/// What a reproducer gives. On a wrong result it panics.
pub type Outcome<T = ()> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        // An error with a status is the driver's own.
        if error.is_unsupported() && error.status().is_none() {
            Self::Skipped(error.to_string())
        } else {
            Self::Failed(error)
        }
    }
}

impl<M> From<TransferError<M>> for Stop {
    fn from(error: TransferError<M>) -> Self {
        Error::from(error).into()
    }
}

pub(super) fn require(is_met: bool, otherwise: &str) -> Outcome {
    if is_met { Ok(()) } else { Err(Stop::Skipped(otherwise.to_owned())) }
}

/// Four bytes, which the reproducers treat as one `u32`. Every device with images has it.
pub(super) const PIXEL: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };

/// One text for most reproducers, so that a driver's own cache serves all but the first.
pub(super) const SOURCE: &str = "
kernel void add(global uint* x, uint step) { if (x) *x += step; }
typedef struct { global uint* to; } link;
kernel void add_through(global link* from) { if (from->to) *from->to += 1; }
#if defined(__IMAGE_SUPPORT__) && __OPENCL_C_VERSION__ >= 120
kernel void paint(write_only image1d_buffer_t image, uint value, global uint* unused) {
    write_imageui(image, 0, (uint4)(value, 0, 0, 0));
}
kernel void paint_alone(write_only image1d_buffer_t image, uint value) {
    write_imageui(image, 0, (uint4)(value, 0, 0, 0));
}
kernel void look(read_only image1d_buffer_t image, global uint* seen) {
    *seen = read_imageui(image, 0).x;
}
#endif
";

/// How long a race is run, at most.
const RACE: Duration = Duration::from_millis(400);

/// Which of a reproducer's processes this is.
#[derive(Clone)]
pub struct Process {
    /// Counted from 0.
    pub index: usize,
    /// A folder that they share. It is empty at first.
    pub folder: PathBuf,
}

/// The device under test, with a context and an in-order queue.
#[derive(Clone)]
pub struct Rig {
    pub(super) queue: Queue,
    pub(super) context: Context,
    pub(super) device: Device,
    pub(super) process: Process,
}

impl Rig {
    /// It takes the first device that `CL_INFO_DEVICE` picks.
    pub(super) fn new(process: Process) -> cl_info::Result<Self> {
        Self::on(cl_info::test_device()?, process)
    }

    pub(super) fn on(device: Device, process: Process) -> cl_info::Result<Self> {
        let context = Context::new(&device)?;
        Ok(Self { queue: Queue::builder(&context, &device).build()?, context, device, process })
    }

    pub(super) fn second_queue(&self) -> Outcome<Queue> {
        Ok(Queue::builder(&self.context, &self.device).build()?)
    }

    pub(super) fn unordered_queue(&self) -> Outcome<Queue> {
        Ok(Queue::builder(&self.context, &self.device).out_of_order(true).build()?)
    }

    /// Two sub-devices.
    pub(super) fn halves(&self) -> Outcome<Vec<Device>> {
        crate::halves(&self.device)
    }

    pub(super) fn build(&self, source: &str) -> Outcome<Program> {
        Ok(Program::from_source(&self.context, source, "")?)
    }

    /// One of `SOURCE`'s.
    pub(super) fn kernel(&self, name: &str) -> Outcome<Kernel> {
        Ok(self.build(SOURCE)?.kernel(name)?)
    }

    /// Launches one work-item.
    ///
    /// # Safety
    /// It stays inside its arguments.
    pub(super) unsafe fn launch(&self, kernel: &Kernel, arguments: impl Args) -> Outcome {
        // SAFETY: passed on from the caller.
        Ok(unsafe { kernel.launch(&self.queue, 1, arguments) }?)
    }

    /// A buffer of 0, 1, 2, …
    pub(super) fn counting(&self, len: usize) -> Outcome<Buffer<u32>> {
        Ok(Buffer::from_slice(&self.context, &counting(0..len))?)
    }

    /// Sub-buffers of `u32`, and images over those, can start at multiples of this.
    pub(super) fn step(&self) -> Outcome<usize> {
        Ok((self.device.mem_base_addr_align()? as usize / 32).max(32))
    }

    pub(super) fn require_images(&self, kind: MemObjectType) -> Outcome {
        require(self.device.image_support()?, "the device has no images")?;
        let is_old = [MemObjectType::IMAGE2D, MemObjectType::IMAGE3D].contains(&kind);
        let has_kind = is_old || self.device.image_max_array_size().is_ok();
        require(
            has_kind && self.context.image_formats(kind, Access::ReadWrite)?.contains(&PIXEL),
            &format!("the device has no {kind} with four bytes in a pixel"),
        )
    }

    /// An image of 0, 1, 2, …
    pub(super) fn image(&self, kind: MemObjectType, [x, y, z]: [usize; 3]) -> Outcome<Image> {
        self.require_images(kind)?;
        let desc = match kind {
            MemObjectType::IMAGE1D_BUFFER => ImageDesc::new_1d_buffer(PIXEL, x),
            MemObjectType::IMAGE1D_ARRAY => ImageDesc::new_1d_array(PIXEL, x, y),
            MemObjectType::IMAGE2D => ImageDesc::new_2d(PIXEL, x, y),
            MemObjectType::IMAGE2D_ARRAY => ImageDesc::new_2d_array(PIXEL, x, y, z),
            _ => ImageDesc::new_3d(PIXEL, x, y, z),
        };
        Ok(Image::from_slice(&self.context, desc, &counting(0..x * y * z))?)
    }

    /// A 1D image of the first element of `buffer`.
    pub(super) fn image_over(&self, buffer: &Buffer<u32>) -> Outcome<Image> {
        self.require_images(MemObjectType::IMAGE1D_BUFFER)?;
        Ok(Image::over_buffer(buffer, ImageDesc::new_1d_buffer(PIXEL, 1))?)
    }

    pub(super) fn require_svm(&self, kind: Kind) -> Outcome {
        let lacks = format!("the device has no shared memory of the kind {kind:?}");
        require(kind.is_supported_by(&self.device), &lacks)
    }
}

pub(super) fn counting(range: std::ops::Range<usize>) -> Vec<u32> {
    range.map(|number| number as u32).collect()
}

/// Calls `round` with 1, 2, 3, … for a short while, and at least twice.
pub(super) fn repeat(mut round: impl FnMut(u32) -> Outcome) -> Outcome {
    // The first may compile a kernel.
    round(1)?;
    let began = Instant::now();
    (2..5000).take_while(|count| *count == 2 || began.elapsed() < RACE).try_for_each(round)
}

/// Calls `work` on four threads at once, each with its number.
pub(super) fn on_threads(work: impl Fn(usize) -> Outcome + Sync) -> Outcome {
    std::thread::scope(|scope| {
        let work = &work;
        let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || work(thread)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// A kernel `put`, which no cache can have seen.
pub(super) fn unique_source() -> String {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("kernel void put(global uint* x) {{ *x = {}; }}", now.subsec_nanos())
}
