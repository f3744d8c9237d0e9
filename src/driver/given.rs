//! One parameter's answer, as a driver's author gave it.

use crate::spec::{Info, Status, Value};
use std::sync::Arc;

pub(super) type Source = Arc<dyn Fn() -> Value + Send + Sync>;

/// An answer as it was given.
#[derive(Clone)]
pub(crate) enum Given {
    Value(Value),
    Lazy(Source),
    Live(Source),
    Bytes(Vec<u8>),
    Refusal(Status),
}

impl Given {
    pub(super) const ABSENT: Self = Self::Refusal(Status::INVALID_VALUE);

    /// The answer at this moment.
    pub(super) fn value<T: Info>(&self) -> Option<T> {
        match self {
            Self::Value(value) => T::from_value(value.clone()),
            Self::Lazy(source) | Self::Live(source) => T::from_value(source()),
            Self::Bytes(_) | Self::Refusal(_) => None,
        }
    }
}
