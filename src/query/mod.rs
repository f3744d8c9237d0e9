//! What every generated getter calls: read an answer, give it its type, and keep it if it is fixed.

mod cache;
pub(crate) mod live;
mod refusal;
mod source;

pub(crate) use cache::Cache;
pub(crate) use live::{ask, ask_stranger};
pub(crate) use refusal::{bad_answer, promise};
pub(crate) use source::Source;
#[cfg(feature = "profile")]
pub(crate) use source::{Fault, Record, Recorded};

use crate::Result;
use crate::spec::{Family, Handle, Info, Key, Param, Value};
use std::any::Any;
use std::ffi::c_void;

/// An object that can stand in another's answer.
pub(crate) trait Adopt: Clone + 'static {
    /// # Safety
    /// `raw` is what a live object answered when asked for an object of this kind.
    unsafe fn adopt(raw: *mut c_void) -> Result<Self>;
}

/// Something that answers the parameters of the family `F`.
pub(crate) trait Query<F: Family> {
    /// Where this family's fixed answers are kept. No other family may share it.
    fn cache(&self) -> &Cache;

    /// Asks now.
    fn read(&self, param: &'static Param) -> Result<Value>;

    /// The object of the kind `O` that this one was made from, if it holds that. See [`among`].
    fn parent<O: Adopt>(&self) -> Option<O> {
        None
    }

    fn fresh<T: Info>(&self, key: Key<F, T>) -> Result<T> {
        typed(key.param(), self.read(key.param())?)
    }

    #[inline]
    fn borrowed<T: Info>(&self, key: Key<F, T>) -> Result<&T> {
        match self.cache().get(key.index()) {
            Some(answer) => Ok(answer),
            None => self.first_time(key),
        }
    }

    #[cold]
    fn first_time<T: Info>(&self, key: Key<F, T>) -> Result<&T> {
        self.cache().fill(key.param(), F::PARAMS.len(), &|param| self.read(param))
    }

    fn owned<T: Info>(&self, key: Key<F, T>) -> Result<T> {
        if key.param().changes { self.fresh(key) } else { self.borrowed(key).cloned() }
    }

    #[inline]
    fn copied<T: Info + Copy>(&self, key: Key<F, T>) -> Result<T> {
        self.borrowed(key).copied()
    }

    #[inline]
    fn text(&self, key: Key<F, String>) -> Result<&str> {
        self.borrowed(key).map(String::as_str)
    }

    #[inline]
    fn slice<T: Info>(&self, key: Key<F, Vec<T>>) -> Result<&[T]> {
        self.borrowed(key).map(Vec::as_slice)
    }

    #[inline]
    fn optional<T: Info>(&self, key: Key<F, Option<T>>) -> Result<Option<&T>> {
        self.borrowed(key).map(Option::as_ref)
    }

    fn object<O: Adopt>(&self, key: Key<F, Handle>) -> Result<O> {
        self.parent().map_or_else(|| adopted(key.param(), self.owned(key)?), Ok)
    }

    fn optional_object<O: Adopt>(&self, key: Key<F, Option<Handle>>) -> Result<Option<O>> {
        if let Some(parent) = self.parent() {
            return Ok(Some(parent));
        }
        self.owned(key)?.map(|handle| adopted(key.param(), handle)).transpose()
    }

    fn objects<O: Adopt>(&self, key: Key<F, Vec<Handle>>) -> Result<Vec<O>> {
        let mut objects = Vec::new();
        for handle in &self.owned(key)? {
            objects.push(adopted(key.param(), *handle)?);
        }
        Ok(objects)
    }
}

/// The one of `parents` that is an `O`.
pub(crate) fn among<O: Adopt>(parents: &[&dyn Any]) -> Option<O> {
    parents.iter().find_map(|parent| parent.downcast_ref()).cloned()
}

pub(crate) fn typed<T: Info>(param: &'static Param, value: Value) -> Result<T> {
    match T::from_value(value) {
        Some(answer) => Ok(answer),
        None => Err(refusal::null(param)),
    }
}

fn adopted<O: Adopt>(param: &'static Param, handle: Handle) -> Result<O> {
    // SAFETY: the handle is a live object's answer, and the spec's macro has matched `O` to its C type.
    unsafe { O::adopt(handle.as_raw()) }
        .map_err(|error| error.context(param.name).with_param(param))
}
