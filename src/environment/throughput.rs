//! How fast a device computes, as far as its answers tell.
//!
//! Compute units cannot be compared between vendors, or even between drivers: Intel's has 8 lanes and
//! NVIDIA's 128. So each is weighed by the lanes that its vendor and generation give it.

use super::Choice;
use super::gpu::{self, Generation, Vendor, Words};
use crate::DeviceInfo;

/// Adreno's driver answers 1 MHz, and some CPU drivers 0.
const SLOWEST_REAL_CLOCK: u32 = 50;
const USUAL_CLOCK: u32 = 1000;

/// AMD's built-in GPUs by their gfx numbers, each with the most compute units that it is made with.
const AMD_BUILT_IN: [(&str, u32); 17] = [
    ("gfx 700", 8),
    ("gfx 703", 2),
    ("gfx 801", 8),
    ("gfx 810", 3),
    ("gfx 902", 11),
    ("gfx 909", 3),
    ("gfx 90 c", 8),
    ("gfx 1033", 8),
    ("gfx 1035", 12),
    ("gfx 1036", 2),
    ("gfx 1037", 2),
    ("gfx 1103", 12),
    ("gfx 1150", 16),
    ("gfx 1151", 40),
    ("gfx 1152", 8),
    ("gfx 1153", 4),
    ("xclipse", u32::MAX),
];

/// The same as Mesa and AMD's older drivers name them.
const AMD_BUILT_IN_CHIPS: [&str; 18] = [
    "kaveri",
    "spectre",
    "spooky",
    "kabini",
    "kalindi",
    "mullins",
    "carrizo",
    "bristol ridge",
    "stoney",
    "raven",
    "picasso",
    "renoir",
    "vangogh",
    "yellow carp",
    "rembrandt",
    "raphael",
    "phoenix",
    "radeon graphics",
];

/// What the estimate is made from.
pub(super) struct Hardware {
    /// A GPU that shares the host's memory and power.
    pub is_built_in: bool,
    units: u32,
    /// Single-precision multiply-adds that a unit starts in a cycle.
    lanes: u32,
    /// In MHz, if the driver's can be believed.
    clock: Option<u32>,
}

impl Hardware {
    pub(super) fn of(
        device: &DeviceInfo,
        vendor: Option<Vendor>,
        generation: Option<Generation>,
    ) -> Self {
        let words = Words::of(device);
        let shares_memory = device.host_unified_memory().unwrap_or(false);
        let mut units = device.max_compute_units().unwrap_or(1).max(1);
        let (is_built_in, lanes) = match vendor {
            Some(Vendor::Nvidia) => {
                (device.integrated_memory_nv().unwrap_or(shares_memory), nvidia(generation, &words))
            }
            Some(Vendor::Amd) => {
                let known = AMD_BUILT_IN.iter().find(|chip| words.has(chip.0));
                // ROCm gives a Ryzen's 8 units as 26.
                units = units.min(known.map_or(u32::MAX, |chip| chip.1));
                let is_built_in = known.is_some() || amd_is_built_in(&words, shares_memory);
                (is_built_in, amd(device, generation, &words))
            }
            Some(Vendor::Intel) => {
                (intel_is_built_in(&words, shares_memory), intel(device, generation, &words))
            }
            Some(Vendor::MooreThreads) => (shares_memory, 128),
            Some(vendor) => (true, mobile(vendor, generation)),
            None if !device.device_type().is_ok_and(gpu::is_gpu) => {
                (false, device.native_vector_width_float().unwrap_or(4).clamp(1, 16))
            }
            None if shares_memory => (true, 16),
            None => (false, unknown_card(device)),
        };
        let clock = device.max_clock_frequency().ok().filter(|&it| it >= SLOWEST_REAL_CLOCK);
        Self { is_built_in, units, lanes, clock }
    }

    pub(super) fn all_lanes(&self) -> u64 {
        u64::from(self.units) * u64::from(self.lanes)
    }

    pub(super) fn gflops(&self) -> f64 {
        self.all_lanes() as f64 * 2.0 * f64::from(self.clock.unwrap_or(USUAL_CLOCK)) / 1000.0
    }

    pub(super) fn estimate(&self) -> Choice<f64> {
        let Self { units, lanes, .. } = self;
        let clock = match self.clock {
            Some(clock) => format!("{clock} MHz"),
            None => format!("an assumed {USUAL_CLOCK} MHz"),
        };
        let place = if self.is_built_in { ", built in" } else { "" };
        let reason = format!("{units} units x {lanes} lanes x 2 at {clock}{place}");
        Choice::new(self.gflops(), reason)
    }
}

