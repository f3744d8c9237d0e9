//! The order in which an environment tries devices.

use super::throughput::Hardware;
use super::{Choice, Choices, Vendor, gpu};
use crate::selector::{PciSlot, uuid};
use crate::spec::Uuid;
use crate::{DeviceInfo, Version};

/// A built-in GPU waits on the host's memory and shares its power, so little of its peak is left.
const BUILT_IN_SHARE: f64 = 0.25;

/// Names of programs that stand in for a GPU or an FPGA.
const IMITATIONS: [&str; 5] =
    ["llvmpipe", "swiftshader", "basic render", "emulation device", "simulator"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Imitation,
    Other,
    Gpu,
}

/// What a driver lets programs do, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Capability {
    is_recent: bool,
    images: bool,
    /// Layers over Vulkan and Direct3D cannot count the units, and are slower than the real driver.
    counts_units: bool,
    doubles: bool,
    /// OpenCL 3.0 made these optional, so they say more than the version does.
    features: usize,
    version: Option<Version>,
    extensions: usize,
}

impl Capability {
    fn of(device: &DeviceInfo) -> Self {
        let version = device.api_version().ok();
        let is_2x = version.is_some_and(|version| version.major() == 2);
        let features = [
            device.supports("cl_khr_fp16"),
            device.svm_capabilities().map_or(is_2x, |kinds| !kinds.is_empty()),
            device.generic_address_space_support().unwrap_or(is_2x),
        ];
        Self {
            is_recent: version.is_none_or(|version| version >= Version::new(1, 2, 0)),
            images: device.image_support().unwrap_or(true),
            counts_units: device.max_compute_units().is_ok_and(|units| units > 1),
            doubles: device.supports("cl_khr_fp64"),
            features: features.into_iter().filter(|&has| has).count(),
            version,
            extensions: device.extensions().map_or(0, |all| all.len()),
        }
    }
}

struct Candidate<'a> {
    index: usize,
    device: &'a DeviceInfo,
    compiles: bool,
    class: Class,
    vendor: Option<Vendor>,
    hardware: Hardware,
    capability: Capability,
    slot: Option<PciSlot>,
    uuid: Option<Uuid>,
    model: String,
    clock_and_memory: Option<(u32, u64)>,
}

impl<'a> Candidate<'a> {
    fn new(index: usize, device: &'a DeviceInfo) -> Self {
        let (choices, words) = (Choices::new(device), gpu::Words::of(device));
        let class = match device.device_type() {
            _ if IMITATIONS.iter().any(|name| words.has(name)) => Class::Imitation,
            Ok(kind) if gpu::is_gpu(kind) => Class::Gpu,
            Ok(_) => Class::Other,
            Err(_) => choices.vendor().value.map_or(Class::Other, |_| Class::Gpu),
        };
        // Mesa puts its own name before the model's, and the chip's and its version after.
        let name = device.board_name_amd().ok().filter(|name| !name.is_empty());
        let name = name.or(device.name().ok()).unwrap_or_default().to_lowercase();
        let model = name.trim_start_matches("mesa ").split(" (").next().unwrap_or_default();
        Self {
            index,
            device,
            compiles: device.compiler_available().unwrap_or(true),
            class,
            vendor: choices.vendor().value,
            hardware: choices.hardware(),
            capability: Capability::of(device),
            slot: PciSlot::of(device),
            uuid: uuid(device),
            model: model.replace("(r)", "").replace("(tm)", ""),
            clock_and_memory: device.max_clock_frequency().ok().zip(device.global_mem_size().ok()),
        }
    }

    fn speed(&self) -> f64 {
        self.hardware.gflops() * if self.hardware.is_built_in { BUILT_IN_SHARE } else { 1.0 }
    }

