//! Taking the arguments of one launch.
//!
//! Most are like the last for their parameter, and have thus been checked. In an optimised build
//! the test for that is inlined for each argument, where its kind is known, which leaves a few
//! integer compares beside the driver's call. All else, any failure too, goes to [`Kernel::bind`].

use super::arg::sealed::{Describe, Given};
use super::arg::{ArgKind, small_value};
use super::args::Visitor;
use super::instance::{Instance, LastGiven};
use crate::{Kernel, Queue, Result};
use std::ptr::from_ref;

/// Only inlined code is given its address, so that it stays in registers.
pub(super) struct Binder<'a> {
    kernel: &'a Kernel,
    instance: &'a mut Instance,
    queue: &'a Queue,
    index: usize,
    pub(super) has_svm: bool,
    /// No argument needs more than to be set, and kept from the host if it is shared memory.
    pub(super) is_plain: bool,
    /// Every argument was like the last.
    pub(super) is_repeat: bool,
}

impl Visitor for Binder<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&mut self, given: Given<'_>) -> Result<()> {
        let (kernel, index) = (self.kernel, self.index);
        let is_set = match given.kind {
            ArgKind::Held => match kernel.held.get(index) {
                Some(Some(held)) => match held.describe_if_common() {
                    Some(given) => self.repeat(given, Some(held.value_identity)),
                    None => false,
                },
                _ => false,
            },
            ArgKind::Value(bytes) => self.repeat(given, small_value(bytes)),
            _ => self.repeat(given, None),
        };
        if !is_set {
            // SAFETY: `new` was promised the same.
            let [is_plain, is_svm] =
                unsafe { bind(kernel, self.instance, self.queue, index, &{ given }) }?;
            self.is_plain &= is_plain;
            self.is_repeat = false;
            self.has_svm |= is_svm;
        }
        self.index += 1;
        Ok(())
    }
}

impl<'a> Binder<'a> {
    /// # Safety
    /// Each argument has its parameter's layout, where that cannot be checked. The instance is the
    /// kernel's, the queue is of its context, and the caller has the driver's turn.
    #[inline]
    pub(super) unsafe fn new(
        kernel: &'a Kernel,
        instance: &'a mut Instance,
        queue: &'a Queue,
    ) -> Self {
        (instance.local_bytes, instance.is_spoilt, instance.has_held) = (0, false, false);
        Self { kernel, instance, queue, index: 0, has_svm: false, is_plain: true, is_repeat: true }
    }

    /// Sets an argument that is like the last, unless it is the same. Gives whether it is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn repeat(&mut self, given: Given<'_>, value: Option<u64>) -> bool {
        let (index, raw) = (self.index, &self.instance.raw);
        let Some(last) = self.instance.last_given.get_mut(index) else { return false };
        if last.type_mark != given.type_mark() {
            return false;
        }
        let (identity, class) = match given.kind {
            ArgKind::Value(bytes) => (value, bytes.len()),
            ArgKind::Buffer(memory, _) => (memory.serial_if_free(), memory.class()),
            ArgKind::Svm(view, _) => {
                self.has_svm = true;
                (view.serial_if_plain(self.queue), 0)
            }
            // These seldom change.
            ArgKind::Image(image) => return image.serial_if_free() == Some(last.identity),
            ArgKind::Memory(memory) => return memory.serial_if_free() == Some(last.identity),
            ArgKind::Sampler(sampler) => return sampler.serial() == last.identity,
            ArgKind::Null => return true,
            ArgKind::Local(..) | ArgKind::DeviceQueue(_) | ArgKind::Held => return false,
        };
        match identity {
            Some(identity) if identity == last.identity => return true,
            Some(identity) => last.identity = identity,
            None if matches!(given.kind, ArgKind::Value(_)) => last.identity = LastGiven::UNKNOWN,
            None => return false,
        }
        // SAFETY: one of its type and class was fit for the parameter, and each pointer is to that many bytes.
        let is_set = last.class == class
            && unsafe {
                match given.kind {
                    ArgKind::Value(bytes) => raw.set(index, class, bytes.as_ptr().cast()) == 0,
                    ArgKind::Buffer(memory, _) => {
                        let handle = memory.handle();
                        raw.set(index, size_of_val(handle), from_ref(handle).cast()) == 0
                    }
                    ArgKind::Svm(view, _) => view.pass(raw.handle(), index as u32).is_ok(),
                    _ => false,
                }
            };
        if !is_set {
            last.type_mark = 0;
        }
        is_set
    }
}

/// Gives whether the argument is plain, and whether it is shared memory.
#[cold]
unsafe fn bind(
    kernel: &Kernel,
    instance: &mut Instance,
    queue: &Queue,
    index: usize,
    given: &Given<'_>,
) -> Result<[bool; 2]> {
    let blame = |error| kernel.blame(error, Some(index));
    let (given, value) = match given.kind {
        ArgKind::Held => {
            let held = kernel.held_at(index).map_err(blame)?;
            (held.describe(), Some(held.value_identity))
        }
        ArgKind::Value(bytes) => (*given, small_value(bytes)),
        _ => (*given, None),
    };
    // SAFETY: passed on from the caller.
    let is_plain = unsafe { kernel.bind(instance, queue, index, &given, value) }.map_err(blame)?;
    let may_be_clearing = given.kind.memory().is_some_and(|memory| memory.may_be_clearing());
    Ok([is_plain && !may_be_clearing, matches!(given.kind, ArgKind::Svm(..))])
}
