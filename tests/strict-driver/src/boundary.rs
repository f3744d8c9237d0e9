//! Where calls come in from C.
//!
//! The driver's functions are plain Rust. Their pointer parameters have the types [`In`] and [`Out`],
//! which only a caller in C can make, and which are as valid as the specification tells it to make them.

use crate::event::Event;
use crate::handles::{self, Handle};
use crate::queue::{Queue, Submit};
use crate::{context, faults};
use opencl_sys::*;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::io::Write;
use std::sync::{Mutex, MutexGuard};

pub type Raw = *mut c_void;
pub type Outcome<T = ()> = Result<T, cl_int>;
/// What a `clGet*Info` function gives.
pub type Answer = Outcome<Vec<u8>>;

thread_local!(static CALL: Cell<&'static str> = const { Cell::new("") });

/// The name of the function that this thread is in.
pub fn current_call() -> &'static str {
    CALL.get()
}

/// Ends the process, since `call` has broken `rule`.
pub fn breach_by(call: &str, rule: &str, detail: &str) -> ! {
    // A test harness would keep what `eprintln!` writes.
    let _ = writeln!(std::io::stderr(), "strict driver: {call} breaks \"{rule}\": {detail}");
    let stack = Backtrace::capture();
    if stack.status() == BacktraceStatus::Captured {
        let _ = writeln!(std::io::stderr(), "{stack}");
    }
    std::process::abort()
}

/// Ends the process, since the current call has broken `rule`.
pub fn breach(rule: &str, detail: &str) -> ! {
    breach_by(current_call(), rule, detail)
}

pub fn require(condition: bool, otherwise: cl_int) -> Outcome {
    if condition { Ok(()) } else { Err(otherwise) }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic in the driver ends the process")
}

/// The caller's array, string or value, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub fn pointer(self) -> *const T {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get(self) -> Option<T> {
        self.list(1).pop()
    }

    /// `count` is the length that the caller gave. Null is an empty list.
    pub fn list(self, count: usize) -> Vec<T> {
        let count = if self.is_null() { 0 } else { count };
        // SAFETY: the caller's array has that many elements.
        (0..count).map(|at| unsafe { self.0.add(at).read_unaligned() }).collect()
    }
}

impl In<u64> {
    /// A list of properties, with the zero that ends it.
    pub fn properties(self) -> Vec<u64> {
        self.until_zero(2)
    }

    /// A list that ends at the first zero whose index is a multiple of `step`, with that zero.
    pub fn until_zero(self, step: usize) -> Vec<u64> {
        let mut list = self.list(1);
        while list.last().is_some_and(|last| *last != 0) {
            list = self.list(list.len() + step);
        }
        list
    }
}

impl In<c_char> {
    pub fn text(self) -> Option<String> {
        // SAFETY: the caller's string ends with a NUL.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned())
    }
}

/// The caller's room for a result, or null.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn set(self, value: T) {
        self.set_all(&[value]);
    }

    /// `values` is no longer than the caller said that its room is.
    pub fn set_all(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: the caller has room for them.
            unsafe { self.0.cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) }
        }
    }
}

/// An answer that is one number or handle.
pub fn one<T: Copy>(value: T) -> Answer {
    many(&[value])
}

/// An answer that is an array of numbers or handles.
pub fn many<T: Copy>(values: &[T]) -> Answer {
    // SAFETY: numbers and handles have no padding.
    Ok(unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }.to_vec())
}

pub fn text(value: &str) -> Answer {
    Ok([value.as_bytes(), &[0]].concat())
}

pub fn give(answer: Answer, room: usize, value: Out<u8>, size: Out<usize>) -> Outcome {
    let bytes = answer?;
    require(value.is_null() || room >= bytes.len(), CL_INVALID_VALUE)?;
    value.set_all(&bytes);
    size.set(bytes.len());
    Ok(())
}

/// Counts a call on the object `subject`, and makes it unless it is to fail.
pub fn enter<T>(
    name: &'static str,
    subject: usize,
    call: impl FnOnce() -> Outcome<T>,
) -> Outcome<T> {
    CALL.set(name);
    match handles::context_of(subject) {
        Some(context) => context::Context::faults(&context).admit_call(name)?,
        None => faults::of_process().admit_call(name)?,
    }
    call()
}

