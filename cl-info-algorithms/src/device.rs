//! What the algorithms need to know of a device.

use crate::element::{Kind, Scalar};
use cl_info::kernel::Arg;
use cl_info::{Device, DeviceType, Error, ErrorKind, Result};

/// How the work is divided. Every strategy gives the same results, but for the rounding of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Each work-item takes a long run of elements by itself. This suits CPUs, and needs OpenCL 1.2.
    Serial,
    /// The work-items of a group share tiles in local memory. This suits GPUs, and needs OpenCL 1.2.
    Groups,
    /// As `Groups`, but scans and sorts use warps through inline PTX. It needs NVIDIA's driver, and
    /// compute capability 7.0 or later.
    Nvidia,
}

impl Strategy {
    pub(crate) fn best_for(device: &Device) -> Result<Self> {
        let kinds = device.device_type()?;
        Ok(if runs_ptx(device)? {
            Self::Nvidia
        } else if kinds.contains(DeviceType::CPU) && !kinds.contains(DeviceType::GPU) {
            Self::Serial
        } else {
            Self::Groups
        })
    }
}

/// Under emulation the device may answer as NVIDIA's, while another one compiles.
fn runs_ptx(device: &Device) -> Result<bool> {
    let platform = device.platform()?;
    Ok(platform.name()? == "NVIDIA CUDA"
        && !platform.is_emulated()
        && device.compute_capability_major_nv().is_ok_and(|major| major >= 7))
}

/// A device's limits, and the strategy for it.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub strategy: Strategy,
    /// The most work-items that a group gets: a power of two.
    pub group: usize,
    /// The same for a kernel whose work-items do not work together. It may be any number.
    pub largest_group: usize,
    pub compute_units: usize,
    /// The most local memory that a group gets.
    pub local_bytes: usize,
    pub has_long: bool,
    pub has_double: bool,
    /// Whether an expression's positions have 64 bits.
    pub is_wide: bool,
}

impl Target {
    pub(crate) fn new(device: &Device, strategy: Strategy) -> Result<Self> {
        if strategy == Strategy::Nvidia && !runs_ptx(device)? {
            return Err(unsupported(format!(
                "`Strategy::Nvidia` needs NVIDIA's driver and compute capability 7.0, which {} lacks",
                device.name()?
            )));
        }
        let along_first_axis = device.max_work_item_sizes()?.first().copied().unwrap_or(1);
        let largest = device.max_work_group_size()?.min(along_first_axis).clamp(1, 256);
        let has_long = device.profile()? == "FULL_PROFILE" || device.supports("cles_khr_int64");
        Ok(Self {
            strategy,
            group: if strategy == Strategy::Serial { 1 } else { 1 << largest.ilog2() },
            largest_group: largest,
            compute_units: device.max_compute_units()?.max(1) as usize,
            local_bytes: device.local_mem_size()?.min(48 << 10) as usize,
            has_long,
            is_wide: has_long && device.address_bits()? == 64,
            has_double: device.supports("cl_khr_fp64"),
        })
    }

    /// The type of positions in the kernels that have an expression.
    pub(crate) fn position_type(&self) -> &'static str {
        if self.is_wide { "ulong" } else { "uint" }
    }

    /// A length as an argument of that type.
    pub(crate) fn length(&self, len: usize) -> Box<dyn Arg> {
        if self.is_wide { Box::new(len as u64) } else { Box::new(len as u32) }
    }

    /// Fails unless the device can compute with this type.
    pub(crate) fn require(&self, scalar: Scalar) -> Result<()> {
        let is_present = match (scalar.kind, scalar.size) {
            (Kind::Float, 8) => self.has_double,
            (_, 8) => self.has_long,
            _ => true,
        };
        match (is_present, scalar.kind) {
            (true, _) => Ok(()),
            (false, Kind::Float) => Err(unsupported("the device has no `double`".into())),
            (false, _) => Err(unsupported("the device has no 64-bit integers".into())),
        }
    }
}

fn unsupported(message: String) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}
