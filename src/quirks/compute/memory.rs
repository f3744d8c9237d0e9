//! The hooks for making, mapping and freeing memory objects.

use super::{Quirk, Remedies};
use crate::calls::{Area, ImageLayout, RawMemory};
use crate::error::{Error, Result};
use crate::quirks::Identity;
use crate::spec::{MemFlags, MemObjectType};

/// A mapping that is about to be made.
pub(crate) struct MapRequest<'a> {
    pub memory: &'a RawMemory,
    pub area: Area,
    pub writes: bool,
    pub blocks: bool,
    /// It is the only mapping of its allocation, and covers all of it.
    pub is_alone_and_whole: bool,
    /// The allocation uses the program's own memory.
    pub is_given: bool,
    pub is_on_first_device: bool,
}

/// An unfinished command on an object that overlaps the one which the host is about to use. The two
/// do not conflict in their own bytes.
pub(crate) struct Neighbour {
    /// It goes through another object, such as a sub-buffer's parent.
    pub is_alias: bool,
    pub either_writes: bool,
    /// It is behind a closed user event, and so is not running.
    pub is_gated: bool,
    /// It is that, or an earlier command of its out-of-order queue is.
    pub may_be_gated: bool,
}

impl Remedies {
    /// Whether a new object of this size may get its contents as it is created. Else a command writes them.
    pub(crate) fn may_pass_contents(&self, bytes: usize) -> bool {
        // NVIDIA copies such contents at the object's first use, and waits for the queue to do so.
        let is_slow = self.has(Quirk::NewBuffersAreSlow) && bytes > 64 << 10;
        !self.has(Quirk::FirstUseWaitsForQueue) && !is_slow
    }

    /// Whether a new object that uses the program's own memory should have a first command at once.
    pub(crate) fn first_use_stalls(&self) -> bool {
        self.has(Quirk::FirstUseWaitsForQueue)
    }

    /// Whether `zeros` is faster if it waits for its fill, as on Intel's CPU runtime.
    pub(crate) fn waits_for_zero_fill(&self) -> bool {
        self.has(Quirk::NewBuffersAreSlow)
    }

    /// The flags with which to create an object of this size.
    pub(crate) fn creation_flags(&self, flags: MemFlags, bytes: usize) -> MemFlags {
        // PoCL allocates at the first use, and crashes if that fails. With this flag it allocates at
        // once, and on a CPU the memory is the same. If a small allocation fails, the process is lost anyway.
        let allocates_now = self.has(Quirk::LateAllocationCrashes)
            && bytes > 1 << 20
            && self.devices.are_cpus
            && !flags.contains(MemFlags::USE_HOST_PTR)
            && !self.has_device_with(Quirk::ImageLayersAreLost);
        if allocates_now { flags | MemFlags::ALLOC_HOST_PTR } else { flags }
    }

    /// Fails if the driver would get such an image wrong.
    pub(crate) fn check_image(&self, layout: &ImageLayout) -> Result<()> {
        if layout.has_layers() && self.has_device_with(Quirk::ImageLayersAreLost) {
            return Err(Error::unsupported("the driver loses the layers of an image array"));
        }
        Ok(())
    }

    fn has_device_with(&self, quirk: Quirk) -> bool {
        self.devices.versions.iter().any(|version| Identity::of_device(version).has(quirk))
    }

