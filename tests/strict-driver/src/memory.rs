//! Memory objects, and the making of buffers.

use crate::boundary::{Answer, In, Outcome, Raw, many, one, require};
use crate::callbacks::{Destructor, Destructors};
use crate::context::Context;
use crate::handles::{self, Handle, Identity, Object};
use crate::image::Image;
use crate::pocl::{self, Real};
use crate::rows::Rows;
use crate::schedule;
use crate::storage::{ALIGNMENT, Storage};
use crate::work::Access;
use opencl_sys::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const KERNEL_ACCESS: u64 = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: u64 = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_MEMORY: u64 = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// What a new memory object is made of.
pub struct Parts {
    /// PoCL's object over the same bytes, for kernels.
    pub real: Real,
    pub storage: Arc<Storage>,
    /// The address of its first byte on the device.
    pub start: usize,
    pub size: usize,
    pub flags: u64,
    /// The program's own memory, or zero. The device works on a copy, which only mappings bring back.
    pub host: usize,
    pub properties: Vec<u64>,
    pub image: Option<Image>,
    pub parent: Option<Arc<Memory>>,
}

pub struct Memory {
    pub identity: Identity,
    /// Ahead of the parent, whose callbacks come later.
    destructors: Destructors,
    has_children: AtomicBool,
    parts: Parts,
}

impl std::ops::Deref for Memory {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.parts
    }
}

impl Object for Memory {
    const KIND: &'static str = "memory";
    const INVALID: i32 = CL_INVALID_MEM_OBJECT;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.storage.context.clone())
    }

    fn is_kept_by_others(&self) -> bool {
        self.has_children.load(Relaxed)
    }
}

impl Memory {
    pub fn create(parts: Parts) -> usize {
        parts.parent.iter().for_each(|parent| parent.has_children.store(true, Relaxed));
        let destructors = Destructors::default();
        handles::create(|identity| Self {
            identity,
            destructors,
            has_children: false.into(),
            parts,
        })
    }

    /// Its handle, its parent's, and so on.
    pub fn lineage(&self) -> Vec<usize> {
        let all = std::iter::successors(Some(self), |it| it.parent.as_deref());
        all.map(|it| it.identity.address()).collect()
    }

    pub fn whole(&self) -> Rows {
        Rows::line(self.start, self.size)
    }

    /// A rectangle of a buffer.
    pub fn rect(&self, origin: [usize; 3], size: [usize; 3], pitches: [usize; 2]) -> Outcome<Rows> {
        require(self.image.is_none(), CL_INVALID_MEM_OBJECT)?;
        let rows = Rows::new(self.start, origin, size, pitches)?;
        require(rows.span().end <= self.start + self.size, CL_INVALID_VALUE)?;
        Ok(rows)
    }

    pub fn range(&self, offset: usize, size: usize) -> Outcome<Rows> {
        self.rect([offset, 0, 0], [size, 1, 1], [0, 0])
    }

    pub fn access(self: &Arc<Self>, rows: Rows, writes: bool) -> Access {
        Access { storage: self.storage.clone(), object: Some(self.clone()), rows, writes }
    }

    pub fn require_host_access(&self, writes: bool) -> Outcome {
        let other_way = if writes { CL_MEM_HOST_READ_ONLY } else { CL_MEM_HOST_WRITE_ONLY };
        require(self.flags & (other_way | CL_MEM_HOST_NO_ACCESS) == 0, CL_INVALID_OPERATION)
    }

    /// The flags of a sub-buffer or an image that is made over this with `flags`.
    pub fn flags_for_child(&self, flags: u64) -> Outcome<u64> {
        check_flags(flags, 0).map_err(|_| CL_INVALID_VALUE)?;
        require(flags & HOST_MEMORY == 0, CL_INVALID_VALUE)?;
        let mut all = flags | self.flags & HOST_MEMORY;
        for group in [KERNEL_ACCESS, HOST_ACCESS] {
            let own = self.flags & group;
            let asked = flags & group;
            let is_narrower = [0, own, CL_MEM_HOST_NO_ACCESS].contains(&asked)
                || [0, CL_MEM_READ_WRITE].contains(&own);
            require(is_narrower, CL_INVALID_VALUE)?;
            all |= if asked == 0 { own } else { asked };
        }
        Ok(all)
    }
}

pub fn check_flags(flags: u64, host: usize) -> Outcome {
    let is_valid = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_MEMORY) == 0
        && (flags & KERNEL_ACCESS).count_ones() <= 1
        && (flags & HOST_ACCESS).count_ones() <= 1
        && (flags & CL_MEM_USE_HOST_PTR == 0 || flags & HOST_MEMORY == CL_MEM_USE_HOST_PTR);
    require(is_valid, CL_INVALID_VALUE)?;
    require(
        (host != 0) == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0),
        CL_INVALID_HOST_PTR,
    )
}

