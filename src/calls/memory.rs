//! A `cl_mem`, and what is needed to make another like it.

use super::{Footprint, serial};
use crate::error::Result;
use crate::loader::{Driver, Owned, own};
use crate::query::{ask, typed};
use crate::spec::{ImageFormat, Info, Key, MemFlags, MemObjectType};
use crate::sync::lock;
use crate::sys;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Arc, Mutex};

/// One reference to a memory object. Until it is [fixed](Self::fix), a sub-buffer's may be replaced
/// by a new one of the same bytes, at a time when no command uses it and under the driver's lock.
pub(crate) struct MemoryHandle {
    raw: AtomicPtr<c_void>,
    serial: AtomicU64,
    is_fixed: AtomicBool,
    owner: Mutex<Option<Owned>>,
    driver: &'static Driver,
}

/// A memory object, and where it lies in the one that it was made over.
pub(crate) struct RawMemory {
    pub handle: Arc<MemoryHandle>,
    pub parent: Option<Arc<RawMemory>>,
    /// Its bytes within the root.
    pub bytes: Footprint,
    /// A buffer has none.
    pub image: Option<ImageLayout>,
}

/// What `clCreateImage` is told.
#[derive(Clone, Copy)]
pub(crate) struct ImageLayout {
    pub kind: MemObjectType,
    pub format: ImageFormat,
    pub extent: [usize; 3],
    /// In bytes.
    pub pixel: usize,
    /// In bytes, for a 2D image over a buffer, and else zero.
    pub row_pitch: usize,
    pub flags: MemFlags,
}

impl MemoryHandle {
    pub(crate) fn new(owned: Owned) -> Arc<Self> {
        Arc::new(Self {
            raw: AtomicPtr::new(owned.raw()),
            serial: serial().into(),
            is_fixed: false.into(),
            driver: owned.driver(),
            owner: Mutex::new(Some(owned)),
        })
    }

    /// The handle of an empty buffer, which OpenCL has no object for.
    pub(crate) fn null(driver: &'static Driver) -> Arc<Self> {
        Arc::new(Self {
            raw: AtomicPtr::default(),
            serial: serial().into(),
            is_fixed: true.into(),
            driver,
            owner: Mutex::default(),
        })
    }

    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.raw.load(Acquire)
    }

    /// Tells the present `cl_mem` from every other.
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.serial.load(Relaxed)
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.driver
    }

    /// Gives the `cl_mem`, which will not be replaced from now on.
    pub(crate) fn fix(&self) -> *mut c_void {
        let _lock = self.driver.lock_commands();
        self.is_fixed.store(true, Relaxed);
        self.raw()
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.is_fixed.load(Relaxed)
    }

    /// Releases the `cl_mem`, and takes `new` in its place. Without one, the driver refuses every use.
    pub(crate) fn replace(&self, new: Option<Owned>) {
        self.raw.store(new.as_ref().map_or(null_mut(), Owned::raw), Release);
        self.serial.store(serial(), Relaxed);
        *lock(&self.owner) = new;
    }

    /// Only an image may be asked an image's parameter.
    pub(crate) fn ask<F, T: Info>(&self, key: Key<F, T>) -> Result<T> {
        let (_lock, param) = (self.driver.lock_commands(), key.param());
        // SAFETY: the object is live, and of the kind that the function takes.
        let value = unsafe {
            match param.family() {
                "image" => ask!(self.driver, param, clGetImageInfo(self.raw())),
                _ => ask!(self.driver, param, clGetMemObjectInfo(self.raw())),
            }
        };
        typed(param, value?)
    }

    /// A sub-buffer of these bytes. The driver checks them.
    pub(crate) fn sub_buffer(&self, bytes: &Range<usize>) -> Result<Owned> {
        let region = sys::cl_buffer_region { origin: bytes.start, size: bytes.len() };
        let (kind, info) = (sys::CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the buffer is live, and `info` is what `kind` calls for.
        unsafe {
            own!(self.driver, clCreateSubBuffer(self.raw(), 0, kind, info), clReleaseMemObject)
        }
    }
}

impl RawMemory {
    /// A new buffer.
    ///
    /// # Safety
    /// `context` is live. `host` is null or holds `size` bytes, as `flags` say.
    pub(crate) unsafe fn buffer(
        driver: &'static Driver,
        context: *mut c_void,
        size: usize,
        flags: MemFlags,
        host: *mut c_void,
    ) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let owned = unsafe {
            own!(driver, clCreateBuffer(context, flags.bits(), size, host), clReleaseMemObject)
        }?;
        let handle = MemoryHandle::new(owned);
        Ok(Self { handle, parent: None, bytes: (0..size).into(), image: None })
    }

    /// A new image with memory of its own.
    ///
    /// # Safety
    /// `context` is live. `host` is null or holds every pixel, as the layout's flags say.
    pub(crate) unsafe fn image(
        driver: &'static Driver,
        context: *mut c_void,
        layout: ImageLayout,
        host: *mut c_void,
    ) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let handle =
            MemoryHandle::new(unsafe { layout.create(driver, context, null_mut(), host) }?);
        Ok(Self { handle, parent: None, bytes: layout.footprint(), image: Some(layout) })
    }

    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }

    /// The object that owns the memory.
    pub(crate) fn root(&self) -> &Self {
        self.parent.as_deref().map_or(self, Self::root)
    }

    /// Whether the two have bytes in common.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.root().raw() == other.root().raw() && self.bytes.overlaps(&other.bytes)
    }

    pub(crate) fn image_kind(&self) -> Option<MemObjectType> {
        self.image.map(|layout| layout.kind)
    }
}

impl ImageLayout {
    pub(crate) fn has_layers(&self) -> bool {
        [MemObjectType::IMAGE1D_ARRAY, MemObjectType::IMAGE2D_ARRAY].contains(&self.kind)
    }

    /// All its pixels, as they would lie in a buffer.
    pub(crate) fn footprint(&self) -> Footprint {
        let [width, rows, slices] = self.extent;
        let size = [width * self.pixel, rows, slices];
        let row_pitch = self.row_pitch.max(size[0]);
        Footprint { start: 0, size, row_pitch, slice_pitch: row_pitch * rows }
    }

    /// # Safety
    /// `context` is live. `buffer` or `host` is null, and what is not holds the whole image.
    pub(crate) unsafe fn create(
        &self,
        driver: &'static Driver,
        context: *mut c_void,
        buffer: *mut c_void,
        host: *mut c_void,
    ) -> Result<Owned> {
        let format = sys::cl_image_format {
            image_channel_order: self.format.order.raw(),
            image_channel_data_type: self.format.channel_type.raw(),
        };
        let [width, height, depth] = self.extent;
        // SAFETY: the struct is numbers and a pointer.
        let mut desc: sys::cl_image_desc = unsafe { std::mem::zeroed() };
        desc.image_type = self.kind.raw();
        desc.image_width = width;
        match self.kind {
            MemObjectType::IMAGE1D_ARRAY => desc.image_array_size = height,
            MemObjectType::IMAGE2D => desc.image_height = height,
            MemObjectType::IMAGE2D_ARRAY => {
                (desc.image_height, desc.image_array_size) = (height, depth)
            }
            MemObjectType::IMAGE3D => (desc.image_height, desc.image_depth) = (height, depth),
            _ => {}
        }
        desc.image_row_pitch = self.row_pitch;
        desc.__bindgen_anon_1.buffer = buffer;
        let flags = self.flags.bits();
        // SAFETY: passed on from the caller.
        unsafe {
            own!(driver, clCreateImage(context, flags, &format, &desc, host), clReleaseMemObject)
        }
    }
}
