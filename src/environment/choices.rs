//! What suits a device, decided from its answers alone.

use super::gpu::{self, Generation, Vendor};
use super::throughput::Hardware;
use super::{Precision, Storage};
use crate::{DeviceInfo, Error, Version, quirks};
use std::fmt;

/// A decision, and why it went that way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice<T> {
    /// What was decided.
    pub value: T,
    /// Why, for people to read. The wording may change.
    pub reason: String,
}

impl<T> Choice<T> {
    pub(super) fn new(value: T, reason: impl Into<String>) -> Self {
        Self { value, reason: reason.into() }
    }
}

/// The means by which a device's speed can be traded for energy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PerformanceControl {
    /// `cl_qcom_perf_hint`, which acts on the context.
    ContextHint,
    /// `cl_khr_priority_hints`, `cl_khr_throttle_hints` or both, which act on new queues.
    QueueHints,
}

impl fmt::Display for PerformanceControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ContextHint => "context_hint",
            Self::QueueHints => "queue_hints",
        })
    }
}

/// What suits a device, live or recorded. Nothing is created or run to find out.
///
/// No choice fails. Where an answer is missing, as in a partial profile, the choice is the one that
/// is safe on any device, and its reason names the answer.
///
/// ```
/// use cl_info::environment::Choices;
///
/// # let device = cl_info::test_device()?;
/// let choices = Choices::new(&device);
/// let fastest = choices.fastest_storage();
/// println!("{}: {}", fastest.value, fastest.reason);
/// assert!(choices.storages().contains(&fastest.value));
/// # Ok::<(), cl_info::Error>(())
/// ```
///
/// `cl-info env` prints the same choices. With `--json` it gives `picked` and a list of `devices`, in
/// which each choice has a `value` and a `reason`.
///
/// # The rules
/// The rules for GPUs follow those of TensorFlow Lite's GPU delegate. They are rules of thumb, not
/// measurements, and those for Adreno, Mali, PowerVR, Apple, AMD and Intel GPUs are tested only on
/// described devices. Only a GPU has a vendor, so a CPU named `AMD EPYC` has none.
///
/// | Vendor | Generation, parsed from | Fastest storage | Smallest storage |
/// |---|---|---|---|
/// | Adreno | the model: `642L` is series 6 | `texture_2d`; from series 6, `texture_array` if no image can sit on a buffer (not the 630) | `buffer` up to series 4; then `texture_2d` if it can sit on a buffer, else `image_buffer` |
/// | Mali | the model: Midgard, Bifrost, Valhall, or fifth (`G720`) | `texture_2d` | `texture_2d` if it can sit on a sub-buffer, else `buffer` |
/// | PowerVR | the model: Rogue, or a lettered series | `texture_2d` | as Mali |
/// | NVIDIA | the compute capability | `image_buffer` | `image_buffer` |
/// | AMD | the `gfx` number | `image_buffer` | `image_buffer` |
/// | Apple | the chip: `M2` is family 8 | `buffer` | `buffer` |
/// | Intel | the IP version | `buffer` | `buffer` |
/// | any other device | | `buffer` | `buffer` |
///
/// A storage that the device does not support is never recommended: `buffer` takes its place.
///
/// | Storage | Supported | Reads zero out of bounds |
/// |---|---|---|
/// | `buffer` | always | no |
/// | `image_buffer` | with images, OpenCL 1.2 and OpenCL C 1.2; of GPUs, only on Adreno, AMD and NVIDIA | no |
/// | `texture_2d` | with images and OpenCL 1.2; not on AMD | width, height |
/// | `texture_array` | as `texture_2d`, with OpenCL C 1.2 | width, height |
/// | `texture_3d` | as `texture_2d`, with `cl_khr_3d_image_writes` (assumed on NVIDIA and Adreno 4xx); not on Midgard | width, height, depth |
/// | `single_texture_2d` | as `texture_2d`, for at most four channels | no |
///
/// | Precision | Data and products | Sums | Supported |
/// |---|---|---|---|
/// | `F32` | 32 bits | 32 bits | always |
/// | `F32_F16` | 16 bits | 32 bits | with `cl_khr_fp16`; on PowerVR always, except never on GE8xxx |
/// | `F16` | 16 bits | 16 bits | as `F32_F16` |
///
/// | Workaround | Applies to |
/// |---|---|
/// | No 2D image on a sub-buffer | NVIDIA, Mali before Valhall or of unknown generation, PowerVR drivers before 24 |
/// | One-layer texture arrays get a second layer | Adreno before series 6 or of unknown generation |
#[derive(Clone, Debug)]
pub struct Choices<'a> {
    device: &'a DeviceInfo,
    vendor: Choice<Option<Vendor>>,
    generation: Choice<Option<Generation>>,
}

