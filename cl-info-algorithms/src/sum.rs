//! Sums and dot products.

use crate::call::{Call, Named};
use crate::element::scalar_of;
use crate::programs::Job;
use crate::shares::Shares;
use crate::{Algorithms, Number};
use cl_info::{Buffer, Queue, Result};

const SHARES_PER_UNIT: usize = 32;

impl Algorithms {
    /// The sum of `x`, or zero if it is empty. It waits for the device.
    ///
    /// Integers wrap. Floats are added in a fixed order, so a device gives the same bits each time.
    pub fn sum<T: Number>(&self, queue: &Queue, x: &Buffer<T>) -> Result<T> {
        // SAFETY: `sum` writes the element.
        self.call(queue, |call| unsafe { call.result(|total| call.sum(x, None, total)) })
    }

    /// Writes the [`sum`](Self::sum) of `x` to `total`, a buffer of one element. It does not wait.
    pub fn sum_into<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        total: &Buffer<T>,
    ) -> Result<()> {
        Named::new("total", total).require_one()?;
        self.call(queue, |call| call.sum(x, None, total))
    }

    /// The [`sum`](Self::sum) of `x[i] * y[i]`. It waits for the device.
    pub fn dot<T: Number>(&self, queue: &Queue, x: &Buffer<T>, y: &Buffer<T>) -> Result<T> {
        Named::new("y", y).require_len_of(&Named::new("x", x))?;
        // SAFETY: `sum` writes the element.
        self.call(queue, |call| unsafe { call.result(|total| call.sum(x, Some(y), total)) })
    }

    /// Writes the [`dot`](Self::dot) product to `total`, a buffer of one element. It does not wait.
    pub fn dot_into<T: Number>(
        &self,
        queue: &Queue,
        x: &Buffer<T>,
        y: &Buffer<T>,
        total: &Buffer<T>,
    ) -> Result<()> {
        Named::new("y", y).require_len_of(&Named::new("x", x))?;
        Named::new("total", total).require_one()?;
        self.call(queue, |call| call.sum(x, Some(y), total))
    }
}

impl Call<'_> {
    fn sum<T: Number>(
        &self,
        x: &Buffer<T>,
        y: Option<&Buffer<T>>,
        total: &Buffer<T>,
    ) -> Result<()> {
        let y = y.map(Buffer::cast).transpose()?;
        self.sum_first::<T::Summand>(x.len(), &x.cast()?, y.as_ref(), &total.cast()?)
    }

    /// Sums the first `len` elements, which `x` and `y` have. The shares' totals are summed in turn.
    fn sum_first<T: Number>(
        &self,
        len: usize,
        x: &Buffer<T>,
        y: Option<&Buffer<T>>,
        total: &Buffer<T>,
    ) -> Result<()> {
        let shares = self.shares(len, &*self.program(job::<T>(y))?, SHARES_PER_UNIT);
        if shares.count == 1 {
            // SAFETY: the inputs have `len` elements, and `total` has one.
            return unsafe { self.sum_shares(shares, x, y, total) };
        }
        // SAFETY: only these launches use it.
        let totals = unsafe { self.temporary(shares.count) }?;
        // SAFETY: the inputs have `len` elements, and there is a total for each share.
        unsafe { self.sum_shares(shares, x, y, &totals) }?;
        self.sum_first(shares.count, &totals, None, total)
    }

    /// # Safety
    /// `x` and `y` have all the shares, each of which starts at a whole vector. `totals` has an element for each.
    pub(crate) unsafe fn sum_shares<T: Number>(
        &self,
        shares: Shares,
        x: &Buffer<T>,
        y: Option<&Buffer<T>>,
        totals: &Buffer<T>,
    ) -> Result<()> {
        let program = self.program(job::<T>(y))?;
        let (grid, args) = (shares.grid(&program), (x, y.unwrap_or(x), shares.lens, totals));
        // SAFETY: a group reads its share, and writes its total.
        unsafe { program.kernel("sum_shares").launch(self.next()?, grid, args) }
    }
}

fn job<T: Number>(y: Option<&Buffer<T>>) -> Job {
    if y.is_some() { Job::Dot(scalar_of::<T>()) } else { Job::Sum(scalar_of::<T>()) }
}
