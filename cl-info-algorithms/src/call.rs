//! What every call does: check its buffers, keep its commands in order, and get temporaries.

use crate::programs::{Built, Job, lock};
use crate::shares::Shares;
use crate::{Algorithms, Strategy};
use bytemuck::{Pod, bytes_of_mut};
use cl_info::spec::QueueFlags;
use cl_info::{Buffer, Error, ErrorKind, Memory, Pinned, Queue, Result};
use std::ops::Range;
use std::sync::Arc;

/// One call's commands on a queue.
pub(crate) struct Call<'a> {
    pub algorithms: &'a Algorithms,
    queue: &'a Queue,
    is_out_of_order: bool,
}

impl Algorithms {
    /// Has `work` enqueue a call's commands, ahead of all later ones.
    pub(crate) fn call<R>(
        &self,
        queue: &Queue,
        work: impl FnOnce(&Call) -> Result<R>,
    ) -> Result<R> {
        let is_out_of_order =
            queue.properties()?.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE);
        let call = Call { algorithms: self, queue, is_out_of_order };
        let result = work(&call)?;
        call.next().map(|_| result)
    }
}

impl Call<'_> {
    /// The queue, for one command that comes after all earlier ones.
    pub(crate) fn next(&self) -> Result<&Queue> {
        if self.is_out_of_order {
            self.queue.barrier()?;
        }
        Ok(self.queue)
    }

    pub(crate) fn program(&self, job: Job) -> Result<Arc<Built>> {
        self.algorithms.programs.get(job)
    }

    /// Shares for `program`, about `per_unit` for each compute unit.
    pub(crate) fn shares(&self, len: usize, program: &Built, per_unit: usize) -> Shares {
        Shares::new(len, program, per_unit * self.algorithms.target.compute_units)
    }

    /// A buffer of at least `len` elements. Small ones are rounded up, so that the pool has few sizes.
    ///
    /// # Safety
    /// As for [`exact_temporary`](Self::exact_temporary).
    pub(crate) unsafe fn temporary<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let rounded = if len < 1 << 16 { len.next_power_of_two().max(256) } else { len };
        // SAFETY: passed on from the caller.
        unsafe { self.exact_temporary(rounded) }
    }

    /// # Safety
    /// It is used only by commands on [`next`](Self::next), and the host reads only what those have written.
    pub(crate) unsafe fn exact_temporary<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: passed on from the caller. `next` puts a command after the queue's earlier ones.
        unsafe { self.algorithms.pool().scratch(self.queue, len) }
    }

    /// The element that `write` leaves in a buffer of one. It waits for the device.
    ///
    /// # Safety
    /// If `write` succeeds, it has enqueued a command on [`next`](Self::next) that writes the element.
    pub(crate) unsafe fn result<T: Pod>(
        &self,
        write: impl FnOnce(&Buffer<T>) -> Result<()>,
    ) -> Result<T> {
        // SAFETY: passed on from the caller.
        let buffer = unsafe { self.exact_temporary(1) }?;
        write(&buffer)?;
        self.read_one(&buffer, 0)
    }

    /// The element at `position`. It waits for the device.
    pub(crate) fn read_one<T: Pod>(&self, buffer: &Buffer<T>, position: usize) -> Result<T> {
        let mut element = T::zeroed();
        self.read(&buffer.cast()?, position * size_of::<T>(), bytes_of_mut(&mut element))?;
        Ok(element)
    }

    /// Reads a few bytes. On NVIDIA a read to ordinary memory takes two round trips: one until the queue
    /// is idle, and one for the copy. A read to pinned memory follows the kernel at once.
    pub(crate) fn read(&self, buffer: &Buffer<u8>, offset: usize, bytes: &mut [u8]) -> Result<()> {
        if self.algorithms.strategy() != Strategy::Nvidia {
            return buffer.read(self.next()?, offset, bytes);
        }
        let mut spares = lock(&self.algorithms.spare_pinned);
        let spare =
            spares.iter().position(|it| it.len() == bytes.len()).map(|at| spares.swap_remove(at));
        drop(spares);
        let pinned = spare.map_or_else(|| Pinned::zeros(self.queue, bytes.len()), Ok)?;
        let pinned = buffer.read_async(self.next()?, offset, pinned)?.wait()?;
        bytes.copy_from_slice(&pinned);
        lock(&self.algorithms.spare_pinned).push(pinned);
        Ok(())
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// A buffer, and what the documentation calls it.
pub(crate) struct Named<'a> {
    name: &'a str,
    memory: &'a Memory,
    len: usize,
    element_size: usize,
}

impl<'a> Named<'a> {
    pub(crate) fn new<T: Pod>(name: &'a str, buffer: &'a Buffer<T>) -> Self {
        Self { name, memory: buffer, len: buffer.len(), element_size: size_of::<T>() }
    }

    pub(crate) fn bytes(name: &'a str, memory: &'a Memory, len: usize) -> Self {
        Self { name, memory, len, element_size: 1 }
    }

    pub(crate) fn require_one(&self) -> Result<()> {
        match self.len {
            1 => Ok(()),
            len => Err(invalid(format!("`{}` must have one element, and has {len}", self.name))),
        }
    }

    pub(crate) fn require_len_of(&self, other: &Self) -> Result<()> {
        if self.len == other.len {
            return Ok(());
        }
        Err(invalid(format!(
            "`{}` has {} elements and `{}` has {}, but they must have as many",
            self.name, self.len, other.name, other.len
        )))
    }

    pub(crate) fn require_apart_from(&self, other: &Self) -> Result<()> {
        match self.overlap(other)? {
            Overlap::None => Ok(()),
            _ => {
                Err(invalid(format!("`{}` must not share memory with `{}`", self.name, other.name)))
            }
        }
    }

    /// For an output that has an element for each of `input`'s, and may replace it.
    pub(crate) fn require_output_for(&self, input: &Self) -> Result<()> {
        self.require_len_of(input)?;
        match self.overlap(input)? {
            Overlap::None | Overlap::Whole => Ok(()),
            Overlap::Part => Err(invalid(format!(
                "`{}` partly overlaps `{}`: it must be the same memory, or share none",
                self.name, input.name
            ))),
        }
    }

    fn overlap(&self, other: &Self) -> Result<Overlap> {
        if self.len == 0 || other.len == 0 {
            return Ok(Overlap::None);
        }
        let ((root, bytes), (other_root, other_bytes)) = (self.place()?, other.place()?);
        Ok(
            if root != other_root
                || bytes.end <= other_bytes.start
                || other_bytes.end <= bytes.start
            {
                Overlap::None
            } else if bytes == other_bytes {
                Overlap::Whole
            } else {
                Overlap::Part
            },
        )
    }

    /// The buffer that owns its memory, and its bytes in that.
    fn place(&self) -> Result<(Memory, Range<usize>)> {
        let root = self.memory.associated_memobject()?.unwrap_or_else(|| self.memory.clone());
        let start = self.memory.offset()?;
        Ok((root, start..start + self.len * self.element_size))
    }
}

enum Overlap {
    None,
    Part,
    Whole,
}
