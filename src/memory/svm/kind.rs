//! The kinds of shared memory, and which devices have them.

use crate::spec::{SvmCapabilities, UsmCapabilitiesIntel};
use crate::{Device, DeviceInfo, Error, Result};

/// Where an [`Svm`](crate::Svm) lives, and how the host reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Coarse-grained shared virtual memory. Mapping it may copy all of it.
    Coarse,
    /// Fine-grained shared virtual memory. Mapping it calls no driver.
    Fine,
    /// As `Fine`, and atomics on the host and in a running kernel see each other.
    FineWithAtomics,
    /// Intel's unified shared memory, on the host.
    UsmHost,
    /// Intel's unified shared memory, on one device. It cannot be mapped.
    UsmDevice,
    /// Intel's unified shared memory that moves between the host and a device.
    UsmShared,
}

impl Kind {
    /// Whether `device` has this kind. It also answers for a recorded device.
    pub fn is_supported_by(self, device: &DeviceInfo) -> bool {
        let svm = |needed| device.svm_capabilities().is_ok_and(|has| has.contains(needed));
        match self {
            Self::Coarse => svm(SvmCapabilities::COARSE_GRAIN_BUFFER),
            Self::Fine => svm(SvmCapabilities::FINE_GRAIN_BUFFER),
            Self::FineWithAtomics => {
                svm(SvmCapabilities::FINE_GRAIN_BUFFER | SvmCapabilities::ATOMICS)
            }
            Self::UsmHost => has_access(device.host_mem_capabilities_intel()),
            Self::UsmDevice => has_access(device.device_mem_capabilities_intel()),
            Self::UsmShared => has_access(device.single_device_shared_mem_capabilities_intel()),
        }
    }

    pub(super) fn is_unified(self) -> bool {
        matches!(self, Self::UsmHost | Self::UsmDevice | Self::UsmShared)
    }

    pub(super) fn require(self, device: &DeviceInfo) -> Result<()> {
        let what = match self {
            _ if self.is_supported_by(device) => return Ok(()),
            Self::Coarse => "coarse-grained shared virtual memory",
            Self::Fine => "fine-grained shared virtual memory",
            Self::FineWithAtomics => "fine-grained shared virtual memory with atomics",
            Self::UsmHost => "unified shared memory on the host",
            Self::UsmDevice => "unified shared memory of its own",
            Self::UsmShared => "unified shared memory that moves",
        };
        Err(Error::unsupported(format!("the device has no {what}")))
    }

    /// Fails unless `device` can use memory of this kind that was made for `owner`.
    pub(super) fn require_shared(self, owner: &Device, device: &Device) -> Result<()> {
        self.require(device)?;
        // A driver that gives a loop of parents must not hang us.
        let mut family =
            std::iter::successors(Some(device.clone()), |it| it.parent_device().ok()?).take(64);
        let may_use = match self {
            Self::UsmShared if has_access(device.cross_device_shared_mem_capabilities_intel()) => {
                true
            }
            Self::UsmShared | Self::UsmDevice => family.any(|member| member == *owner),
            _ => true,
        };
        may_use.then_some(()).ok_or_else(|| Error::invalid("the memory belongs to another device"))
    }
}

fn has_access(answer: Result<UsmCapabilitiesIntel>) -> bool {
    answer.is_ok_and(|has| has.contains(UsmCapabilitiesIntel::ACCESS_INTEL))
}
