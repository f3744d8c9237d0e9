//! Numbers on the device, in a storage and a precision that are chosen at run time.

mod layout;
mod name;

pub use layout::Shape;

use super::{Environment, Precision, Storage};
use crate::event::Submit;
use crate::kernel::Arg;
use crate::memory::{Access, ImageDesc};
use crate::spec::{ChannelOrder, ChannelType, ImageFormat, MemObjectType};
use crate::{Buffer, Context, Error, Half, Image, Memory, Result};
use layout::Layout;

/// Numbers in any [`Storage`] and [`Precision`], with the OpenCL C to reach them, so that one
/// kernel serves every choice. Clones refer to the same memory.
///
/// ```
/// # use cl_info::environment::*;
/// # let env = Environment::builder().cache(CacheSettings::in_memory()).build()?;
/// let (shape, storage) = (Shape::new(3, 1, 1), env.choices().fastest_storage().value);
/// let src = Tensor::zeros(&env, shape, storage, Precision::F32)?;
/// let dst = Tensor::zeros(&env, shape, storage, Precision::F32)?;
/// src.write(env.queue(), &[1.0, 2.0, 3.0])?;
///
/// let source = src.source("src")? + &dst.source("dst")? + "
///     kernel void shift(src_input src, dst_output dst) {
///         int x = get_global_id(0);
///         dst_write(dst, src_read(src, x + 1, 0, 0, 0, 0), x, 0, 0, 0, 0);
///     }";
/// let shift = env.checked_program(&source, "")?.kernel("shift")?;
/// shift.launch(env.queue(), shape.width, &[src.arg(), dst.arg()][..])?;
/// assert_eq!(dst.to_vec(env.queue())?, [2.0, 3.0, 0.0]);
/// # Ok::<(), cl_info::Error>(())
/// ```
///
/// The host reads and writes the numbers as `f32`, with the channel changing fastest, and then x, y, z
/// and the batch. The shape is compiled in, so each shape needs a program of its own. A read tests only
/// the axes that the storage does not clamp by itself.
#[derive(Clone, Debug)]
pub struct Tensor {
    layout: Layout,
    held: Held,
}

#[derive(Clone, Debug)]
enum Held {
    Floats(Buffer<f32>),
    Halves(Buffer<Half>),
    Image(Image),
}

impl Tensor {
    /// A tensor of zeros.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported), with the reason, if the device's
    /// [choices](Environment::choices) rule out the storage or the precision, or if the shape
    /// exceeds its largest image. A buffer has no such limit.
    pub fn zeros(
        env: &Environment,
        shape: Shape,
        storage: Storage,
        precision: Precision,
    ) -> Result<Self> {
        let (choices, context) = (env.choices(), env.context());
        let verdicts = [choices.supports_storage(storage), choices.supports_precision(precision)];
        let held = match verdicts.into_iter().find(|verdict| !verdict.value) {
            Some(verdict) => Err(Error::unsupported(verdict.reason)),
            None => Layout::new(shape, storage, precision).and_then(|mut layout| {
                if storage == Storage::TextureArray && choices.pads_one_layer_arrays().value {
                    layout.extent[2] = layout.extent[2].max(2);
                }
                Ok(Self { held: allocate(context, &mut layout)?, layout })
            }),
        };
        held.map_err(|error| error.context(format_args!("a tensor of {precision} in {storage}")))
    }

    /// Its size.
    pub fn shape(&self) -> Shape {
        self.layout.shape
    }

    /// What holds it.
    pub fn storage(&self) -> Storage {
        self.layout.storage
    }

    /// How wide its numbers are.
    pub fn precision(&self) -> Precision {
        self.layout.precision
    }

    /// The tensor as a kernel's argument.
    pub fn arg(&self) -> &dyn Arg {
        match &self.held {
            Held::Floats(buffer) => buffer,
            Held::Halves(buffer) => buffer,
            Held::Image(image) => image,
        }
    }

    /// Its buffer or image.
    pub fn memory(&self) -> &Memory {
        match &self.held {
            Held::Floats(buffer) => buffer,
            Held::Halves(buffer) => buffer,
            Held::Image(image) => image,
        }
    }