/// Why the answer is no. A query that fails is such a reason.
struct No(String);

impl From<Error> for No {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

/// Why the answer is yes, or why not.
type Verdict = Result<&'static str, No>;

fn need(holds: bool, otherwise: &str) -> Result<(), No> {
    if holds { Ok(()) } else { Err(No(otherwise.to_owned())) }
}

fn decided(verdict: Verdict) -> Choice<bool> {
    verdict.map_or_else(|No(why)| Choice::new(false, why), |why| Choice::new(true, why))
}

impl<'a> Choices<'a> {
    /// Recognises the device.
    pub fn new(device: &'a DeviceInfo) -> Self {
        let vendor = gpu::vendor(device);
        Self { device, generation: gpu::generation(device, vendor.value), vendor }
    }

    /// Who designed the GPU. A device that is no GPU has none, whatever its name.
    pub fn vendor(&self) -> Choice<Option<Vendor>> {
        self.vendor.clone()
    }

    /// The GPU's architecture, where its answers tell.
    pub fn generation(&self) -> Choice<Option<Generation>> {
        self.generation.clone()
    }

    /// An estimate of its peak single-precision arithmetic, in GFLOPS: compute units, times the lanes
    /// that its vendor and generation give each, times the clock, times two. It is for comparing
    /// devices, and may be refined.
    ///
    /// | Device | Lanes in a compute unit |
    /// |---|---|
    /// | NVIDIA | by compute capability: 192 for 3.x; 64 for 6.0, 7.x and 8.0; fewer before 3; otherwise 128 |
    /// | AMD | 64; 128 from gfx11 and on the MI300 series. Twice that from gfx10 under AMD's own drivers, which count pairs |
    /// | Intel | 8; 16 where the narrowest sub-group is 16 (Xe2, Data Center Max). Mesa counts cores of 64 or 128 |
    /// | Adreno, Mali, PowerVR, Apple | 12 to 256, by generation |
    /// | Moore Threads | 128 |
    /// | an unknown GPU | the size of its warps or its preferred work-group multiple, from 32 to 128; 16 if it shares the host's memory |
    /// | a CPU or an accelerator | its native `float` vector width |
    ///
    /// A clock under 50 MHz counts as 1000 MHz. Drivers misreport shared memory, so where we know a GPU's
    /// model, that decides whether it is built in. For AMD's, it also caps the compute units.
    pub fn throughput(&self) -> Choice<f64> {
        self.hardware().estimate()
    }

    pub(super) fn hardware(&self) -> Hardware {
        Hardware::of(self.device, self.vendor.value, self.generation.value)
    }

    /// Whether kernels can use `precision`.
    pub fn supports_precision(&self, precision: Precision) -> Choice<bool> {
        decided(if precision == Precision::F32 { Ok("every device has it") } else { self.half() })
    }

    /// The supported precisions, the most exact first.
    pub fn precisions(&self) -> Vec<Precision> {
        Precision::ALL.iter().copied().filter(|&it| self.supports_precision(it).value).collect()
    }

    /// Whether kernels can read and write a tensor in `storage`.
    pub fn supports_storage(&self, storage: Storage) -> Choice<bool> {
        decided(self.storage(storage))
    }

    /// The supported storages. A buffer is always one.
    pub fn storages(&self) -> Vec<Storage> {
        Storage::ALL.iter().copied().filter(|&storage| self.storage(storage).is_ok()).collect()
    }

    /// The supported storages that read zero out of bounds: see [`Storage::zero_clamped_axes`].
    pub fn zero_clamping_storages(&self) -> Vec<Storage> {
        self.storages().into_iter().filter(|it| !it.zero_clamped_axes().is_empty()).collect()
    }

