//! Collecting a driver's answers.

use super::given::Given;
use super::prepared::PreparedAnswer;
use super::{Answers, rules};
use crate::spec::{Family, Info, Key, Status};
use crate::{Error, Result};
use std::marker::PhantomData;
use std::sync::Arc;

/// Builds [`Answers`]. A later answer to a parameter replaces an earlier one.
#[must_use]
pub struct AnswersBuilder<F> {
    given: Vec<Given>,
    apply_rules: bool,
    family: PhantomData<fn() -> F>,
}

impl<F: Family> AnswersBuilder<F> {
    pub(super) fn new() -> Self {
        Self { apply_rules: true, ..Self::without_rules() }
    }

    /// For a recording, which is served as it is.
    pub(crate) fn without_rules() -> Self {
        Self {
            given: vec![Given::ABSENT; F::PARAMS.len()],
            apply_rules: false,
            family: PhantomData,
        }
    }

    pub(crate) fn give(mut self, index: usize, given: Given) -> Self {
        if let Some(place) = self.given.get_mut(index) {
            *place = given;
        }
        self
    }

    /// A fixed answer.
    ///
    /// ```compile_fail,E0308
    /// use cl_info::{driver::Answers, spec::device};
    /// Answers::builder().set(device::GLOBAL_MEM_SIZE, 1024_u32);
    /// ```
    pub fn set<T: Info>(self, key: Key<F, T>, value: T) -> Self {
        self.give(key.index(), Given::Value(value.to_value()))
    }

    /// A fixed answer that is worked out once, when it is first needed.
    pub fn lazy<T: Info>(
        self,
        key: Key<F, T>,
        value: impl Fn() -> T + Send + Sync + 'static,
    ) -> Self {
        let once = std::sync::OnceLock::new();
        self.give(
            key.index(),
            Given::Lazy(Arc::new(move || once.get_or_init(|| value().to_value()).clone())),
        )
    }

    /// An answer that is worked out at every query. Arrays of string pointers are worked out once,
    /// since callers keep the pointers.
    pub fn live<T: Info>(
        self,
        key: Key<F, T>,
        value: impl Fn() -> T + Send + Sync + 'static,
    ) -> Self {
        self.give(key.index(), Given::Live(Arc::new(move || value().to_value())))
    }

    /// These exact bytes, for a form that encoding does not give, such as an empty list of size 0.
    pub fn bytes<T>(self, key: Key<F, T>, bytes: Vec<u8>) -> Self {
        self.give(key.index(), Given::Bytes(bytes))
    }

    /// Refuses the parameter with `status`. Success is no refusal, and counts as `CL_INVALID_VALUE`.
    pub fn refuse<T>(self, key: Key<F, T>, status: Status) -> Self {
        self.give(
            key.index(),
            if status == Status::SUCCESS { Given::ABSENT } else { Given::Refusal(status) },
        )
    }

    /// Encodes the fixed answers, and applies the rules that follow from the others:
    ///
    /// - a parameter that only an extension brings is refused unless that extension is listed;
    /// - image limits read 0 if image support is false;
    /// - simultaneous interops are refused while their list is empty, and counted from it;
    /// - the versioned extension list, if not given, follows the extensions, each at 1.0.0;
    /// - a device's reference count, if not given, is 1;
    /// - device-enqueue capabilities asked for in exactly 4 bytes come as a boolean.
    ///
    /// Extensions, image support and interops are read now, even if given as closures.
    ///
    /// # Errors
    /// If C cannot hold a value, such as a string with a NUL in it.
    pub fn build(mut self) -> Result<Answers<F>> {
        let extensions = rules::extensions(F::PARAMS, &self.given);
        if self.apply_rules {
            rules::apply(F::PARAMS, &mut self.given, &extensions);
        }
        let prepared = F::PARAMS.iter().zip(self.given).map(|(param, given)| {
            let answer = PreparedAnswer::new(param, given).map_err(|cause| {
                Error::invalid(format!("{}: {cause}", param.name)).with_param(param)
            })?;
            Ok(if self.apply_rules { rules::with_short_form(param, answer) } else { answer })
        });
        Ok(Answers { prepared: prepared.collect::<Result<_>>()?, extensions, family: PhantomData })
    }
}

impl<F> std::fmt::Debug for AnswersBuilder<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AnswersBuilder").finish_non_exhaustive()
    }
}
