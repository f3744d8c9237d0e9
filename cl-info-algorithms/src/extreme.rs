//! The least and the greatest element.

use crate::call::{Call, Named, invalid};
use crate::element::scalar_of;
use crate::programs::{Built, Job};
use crate::{Algorithms, Number};
use bytemuck::{Zeroable, bytes_of_mut, pod_read_unaligned};
use cl_info::{Buffer, Queue, Result};

const SHARES_PER_UNIT: usize = 6;

/// The least or the greatest element of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extreme<T> {
    /// The element.
    pub value: T,
    /// Where it first occurs.
    pub position: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Least,
    Greatest,
}

/// Where results go: each value from `value_offset` on, and each position as the two halves of a `u64`.
struct Results<B> {
    values: Buffer<B>,
    value_offset: u32,
    positions: Buffer<u32>,
}

impl Algorithms {
    /// The least element and its first position, or `None` if `x` is empty. It waits for the device.
    ///
    /// Floats are ordered as by [`f32::total_cmp`]. So `-0.0` is less than `0.0`, and a NaN is beyond
    /// the infinity of its sign.
    #[doc(alias("argmin", "min"))]
    pub fn minimum<T: Number>(&self, queue: &Queue, x: &Buffer<T>) -> Result<Option<Extreme<T>>> {
        self.extreme(queue, End::Least, x)
    }

    /// As [`minimum`](Self::minimum), for the greatest element. The position is again the first.
    #[doc(alias("argmax", "max"))]
    pub fn maximum<T: Number>(&self, queue: &Queue, x: &Buffer<T>) -> Result<Option<Extreme<T>>> {
        self.extreme(queue, End::Greatest, x)
    }

    /// Writes the [`minimum`](Self::minimum) to two buffers of one element. It does not wait.
    /// An empty `x` is an error.
    pub fn minimum_into<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        value: &Buffer<T>,
        position: &Buffer<u64>,
    ) -> Result<()> {
        self.extreme_into(queue, End::Least, x, value, position)
    }

    /// As [`minimum_into`](Self::minimum_into), for the greatest element.
    pub fn maximum_into<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        value: &Buffer<T>,
        position: &Buffer<u64>,
    ) -> Result<()> {
        self.extreme_into(queue, End::Greatest, x, value, position)
    }

    fn extreme<T: Number>(
        &self,
        queue: &Queue,
        end: End,
        x: &Buffer<T>,
    ) -> Result<Option<Extreme<T>>> {
        if x.is_empty() {
            return Ok(None);
        }
        self.call(queue, |call| {
            // The position and then the value, so that one read gets both.
            // SAFETY: the read below takes only the bytes that `extreme` writes.
            let both = unsafe { call.exact_temporary::<u8>(16) }?;
            let value_offset = (8 / size_of::<T>()) as u32;
            call.extreme(
                end,
                x,
                Results { values: both.cast()?, value_offset, positions: both.cast()? },
            )?;
            let bytes = &mut [0; 16][..8 + size_of::<T>()];
            call.read(&both, 0, bytes)?;
            let (position, value) = bytes.split_at(8);
            let position = pod_read_unaligned::<u64>(position) as usize;
            Ok(Some(Extreme { value: pod_read_unaligned(value), position }))
        })
    }

    fn extreme_into<T: Number>(
        &self,
        queue: &Queue,
        end: End,
        x: &Buffer<T>,
        value: &Buffer<T>,
        position: &Buffer<u64>,
    ) -> Result<()> {
        Named::new("value", value).require_one()?;
        Named::new("position", position).require_one()?;
        Named::new("position", position).require_apart_from(&Named::new("value", value))?;
        if x.is_empty() {
            return Err(invalid("`x` is empty, so it has no least or greatest element"));
        }
        let results =
            Results { values: value.cast()?, value_offset: 0, positions: position.cast()? };
        self.call(queue, |call| call.extreme(end, x, results))
    }
}

impl Call<'_> {
    /// `x` is not empty, and `last` has room for one result. Each level searches the results of the one before.
    fn extreme<T: Number>(&self, end: End, x: &Buffer<T>, last: Results<T::Bits>) -> Result<()> {
        let program: &Built = &*self.program(Job::Extreme(scalar_of::<T>()))?;
        let mut flip = T::Bits::zeroed();
        bytes_of_mut(&mut flip).fill(if end == End::Greatest { u8::MAX } else { 0 });
        let (mut len, mut values, mut earlier) = (x.len(), x.cast::<T::Bits>()?, None);
        loop {
            let shares = self.shares(len, program, SHARES_PER_UNIT);
            let mut between = None;
            if shares.count > 1 {
                // SAFETY: only these launches use them.
                let (values, positions) =
                    unsafe { (self.temporary(shares.count)?, self.temporary(2 * shares.count)?) };
                between = Some(Results { values, value_offset: 0, positions });
            }
            let to = between.as_ref().unwrap_or(&last);
            let is_first_level = u32::from(earlier.is_none());
            let args = (
                &values,
                shares.lens,
                flip,
                is_first_level,
                earlier.as_ref(),
                to.value_offset,
                &to.values,
                &to.positions,
            );
            // SAFETY: a group picks a place in its share, which is not empty. It reads that element and
            // its earlier position, and writes one result.
            unsafe {
                program.kernel("extreme_of_shares").launch(self.next()?, shares.grid(program), args)
            }?;
            let Some(results) = between else { return Ok(()) };
            (len, values, earlier) = (shares.count, results.values, Some(results.positions));
        }
    }
}
