//! The ways in which a tensor's numbers can be held.

use std::fmt;

/// How wide the numbers are that a kernel stores and computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// 32 bits throughout.
    F32,
    /// 16-bit data and arithmetic, with sums kept in 32 bits.
    F32F16,
    /// 16 bits throughout.
    F16,
}

impl Precision {
    /// Every precision, the most exact first.
    pub const ALL: &[Self] = &[Self::F32, Self::F32F16, Self::F16];
}

/// The kind of memory object that holds a tensor, in groups of four channels called slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// A plain buffer.
    Buffer,
    /// A buffer that kernels see as a 1D image.
    ImageBuffer,
    /// A 2D image, with a row for each slice of each of the tensor's rows.
    Texture2d,
    /// An array of 2D images, with a layer for each slice.
    TextureArray,
    /// A 3D image, with a layer for each slice.
    Texture3d,
    /// A 2D image for a tensor of at most four channels. One or two channels are not padded to four.
    SingleTexture2d,
}

impl Storage {
    /// Every storage.
    pub const ALL: &[Self] = &[
        Self::Buffer,
        Self::ImageBuffer,
        Self::Texture2d,
        Self::TextureArray,
        Self::Texture3d,
        Self::SingleTexture2d,
    ];

    /// The axes along which the hardware reads zero out of bounds, with no test in the kernel.
    pub fn zero_clamped_axes(self) -> &'static [Axis] {
        match self {
            // An array's layer is clamped to the last one, not to zero.
            Self::Texture2d | Self::TextureArray => &[Axis::Width, Axis::Height],
            Self::Texture3d => &[Axis::Width, Axis::Height, Axis::Depth],
            // Beyond an image with no alpha channel, the fourth number reads as one.
            Self::Buffer | Self::ImageBuffer | Self::SingleTexture2d => &[],
        }
    }
}

/// A direction in space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axis {
    /// Along x.
    Width,
    /// Along y.
    Height,
    /// Along z.
    Depth,
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "F32",
            Self::F32F16 => "F32_F16",
            Self::F16 => "F16",
        })
    }
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Buffer => "buffer",
            Self::ImageBuffer => "image_buffer",
            Self::Texture2d => "texture_2d",
            Self::TextureArray => "texture_array",
            Self::Texture3d => "texture_3d",
            Self::SingleTexture2d => "single_texture_2d",
        })
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Width => "width",
            Self::Height => "height",
            Self::Depth => "depth",
        })
    }
}
