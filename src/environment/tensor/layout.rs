//! Where each number of a tensor is, for the host and for kernels.

use crate::environment::{Axis, Precision, Storage};
use crate::{Error, Result};

/// A tensor's size. On the host its numbers are ordered by batch, depth, height, width and channel,
/// with the channel changing fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Shape {
    /// The size along x.
    pub width: usize,
    /// The size along y.
    pub height: usize,
    /// The size along z.
    pub depth: usize,
    /// The numbers at each place.
    pub channels: usize,
    /// How many such volumes there are.
    pub batch: usize,
}

impl Shape {
    /// One flat image.
    pub const fn new(width: usize, height: usize, channels: usize) -> Self {
        Self { width, height, depth: 1, channels, batch: 1 }
    }

    /// The same with this depth.
    #[must_use]
    pub const fn with_depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    /// The same with this batch size.
    #[must_use]
    pub const fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// How many groups of four the channels make.
    pub const fn slices(self) -> usize {
        self.channels.div_ceil(4)
    }
}

/// A shape in a storage. Its numbers can be counted in a kernel's `int`, so nothing here overflows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub shape: Shape,
    pub storage: Storage,
    pub precision: Precision,
    /// The numbers in a pixel.
    pub lanes: usize,
    /// In pixels.
    pub extent: [usize; 3],
}

impl Layout {
    pub fn new(shape: Shape, storage: Storage, precision: Precision) -> Result<Self> {
        let Shape { width, height, depth, channels, batch } = shape;
        let slices = shape.slices();
        let count =
            [width, height, depth, slices, batch].into_iter().try_fold(4, usize::checked_mul);
        let pixels = match count {
            Some(count) if i32::try_from(count).is_ok_and(|count| count > 0) => count / 4,
            _ => {
                return Err(Error::invalid(format!(
                    "a tensor has 1 to 2^31 - 1 numbers, unlike {shape:?}"
                )));
            }
        };
        if storage == Storage::SingleTexture2d && channels > 4 {
            return Err(Error::invalid(format!(
                "{storage} holds at most 4 channels, not {channels}"
            )));
        }
        let extent = match storage {
            Storage::Buffer | Storage::ImageBuffer => [pixels, 1, 1],
            Storage::Texture2d | Storage::SingleTexture2d => {
                [width * batch * depth, height * slices, 1]
            }
            Storage::TextureArray | Storage::Texture3d => [width * batch, height, depth * slices],
        };
        Ok(Self { shape, storage, precision, lanes: 4, extent })
    }

    pub fn is_half(&self) -> bool {
        self.precision != Precision::F32
    }

    /// How many numbers the host sees.
    pub fn len(&self) -> usize {
        let Shape { width, height, depth, channels, batch } = self.shape;
        width * height * depth * channels * batch
    }

    /// How many numbers the device holds, padding included.
    pub fn stored_len(&self) -> usize {
        self.extent.iter().product::<usize>() * self.lanes
    }