    /// Whether `other` is this GPU under another driver.
    fn is_twin_of(&self, other: &Self) -> bool {
        if std::ptr::eq(self.device.platform_info(), other.device.platform_info())
            || (self.class, other.class) != (Class::Gpu, Class::Gpu)
        {
            return false;
        }
        if let Some((ours, theirs)) = self.slot.zip(other.slot) {
            return ours.agrees_with(theirs);
        }
        // Each driver makes up its own UUIDs, so a difference says nothing.
        if self.uuid.is_some() && self.uuid == other.uuid {
            return true;
        }
        let alike = self.clock_and_memory.zip(other.clock_and_memory).map(|(ours, theirs)| {
            (ours.0 == theirs.0, ours.1.abs_diff(theirs.1) <= ours.1.max(theirs.1) / 20)
        });
        let (same_clock, same_memory) = alike.unwrap_or_default();
        // A machine has one built-in GPU, and each driver gives it what memory it likes.
        let both_built_in = self.hardware.is_built_in && other.hardware.is_built_in;
        let same_lanes = self.hardware.all_lanes() == other.hardware.all_lanes();
        let looks_the_same = both_built_in || same_memory && (same_clock || same_lanes);
        self.vendor == other.vendor
            && (self.vendor.is_some() && looks_the_same
                || !self.model.is_empty() && self.model == other.model)
    }
}

/// A device's standing, the weightiest part first.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    compiles: bool,
    class: Class,
    /// The best that any of the GPU's drivers gives it.
    speed: f64,
    has_best_driver: bool,
}

pub(super) fn is_available(device: &DeviceInfo) -> bool {
    device.available().unwrap_or(true)
}

/// The indices of the available devices, the best first, and why that one is.
pub(super) fn ranked(devices: &[&DeviceInfo]) -> Choice<Vec<usize>> {
    let available = devices.iter().enumerate().filter(|(_, device)| is_available(device));
    let all: Vec<_> = available.map(|(index, device)| Candidate::new(index, device)).collect();
    let rank = |one: &Candidate<'_>| {
        let alone = Rank {
            compiles: one.compiles,
            class: one.class,
            speed: one.speed(),
            has_best_driver: true,
        };
        all.iter().filter(|other| other.compiles && one.is_twin_of(other)).fold(
            alone,
            |rank, twin| {
                let has_best_driver = rank.has_best_driver && twin.capability <= one.capability;
                Rank { speed: rank.speed.max(twin.speed()), has_best_driver, ..rank }
            },
        )
    };
    let mut ranked: Vec<(Rank, _)> = Vec::new();
    for one in &all {
        let rank = rank(one);
        let at = ranked.iter().position(|(other, _)| *other < rank).unwrap_or(ranked.len());
        ranked.insert(at, (rank, one));
    }
    let reason = match &ranked[..] {
        [] => "no device is available".to_owned(),
        [_] => "it is the only one to choose from".to_owned(),
        [best, next, ..] => why(best, next),
    };
    Choice::new(ranked.iter().map(|(_, one)| one.index).collect(), reason)
}

fn why((best, ours): &(Rank, &Candidate<'_>), (next, theirs): &(Rank, &Candidate<'_>)) -> String {
    let reason = if best.compiles != next.compiles {
        "no other has a compiler"
    } else if best.class != next.class && best.class == Class::Gpu {
        "a GPU goes before other devices"
    } else if best.class != next.class {
        "a real device goes before one that is imitated in software"
    } else if best.speed != next.speed {
        let [fast, slow] = [ours, theirs].map(|one| one.hardware.gflops());
        let discount = match ours.hardware.is_built_in != theirs.hardware.is_built_in {
            true => ", where a built-in GPU counts for a quarter",
            false => "",
        };
        return format!(
            "it has the best estimated throughput: {fast:.0} GFLOPS against {slow:.0}{discount}"
        );
    } else if best.has_best_driver != next.has_best_driver {
        "of the drivers for the fastest GPU, it is the most capable"
    } else {
        "it is the first of equals"
    };
    reason.to_owned()
}

/// The index of the device that an environment would try first of `devices`, live or recorded.
///
/// Of the available devices it prefers, in this order: one with a compiler; a GPU, and last a device
/// imitated in software; the best [estimated throughput](Choices::throughput), where a built-in
/// GPU counts for a quarter; the more capable of two drivers for one GPU; the first.
///
/// llvmpipe, SwiftShader, FPGA emulators and simulators count as imitated. "More capable" looks at
/// OpenCL 1.2, then images, then doubles, and then other features.
///
/// Two devices on different platforms are one GPU if their PCI addresses agree. If one has no address,
/// it is enough that they share a UUID or a model name, or are alike in vendor, memory, and clock or
/// lanes.
pub fn best_device(devices: &[&DeviceInfo]) -> Choice<Option<usize>> {
    let Choice { value, reason } = ranked(devices);
    Choice::new(value.first().copied(), reason)
}
