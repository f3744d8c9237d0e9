//! What tells one card from its twin, and survives a reboot: its PCI address and its UUID.

use crate::DeviceInfo;
use crate::spec::{PciAddress, TopologyTypeAmd};
use std::fmt;

/// A PCI address. People, and AMD's drivers, may leave the domain out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PciSlot {
    domain: Option<u32>,
    bus: u32,
    device: u32,
    function: u32,
}

impl PciSlot {
    /// Where `info` sits, by Khronos's query, NVIDIA's or AMD's.
    pub(crate) fn of(info: &DeviceInfo) -> Option<Self> {
        let khronos = || {
            let PciAddress { domain, bus, device, function, .. } = info.pci_bus_info_khr().ok()?;
            Some(Self { domain: Some(domain), bus, device, function })
        };
        let nvidia = || {
            let (bus, slot) = (info.pci_bus_id_nv().ok()?, info.pci_slot_id_nv().ok()?);
            let domain = info.pci_domain_id_nv().ok();
            Some(Self { domain, bus, device: slot >> 3, function: slot & 7 })
        };
        let amd = || {
            let at = info.topology_amd().ok().filter(|at| at.kind == TopologyTypeAmd::PCIE_AMD)?;
            let [bus, device, function] = [at.bus, at.device, at.function].map(u32::from);
            Some(Self { domain: None, bus, device, function })
        };
        // The host bridge sits at zero, so that is a blanked or unknown address.
        let is_known = |at: &Self| at.domain.unwrap_or(0) | at.bus | at.device | at.function != 0;
        let ways: [&dyn Fn() -> Option<Self>; 3] = [&khronos, &nvidia, &amd];
        ways.iter().find_map(|way| way().filter(is_known))
    }

    /// As `lspci`, `nvidia-smi` or `lshw` write it, in lower case. `01:00` alone is no address.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = ["pci:", "pci@"].iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
        let hex = |digits: &str, most: usize| {
            let is_hex = digits.len() <= most && digits.bytes().all(|it| it.is_ascii_hexdigit());
            u32::from_str_radix(digits, 16).ok().filter(|_| is_hex)
        };
        let (rest, last) = text.rsplit_once(':')?;
        let (domain, bus) = match rest.split_once(':') {
            Some((domain, bus)) => (Some(hex(domain, 8)?), bus),
            None => (None, rest),
        };
        let (device, function) = last.split_once('.').or(domain.map(|_| (last, "0")))?;
        Some(Self {
            domain,
            bus: hex(bus, 2)?,
            device: hex(device, 2)?,
            function: hex(function, 1)?,
        })
    }

    /// Whether the two agree in all that both know.
    pub(crate) fn agrees_with(self, other: Self) -> bool {
        self.domain.zip(other.domain).is_none_or(|(ours, theirs)| ours == theirs)
            && (self.bus, self.device, self.function) == (other.bus, other.device, other.function)
    }
}

impl fmt::Display for PciSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.domain.iter().try_for_each(|domain| write!(f, "{domain:04x}:"))?;
        write!(f, "{:02x}:{:02x}.{:x}", self.bus, self.device, self.function)
    }
}

/// The device's UUID, unless it is blank. Drivers answer without listing the extension.
pub(crate) fn uuid(info: &DeviceInfo) -> Option<crate::spec::Uuid> {
    info.uuid().ok().filter(|uuid| *uuid != Default::default())
}

/// A UUID's hex digits as someone gave them, or the first of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct UuidDigits(String);

impl UuidDigits {
    /// A whole UUID, or after the `GPU-` of NVIDIA's and AMD's tools, at least its first 8 digits.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let marked = ["gpu-", "mig-", "uuid:"].iter().find_map(|mark| text.strip_prefix(mark));
        let digits = marked.unwrap_or(text).trim_matches(['{', '}']).replace('-', "");
        let fewest = if marked.is_some() { 8 } else { 32 };
        let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_hex && (fewest..=32).contains(&digits.len())).then_some(Self(digits))
    }

    pub(super) fn matches(&self, info: &DeviceInfo) -> bool {
        uuid(info).is_some_and(|uuid| {
            // ROCm's UUID is the text of the 16 digits that `rocminfo` prints.
            cl_core::to_hex(uuid.as_bytes()).starts_with(&self.0)
                || uuid.as_bytes().to_ascii_lowercase().starts_with(self.0.as_bytes())
        })
    }
}
