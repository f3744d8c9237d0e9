//! Which GPU a device is. Model numbers are parsed, not listed, so that new models are recognised.

use super::Choice;
use crate::{DeviceInfo, DeviceType};
use std::fmt;

/// Who designed a GPU, whoever wrote its driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Vendor {
    /// Qualcomm's Adreno.
    Adreno,
    /// Arm's Mali and Immortalis.
    Mali,
    /// Imagination's PowerVR.
    PowerVr,
    /// Apple's own GPUs.
    Apple,
    /// AMD's Radeon and Instinct, and Samsung's Xclipse.
    Amd,
    /// Intel's GPUs.
    Intel,
    /// NVIDIA's GPUs.
    Nvidia,
    /// Moore Threads' GPUs.
    MooreThreads,
}

/// A GPU's architecture, as its vendor counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// An Adreno series: 6 for the Adreno 642L.
    Adreno(u32),
    /// Mali-T.
    Midgard,
    /// Mali Bifrost, 1 to 3.
    Bifrost(u32),
    /// Mali Valhall, 1 to 4.
    Valhall(u32),
    /// Any Mali after Valhall, from the G620 and G720 on.
    MaliFifth,
    /// PowerVR Rogue GE8xxx.
    RogueGe8,
    /// Any other PowerVR Rogue.
    Rogue,
    /// A lettered PowerVR series: `'B'` for the BXE-4-32.
    PowerVr(char),
    /// An Apple GPU family: 7 for the M1. A chip newer than family 10 counts as 10.
    Apple(u32),
    /// AMD's graphics IP: 10 for gfx1012.
    Gfx(u32),
    /// Intel's graphics IP: 12 for the Arc A770.
    Intel(u32),
    /// NVIDIA's compute capability, major and minor.
    ComputeCapability(u32, u32),
}

/// Words that only a GPU's names hold. They go first: one company's driver may run another's GPU.
const PRODUCTS: [(&str, Vendor); 11] = [
    ("adreno", Vendor::Adreno),
    ("mali", Vendor::Mali),
    ("immortalis", Vendor::Mali),
    ("powervr", Vendor::PowerVr),
    ("radeon", Vendor::Amd),
    ("xclipse", Vendor::Amd),
    ("gfx", Vendor::Amd),
    ("geforce", Vendor::Nvidia),
    ("quadro", Vendor::Nvidia),
    ("musa", Vendor::MooreThreads),
    ("mtt", Vendor::MooreThreads),
];

/// Companies, which make other processors too, with their PCI vendor numbers.
const COMPANIES: [(&str, u32, Vendor); 9] = [
    ("nvidia", 0x10de, Vendor::Nvidia),
    ("amd", 0x1002, Vendor::Amd),
    ("advanced micro devices", 0x1002, Vendor::Amd),
    ("intel", 0x8086, Vendor::Intel),
    ("qualcomm", 0x5143, Vendor::Adreno),
    ("arm", 0x13b5, Vendor::Mali),
    ("imagination", 0x1010, Vendor::PowerVr),
    ("apple", 0x106b, Vendor::Apple),
    ("moore threads", 0x1ed5, Vendor::MooreThreads),
];

/// Simulators claim every type at once, and are no GPUs.
pub(super) fn is_gpu(kind: DeviceType) -> bool {
    kind.contains(DeviceType::GPU) && !kind.contains(DeviceType::CPU)
}

/// A device's names as lower-case runs of letters or of digits: `Mali-G68` is `mali`, `g`, `68`.
pub(super) struct Words(Vec<String>);

impl Words {
    pub(super) fn of(device: &DeviceInfo) -> Self {
        let versions = [device.opencl_c_version(), device.version()];
        let [language, version] = versions.map(|it| it.map(crate::spec::VersionText::as_str));
        let mut words = Vec::new();
        for text in [device.name(), device.vendor(), language, version] {
            let Ok(text) = text else { continue };
            let same_run = |a: &u8, b: &u8| {
                a.is_ascii_digit() && b.is_ascii_digit()
                    || a.is_ascii_alphabetic() && b.is_ascii_alphabetic()
            };
            for run in text.as_bytes().chunk_by(same_run) {
                let word = String::from_utf8_lossy(run).to_ascii_lowercase();
                if run[0].is_ascii_alphanumeric() && word != "tm" {
                    words.push(word);
                }
            }
            // No phrase runs from one answer into the next.
            words.push(String::new());
        }
        Self(words)
    }