pub fn status(outcome: Outcome) -> cl_int {
    outcome.err().unwrap_or(CL_SUCCESS)
}

fn created(outcome: Outcome<usize>, status: Out<cl_int>) -> usize {
    status.set(outcome.err().unwrap_or(CL_SUCCESS));
    outcome.unwrap_or(0)
}

/// A function's first parameter, which says whose call it is.
pub trait Subject {
    fn handle(&self) -> usize;
}

impl<T> Subject for Handle<T> {
    fn handle(&self) -> usize {
        self.address()
    }
}

impl<T> Subject for In<T> {
    fn handle(&self) -> usize {
        0
    }
}

pub trait Name {
    const NAME: &'static str;
}

/// The value of a function's own type.
fn function<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the type has no bytes, and `entry` was given a value of it.
    unsafe { std::mem::zeroed() }
}

/// Each trait gives the address of a C function that calls a Rust function of one form.
macro_rules! forms {
    ($($(#[$doc:meta])* $form:ident)*) => {$(
        $(#[$doc])*
        pub trait $form<Parameters> {
            fn entry<N: Name>(self) -> usize;
        }
    )*};
}

forms! {
    /// It returns a status.
    Plain
    /// It returns a handle, and C's last parameter takes the status.
    Create
    /// It returns an answer, which C's last three parameters take.
    Info
    /// C's queue, wait list and event come as one [`Submit`].
    Command
    /// As `Command`, but it returns a pointer as `Create` does.
    Map
}

macro_rules! implement {
    ($form:ident<$($generic:ident: $bound:path),*; $($a:ident)*>($($given:ty),*) -> $output:ty,
     fn($($parameter:ident: $type:ty),*) -> $returned:ty $body:block) => {
        #[allow(non_snake_case)]
        impl<F, $($generic: $bound,)* $($a),*> $form<($($generic,)* $($a,)*)> for F
        where
            F: Copy + Fn($($given),*) -> $output,
        {
            fn entry<N: Name>(self) -> usize {
                extern "C" fn entry<N: Name, F, $($generic: $bound,)* $($a),*>($($parameter: $type),*) -> $returned
                where
                    F: Copy + Fn($($given),*) -> $output,
                $body
                entry::<N, F, $($generic,)* $($a),*> as *const () as usize
            }
        }
    };
}

macro_rules! arities {
    ($(($($a:ident)*))*) => {$(
        implement!(Plain<S: Subject; $($a)*>(S $(, $a)*) -> Outcome,
            fn(first: S $(, $a: $a)*) -> cl_int {
                status(enter(N::NAME, first.handle(), || function::<F>()(first $(, $a)*)))
            });
        implement!(Create<S: Subject; $($a)*>(S $(, $a)*) -> Outcome<usize>,
            fn(first: S, $($a: $a,)* code: Out<cl_int>) -> usize {
                created(enter(N::NAME, first.handle(), || function::<F>()(first $(, $a)*)), code)
            });
        implement!(Info<S: Subject; $($a)*>(S $(, $a)*) -> Answer,
            fn(first: S, $($a: $a,)* room: usize, value: Out<u8>, size: Out<usize>) -> cl_int {
                let answer = enter(N::NAME, first.handle(), || function::<F>()(first $(, $a)*));
                status(give(answer, room, value, size))
            });
        implement!(Command<; $($a)*>(Submit $(, $a)*) -> Outcome,
            fn(queue: Handle<Queue>, $($a: $a,)* count: u32, list: In<Handle<Event>>, event: Out<usize>) -> cl_int {
                status(enter(N::NAME, queue.address(), || {
                    function::<F>()(Submit::new(queue, count, list, event)? $(, $a)*)
                }))
            });
        implement!(Map<; $($a)*>(Submit $(, $a)*) -> Outcome<usize>,
            fn(queue: Handle<Queue>, $($a: $a,)* count: u32, list: In<Handle<Event>>, event: Out<usize>, code: Out<cl_int>) -> usize {
                let map = || function::<F>()(Submit::new(queue, count, list, event)? $(, $a)*);
                created(enter(N::NAME, queue.address(), map), code)
            });
    )*};
}

arities! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G) (A B C D E G H) (A B C D E G H I)
    (A B C D E G H I J) (A B C D E G H I J K)
}