    /// The object to name when an image is made over `buffer`.
    pub(crate) fn buffer_for_image<'a>(
        &self,
        buffer: &'a RawMemory,
        is_given: bool,
    ) -> Result<&'a RawMemory> {
        let driver = self.driver.name();
        if is_given && self.has(Quirk::NoImagesOverGivenMemory) {
            return Err(Error::unsupported(format!(
                "{driver} makes no image over a buffer that is over the program's own memory"
            )));
        }
        let is_refused = self.has(Quirk::NoImagesOverSubBuffers);
        match buffer.bytes.start {
            0 if is_refused || self.has(Quirk::KernelsTakeNoImageOverSubBuffer) => {
                Ok(buffer.root())
            }
            start if is_refused => Err(Error::unsupported(format!(
                "{driver} makes no image over a sub-buffer that starts at byte {start} of its parent"
            ))),
            _ => Ok(buffer),
        }
    }

    /// Whether the driver may make the mapping. Else it is a copy in host memory.
    pub(crate) fn may_map_in_place(&self, request: &MapRequest<'_>) -> bool {
        if self.has(Quirk::AbandonedMappingLosesBytes) && request.writes && !request.blocks {
            return false;
        }
        // The driver's copy of such an image may have a row pitch that equals its height.
        if self.has(Quirk::RowPitchEqualToHeightIsIgnored)
            && matches!(request.area, Area::Pixels { size: [width, rows, _], .. } if width < rows)
        {
            return false;
        }
        if self.has(Quirk::SubDevicesCorruptMappedMemory) && self.devices.count > 1 {
            return request.is_alone_and_whole && request.writes && request.is_on_first_device;
        }
        // OpenCL allows no command on an object, whichever bytes it uses, while any of it is mapped.
        request.is_alone_and_whole || self.bears_commands_beside(request)
    }

    fn bears_commands_beside(&self, request: &MapRequest<'_>) -> bool {
        let is_image = request.memory.image.is_some();
        let copies_whole_object = self.has(Quirk::MappingsCopyWholeObjects)
            && (is_image || request.is_given || self.devices.have_own_memory);
        let mistakes_layers = self.has(Quirk::MappingMistakesLayers)
            && request.memory.image_kind() == Some(MemObjectType::IMAGE1D_ARRAY)
            && matches!(request.area, Area::Pixels { origin, .. } if origin[1] > 0);
        self.has(Quirk::BearsCommandsWhileMapped) && !copies_whole_object && !mistakes_layers
    }

    /// Whether a transfer or a mapping must come after this command.
    pub(crate) fn must_follow(&self, neighbour: &Neighbour) -> bool {
        // NVIDIA brings a whole object up to date as part of any command on it. Its commands pass no others.
        if self.has(Quirk::AliasesAreTrackedWhole) {
            return neighbour.is_alias || !neighbour.may_be_gated;
        }
        // OpenCL leaves it undefined to use two such objects at once, unless both are only read.
        neighbour.is_alias && neighbour.either_writes && !neighbour.is_gated
    }

    /// Whether large transfers that do not block gain by staging. On another driver, the pieces might
    /// wait for later commands on the same object.
    pub(crate) fn stages_in_background(&self) -> bool {
        self.has(Quirk::OrdinaryMemoryMovesSlowly)
    }

    /// Whether a transfer that we would wait for at once should block in the driver's call. That must not
    /// keep other threads out of the driver.
    pub(crate) fn blocks_in_transfers(&self) -> bool {
        self.has(Quirk::OrdinaryMemoryMovesSlowly) && !self.driver.serializes_commands()
    }

    /// Whether host-allocated memory is known to be pinned. Else it must be measured.
    pub(crate) fn pins_host_allocated_memory(&self) -> bool {
        self.has(Quirk::HostAllocatedMemoryIsPinned)
    }

    /// Frees memory by dropping its `owner`, now or later. If this gives true,
    /// [`free_postponed`](Self::free_postponed) is to be called once the context is idle.
    pub(crate) fn free(
        &self,
        owner: Box<dyn Send>,
        bytes: usize,
        is_idle: &dyn Fn() -> bool,
    ) -> bool {
        self.has(Quirk::FreeingWaitsForKernels)
            && !is_idle()
            && self.postponed_memory.add(owner, bytes, self.devices.memory / 4)
    }

    pub(crate) fn has_postponed(&self) -> bool {
        self.has(Quirk::FreeingWaitsForKernels) && !self.postponed_memory.is_empty()
    }

    pub(crate) fn free_postponed(&self) {
        self.postponed_memory.free();
    }
}