/// The device has no properties for memory objects, so a list is null or empty.
pub fn empty_properties(list: In<u64>) -> Outcome<Vec<u64>> {
    let properties = list.properties();
    require(properties.len() <= 1, CL_INVALID_PROPERTY)?;
    Ok(properties)
}

pub fn real_buffer(start: usize, size: usize) -> Outcome<Real> {
    // SAFETY: PoCL touches the memory only in a launch, which keeps its storage.
    unsafe {
        pocl::create!(
            clCreateBuffer(pocl::get().context, CL_MEM_USE_HOST_PTR, size, start as Raw),
            clReleaseMemObject
        )
    }
}

fn new_buffer(
    context: Handle<Context>,
    properties: Vec<u64>,
    flags: u64,
    size: usize,
    given: usize,
) -> Outcome<usize> {
    let context = context.get()?;
    check_flags(flags, given)?;
    require(
        (1..=pocl::device_limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE)).contains(&size),
        CL_INVALID_BUFFER_SIZE,
    )?;
    let host = if flags & CL_MEM_USE_HOST_PTR == 0 { 0 } else { given };
    let shared = schedule::get().svm.find(host);
    let (storage, start) = match shared {
        Some(svm) => (svm.storage.clone(), svm.access(host, size, false)?.rows.start),
        None => {
            let storage = Storage::new(&context, size, ALIGNMENT)?;
            let rows = storage.block.rows();
            if given != 0 {
                // SAFETY: the program gives that many bytes, and the storage has as many.
                unsafe { Rows::line(given, size).copy_to(rows) };
            }
            (storage, rows.start)
        }
    };
    let real = real_buffer(start, size)?;
    Ok(Memory::create(Parts {
        real,
        storage,
        start,
        size,
        flags,
        host,
        properties,
        image: None,
        parent: None,
    }))
}

pub fn create_buffer(
    context: Handle<Context>,
    flags: u64,
    size: usize,
    host: usize,
) -> Outcome<usize> {
    new_buffer(context, Vec::new(), flags, size, host)
}

pub fn create_buffer_with_properties(
    context: Handle<Context>,
    properties: In<u64>,
    flags: u64,
    size: usize,
    host: usize,
) -> Outcome<usize> {
    new_buffer(context, empty_properties(properties)?, flags, size, host)
}

pub fn create_sub_buffer(
    parent: Handle<Memory>,
    flags: u64,
    kind: u32,
    region: In<[usize; 2]>,
) -> Outcome<usize> {
    let parent = parent.get()?;
    require(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    require(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let [offset, size] = region.get().ok_or(CL_INVALID_VALUE)?;
    require(size > 0, CL_INVALID_BUFFER_SIZE)?;
    let start = parent.range(offset, size)?.start;
    require(offset % ALIGNMENT == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    Ok(Memory::create(Parts {
        real: real_buffer(start, size)?,
        storage: parent.storage.clone(),
        start,
        size,
        flags: parent.flags_for_child(flags)?,
        host: if parent.host == 0 { 0 } else { parent.host + offset },
        properties: Vec::new(),
        image: None,
        parent: Some(parent),
    }))
}

pub fn create_pipe(
    _: Handle<Context>,
    _flags: u64,
    _size: u32,
    _count: u32,
    _properties: usize,
) -> Outcome<usize> {
    Err(CL_INVALID_OPERATION)
}

pub fn on_destruction(
    memory: Handle<Memory>,
    function: Option<Destructor>,
    data: usize,
) -> Outcome {
    memory.get()?.destructors.add(memory.address(), function, data)
}

pub fn info(handle: Handle<Memory>, name: u32) -> Answer {
    let memory = handle.get()?;
    let parent = memory.parent.as_ref();
    match name {
        CL_MEM_TYPE => one(memory.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.kind)),
        CL_MEM_FLAGS => one(memory.flags),
        CL_MEM_SIZE => one(memory.size),
        CL_MEM_HOST_PTR => one(memory.host),
        CL_MEM_MAP_COUNT => one(schedule::get().mappings.count(handle.address()) as u32),
        CL_MEM_REFERENCE_COUNT => one(memory.identity.references()),
        CL_MEM_CONTEXT => one(memory.storage.context.identity.address()),
        CL_MEM_ASSOCIATED_MEMOBJECT => one(parent.map_or(0, |it| it.identity.address())),
        CL_MEM_OFFSET => one(parent.map_or(0, |it| memory.start - it.start)),
        CL_MEM_USES_SVM_POINTER => one(u32::from(schedule::get().svm.find(memory.host).is_some())),
        CL_MEM_PROPERTIES => many(&memory.properties),
        _ => Err(CL_INVALID_VALUE),
    }
}
