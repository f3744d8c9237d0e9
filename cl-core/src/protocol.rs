//! The `clGet*Info` calling convention, from both ends.

use std::mem::MaybeUninit;

/// `CL_INVALID_VALUE`: an unknown parameter, or a buffer too small.
pub const INVALID_VALUE: i32 = -30;

/// Large enough that nearly every answer takes one call.
const FIRST_BUFFER: usize = 4096;
const ALIGNMENT: usize = 16;
const ATTEMPTS: usize = 8;
const SIZE_UNSET: usize = usize::MAX;

/// Buffers are filled with these before a call, to tell what the driver wrote from what it left.
const FILLERS: [u8; 2] = [0xA5, 0x5A];

/// One `clGet*Info` call: a buffer or none, and where the answer's size goes. Returns the status.
pub type Call<'a> = &'a mut dyn FnMut(Option<&mut [u8]>, &mut usize) -> i32;

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The driver returned this status.
    Status(i32),
    /// The driver reported success and broke the convention in this way.
    Broken(String),
}

/// What a caller accepts.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The largest answer, in bytes.
    pub size: usize,
    /// The most bytes that may be left unwritten at the end of an answer. They read as zero.
    pub unwritten: usize,
}

#[repr(align(16))]
struct Aligned([u8; FIRST_BUFFER]);

/// Fetches an answer and passes its bytes to `read`. One that fits 4 KiB takes one call and no allocation.
pub fn ask<T>(call: Call<'_>, limits: Limits, read: impl FnOnce(&[u8]) -> T) -> Result<T, Failure> {
    let mut stack = Aligned([FILLERS[0]; FIRST_BUFFER]);
    let mut size = SIZE_UNSET;
    let status = call(Some(&mut stack.0), &mut size);
    match stack.0.get(..size) {
        Some(bytes) if status == 0 && !looks_unwritten(bytes) => Ok(read(bytes)),
        _ if status == 0 || status == INVALID_VALUE => Ok(read(&ask_by_size(call, limits)?)),
        _ => Err(Failure::Status(status)),
    }
}

/// A lone filler inside an answer is ordinary data, and not worth another call.
fn looks_unwritten(bytes: &[u8]) -> bool {
    bytes.last() == Some(&FILLERS[0]) || bytes.windows(2).any(|pair| pair == [FILLERS[0]; 2])
}

/// Asks for the size and then for the answer, again if that grew in between.
fn ask_by_size(call: Call<'_>, limits: Limits) -> Result<Vec<u8>, Failure> {
    let mut refused_size = None;
    let mut size = 0;
    for _ in 0..ATTEMPTS {
        // A driver may cut the answer short and report a size that it did not announce.
        size = announced_size(call)?.max(size);
        if size > limits.size {
            let limit = limits.size;
            return Err(Failure::Broken(format!(
                "expected at most {limit} bytes, got a size of {size}"
            )));
        }
        if refused_size == Some(size) {
            return Err(Failure::Status(INVALID_VALUE));
        }
        match read_checked(call, size, limits) {
            Ok(bytes) => return Ok(bytes),
            Err(Retry::Grew(larger)) => size = larger,
            Err(Retry::Refused) => refused_size = Some(size),
            Err(Retry::Never(failure)) => return Err(failure),
        }
    }
    let cause = format!("expected an answer of a steady size, got one that grew {ATTEMPTS} times");
    Err(Failure::Broken(cause))
}

fn announced_size(call: Call<'_>) -> Result<usize, Failure> {
    let mut size = SIZE_UNSET;
    match call(None, &mut size) {
        0 if size == SIZE_UNSET => Err(Failure::Broken(
            "expected an answer and its size, got success with no usable size written".to_owned(),
        )),
        0 => Ok(size),
        status => Err(Failure::Status(status)),
    }
}

enum Retry {
    Grew(usize),
    Refused,
    Never(Failure),
}

fn read_checked(call: Call<'_>, size: usize, limits: Limits) -> Result<Vec<u8>, Retry> {
    if size == 0 {
        return Ok(Vec::new());
    }
    let first = read_over(call, size, FILLERS[0])?;
    if !looks_unwritten(&first) {
        return Ok(first);
    }
    let mut second = read_over(call, size, FILLERS[1])?;
    let mut unwritten_tail = 0;
    for (old, new) in first.iter().zip(&mut second) {
        if [*old, *new] == FILLERS {
            *new = 0;
            unwritten_tail += 1;
        } else {
            unwritten_tail = 0;
        }
    }
    let (size, written) = (second.len(), second.len() - unwritten_tail);
    if (written == 0 && size > 0) || unwritten_tail > limits.unwritten {
        let cause =
            format!("expected the {size} bytes announced, got success with {written} written");
        return Err(Retry::Never(Failure::Broken(cause)));
    }
    Ok(second)
}

/// One call with a buffer of `size` bytes, aligned for any answer and filled with `filler`.
fn read_over(call: Call<'_>, size: usize, filler: u8) -> Result<Vec<u8>, Retry> {
    let mut buffer = vec![filler; size + ALIGNMENT];
    let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    let mut reported = size;
    match call(Some(&mut buffer[start..start + size]), &mut reported) {
        0 if reported > size => Err(Retry::Grew(reported)),
        0 => {
            buffer.truncate(start + reported);
            buffer.drain(..start);
            Ok(buffer)
        }
        INVALID_VALUE => Err(Retry::Refused),
        status => Err(Retry::Never(Failure::Status(status))),
    }
}

/// The driver's end: gives `bytes` to a caller and returns the status.
/// A buffer that is too small is left untouched, and so is the size.
#[inline]
pub fn answer<Byte: Copy>(
    bytes: &[Byte],
    buffer: Option<&mut [Byte]>,
    size: Option<&mut MaybeUninit<usize>>,
) -> i32 {
    if buffer.as_ref().is_some_and(|buffer| buffer.len() < bytes.len()) {
        return INVALID_VALUE;
    }
    // The size goes first, so that no register has to outlive the copy.
    if let Some(size) = size {
        size.write(bytes.len());
    }
    if let Some(buffer) = buffer {
        // Nearly every answer has one of these sizes, whose copy is a single move and no call.
        match (&mut buffer[..bytes.len()], bytes) {
            ([a, b, c, d], &[e, f, g, h]) => [*a, *b, *c, *d] = [e, f, g, h],
            (target, bytes) if bytes.len() == 8 => target[..8].copy_from_slice(&bytes[..8]),
            (target, bytes) => target.copy_from_slice(bytes),
        }
    }
    0
}
