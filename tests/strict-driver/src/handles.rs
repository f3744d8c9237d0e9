//! Handles and their reference counts. No address is used twice, so a released one is always known.

use crate::boundary::{Outcome, breach, lock};
use crate::context::Context;
use crate::dispatch;
use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, Weak};

pub trait Object: Any + Send + Sync {
    const KIND: &'static str;
    /// The status for a handle that is null or of another kind.
    const INVALID: i32;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>>;

    /// Whether other objects keep its handle valid after the caller's last release.
    fn is_kept_by_others(&self) -> bool {
        false
    }
}

struct Entry {
    kind: &'static str,
    object: Weak<dyn Any + Send + Sync>,
    context: Weak<Context>,
    /// One for each reference that the caller has.
    references: Vec<Arc<dyn Any + Send + Sync>>,
}

/// No object may be dropped while this is locked.
static TABLE: Mutex<BTreeMap<usize, Entry>> = Mutex::new(BTreeMap::new());

/// An object's own handle.
pub struct Identity(usize);

impl Identity {
    pub fn address(&self) -> usize {
        self.0
    }

    pub fn references(&self) -> u32 {
        lock(&TABLE).get(&self.0).map_or(0, |entry| entry.references.len() as u32)
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        lock(&TABLE).remove(&self.0);
    }
}

/// Makes an object, to which the caller has no reference yet.
pub fn register<T: Object>(make: impl FnOnce(Identity) -> T) -> (Arc<T>, Handle<T>) {
    // A loader finds the driver's functions through a handle's first word.
    let address = std::ptr::from_mut(Box::leak(Box::new(dispatch::table()))) as usize;
    let object = Arc::new(make(Identity(address)));
    let context = object.context().as_ref().map_or_else(Weak::new, Arc::downgrade);
    let weak: Weak<T> = Arc::downgrade(&object);
    let entry = Entry { kind: T::KIND, object: weak, context, references: Vec::new() };
    lock(&TABLE).insert(address, entry);
    (object, Handle::new(address))
}

/// Makes an object, and gives the caller's first reference.
pub fn create<T: Object>(make: impl FnOnce(Identity) -> T) -> usize {
    let (object, handle) = register(make);
    add_reference(handle.address, object)
}

pub fn add_reference<T: Object>(address: usize, object: Arc<T>) -> usize {
    lock(&TABLE).get_mut(&address).expect("the object is alive").references.push(object);
    address
}

pub fn context_of(address: usize) -> Option<Arc<Context>> {
    lock(&TABLE).get(&address)?.context.upgrade()
}

pub fn kind_of(address: usize) -> Option<&'static str> {
    Some(lock(&TABLE).get(&address)?.kind)
}

/// How many objects of `context` the caller has references to. `kind` may be `*`.
pub fn count_live(context: &Arc<Context>, kind: &str) -> usize {
    let is_counted = |entry: &&Entry| {
        entry.context.as_ptr() == Arc::as_ptr(context)
            && !entry.references.is_empty()
            && (kind == "*" || kind == entry.kind)
    };
    lock(&TABLE).values().filter(is_counted).count()
}

/// What the caller gave as a handle.
#[repr(transparent)]
pub struct Handle<T> {
    address: usize,
    kind: PhantomData<fn() -> T>,
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> Handle<T> {
    pub fn new(address: usize) -> Self {
        Self { address, kind: PhantomData }
    }

    pub fn address(self) -> usize {
        self.address
    }
}

impl<T: Object> Handle<T> {
    pub fn get(self) -> Outcome<Arc<T>> {
        if self.address == 0 {
            return Err(T::INVALID);
        }
        let found = lock(&TABLE)
            .get(&self.address)
            .and_then(|entry| Some((entry.object.upgrade()?, !entry.references.is_empty())));
        let Some((object, is_referenced)) = found else { self.released() };
        let object = object.downcast::<T>().map_err(|_| T::INVALID)?;
        if !is_referenced && !object.is_kept_by_others() {
            self.released();
        }
        Ok(object)
    }

    fn released(self) -> ! {
        let detail =
            format!("the {} {:#x} has been released, or never was one", T::KIND, self.address);
        breach("Reference Counts", &detail)
    }
}

pub fn retain<T: Object>(handle: Handle<T>) -> Outcome {
    add_reference(handle.address, handle.get()?);
    Ok(())
}

pub fn release<T: Object>(handle: Handle<T>) -> Outcome {
    let _alive = handle.get()?;
    let reference = lock(&TABLE).get_mut(&handle.address).and_then(|entry| entry.references.pop());
    if reference.is_none() {
        handle.released();
    }
    Ok(())
}