    /// The words that follow each place where `phrase` stands.
    pub(super) fn after<'a>(&'a self, phrase: &'a str) -> impl Iterator<Item = &'a [String]> {
        (0..self.0.len()).filter_map(move |start| {
            let mut rest = self.0.get(start..)?.iter();
            let found = phrase.split(' ').all(|word| rest.next().is_some_and(|next| next == word));
            found.then_some(rest.as_slice())
        })
    }

    pub(super) fn has(&self, phrase: &str) -> bool {
        self.after(phrase).next().is_some()
    }

    /// The first number that follows `phrase`.
    pub(super) fn number(&self, phrase: &str) -> Option<u32> {
        self.after(phrase).find_map(|rest| rest.first()?.parse().ok())
    }
}

pub(super) fn vendor(device: &DeviceInfo) -> Choice<Option<Vendor>> {
    let kind = device.device_type();
    if kind.as_ref().is_ok_and(|&kind| !is_gpu(kind)) {
        return Choice::new(None, "the device is not a GPU");
    }
    let words = Words::of(device);
    let named = |word, vendor| Choice::new(Some(vendor), format!("its names hold {word:?}"));
    if let Some((word, vendor)) = PRODUCTS.into_iter().find(|(word, _)| words.has(word)) {
        return named(word, vendor);
    }
    if let Err(error) = kind {
        return Choice::new(None, error.to_string());
    }
    if let Some((word, _, vendor)) = COMPANIES.into_iter().find(|(word, ..)| words.has(word)) {
        return named(word, vendor);
    }
    match COMPANIES.into_iter().find(|company| device.vendor_id().ok() == Some(company.1)) {
        Some((_, id, vendor)) => Choice::new(Some(vendor), format!("its vendor ID is {id:#x}")),
        None => Choice::new(None, "neither its names nor its vendor ID are of a known GPU"),
    }
}

pub(super) fn generation(
    device: &DeviceInfo,
    vendor: Option<Vendor>,
) -> Choice<Option<Generation>> {
    let Some(vendor) = vendor else { return Choice::new(None, "the device is no known GPU") };
    let words = Words::of(device);
    let (generation, source) = match vendor {
        Vendor::Adreno => (adreno(&words), "model number"),
        Vendor::Mali => (mali(&words), "model number"),
        Vendor::PowerVr => (power_vr(&words), "model name"),
        Vendor::Apple => (apple(&words), "chip name"),
        Vendor::Amd => (amd(&words, device), "gfx number"),
        Vendor::Intel => (intel(device), "CL_DEVICE_IP_VERSION_INTEL"),
        Vendor::Nvidia => (nvidia(device), "compute capability"),
        Vendor::MooreThreads => return Choice::new(None, "its generations are not told apart"),
    };
    match generation {
        Some(_) => Choice::new(generation, format!("from its {source}")),
        None => Choice::new(None, format!("it gives no {source} that tells")),
    }
}

pub(super) fn adreno_model(device: &DeviceInfo) -> Option<u32> {
    Words::of(device).number("adreno")
}

fn adreno(words: &Words) -> Option<Generation> {
    let numbered = words.number("adreno").map(|model| model / 100).filter(|&series| series > 0);
    // The X1 of Qualcomm's laptop chips is of the 700 series.
    numbered.or_else(|| words.number("adreno x")?.checked_add(6)).map(Generation::Adreno)
}

