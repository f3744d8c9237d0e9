//! What an image format says about a pixel.

use crate::element::Element;
use crate::spec::{ChannelOrder as Order, ChannelType as Type, ImageFormat};
use crate::{Error, Half, Result};
use bytemuck::Pod;

/// The size of a pixel. Lengths of host memory are checked against this, so it is never a guess.
pub(crate) fn pixel_size(ImageFormat { order, channel_type }: ImageFormat) -> Result<usize> {
    let unknown = || {
        let message = format!("the size of a pixel of {order} and {channel_type} is not known");
        Err(Error::unsupported(message))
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
    lanes(order).map_or_else(unknown, |lanes| Ok(lanes.len() * channel))
}

/// Fails if `T` is made of floats and the format's channels are not those floats. Integers serve for any
/// format, as its bits.
pub(crate) fn require_element<T: Pod>(format: ImageFormat) -> Result<()> {
    Element::of::<T>().check_pixels(format.channel_type)
}

/// Which of red, green, blue and alpha each channel holds, in memory order.
fn lanes(order: Order) -> Option<&'static [usize]> {
    Some(match order {
        Order::R | Order::INTENSITY | Order::LUMINANCE | Order::DEPTH => &[0],
        Order::A => &[3],
        Order::RG => &[0, 1],
        Order::RA => &[0, 3],
        Order::RGBA | Order::SRGBA => &[0, 1, 2, 3],
        Order::BGRA | Order::SBGRA => &[2, 1, 0, 3],
        Order::ARGB => &[3, 0, 1, 2],
        Order::ABGR => &[3, 2, 1, 0],
        _ => return None,
    })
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
    pub(crate) fn bits_for(self, channel: Type) -> Result<[u32; 4]> {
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
            return Err(Error::invalid(format!(
                "an image of {channel} is filled with [{wanted}; 4], not [{given}; 4]"
            )));
        }
        Ok(bits)
    }

    /// Its bytes as one pixel of `format`, rounded and clamped as a kernel's write would be.
    pub(crate) fn pixel(self, format: ImageFormat) -> Result<Vec<u8>> {
        let ImageFormat { order, channel_type } = format;
        let bits = self.bits_for(channel_type)?;
        let unsupported = || {
            let message =
                format!("a 1D buffer image of {order} and {channel_type} cannot be filled");
            Error::unsupported(message)
        };
        let lanes = lanes(order).filter(|_| ![Order::SRGBA, Order::SBGRA].contains(&order));
        let channels =
            lanes.ok_or_else(unsupported)?.iter().map(|lane| encode(bits[*lane], channel_type));
        Ok(channels.collect::<Option<Vec<_>>>().ok_or_else(unsupported)?.concat())
    }
}

/// One channel of a colour as the bytes of `channel`, unless that is a packed type.
fn encode(bits: u32, channel: Type) -> Option<Vec<u8>> {
    let (float, int) = (f32::from_bits(bits), bits.cast_signed());
    // A cast from a float saturates.
    let scaled = |most: f32| (float * most).round_ties_even();
    Some(match channel {
        Type::SNORM_INT8 => (scaled(127.0) as i8).to_ne_bytes().into(),
        Type::SNORM_INT16 => (scaled(32767.0) as i16).to_ne_bytes().into(),
        Type::UNORM_INT8 => (scaled(255.0) as u8).to_ne_bytes().into(),
        Type::UNORM_INT16 => (scaled(65535.0) as u16).to_ne_bytes().into(),
        Type::SIGNED_INT8 => (int.clamp(-0x80, 0x7F) as i8).to_ne_bytes().into(),
        Type::SIGNED_INT16 => (int.clamp(-0x8000, 0x7FFF) as i16).to_ne_bytes().into(),
        Type::UNSIGNED_INT8 => (bits.min(0xFF) as u8).to_ne_bytes().into(),
        Type::UNSIGNED_INT16 => (bits.min(0xFFFF) as u16).to_ne_bytes().into(),
        Type::HALF_FLOAT => Half::from_f32(float).to_bits().to_ne_bytes().into(),
        Type::SIGNED_INT32 | Type::UNSIGNED_INT32 | Type::FLOAT => bits.to_ne_bytes().into(),
        _ => return None,
    })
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
