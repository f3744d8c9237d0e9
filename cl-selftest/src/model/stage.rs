//! What the threads of one run share, and what the device lets them do.

use super::{SHARE, launches, svm};
use crate::works_around;
use cl_info::memory::{Pool, Staging};
use cl_info::spec::QueueFlags;
use cl_info::{Buffer, Context, Device, Program, Queue, Result};
use std::any::Any;
use std::fmt;

/// Gives the strict driver some of its words, and returns the count that they ask for.
pub type Control = Box<dyn Fn(&str) -> u64 + Sync>;

/// Called with each world's seed as it begins. The result is dropped at its end.
pub type Watch = Box<dyn Fn(usize) -> Box<dyn Any> + Sync>;

/// What threads share.
pub struct Stage {
    /// The context of all its objects.
    pub context: Context,
    /// What the run leaves out because of the device.
    pub omissions: Vec<Omission>,
    /// Some if calls and commands are made to fail.
    pub control: Option<Control>,
    /// For noticing a hang.
    pub watch: Watch,
    pub(super) threads: usize,
    /// One, or parts of one.
    pub(super) devices: Vec<Device>,
    pub(super) queues: [Queue; 2],
    pub(super) program: Program,
    pub(super) shared: svm::Shared,
    pub(super) common: Buffer<u8>,
    pub(super) pool: Pool,
    pub(super) has_out_of_order_queues: bool,
    /// Whether a workaround may treat a mapping of the program's own memory as one of all of it.
    pub(super) maps_given_memory_whole: bool,
    /// Whether a workaround may refuse any other use of a mapped allocation.
    pub(super) maps_alone: bool,
    /// Words in the names of the calls that are not made.
    pub(super) left_out: String,
}

/// Something that a run leaves out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    /// The device has none.
    OutOfOrderQueues,
    /// PoCL's marker follows every earlier command, whatever its wait list. The remedy for Oclgrind
    /// then waits for one that a closed user event holds up, and lets no thread in to open that.
    PoclsOutOfOrderQueues,
    /// The device has none.
    SharedMemory,
    /// The device has none.
    Images,
    /// A workaround refuses their commands.
    ImagesOnSubDevices,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfOrderQueues => "the device has no out-of-order queues",
            Self::PoclsOutOfOrderQueues => {
                "Oclgrind's workarounds cannot drive PoCL's out-of-order queues"
            }
            Self::SharedMemory => "the device has no shared virtual memory",
            Self::Images => "the device has no images",
            Self::ImagesOnSubDevices => "the driver has no image commands for a sub-device",
        })
    }
}

fn omissions(devices: &[Device]) -> Result<Vec<Omission>> {
    let (device, mut found) = (&devices[0], Vec::new());
    if !device.queue_properties()?.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        found.push(Omission::OutOfOrderQueues);
    } else if device.platform_info().name()? == "Portable Computing Language"
        && works_around(device, "runs-commands-only-when-waited-for")
    {
        found.push(Omission::PoclsOutOfOrderQueues);
    }
    if !svm::KINDS.iter().any(|kind| kind.is_supported_by(device)) {
        found.push(Omission::SharedMemory);
    }
    if !device.image_support()? {
        found.push(Omission::Images);
    } else if devices.len() > 1 && works_around(device, "image-commands-crash-on-sub-devices") {
        found.push(Omission::ImagesOnSubDevices);
    }
    Ok(found)
}

impl Stage {
    /// `left_out` has words in the names of the calls that are not to be made.
    pub fn new(threads: usize, devices: Vec<Device>, left_out: &str) -> Result<Self> {
        let context = Context::with_properties(&devices, Default::default())?;
        let unwanted = std::env::var("CL_INFO_MODEL_WITHOUT").unwrap_or_default();
        let mut left_out = format!("{left_out} {unwanted}");
        let mut has_out_of_order_queues = true;
        let omissions = omissions(&devices)?;
        for omission in &omissions {
            match omission {
                Omission::OutOfOrderQueues | Omission::PoclsOutOfOrderQueues => {
                    has_out_of_order_queues = false;
                }
                Omission::SharedMemory => left_out += " svm",
                Omission::Images | Omission::ImagesOnSubDevices => left_out += " image",
            }
        }
        let queue = |is_second: bool| {
            let device = &devices[usize::from(is_second) % devices.len()];
            Queue::builder(&context, device)
                .out_of_order(is_second && has_out_of_order_queues)
                .build()
        };
        Ok(Self {
            queues: [queue(false)?, queue(true)?],
            program: Program::from_source(&context, launches::SOURCE, "")?,
            shared: svm::Shared::new(&context)?,
            common: Buffer::zeros(&context, threads * SHARE)?,
            pool: Pool::new(&context, 8000),
            maps_given_memory_whole: works_around(&devices[0], "mappings-copy-whole-objects"),
            maps_alone: devices.len() > 1
                && works_around(&devices[0], "sub-devices-corrupt-mapped-memory"),
            control: None,
            watch: Box::new(|_| Box::new(())),
            has_out_of_order_queues,
            omissions,
            left_out,
            threads,
            devices,
            context,
        })
    }

    /// Every other round takes a GPU's ways, with chunks that cut rows, or hold a few.
    pub(super) fn set_staging(&self, round: usize) {
        let (threads, chunk) = [(3, 208), (1, 48), (2, 1024)][round / 2 % 3];
        let forced = Staging::default().forced().threads(threads).memory(2 * threads * chunk);
        self.context.set_staging(if round % 2 == 1 { forced } else { Staging::default() });
    }
}
