//! The device's limits that are numbers, and how near the program has come to each.

use super::session::{Session, V3_1, platform_version};
use super::violation::{Site, Violation};
use crate::boundary::Outcome;
use cl_info::spec::{Param, Value, device};
use cl_info::{DeviceInfo, Status};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Limit {
    param: &'static Param,
    /// The parameter's, with an index if that is a list.
    name: String,
    /// What it counts, to follow a number.
    counts: &'static str,
    status: Status,
    pub allowed: u64,
    /// The most that has been asked for and allowed. Up to here there is nothing to do.
    reached: AtomicU64,
}

impl Limit {
    fn new(
        param: &'static Param,
        counts: &'static str,
        status: Status,
        value: Option<&Value>,
    ) -> Self {
        let allowed = match value {
            Some(&Value::Integer(number)) => u64::try_from(number).unwrap_or(0),
            _ => u64::MAX,
        };
        Self { param, name: param.name().to_owned(), counts, status, allowed, reached: 0.into() }
    }
}

macro_rules! limits {
    ($($field:ident: $key:ident, $status:ident, $counts:literal;)*) => {
        pub struct Limits {
            $(pub $field: Limit,)*
            pub sides: [Limit; 3],
            /// The largest work-item id that the device can hold.
            pub largest_size: u64,
            pub pointer_bytes: u64,
            pub takes_uneven_groups: bool,
            /// A program can ask which work-group a launch without a local size gets.
            pub suggests_groups: bool,
        }

        impl Limits {
            pub fn of(info: &DeviceInfo) -> Self {
                let limit = |param, counts, status| {
                    Limit::new(param, counts, status, info.value(param).ok().as_ref())
                };
                let bits = info.address_bits().unwrap_or(64).clamp(8, 64);
                Self {
                    $($field: limit(device::$key.param(), $counts, Status::$status),)*
                    sides: sides(info),
                    largest_size: u64::MAX >> (64 - bits),
                    pointer_bytes: u64::from(bits / 8),
                    takes_uneven_groups: takes_uneven_groups(info),
                    suggests_groups: suggests_groups(info),
                }
            }
        }
    };
}

limits! {
    group: MAX_WORK_GROUP_SIZE, INVALID_WORK_GROUP_SIZE, "work-items in a work-group";
    dimensions: MAX_WORK_ITEM_DIMENSIONS, INVALID_WORK_DIMENSION, "dimensions";
    local_memory: LOCAL_MEM_SIZE, OUT_OF_RESOURCES, "bytes of local memory";
    constant_buffer: MAX_CONSTANT_BUFFER_SIZE, OUT_OF_RESOURCES, "bytes in a constant argument";
    constant_arguments: MAX_CONSTANT_ARGS, OUT_OF_RESOURCES, "constant arguments";
    argument_bytes: MAX_PARAMETER_SIZE, OUT_OF_RESOURCES, "bytes of arguments";
    read_images: MAX_READ_IMAGE_ARGS, OUT_OF_RESOURCES, "read_only images";
    written_images: MAX_WRITE_IMAGE_ARGS, OUT_OF_RESOURCES, "write_only images";
    read_write_images: MAX_READ_WRITE_IMAGE_ARGS, OUT_OF_RESOURCES, "write_only and read_write images";
    samplers: MAX_SAMPLERS, OUT_OF_RESOURCES, "samplers";
    pipes: MAX_PIPE_ARGS, OUT_OF_RESOURCES, "pipes";
    packet: PIPE_MAX_PACKET_SIZE, INVALID_PIPE_SIZE, "bytes in a pipe's packet";
    allocation: MAX_MEM_ALLOC_SIZE, INVALID_BUFFER_SIZE, "bytes in one allocation";
    global_memory: GLOBAL_MEM_SIZE, MEM_OBJECT_ALLOCATION_FAILURE, "bytes of memory in all";
    width_2d: IMAGE2D_MAX_WIDTH, INVALID_IMAGE_SIZE, "pixels of width";
    height_2d: IMAGE2D_MAX_HEIGHT, INVALID_IMAGE_SIZE, "pixels of height";
    width_3d: IMAGE3D_MAX_WIDTH, INVALID_IMAGE_SIZE, "pixels of width";
    height_3d: IMAGE3D_MAX_HEIGHT, INVALID_IMAGE_SIZE, "pixels of height";
    depth_3d: IMAGE3D_MAX_DEPTH, INVALID_IMAGE_SIZE, "pixels of depth";
    buffer_pixels: IMAGE_MAX_BUFFER_SIZE, INVALID_IMAGE_SIZE, "pixels in a buffer image";
    layers: IMAGE_MAX_ARRAY_SIZE, INVALID_IMAGE_SIZE, "layers";
    device_queues: MAX_ON_DEVICE_QUEUES, OUT_OF_RESOURCES, "on-device queues";
    sub_devices: PARTITION_MAX_SUB_DEVICES, INVALID_DEVICE_PARTITION_COUNT, "sub-devices";
}

fn sides(info: &DeviceInfo) -> [Limit; 3] {
    let param = device::MAX_WORK_ITEM_SIZES.param();
    let sides = if let Ok(Value::List(sides)) = info.value(param) { sides } else { Vec::new() };
    let (counts, status) = ("work-items along a work-group's side", Status::INVALID_WORK_ITEM_SIZE);
    [0, 1, 2].map(|axis| Limit {
        name: format!("{}[{axis}]", param.name()),
        ..Limit::new(param, counts, status, sides.get(axis))
    })
}

fn takes_uneven_groups(info: &DeviceInfo) -> bool {
    let major = info.api_version().map_or(1, |version| version.major());
    major == 2 || major > 2 && info.non_uniform_work_group_support().unwrap_or(false)
}

fn suggests_groups(info: &DeviceInfo) -> bool {
    info.supports("cl_khr_suggested_local_work_size") || platform_version(info) >= V3_1
}

impl Session {
    /// Notes that `asked` of `limit` is wanted, and refuses more than the device has.
    #[inline]
    pub fn hold(&self, site: Site<'_>, limit: &Limit, asked: u64) -> Outcome {
        if asked <= limit.reached.load(Relaxed) {
            Ok(())
        } else {
            self.hold_more(site, limit, asked)
        }
    }

    #[cold]
    fn hold_more(&self, site: Site<'_>, limit: &Limit, asked: u64) -> Outcome {
        if limit.allowed != u64::MAX {
            self.ledger.peak(&limit.name, limit.allowed, asked);
        }
        if asked <= limit.allowed {
            limit.reached.fetch_max(asked, Relaxed);
            return Ok(());
        }
        self.report(Violation {
            site,
            param: limit.param,
            limit: &limit.name,
            asked: asked.into(),
            allowed: limit.allowed.into(),
            text: format!(
                "asks for {asked} {}, but {} is {}",
                limit.counts, limit.name, limit.allowed
            ),
            status: limit.status,
        })
    }
}
