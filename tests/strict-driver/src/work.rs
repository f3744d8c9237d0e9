//! What a command does, and the memory that it touches.

use crate::launch::Launch;
use crate::memory::Memory;
use crate::rows::Rows;
use crate::storage::Storage;
use std::sync::Arc;

/// Some bytes of the device that a command reads or writes. It keeps them alive.
#[derive(Clone)]
pub struct Access {
    pub storage: Arc<Storage>,
    /// None for shared virtual memory.
    pub object: Option<Arc<Memory>>,
    pub rows: Rows,
    pub writes: bool,
}

pub enum Action {
    Nothing,
    /// A marker or a barrier with no wait list follows all earlier commands of its queue.
    Marker,
    Barrier,
    Copy {
        from: Rows,
        to: Rows,
        host_sees_it: bool,
    },
    Fill {
        to: Rows,
        pattern: Vec<u8>,
        host_sees_it: bool,
    },
    Launch(Launch),
    Map,
    Unmap,
    /// Frees shared virtual memory, or has the program do so.
    Free(Box<dyn FnOnce() + Send>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blocking {
    No,
    Yes,
    /// It returns once the host's memory may be reused. That was all that OpenCL 2.2 and earlier
    /// promised, and NVIDIA's and Intel's drivers do no more, so other queues may not rely on it.
    Write,
}

impl Blocking {
    pub fn when(flag: u32, way: Self) -> Self {
        if flag == 0 { Self::No } else { way }
    }
}

pub struct Work {
    /// Its `CL_COMMAND_*` value.
    pub kind: u32,
    pub accesses: Vec<Access>,
    pub action: Action,
    pub blocking: Blocking,
}

impl Work {
    pub fn new(kind: u32, accesses: Vec<Access>, action: Action) -> Self {
        Self { kind, accesses, action, blocking: Blocking::No }
    }
}