fn mali(words: &Words) -> Option<Generation> {
    if words.number("mali t").is_some() {
        return Some(Generation::Midgard);
    }
    Some(match words.number("mali g").or_else(|| words.number("immortalis g"))? {
        31 | 51 | 71 => Generation::Bifrost(1),
        52 | 72 => Generation::Bifrost(2),
        76 => Generation::Bifrost(3),
        57 | 77 => Generation::Valhall(1),
        68 | 78 => Generation::Valhall(2),
        10..100 => return None,
        // With three digits, the first is the market tier and the other two the generation.
        model @ 100.. if model % 100 < 15 => Generation::Valhall(3),
        model @ 100.. if model % 100 < 20 => Generation::Valhall(4),
        _ => Generation::MaliFifth,
    })
}

fn power_vr(words: &Words) -> Option<Generation> {
    if words.number("ge").is_some_and(|model| model / 1000 == 8) {
        return Some(Generation::RogueGe8);
    }
    let lettered = words.0.iter().find_map(|word| match word.as_bytes() {
        [series @ b'a'..=b'f', b'x', _] | [series @ b'a'..=b'f', b'x', _, b'p'] => Some(*series),
        _ => None,
    });
    let rogue = ["rogue", "powervr g", "powervr ge", "powervr gm", "powervr gt", "powervr gx"];
    let lettered = lettered.map(|series| Generation::PowerVr(series.to_ascii_uppercase().into()));
    lettered.or(rogue.iter().any(|phrase| words.has(phrase)).then_some(Generation::Rogue))
}

fn apple(words: &Words) -> Option<Generation> {
    let family = match (words.number("apple a"), words.number("apple m")) {
        (Some(7), _) => 1,
        (Some(8), _) => 2,
        (Some(9 | 10), _) => 3,
        (Some(chip @ 11..=14), _) => chip - 7,
        (_, Some(1)) => 7,
        (Some(15 | 16), _) | (_, Some(2)) => 8,
        (Some(17 | 18), _) | (_, Some(3 | 4)) => 9,
        (Some(19..), _) | (_, Some(5..)) => 10,
        _ => return None,
    };
    Some(Generation::Apple(family))
}

fn amd(words: &Words, device: &DeviceInfo) -> Option<Generation> {
    // The last two places are the minor version and the stepping, which may be a letter: gfx90c.
    let named = words.number("gfx").map(|number| number / if number < 100 { 10 } else { 100 });
    named.or_else(|| device.gfxip_major_amd().ok()).filter(|&major| major > 0).map(Generation::Gfx)
}

fn intel(device: &DeviceInfo) -> Option<Generation> {
    let major = device.ip_version_intel().ok()?.major();
    (major > 0).then_some(Generation::Intel(major.into()))
}

fn nvidia(device: &DeviceInfo) -> Option<Generation> {
    let major = device.compute_capability_major_nv().ok()?;
    Some(Generation::ComputeCapability(major, device.compute_capability_minor_nv().ok()?))
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Adreno => "Adreno",
            Self::Mali => "Mali",
            Self::PowerVr => "PowerVR",
            Self::Apple => "Apple",
            Self::Amd => "AMD",
            Self::Intel => "Intel",
            Self::Nvidia => "NVIDIA",
            Self::MooreThreads => "Moore Threads",
        })
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Adreno(series) => write!(f, "Adreno {series}xx"),
            Self::Midgard => f.write_str("Midgard"),
            Self::Bifrost(number) => write!(f, "Bifrost {number}"),
            Self::Valhall(number) => write!(f, "Valhall {number}"),
            Self::MaliFifth => f.write_str("Mali 5th generation"),
            Self::RogueGe8 => f.write_str("Rogue GE8xxx"),
            Self::Rogue => f.write_str("Rogue"),
            Self::PowerVr(series) => write!(f, "PowerVR {series}-Series"),
            Self::Apple(family) => write!(f, "Apple family {family}"),
            Self::Gfx(major) => write!(f, "gfx{major}"),
            Self::Intel(major) => write!(f, "Intel graphics {major}"),
            Self::ComputeCapability(major, minor) => {
                write!(f, "compute capability {major}.{minor}")
            }
        }
    }
}
