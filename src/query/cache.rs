//! Fixed answers, read once.

use super::refusal::forged;
use crate::spec::{Info, Param, Status};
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
        match self.0.get()?.get(index)?.get()? {
            Kept::Answer(id, answer) if *id == TypeId::of::<T>() => {
                // SAFETY: `fill` stores each box with the id of the type in it.
                Some(unsafe { &*std::ptr::from_ref(&**answer).cast::<T>() })
            }
            _ => None,
        }
    }

    pub(super) fn fill<T: Info>(
        &self,
        param: &'static Param,
        count: usize,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<&T> {
        let slot = self.slot(param, count)?;
        if slot.get().is_none() {
            // No lock is held meanwhile: explaining one refusal reads other answers.
            keep(slot, read().map(|answer| Kept::Answer(TypeId::of::<T>(), Box::new(answer))))?;
        }
        self.get(param.index).ok_or_else(|| refusal(slot, param))
    }

    fn slot(&self, param: &'static Param, count: usize) -> Result<&OnceLock<Kept>> {
        let slots = self.0.get_or_init(|| (0..count).map(|_| OnceLock::new()).collect());
        slots.get(param.index).ok_or_else(|| forged(param))
    }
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
