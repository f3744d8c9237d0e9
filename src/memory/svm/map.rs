//! Shared memory as slices.

use super::storage::SvmStorage;
use super::{Kind, View};
use crate::calls::{Enqueue, Operation};
use crate::event::{Submit, Target};
use crate::loader::call;
use crate::queue::RetainedQueue;
use crate::track::{Claim, Effect, Role};
use crate::{Error, Result, Svm, sys};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// The driver's mapping of a whole block of coarse memory. Readers share one.
pub(super) struct OpenMapping {
    /// Where it is to be unmapped.
    queue: RetainedQueue,
    guards: usize,
}

impl SvmStorage {
    /// Enqueues `call`, which maps or unmaps the block, and waits for it. It gives `Ok(Err(…))` if the driver
    /// took the command and that failed.
    fn map_or_unmap(
        &self,
        target: &Target<'_>,
        role: Role<'_>,
        effect: Effect,
        call: &dyn Fn(Enqueue) -> Result<()>,
    ) -> Result<Result<()>> {
        // SAFETY: it names only this block.
        let event = unsafe {
            target.submit(Operation::Other(call), role, &[self.touch(&self.whole, effect)])
        }?;
        Ok(event.command.wait_alone())
    }

    fn map(&self, target: &Target<'_>, writes: bool) -> Result<Result<()>> {
        let flags = u64::from(sys::CL_MAP_READ | if writes { sys::CL_MAP_WRITE } else { 0 });
        let (start, size) = (self.block.at(0).cast(), self.whole.bytes.len());
        // SAFETY: the range is the whole block, which is of the queue's context.
        self.map_or_unmap(target, Role::MappingBegins, Effect::Hold, &|to| unsafe {
            call!(
                to.driver,
                clEnqueueSVMMap(to.queue, 0, flags, start, size, to.count, to.list, to.event)
            )
        })
    }

    fn unmap(&self, target: &Target<'_>, writes: bool) -> Result<Result<()>> {
        let (start, effect) =
            (self.block.at(0).cast(), if writes { Effect::Modify } else { Effect::Hold });
        // SAFETY: the block is mapped, and the host has let go of it.
        self.map_or_unmap(target, Role::MappingEnds, effect, &|to| unsafe {
            call!(to.driver, clEnqueueSVMUnmap(to.queue, start, to.count, to.list, to.event))
        })
    }
}

/// Dropping it ends the mapping.
struct Guard {
    view: View,
    writes: bool,
    /// It counts among the guards of an [`OpenMapping`].
    has_share: bool,
    _claim: Claim,
}

impl Guard {
    fn new(view: &View, on: Submit<'_>, writes: bool) -> Result<Self> {
        let storage = &view.storage;
        if storage.kind == Kind::UsmDevice {
            return Err(Error::invalid(
                "a device's own memory cannot be mapped: use `read` and `write`",
            ));
        }
        storage.require_queue(on.queue)?;
        let mut target = on.target()?;
        target.wait_for_list()?;
        let _claim = storage.allocation.claim(storage.whole.bytes, writes)?;
        let mut guard = Self { view: view.clone(), writes, has_share: false, _claim };
        storage.allocation.wait_for_all()?;
        storage.allocation.require_intact(&view.own_part(), target.timeline)?;
        if storage.kind != Kind::Coarse {
            return Ok(guard);
        }
        let mut open = storage.mapping.lock();
        let mapped = match &*open {
            Some(_) => Ok(()),
            None => {
                target.blocking(&view.touch(Effect::Hold), |target| storage.map(&target, writes))?
            }
        };
        open.get_or_insert_with(|| OpenMapping { queue: on.queue.retained(), guards: 0 }).guards +=
            1;
        guard.has_share = true;
        drop(open);
        mapped.map(|()| guard)
    }

    fn unmap(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.has_share) {
            return Ok(());
        }
        let storage = &self.view.storage;
        let mut open = storage.mapping.lock();
        let is_last = |mapping: &mut OpenMapping| {
            mapping.guards -= 1;
            mapping.guards == 0
        };
        let Some(last) = open.take_if(is_last) else { return Ok(()) };
        let queue = last.queue.to_queue();
        let unmap = || {
            Submit::from(&queue).target()?.unhindered(|target| storage.unmap(&target, self.writes))
        };
        // The block cannot be used until it is unmapped, so a refusal is worth a second try.
        unmap().or_else(|_| unmap())?
    }
}

impl Drop for Guard {
    /// `unmap` is there for those who want the error.
    fn drop(&mut self) {
        if let Err(error) = self.unmap() {
            log::warn!("a dropped mapping was not ended: {error}");
        }
    }
}

/// Shared memory as a slice to read: see [`Svm::map`]. Dropping it ends the mapping.
///
/// ```compile_fail,E0594
/// fn change(mapped: &mut cl_info::svm::Mapped<u8>) {
///     mapped[0] = 1;
/// }
/// ```
pub struct Mapped<T>(Guard, PhantomData<T>);

/// Shared memory as a slice to change: see [`Svm::map_mut`]. Dropping it ends the mapping.
///
/// The slice cannot outlive it:
///
/// ```compile_fail,E0505
/// fn first(mapped: cl_info::svm::MappedMut<u8>) -> u8 {
///     let slice: &[u8] = &mapped;
///     drop(mapped);
///     slice[0]
/// }
/// ```
pub struct MappedMut<T>(Guard, PhantomData<T>);

impl<T: Pod> Svm<T> {
    /// Shows it as a slice, once every command that may use it has ended, on any queue.
    ///
    /// Until the mapping is dropped, any use of the allocation but another `map` is an error, through
    /// whichever clone, part or pointer. A forgotten mapping leaves it so for good.
    #[doc(alias = "clEnqueueSVMMap")]
    pub fn map<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Mapped<T>> {
        Ok(Mapped(Guard::new(self.view(), queue.into(), false)?, PhantomData))
    }

    /// As [`map`](Self::map), for reading and writing. It excludes every other mapping too.
    pub fn map_mut<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<MappedMut<T>> {
        Ok(MappedMut(Guard::new(self.view(), queue.into(), true)?, PhantomData))
    }
}

macro_rules! mapping {
    ($($type:ident)*) => {$(
        impl<T> $type<T> {
            /// Ends the mapping as dropping does, and reports a failure.
            #[doc(alias = "clEnqueueSVMUnmap")]
            pub fn unmap(mut self) -> Result<()> {
                self.0.unmap()
            }
        }

        impl<T> Deref for $type<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                let view = &self.0.view;
                // SAFETY: the view is `len` aligned `Pod` elements, which no command and no other guard writes.
                unsafe { std::slice::from_raw_parts(view.start().cast(), view.len) }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $type<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.iter()).finish()
            }
        }
    )*};
}

mapping!(Mapped MappedMut);

impl<T> DerefMut for MappedMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let view = &self.0.view;
        // SAFETY: as for `deref`, and this is the only guard.
        unsafe { std::slice::from_raw_parts_mut(view.start().cast(), view.len) }
    }
}
