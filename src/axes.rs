//! Sizes of one, two or three dimensions.

/// `values` along three axes, with `rest` on those that it leaves out.
#[inline]
pub(crate) fn three_axes<const N: usize>(values: [usize; N], rest: usize) -> [usize; 3] {
    const { assert!(N >= 1 && N <= 3, "OpenCL has one, two or three dimensions") };
    let mut axes = [rest; 3];
    axes[..N].copy_from_slice(&values);
    axes
}