    /// Where the device holds each of the host's numbers. It must agree with `coordinates`.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        let Shape { width, height, depth, channels, batch } = self.shape;
        let (slices, [columns, rows, _]) = (self.shape.slices(), self.extent);
        (0..self.len()).map(move |mut index| {
            let [channel, x, y, z, b] = [channels, width, height, depth, batch].map(|size| {
                let place = index % size;
                index /= size;
                place
            });
            let s = channel / 4;
            let pixel = match self.storage {
                Storage::Buffer | Storage::ImageBuffer => {
                    (((s * depth + z) * height + y) * width + x) * batch + b
                }
                Storage::Texture2d | Storage::SingleTexture2d => {
                    (y * slices + s) * columns + (x * batch + b) * depth + z
                }
                Storage::TextureArray | Storage::Texture3d => {
                    ((z * slices + s) * rows + y) * columns + x * batch + b
                }
            };
            pixel * self.lanes + channel % 4
        })
    }

    /// A pixel's place in OpenCL C. In textures, `x`, `y` and `z` each have the largest stride on
    /// an axis, so that to leave the tensor is to leave the image.
    fn coordinates(&self) -> &'static str {
        match self.storage {
            Storage::Buffer | Storage::ImageBuffer => {
                "(((s * $_DEPTH + z) * $_HEIGHT + y) * $_WIDTH + x) * $_BATCH + b"
            }
            Storage::Texture2d | Storage::SingleTexture2d => {
                "(int2)((x * $_BATCH + b) * $_DEPTH + z, y * $_SLICES + s)"
            }
            Storage::TextureArray | Storage::Texture3d => {
                "(int4)(x * $_BATCH + b, y, z * $_SLICES + s, 0)"
            }
        }
    }

    /// The types of an input and of an output parameter, and the code that reads and writes `t`.
    fn access(&self) -> [String; 4] {
        let (at, kind) = (self.coordinates(), if self.is_half() { 'h' } else { 'f' });
        let (image, sampler) = match self.storage {
            Storage::Buffer => {
                let (input, output) = ("global const $_t*".to_owned(), "global $_t*".to_owned());
                return [input, output, format!("t[{at}]"), format!("t[{at}] = value")];
            }
            Storage::ImageBuffer => ("image1d_buffer_t", ""),
            Storage::Texture2d | Storage::SingleTexture2d => ("image2d_t", "$_sampler, "),
            Storage::TextureArray => ("image2d_array_t", "$_sampler, "),
            Storage::Texture3d => ("image3d_t", "$_sampler, "),
        };
        [
            format!("read_only {image}"),
            format!("write_only {image}"),
            format!("read_image{kind}(t, {sampler}{at})"),
            format!("write_image{kind}(t, {at}, value)"),
        ]
    }

    /// OpenCL C for this layout, with `$` for the tensor's name.
    pub fn source(&self) -> String {
        let Shape { width, height, depth, channels, batch } = self.shape;
        let (slices, [input, output, read, write]) = (self.shape.slices(), self.access());
        let data = if self.is_half() { "half4" } else { "float4" };
        let sum = if self.precision == Precision::F16 { "half4" } else { "float4" };
        let preamble = [
            (self.is_half(), "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"),
            (
                self.storage == Storage::Texture3d,
                "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n",
            ),
            (
                read.contains("$_sampler"),
                "constant sampler_t $_sampler = \
                 CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n",
            ),
        ];
        let preamble: String = preamble.iter().filter(|line| line.0).map(|line| line.1).collect();
        let axes =
            [(Axis::Width, 'x', width), (Axis::Height, 'y', height), (Axis::Depth, 'z', depth)];
        let guards: String = (axes.iter())
            .filter(|(axis, ..)| !self.storage.zero_clamped_axes().contains(axis))
            .map(|(_, at, size)| format!("    if ({at} < 0 || {at} >= {size}) return ($_t)(0);\n"))
            .collect();
        // An image without alpha reads it as one.
        let alpha = if self.lanes < 4 { "    value.w = 0;\n" } else { "" };
        format!(
            "{preamble}\
             #define $_WIDTH {width}\n#define $_HEIGHT {height}\n#define $_DEPTH {depth}\n\
             #define $_CHANNELS {channels}\n#define $_SLICES {slices}\n#define $_BATCH {batch}\n\
             #define $_t {data}\n#define $_sum_t {sum}\n\
             #define $_convert convert_{data}\n#define $_convert_sum convert_{sum}\n\
             #define $_input {input}\n#define $_output {output}\n\
             $_t $_read($_input t, int x, int y, int z, int s, int b) {{\n\
             {guards}    $_t value = {read};\n{alpha}    return value;\n}}\n\
             void $_write($_output t, $_t value, int x, int y, int z, int s, int b) {{\n    {write};\n}}\n\
             #line 1\n"
        )
    }
}