    /// OpenCL C to put before a kernel that uses a tensor of this shape, storage and precision.
    /// With the name `a`, it defines:
    ///
    /// | Name | Is |
    /// |---|---|
    /// | `a_input`, `a_output` | the type of a parameter that is read, or written |
    /// | `a_t`, `a_convert(v)` | a slice of four channels, and the conversion to it |
    /// | `a_sum_t`, `a_convert_sum(v)` | the same for sums |
    /// | `a_read(t, x, y, z, slice, batch)` | a slice; zero where `x`, `y` or `z` is outside |
    /// | `a_write(t, value, x, y, z, slice, batch)` | stores a slice, which must be inside |
    /// | `a_WIDTH`, `a_HEIGHT`, `a_DEPTH`, `a_CHANNELS`, `a_SLICES`, `a_BATCH` | its size |
    ///
    /// The compiler counts lines from the end of this text. Two tensors in one source must not be
    /// named like `a` and `a_sum`, since both define `a_sum_t`.
    ///
    /// # Errors
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `name` is no C identifier, or would
    /// redefine a word of OpenCL C, as `size` would `size_t`.
    pub fn source(&self, name: &str) -> Result<String> {
        name::check(name)?;
        Ok(self.layout.source().replace('$', name))
    }

    /// Sets every number, in the order that [`Shape`] describes. Blocks until that is done.
    pub fn write<'a>(&self, queue: impl Into<Submit<'a>>, data: &[f32]) -> Result<()> {
        self.write_on(queue.into(), data)
    }

    /// Reads every number, in the order that [`Shape`] describes. Blocks until that is done.
    pub fn to_vec<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Vec<f32>> {
        self.read_on(queue.into())
    }

    fn write_on(&self, on: Submit<'_>, data: &[f32]) -> Result<()> {
        let (expected, given) = (self.layout.len(), data.len());
        if given != expected {
            return Err(Error::invalid(format!(
                "the tensor has {expected} numbers, and the data {given}"
            )));
        }
        let mut floats = vec![0.0; self.layout.stored_len()];
        self.layout.places().zip(data).for_each(|(place, value)| floats[place] = *value);
        let halves = || Vec::from_iter(floats.iter().copied().map(Half::from_f32));
        match &self.held {
            Held::Floats(buffer) => buffer.write(on, 0, &floats),
            Held::Halves(buffer) => buffer.write(on, 0, &halves()),
            Held::Image(image) if self.layout.is_half() => {
                image.write(on, image.region(), &halves())
            }
            Held::Image(image) => image.write(on, image.region(), &floats),
        }
    }

    fn read_on(&self, on: Submit<'_>) -> Result<Vec<f32>> {
        let widen = |halves: Vec<Half>| halves.into_iter().map(Half::to_f32).collect();
        let floats: Vec<f32> = match &self.held {
            Held::Floats(buffer) => buffer.to_vec(on)?,
            Held::Halves(buffer) => widen(buffer.to_vec(on)?),
            Held::Image(image) if self.layout.is_half() => widen(image.to_vec(on)?),
            Held::Image(image) => image.to_vec(on)?,
        };
        Ok(self.layout.places().map(|place| floats[place]).collect())
    }
}

/// Narrows the layout's pixels if it can.
fn allocate(context: &Context, layout: &mut Layout) -> Result<Held> {
    let channel_type = if layout.is_half() { ChannelType::HALF_FLOAT } else { ChannelType::FLOAT };
    let mut format = ImageFormat { order: ChannelOrder::RGBA, channel_type };
    if let (Storage::SingleTexture2d, lanes @ (1 | 2)) = (layout.storage, layout.shape.channels) {
        let order = if lanes == 1 { ChannelOrder::R } else { ChannelOrder::RG };
        let narrow = ImageFormat { order, channel_type };
        if context.image_formats(MemObjectType::IMAGE2D, Access::ReadWrite)?.contains(&narrow) {
            (format, layout.lanes) = (narrow, lanes);
        }
    }
    let ([width, height, layers], len) = (layout.extent, layout.stored_len());
    let desc = match layout.storage {
        Storage::Buffer if layout.is_half() => {
            return Buffer::zeros(context, len).map(Held::Halves);
        }
        Storage::Buffer => return Buffer::zeros(context, len).map(Held::Floats),
        Storage::ImageBuffer => ImageDesc::new_1d_buffer(format, width),
        Storage::Texture2d | Storage::SingleTexture2d => ImageDesc::new_2d(format, width, height),
        Storage::TextureArray => ImageDesc::new_2d_array(format, width, height, layers),
        Storage::Texture3d => ImageDesc::new_3d(format, width, height, layers),
    };
    Image::zeros(context, desc).map(Held::Image)
}
