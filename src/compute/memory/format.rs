//! What an image format says about a pixel.

use crate::compute::invalid;
use crate::spec::{ChannelOrder as Order, ChannelType as Type, ImageFormat};
use crate::{Error, ErrorKind, Result};

/// The size of a pixel. Lengths of host memory are checked against this, so it is never a guess.
pub(super) fn pixel_size(ImageFormat { order, channel_type }: ImageFormat) -> Result<usize> {
    let unknown = || {
        let message = format!("the size of a pixel of {order} and {channel_type} is not known");
        Err(Error::new(ErrorKind::Unsupported, message))
    };
    let channel = match channel_type {
        Type::UNORM_SHORT_565 | Type::UNORM_SHORT_555 => return Ok(2),
        Type::UNORM_INT_101010 | Type::UNORM_INT_101010_2 | Type::UNORM_INT_2_101010_EXT => {
            return Ok(4);
        }
        Type::SNORM_INT8 | Type::UNORM_INT8 | Type::SIGNED_INT8 | Type::UNSIGNED_INT8 => 1,
        Type::SNORM_INT16 | Type::UNORM_INT16 | Type::SIGNED_INT16 | Type::UNSIGNED_INT16 => 2,
        Type::HALF_FLOAT => 2,
        Type::SIGNED_INT32 | Type::UNSIGNED_INT32 | Type::FLOAT => 4,
        _ => return unknown(),
    };
    match order {
        Order::R | Order::A | Order::INTENSITY | Order::LUMINANCE | Order::DEPTH => Ok(channel),
        Order::RG | Order::RA => Ok(2 * channel),
        Order::RGBA | Order::BGRA | Order::ARGB | Order::ABGR | Order::SRGBA | Order::SBGRA => {
            Ok(4 * channel)
        }
        _ => unknown(),
    }
}

/// Red, green, blue and alpha, for [`Image::fill`](crate::Image::fill). It comes from an array of four.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Color {
    /// For floating-point and normalised channels.
    Float([f32; 4]),
    /// For `SIGNED_INT*` channels.
    Int([i32; 4]),
    /// For `UNSIGNED_INT*` channels.
    Uint([u32; 4]),
}

impl Color {
    /// Its bits, if they mean what the driver will take them for.
    pub(super) fn bits_for(self, channel: Type) -> Result<[u32; 4]> {
        let wanted = match channel {
            Type::SIGNED_INT8 | Type::SIGNED_INT16 | Type::SIGNED_INT32 => "i32",
            Type::UNSIGNED_INT8 | Type::UNSIGNED_INT16 | Type::UNSIGNED_INT32 => "u32",
            _ => "f32",
        };
        let (given, bits) = match self {
            Self::Float(color) => ("f32", color.map(f32::to_bits)),
            Self::Int(color) => ("i32", color.map(i32::cast_unsigned)),
            Self::Uint(color) => ("u32", color),
        };
        if given != wanted {
            return Err(invalid(format!(
                "an image of {channel} is filled with [{wanted}; 4], not [{given}; 4]"
            )));
        }
        Ok(bits)
    }
}

macro_rules! colors {
    ($($variant:ident $channel:ty),*) => {$(
        impl From<[$channel; 4]> for Color {
            fn from(color: [$channel; 4]) -> Self {
                Self::$variant(color)
            }
        }
    )*};
}

colors!(Float f32, Int i32, Uint u32);
