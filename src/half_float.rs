//! Half precision, without a dependency.

use std::fmt;

/// OpenCL's `half`, for buffers, images and arguments. It converts, and does no arithmetic.
///
/// With the `half` feature, `half::f16` is taken for `half` too.
///
/// ```
/// assert_eq!(cl_info::Half::from_f32(1.5).to_f32(), 1.5);
/// ```
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Half(u16);

// SAFETY: it is a `u16`.
unsafe impl bytemuck::Zeroable for Half {}
// SAFETY: it is a `u16`.
unsafe impl bytemuck::Pod for Half {}

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7C00;
const QUIET_NAN: u16 = 0x7E00;
const SMALLEST_NORMAL: u16 = 0x0400;
/// The step between subnormal halves is 2 to the power of -24.
const SUBNORMAL_STEPS: f32 = (1 << 24) as f32;
/// How many more fraction bits an `f32` has, and how much larger its exponent's bias is.
const EXTRA_BITS: u32 = 13;
const EXTRA_BIAS: u32 = (127 - 15) << 23;

impl Half {
    /// The number with these IEEE 754 bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its IEEE 754 bits.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The nearest half, with ties to even. What is too large becomes infinite.
    pub fn from_f32(value: f32) -> Self {
        let size = value.abs();
        let magnitude = if value.is_nan() {
            QUIET_NAN
        } else if size < Self(SMALLEST_NORMAL).to_f32() {
            (size * SUBNORMAL_STEPS).round_ties_even() as u16
        } else {
            let bits = size.to_bits() - EXTRA_BIAS;
            let rounding = (1 << (EXTRA_BITS - 1)) - 1 + ((bits >> EXTRA_BITS) & 1);
            ((bits + rounding) >> EXTRA_BITS).min(INFINITY.into()) as u16
        };
        Self(if value.is_sign_negative() { magnitude | SIGN } else { magnitude })
    }

    /// The same number, exactly.
    pub fn to_f32(self) -> f32 {
        let size = match self.0 & !SIGN {
            bits @ ..SMALLEST_NORMAL => f32::from(bits) / SUBNORMAL_STEPS,
            bits @ ..INFINITY => f32::from_bits((u32::from(bits) << EXTRA_BITS) + EXTRA_BIAS),
            INFINITY => f32::INFINITY,
            _ => f32::NAN,
        };
        if self.0 & SIGN == 0 { size } else { -size }
    }
}

impl From<Half> for f32 {
    fn from(half: Half) -> Self {
        half.to_f32()
    }
}

impl PartialEq for Half {
    fn eq(&self, other: &Self) -> bool {
        self.to_f32() == other.to_f32()
    }
}

impl fmt::Debug for Half {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_f32().fmt(f)
    }
}