    /// The supported storage that is usually fastest on this kind of device. It is not measured.
    pub fn fastest_storage(&self) -> Choice<Storage> {
        // Early drivers for the 630 miscompile kernels on arrays, and no query tells them apart.
        let likes_arrays = matches!(self.generation.value, Some(Generation::Adreno(6..)))
            && gpu::adreno_model(self.device) != Some(630);
        match self.vendor.value {
            Some(Vendor::Adreno) if likes_arrays && self.over_buffer().is_err() => self.or_buffer(
                Storage::TextureArray,
                "from the 600 series on, arrays are fastest where no 2D image can sit on a buffer",
            ),
            Some(Vendor::Adreno | Vendor::Mali | Vendor::PowerVr) => self
                .or_buffer(Storage::Texture2d, "this GPU reads fastest through its texture cache"),
            Some(Vendor::Nvidia | Vendor::Amd) => self.or_buffer(
                Storage::ImageBuffer,
                "on this GPU it joins a buffer's layout to the texture cache",
            ),
            _ => Choice::new(Storage::Buffer, "images are not known to be faster on this device"),
        }
    }

    /// The supported storage that lets tensors take the least memory, by sharing buffers.
    pub fn smallest_storage(&self) -> Choice<Storage> {
        const ON_BUFFER: &str = "it takes no more than the buffer that it sits on";
        let texture_if = |verdict: Verdict, otherwise: Storage| match verdict {
            Ok(_) => self.or_buffer(Storage::Texture2d, ON_BUFFER),
            Err(No(why)) => {
                self.or_buffer(otherwise, &format!("2D images cannot share memory: {why}"))
            }
        };
        match (self.vendor.value, self.generation.value) {
            (_, Some(Generation::Adreno(..=4))) => Choice::new(
                Storage::Buffer,
                "before the 500 series, only buffers share memory well",
            ),
            (Some(Vendor::Adreno), _) => texture_if(self.over_buffer(), Storage::ImageBuffer),
            (Some(Vendor::Mali | Vendor::PowerVr), _) => {
                texture_if(self.over_sub_buffer(), Storage::Buffer)
            }
            (Some(Vendor::Nvidia | Vendor::Amd), _) => {
                self.or_buffer(Storage::ImageBuffer, ON_BUFFER)
            }
            _ => Choice::new(Storage::Buffer, "a buffer has no padding between rows"),
        }
    }

    /// Whether a 2D image can use a buffer's memory.
    pub fn image_on_buffer(&self) -> Choice<bool> {
        decided(self.over_buffer())
    }

    /// Whether a 2D image can use a sub-buffer's memory. If so, it can also use a whole buffer's.
    pub fn image_on_sub_buffer(&self) -> Choice<bool> {
        decided(self.over_sub_buffer())
    }

    /// Whether a texture array needs a second layer even where one would do.
    pub fn pads_one_layer_arrays(&self) -> Choice<bool> {
        let (pads, why) = match (self.vendor.value, self.generation.value) {
            _ if self.storage(Storage::TextureArray).is_err() => {
                (false, "texture arrays are not supported")
            }
            (_, Some(Generation::Adreno(..=5))) => {
                (true, "before the 600 series, what kernels write to a one-layer array is lost")
            }
            (Some(Vendor::Adreno), None) => {
                (true, "this may be an old Adreno, which loses writes to a one-layer array")
            }
            _ => (false, "only Adrenos before the 600 series lose writes to a one-layer array"),
        };
        Choice::new(pads, why)
    }

    /// How the device's performance mode can be set, if it can.
    pub fn performance_control(&self) -> Choice<Option<PerformanceControl>> {
        let means = [
            ("cl_qcom_perf_hint", PerformanceControl::ContextHint),
            ("cl_khr_throttle_hints", PerformanceControl::QueueHints),
            ("cl_khr_priority_hints", PerformanceControl::QueueHints),
        ];
        let listed = means.into_iter().find(|(extension, _)| self.device.supports(extension));
        match (listed, self.device.extensions()) {
            (Some((name, control)), _) => match self.can_give(control) {
                Ok(()) => Choice::new(Some(control), format!("{name} is listed")),
                Err(No(why)) => Choice::new(None, format!("{name} is listed, but {why}")),
            },
            (None, Err(error)) => Choice::new(None, error.to_string()),
            (None, Ok(_)) => Choice::new(
                None,
                "the device lists none of cl_qcom_perf_hint, cl_khr_throttle_hints and \
                 cl_khr_priority_hints",
            ),
        }
    }

    fn can_give(&self, control: PerformanceControl) -> Result<(), No> {
        let version = self.device.api_version()?;
        need(version >= Version::new(1, 2, 0), "an extension's functions need OpenCL 1.2")?;
        need(
            control == PerformanceControl::ContextHint
                || version >= Version::new(2, 0, 0)
                || self.device.supports("cl_khr_create_command_queue"),
            "a queue with hints needs OpenCL 2.0 or cl_khr_create_command_queue",
        )
    }

