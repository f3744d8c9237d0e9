//! Counting elements in bins of one width.

use crate::call::{Call, Named, invalid};
use crate::element::{Kind, Scalar, scalar_of};
use crate::programs::Job;
use crate::{Algorithms, Number};
use cl_info::kernel::Arg;
use cl_info::{Buffer, Queue, Result};
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

const SHARES_PER_UNIT: usize = 6;
/// The sizes of a group's own table. A small one lets more groups run at once.
const LOCAL_BINS: [usize; 2] = [1024, 8192];

impl Algorithms {
    /// Cuts `range` into `counts.len()` bins of one width, and sets each count to the number of elements in
    /// its bin. Elements outside the range are not counted, nor is a NaN. It does not wait.
    ///
    /// - An integer is in bin `(x - first) * bins / values`, exactly, where the range has that many `values`.
    ///   `..` is all the values of the type.
    /// - For floats the range is `low..high` or `low..=high`, and bin `i` starts at
    ///   `low + i * ((high - low) / bins)`, as the type rounds it.
    ///
    /// ```
    /// # let env = cl_info::Environment::new()?;
    /// # let (algorithms, queue) = (cl_info_algorithms::Algorithms::new(&env)?, env.queue());
    /// let (x, counts) = (env.buffer(&[0.1_f32, 0.2, 0.7, 1.0, 5.0])?, env.buffer(&[0; 2])?);
    /// algorithms.histogram(queue, &x, 0.0..=1.0, &counts)?;
    /// assert_eq!(counts.to_vec(queue)?, [2, 2]);
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    #[doc(alias = "bincount")]
    pub fn histogram<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        range: impl RangeBounds<T>,
        counts: &Buffer<u32>,
    ) -> Result<()> {
        Named::new("counts", counts).require_apart_from(&Named::new("x", x))?;
        let Ok(count @ 1..=0x7fff_ffff) = u32::try_from(counts.len()) else {
            return Err(invalid(format!(
                "a histogram has from 1 to 2^31 - 1 bins, not {}",
                counts.len()
            )));
        };
        let (scalar, start, end) =
            (scalar_of::<T>(), range.start_bound().cloned(), range.end_bound().cloned());
        let bins = match scalar.kind {
            Kind::Float => Bins::of_floats(scalar, start.map(T::to_f64), end.map(T::to_f64), count),
            _ => Bins::of_integers(scalar, start.map(T::to_i128), end.map(T::to_i128), count),
        }?;
        self.call(queue, |call| call.histogram::<T::Summand>(&x.cast()?, &bins, counts))
    }
}

/// The arguments from which `bin_of` in `histogram.cl` finds a bin.
struct Bins {
    range: Box<dyn Arg>,
    whole: u32,
    count: u32,
}

impl Bins {
    fn of_integers(
        scalar: Scalar,
        start: Bound<i128>,
        end: Bound<i128>,
        count: u32,
    ) -> Result<Self> {
        let all = 1_i128 << (8 * scalar.size);
        let least = if scalar.kind == Kind::Signed { -all / 2 } else { 0 };
        let first = match start {
            Included(first) => first,
            Excluded(before) => before + 1,
            Unbounded => least,
        };
        let end = match end {
            Included(last) => last + 1,
            Excluded(end) => end,
            Unbounded => least + all,
        };
        if end <= first {
            return Err(invalid(format!("the histogram's range {first}..{end} is empty")));
        }
        // The bins for each value, as a fixed-point number whose fraction has two words and is rounded up.
        // It is too large by less than one over `values` squared, which moves no value into the next bin.
        let (values, bits) = ((end - first) as u128, 8 * scalar.wide().size);
        let (whole, rest) = (u128::from(count) / values, u128::from(count) % values);
        let (upper, rest) = ((rest << bits) / values, (rest << bits) % values);
        let range = [first as u128, values - 1, upper, (rest << bits).div_ceil(values)];
        let range: Box<dyn Arg> = match scalar.size {
            8 => Box::new(range.map(|word| word as u64)),
            _ => Box::new(range.map(|word| word as u32)),
        };
        Ok(Self { range, whole: whole as u32, count })
    }

    fn of_floats(scalar: Scalar, start: Bound<f64>, end: Bound<f64>, count: u32) -> Result<Self> {
        let (Included(low), Included(high) | Excluded(high)) = (start, end) else {
            return Err(invalid(
                "a histogram of floats needs a range such as `low..high` or `low..=high`",
            ));
        };
        let is_double = scalar.size == 8;
        let rounded = |number: f64| if is_double { number } else { f64::from(number as f32) };
        let width = rounded(rounded(high - low) / rounded(count.into()));
        let scale = rounded(width.recip());
        if !(width > 0.0 && width.is_finite() && scale.is_finite()) {
            return Err(invalid(format!(
                "the range from {low:e} to {high:e} cannot be cut into {count} bins: their width would be {width:e}"
            )));
        }
        let highest = match end {
            Included(_) => high,
            _ if is_double => high.next_down(),
            _ => (high as f32).next_down().into(),
        };
        let range = [low, highest, width, scale];
        let range: Box<dyn Arg> =
            if is_double { Box::new(range) } else { Box::new(range.map(|number| number as f32)) };
        Ok(Self { range, whole: 0, count })
    }
}

impl Call<'_> {
    fn histogram<T: Number>(&self, x: &Buffer<T>, bins: &Bins, counts: &Buffer<u32>) -> Result<()> {
        // A driver may take a little local memory for itself.
        let fits =
            |&size: &usize| counts.len() <= size && 4 * size < self.algorithms.target.local_bytes;
        let local_bins = LOCAL_BINS.into_iter().find(fits);
        let program = self.program(Job::Histogram { number: scalar_of::<T>(), local_bins })?;
        let shares = self.shares(x.len(), &program, SHARES_PER_UNIT);
        counts.fill(self.next()?, .., 0)?;
        let args: [&dyn Arg; 6] = [x, &shares.lens, &*bins.range, &bins.whole, &bins.count, counts];
        // SAFETY: a group reads its share, and counts only in bins below `count`, which both tables have.
        unsafe { program.kernel("count_bins").launch(self.next()?, shares.grid(&program), args) }
    }
}
