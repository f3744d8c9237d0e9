//! Fixed answers, read once.

use super::refusal::{forged, null};
use crate::spec::{Info, Param, Status, Value};
use crate::{Error, Result};
use std::any::{Any, TypeId};
use std::sync::OnceLock;

enum Kept {
    /// The type's id stands beside the box, so that checking it needs no virtual call.
    Answer(TypeId, Box<dyn Any + Send + Sync>),
    Refusal(Error),
}

/// One slot for each parameter of a family. It allocates nothing until the first query.
#[derive(Default)]
pub(crate) struct Cache(OnceLock<Box<[OnceLock<Kept>]>>);

// A slot is either unset or whole, so a panic cannot leave one half written.
impl std::panic::UnwindSafe for Cache {}
impl std::panic::RefUnwindSafe for Cache {}

impl Cache {
    #[inline]
    pub(super) fn get<T: Info>(&self, index: usize) -> Option<&T> {
        // SAFETY: `fill` stores each box with the id of the type in it.
        unsafe { self.answer(index, TypeId::of::<T>()).cast::<T>().as_ref() }
    }

    /// Null unless there is one of that type.
    #[inline]
    fn answer(&self, index: usize, wanted: TypeId) -> *const () {
        match self.0.get().and_then(|slots| slots.get(index)?.get()) {
            Some(Kept::Answer(id, answer)) if *id == wanted => std::ptr::from_ref(&**answer).cast(),
            _ => std::ptr::null(),
        }
    }

    pub(super) fn fill<T: Info>(
        &self,
        param: &'static Param,
        count: usize,
        read: &dyn Fn(&'static Param) -> Result<Value>,
    ) -> Result<&T> {
        let slot = self.fill_slot(param, count, read, boxed::<T>)?;
        match self.get(param.index) {
            Some(answer) => Ok(answer),
            None => Err(refusal(slot, param)),
        }
    }

    /// The part that is compiled once for all types.
    fn fill_slot(
        &self,
        param: &'static Param,
        count: usize,
        read: &dyn Fn(&'static Param) -> Result<Value>,
        boxed: fn(Value) -> Option<Kept>,
    ) -> Result<&OnceLock<Kept>> {
        let slot = self.slot(param, count)?;
        if slot.get().is_none() {
            // No lock is held meanwhile: explaining one refusal reads other answers.
            keep(slot, read(param).and_then(|value| boxed(value).ok_or_else(|| null(param))))?;
        }
        Ok(slot)
    }

    fn slot(&self, param: &'static Param, count: usize) -> Result<&OnceLock<Kept>> {
        let slots = self.0.get_or_init(|| (0..count).map(|_| OnceLock::new()).collect());
        slots.get(param.index).ok_or_else(|| forged(param))
    }
}

fn boxed<T: Info>(value: Value) -> Option<Kept> {
    Some(Kept::Answer(TypeId::of::<T>(), Box::new(T::from_value(value)?)))
}

/// A failure that may pass, such as a lack of memory, is returned and not kept.
fn keep(slot: &OnceLock<Kept>, outcome: Result<Kept>) -> Result<()> {
    let lasts = |error: &Error| {
        error.is_unsupported()
            || error.status().is_none_or(|status| status == Status::INVALID_VALUE)
    };
    let outcome = outcome
        .or_else(|error| if lasts(&error) { Ok(Kept::Refusal(error)) } else { Err(error) })?;
    slot.get_or_init(|| outcome);
    Ok(())
}

fn refusal(slot: &OnceLock<Kept>, param: &'static Param) -> Error {
    match slot.get() {
        Some(Kept::Refusal(error)) => error.clone(),
        _ => forged(param),
    }
}
