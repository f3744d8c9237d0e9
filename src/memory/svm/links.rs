//! Pointers from shared memory into shared memory.

use super::View;
use crate::context::same_context;
use crate::pointer::Pointer;
use crate::{Error, Result, Svm};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl<T: Pod> Svm<T> {
    /// A pointer to the element `index` of `target`, to store in this memory. `target` may be
    /// `self`, and `index` may be its length, for an end.
    ///
    /// From now on a launch that may use this memory may use `target` too, and is refused if
    /// `target` is mapped or has been dropped. Also call it for pointers that a kernel stores.
    #[doc(alias = "clSetKernelExecInfo")]
    pub fn pointer_to<U: Pod>(&self, target: &Svm<U>, index: usize) -> Result<Pointer<U>> {
        self.view().link(target.view(), index)?;
        Ok(Pointer(target.as_ptr().wrapping_add(index).addr() as u64, PhantomData))
    }

    /// The element that `pointer` points to, if that is one of these.
    pub fn index_of(&self, pointer: Pointer<T>) -> Option<usize> {
        let bytes = usize::try_from(pointer.0).ok()?.checked_sub(self.as_ptr().addr())?;
        let index = bytes / size_of::<T>();
        (bytes.is_multiple_of(size_of::<T>()) && index < self.len()).then_some(index)
    }

    /// Undoes [`pointer_to`](Self::pointer_to), once no kernel will follow a pointer from this
    /// allocation into that of `target`. Then `target` can be dropped.
    pub fn forget_pointers_to<U: Pod>(&self, target: &Svm<U>) {
        self.view().storage.targets.lock().remove(&target.view().storage.serial());
    }

    /// As [`forget_pointers_to`](Self::forget_pointers_to), for every target that has been dropped.
    pub fn forget_dangling_pointers(&self) {
        self.view().storage.targets.lock().retain(|_, target| target.strong_count() > 0);
    }
}

impl View {
    fn link(&self, target: &Self, index: usize) -> Result<()> {
        let (from, to) = (&self.storage, &target.storage);
        if index > target.len {
            let len = target.len;
            return Err(Error::invalid(format!("element {index} is outside a slice of {len}")));
        }
        same_context(self.context(), target.context(), "the pointer's target")?;
        if from.device.kernel_address_bits() != 64 {
            return Err(Error::unsupported("the device has 32 bits, and a `Pointer` has 64"));
        }
        if !Arc::ptr_eq(from, to) {
            from.targets.lock().entry(to.serial()).or_insert_with(|| Arc::downgrade(to));
            from.has_targets.store(true, Relaxed);
        }
        Ok(())
    }
}
