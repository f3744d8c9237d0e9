//! A stable radix sort, which takes one pass for each byte of a key.

use crate::call::{Call, Named};
use crate::element::{Index, scalar_of};
use crate::programs::Job;
use crate::scan::Scan;
use crate::shares::Shares;
use crate::{Algorithms, Number};
use bytemuck::Pod;
use cl_info::{Buffer, Queue, Result};
use std::mem::swap;

const DIGITS: usize = 256;
/// Short shares are the fastest, since groups that run together then write near each other. Shorter ones
/// than this would make the table long. NVIDIA's kernel takes one tile, which is never shorter.
const LEAST_SHARE: usize = 4096;

/// The values that move with the keys, as bytes.
struct Values {
    bytes: Buffer<u8>,
    size: usize,
}

impl Algorithms {
    /// Sorts `keys` in place, the least first. Floats are ordered as by [`f32::total_cmp`]. It does not wait.
    ///
    /// It needs a temporary as large as `keys`.
    pub fn sort<K: Number>(&self, queue: &Queue, keys: &Buffer<K>) -> Result<()> {
        self.call(queue, |call| call.sort(keys, None))
    }

    /// [Sorts](Self::sort) `keys`, and moves each element of `values` with its key. Equal keys keep their order.
    ///
    /// ```
    /// # let env = cl_info::Environment::new()?;
    /// # let (algorithms, queue) = (cl_info_algorithms::Algorithms::new(&env)?, env.queue());
    /// let (keys, values) = (env.buffer(&[2_u32, 1, 2, 1])?, env.buffer(b"abcd")?);
    /// algorithms.sort_by_key(queue, &keys, &values)?;
    /// assert_eq!(values.to_vec(queue)?, b"bdac");
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    #[doc(alias("sort_pairs", "argsort"))]
    pub fn sort_by_key<K: Number, V: Pod>(
        &self,
        queue: &Queue,
        keys: &Buffer<K>,
        values: &Buffer<V>,
    ) -> Result<()> {
        let (named_keys, named_values) = (Named::new("keys", keys), Named::new("values", values));
        named_values.require_len_of(&named_keys)?;
        named_values.require_apart_from(&named_keys)?;
        let values = Values { bytes: values.cast()?, size: size_of::<V>() };
        self.call(queue, |call| call.sort(keys, Some(values)))
    }
}

impl Call<'_> {
    fn sort<K: Number>(&self, keys: &Buffer<K>, values: Option<Values>) -> Result<()> {
        match keys.len() {
            0 | 1 => Ok(()),
            len if len < self.algorithms.wide_from => self.sort_with::<K, u32>(keys, values),
            _ => self.sort_with::<K, u64>(keys, values),
        }
    }

    fn sort_with<K: Number, I: Index>(
        &self,
        keys: &Buffer<K>,
        values: Option<Values>,
    ) -> Result<()> {
        let (key, index) = (scalar_of::<K>(), scalar_of::<I>());
        let value_size = values.as_ref().map(|values| values.size);
        let program = self.program(Job::Sort { key, index, value_size })?;
        let (len, shares) = (keys.len(), Shares::at_least(keys.len(), &program, LEAST_SHARE));
        let (grid, cells) = (shares.grid(&program), DIGITS * shares.count);

        let (mut from, mut from_values) =
            (keys.cast::<K::Bits>()?, values.map(|values| values.bytes));
        // SAFETY: only the commands below use them.
        let (table, mut to, mut to_values) = unsafe {
            let spare_values = from_values.as_ref().map(|bytes| self.temporary::<u8>(bytes.len()));
            (self.temporary::<I>(cells)?, self.temporary(len)?, spare_values.transpose()?)
        };

        for shift in (0..8 * key.size as u32).step_by(8) {
            let args = (&from, shares.lens, shift, &table);
            // SAFETY: a group reads its share, and writes its column of the table.
            unsafe { program.kernel("count_digits").launch(self.next()?, grid, args) }?;
            self.scan(Scan::Exclusive, cells, &table, &table)?;

            let (scatter, queue, len) = (program.kernel("scatter"), self.next()?, I::new(len));
            // SAFETY: a group reads its share and its column, and writes only at positions below `len`.
            // It reads each key once, so its places in local memory hold even if the keys change.
            unsafe {
                match from_values.as_ref().zip(to_values.as_ref()) {
                    None => {
                        scatter.launch(queue, grid, (&from, len, shares.lens, shift, &table, &to))
                    }
                    Some((values, moved)) => scatter.launch(
                        queue,
                        grid,
                        (&from, len, shares.lens, shift, &table, &to, values, moved),
                    ),
                }
            }?;
            swap(&mut from, &mut to);
            swap(&mut from_values, &mut to_values);
        }

        // One pass leaves everything in the temporaries.
        if key.size == 1 {
            from.copy_to(self.next()?, ..len, &to, 0)?;
            if let Some((sorted, values)) = from_values.zip(to_values) {
                sorted.copy_to(self.next()?, ..values.len(), &values, 0)?;
            }
        }
        Ok(())
    }
}