/// A card's unit has at least the lanes of one warp. Where the driver does not tell that size, the
/// guess is towards the low end of the known ones, so that it does not beat a known card.
fn unknown_card(device: &DeviceInfo) -> u32 {
    let multiple = || u32::try_from(device.preferred_work_group_size_multiple().ok()?).ok();
    let warp = device.warp_size_nv().or(device.wavefront_width_amd()).ok().or_else(multiple);
    warp.unwrap_or(0).clamp(32, 128)
}

fn nvidia(generation: Option<Generation>, words: &Words) -> u32 {
    let Some(Generation::ComputeCapability(major, minor)) = generation else {
        let series = |line| words.number(line).map(|model| model / 100);
        let is_narrow = series("rtx") == Some(20)
            || series("gtx") == Some(16)
            || ["p 100", "v 100", "a 100", "tesla t"].iter().any(|name| words.has(name));
        return if is_narrow { 64 } else { 128 };
    };
    match (major, minor) {
        (..=1, _) => 8,
        (2, 0) => 32,
        (2, _) => 48,
        (3, _) => 192,
        (6 | 8, 0) | (7, _) => 64,
        _ => 128,
    }
}

fn amd(device: &DeviceInfo, generation: Option<Generation>, words: &Words) -> u32 {
    // Mesa names the chip: navi1x and navi2x are gfx10, navi3x is gfx11, and so on.
    let by_chip = || words.number("navi").map(|chip| (chip / 10).max(2).saturating_add(8));
    let major = match generation {
        Some(Generation::Gfx(major)) => major,
        _ if words.has("phoenix") => 11,
        _ => by_chip().unwrap_or(9),
    };
    let issues_twice =
        major >= 11 || words.number("gfx").is_some_and(|it| it / 10 == 94 || it == 950);
    // From gfx10 on, the drivers that answer AMD's own queries count pairs of units.
    let counts_pairs = major >= 10
        && (device.supports("cl_amd_device_attribute_query")
            || device.name().is_ok_and(|name| name.starts_with("gfx")));
    64 << u32::from(issues_twice) << u32::from(counts_pairs)
}

fn amd_is_built_in(words: &Words, shares_memory: bool) -> bool {
    // A known gfx number that is not in the table is a card's, whatever else the driver says.
    if words.has("navi") || words.number("gfx").is_some_and(|it| it < 1150 || it / 10 == 120) {
        return false;
    }
    // Such as "Radeon 780M" and "Vega 8 Graphics".
    let is_then = |phrase, ends: &[&str]| {
        let ends_so = |rest: &[String]| {
            matches!(rest, [number, end, ..]
            if number.parse::<u32>().is_ok() && ends.contains(&end.as_str()))
        };
        words.after(phrase).any(ends_so)
    };
    shares_memory
        || is_then("radeon", &["m", "s"])
        || is_then("vega", &["graphics"])
        || AMD_BUILT_IN_CHIPS.iter().any(|chip| words.has(chip))
}

fn intel(device: &DeviceInfo, generation: Option<Generation>, words: &Words) -> u32 {
    // Mesa counts the cores that Intel's driver splits into 8 or 16 units.
    if words.has("mesa intel") {
        return if words.has("xe") || words.has("arc") { 128 } else { 64 };
    }
    let narrowest = device.sub_group_sizes_intel().ok().and_then(|sizes| sizes.iter().min());
    let is_wide = match (narrowest, generation) {
        (Some(&narrowest), _) => narrowest >= 16,
        (None, Some(Generation::Intel(20..))) => true,
        _ => ["arc b", "arc pro b", "gpu max"].iter().any(|name| words.has(name)),
    };
    if is_wide { 16 } else { 8 }
}

fn intel_is_built_in(words: &Words, shares_memory: bool) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| words.has(name));
    // The built-in B300 series is named like the cards.
    let is_card = has_any(&["arc a", "arc pro", "data center", "xe max"])
        || words.number("arc b").is_some_and(|model| model >= 500);
    !is_card && (shares_memory || has_any(&["hd graphics", "uhd", "iris", "arc graphics"]))
}

fn mobile(vendor: Vendor, generation: Option<Generation>) -> u32 {
    match (vendor, generation) {
        (Vendor::Adreno, Some(Generation::Adreno(..=5))) => 64,
        (Vendor::Adreno, _) => 256,
        (_, Some(Generation::Midgard | Generation::Bifrost(1))) => 12,
        (_, Some(Generation::Bifrost(_))) => 24,
        (_, Some(Generation::Valhall(3))) => 64,
        (_, Some(Generation::Valhall(4..) | Generation::MaliFifth | Generation::PowerVr(_))) => 128,
        (Vendor::Apple, _) => 128,
        _ => 32,
    }
}