    fn is(&self, vendor: Vendor) -> bool {
        self.vendor.value == Some(vendor)
    }

    fn or_buffer(&self, storage: Storage, why: &str) -> Choice<Storage> {
        match self.storage(storage) {
            Ok(_) => Choice::new(storage, why),
            Err(No(why)) => {
                Choice::new(Storage::Buffer, format!("{storage} is not supported: {why}"))
            }
        }
    }

    fn listed(&self, extension: &str) -> Result<(), No> {
        need(self.device.extensions()?.contains(extension), &format!("{extension} is not listed"))
    }

    fn half(&self) -> Verdict {
        let unfit = self.generation.value == Some(Generation::RogueGe8);
        need(!unfit, "half precision is unreliable on PowerVR GE8xxx, listed or not")?;
        if self.is(Vendor::PowerVr) {
            return Ok("PowerVR has half precision, listed or not");
        }
        self.listed("cl_khr_fp16").map(|()| "cl_khr_fp16 is listed")
    }

    fn images(&self) -> Result<(), No> {
        need(self.device.image_support()?, "the device has no images")?;
        let can_create = self.device.api_version()? >= Version::new(1, 2, 0);
        need(can_create, "images are made with clCreateImage, which needs OpenCL 1.2")
    }

    /// Kernels know image buffers and arrays only from this version on.
    fn newer_images(&self) -> Result<(), No> {
        need(*self.device.opencl_c_version()? >= Version::new(1, 2, 0), "it needs OpenCL C 1.2")
    }

    fn storage(&self, storage: Storage) -> Verdict {
        if storage == Storage::Buffer {
            return Ok("every device has it");
        }
        self.images()?;
        if storage == Storage::ImageBuffer {
            self.newer_images()?;
            let proven =
                matches!(self.vendor.value, Some(Vendor::Adreno | Vendor::Amd | Vendor::Nvidia));
            let proven = proven || !gpu::is_gpu(self.device.device_type()?);
            need(proven, "of GPUs, only Adreno, AMD and NVIDIA are relied on for it")?;
            return Ok("the device has images and OpenCL 1.2");
        }
        need(!self.is(Vendor::Amd), "on AMD GPUs, image buffers are the only images relied on")?;
        match storage {
            Storage::TextureArray => {
                self.newer_images().map(|()| "the device has images and OpenCL 1.2")
            }
            Storage::Texture3d => self.writes_3d(),
            _ => Ok("the device has images"),
        }
    }

    fn writes_3d(&self) -> Verdict {
        let generation = self.generation.value;
        need(generation != Some(Generation::Midgard), "3D images are unreliable on Midgard")?;
        if self.is(Vendor::Nvidia) || generation == Some(Generation::Adreno(4)) {
            return Ok("this GPU writes 3D images, listed or not");
        }
        self.listed("cl_khr_3d_image_writes").map(|()| "cl_khr_3d_image_writes is listed")
    }

    fn over_buffer(&self) -> Verdict {
        self.images()?;
        if self.device.api_version()?.major() != 2 {
            self.listed("cl_khr_image2d_from_buffer")?;
        }
        let (pitch, base) =
            (self.device.image_pitch_alignment()?, self.device.image_base_address_alignment()?);
        need(pitch != 0 && base != 0, "the device gives no alignments for such images")?;
        Ok("the device has such images, and gives their alignments")
    }

    fn over_sub_buffer(&self) -> Verdict {
        self.over_buffer()?;
        need(!self.is(Vendor::Nvidia), "NVIDIA's driver mishandles images on sub-buffers")?;
        let driver = self.device.platform_info().identity(self.device);
        need(
            !quirks::images::are_refused_over_sub_buffers(&driver),
            "this driver's kernels mishandle images on sub-buffers",
        )?;
        if self.is(Vendor::Mali) {
            let sound = matches!(
                self.generation.value,
                Some(Generation::Valhall(_) | Generation::MaliFifth)
            );
            need(sound, "images on sub-buffers need a Mali known to be Valhall or later")?;
        }
        if self.is(Vendor::PowerVr) {
            let major = self.device.driver_version()?.split('.').next();
            let major: u32 = major.and_then(|major| major.trim().parse().ok()).unwrap_or(0);
            need(major > 23, "images on sub-buffers need PowerVR's driver 24 or later")?;
        }
        Ok("images can sit on buffers, and no fault with sub-buffers is known")
    }
}
