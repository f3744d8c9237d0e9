//! Handles, and the reference counts of objects. A handle is looked up, never followed.

use crate::boundary::{Outcome, Raw, lock};
use crate::dispatch::TABLE;
use cl_info::Status;
use cl_info::spec::Handle;
use opencl_sys::cl_icd::cl_icd_dispatch;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

/// What a handle points to. The loader reads the dispatch table's address there.
pub struct Header(Box<Start>);

#[repr(C)]
struct Start {
    dispatch: &'static cl_icd_dispatch,
}

impl Header {
    pub fn new() -> Self {
        Self(Box::new(Start { dispatch: &TABLE }))
    }

    pub fn raw(&self) -> Raw {
        std::ptr::from_ref(&*self.0).cast_mut().cast()
    }

    pub fn handle(&self) -> Handle {
        Handle::from_raw(self.raw())
    }
}

type Counted<T> = BTreeMap<usize, (Arc<T>, u32)>;

/// The live objects of one kind.
pub struct Registry<T> {
    objects: Mutex<Counted<T>>,
    invalid: Status,
}

impl<T> Registry<T> {
    /// `invalid` is the status for a handle that is not here.
    pub const fn new(invalid: Status) -> Self {
        Self { objects: Mutex::new(BTreeMap::new()), invalid }
    }

    fn lock(&self) -> MutexGuard<'_, Counted<T>> {
        lock(&self.objects)
    }

    pub fn insert(&self, raw: Raw, object: T) -> Raw {
        self.lock().insert(raw.addr(), (Arc::new(object), 1));
        raw
    }

    pub fn get(&self, raw: Raw) -> Outcome<Arc<T>> {
        self.lock().get(&raw.addr()).map(|entry| Arc::clone(&entry.0)).ok_or(self.invalid)
    }

    pub fn find(&self, wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        self.lock().values().find(|entry| wanted(&entry.0)).map(|entry| Arc::clone(&entry.0))
    }

    pub fn count_where(&self, wanted: impl Fn(&T) -> bool) -> usize {
        self.lock().values().filter(|entry| wanted(&entry.0)).count()
    }

    pub fn count(&self, handle: Handle) -> u32 {
        self.lock().get(&handle.as_raw().addr()).map_or(0, |entry| entry.1)
    }

    pub fn retain(&self, raw: Raw) -> Outcome {
        let mut objects = self.lock();
        let count = &mut objects.get_mut(&raw.addr()).ok_or(self.invalid)?.1;
        *count = count.checked_add(1).ok_or(Status::OUT_OF_RESOURCES)?;
        Ok(())
    }

    /// Returns the object if this was its last reference.
    pub fn release(&self, raw: Raw) -> Outcome<Option<Arc<T>>> {
        let mut objects = self.lock();
        let count = &mut objects.get_mut(&raw.addr()).ok_or(self.invalid)?.1;
        *count -= 1;
        Ok(if *count == 0 { objects.remove(&raw.addr()).map(|entry| entry.0) } else { None })
    }
}
