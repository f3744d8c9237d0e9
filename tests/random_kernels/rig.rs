//! Runs a launch on the device, and looks for accesses outside its buffers.

use crate::launch::{Argument, Launch};
use crate::tree::Unit;
use crate::types::{Record, Scalar, Type};
use cl_info::environment::{CacheSettings, Environment};
use cl_info::kernel::{Arg, Null};
use cl_info::memory::ImageDesc;
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};
use cl_info::{Buffer, Device, Error, Grid, Image, Local, Result};
use std::cell::RefCell;
use std::fs::File;
use std::io::Read;

/// The bytes on each side of a buffer. Every device's alignment of sub-buffers divides it.
const GUARD: usize = 4096;
const PATTERN: u8 = 0xa5;

/// Stands for either struct that is passed to kernels.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Struct([u64; 4]);

/// Evaluates `$body` with `$T` as the Rust type for `$ty`.
macro_rules! with_type {
    ($ty:expr, $T:ident => $body:expr) => {
        with_type!(@ $ty, $T, $body,
            Type::Scalar(Scalar::Char) => i8, Type::Scalar(Scalar::UChar) => u8,
            Type::Scalar(Scalar::Short) => i16, Type::Scalar(Scalar::UShort) => u16,
            Type::Scalar(Scalar::Int) => i32, Type::Scalar(Scalar::UInt) => u32,
            Type::Scalar(Scalar::Long) => i64, Type::Scalar(Scalar::ULong) => u64,
            Type::Scalar(Scalar::Float) => f32, Type::Vector(Scalar::Int, 4) => [i32; 4],
            Type::Record(Record::Item | Record::Settings) => Struct)
    };
    (@ $ty:expr, $T:ident, $body:expr, $($pattern:pat => $rust:ty),*) => {
        match $ty {
            $($pattern => {
                type $T = $rust;
                Box::new($body) as Box<dyn Arg>
            })*
            other => unreachable!("{other:?} is never passed"),
        }
    };
}

pub struct Rig {
    pub env: Environment,
    /// Oclgrind's reports. It knows only the bounds of whole buffers, so it gets no guard zones.
    log: Option<RefCell<File>>,
}

/// What a launch did.
pub struct Observed {
    /// The bytes of each buffer and image, or else the error of the wait.
    pub result: Result<Vec<Vec<u8>>>,
    /// Oclgrind's reports, and the guard zones that have changed.
    pub trespasses: String,
}

enum Held {
    Nothing,
    Buffer { whole: Buffer<u8>, inner: Buffer<u8> },
    Image(Image),
}

impl Rig {
    pub fn new(device: &Device) -> Self {
        let builder = Environment::builder().device(device).cache(CacheSettings::in_memory());
        let env = builder.build().unwrap();
        let is_oclgrind = device.platform_info().name().unwrap() == "Oclgrind";
        let open = || File::open(std::env::var_os("OCLGRIND_LOG").unwrap()).unwrap();
        Self { env, log: is_oclgrind.then(open).map(RefCell::new) }
    }

    pub fn is_oclgrind(&self) -> bool {
        self.log.is_some()
    }

    pub fn refuses_far_offsets(&self) -> bool {
        let workarounds = self.env.device().workarounds();
        workarounds.iter().any(|it| it.name == "global-offset-is-an-int" && it.is_on)
    }

    /// `enqueue` launches the kernel.
    pub fn run(
        &self,
        unit: &Unit,
        launch: &Launch,
        enqueue: impl FnOnce(Grid, &[&dyn Arg]) -> Result<()>,
    ) -> Result<Observed> {
        let parameters = unit.kernel.parameters.iter().zip(&launch.arguments);
        let made = parameters.map(|(parameter, argument)| self.make(&parameter.ty, argument));
        let (arguments, held): (Vec<_>, Vec<_>) = made.collect::<Result<_>>()?;
        enqueue(grid(launch), &Vec::from_iter(arguments.iter().map(|it| &**it)))?;
        let result = match self.env.queue().finish() {
            Ok(()) => Ok(held.iter().map(|it| self.contents(it)).collect::<Result<_>>()?),
            Err(error) => Err::<_, Error>(error),
        };
        let mut trespasses = String::new();
        match &self.log {
            Some(log) => drop(log.borrow_mut().read_to_string(&mut trespasses).unwrap()),
            None => {
                for (parameter, held) in unit.kernel.parameters.iter().zip(&held) {
                    if !self.guards_are_intact(held)? {
                        trespasses += &format!("a guard zone of {} has changed\n", parameter.name);
                    }
                }
            }
        }
        Ok(Observed { result, trespasses })
    }

    fn make(&self, ty: &Type, argument: &Argument) -> Result<(Box<dyn Arg>, Held)> {
        let passed = match argument {
            Argument::Null => Box::new(Null),
            Argument::Value(bytes) => with_type!(ty, T => bytemuck::pod_read_unaligned::<T>(bytes)),
            Argument::Local(size) => {
                with_type!(ty.element(), T => Local::<T>::new(size / size_of::<T>()))
            }
            Argument::Buffer(bytes) => {
                let guard = if self.is_oclgrind() { &[][..] } else { &[PATTERN; GUARD] };
                let whole = self.env.buffer(&[guard, bytes, guard].concat())?;
                let inner = match guard {
                    [] => whole.clone(),
                    _ => whole.sub_buffer(GUARD..GUARD + bytes.len())?,
                };
                let passed = with_type!(ty.element(), T => inner.cast::<T>()?);
                return Ok((passed, Held::Buffer { whole, inner }));
            }
            Argument::Image { width, bytes } => {
                let format = ImageFormat {
                    order: ChannelOrder::RGBA,
                    channel_type: ChannelType::UNSIGNED_INT32,
                };
                let words: Vec<u32> = bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect();
                let desc = ImageDesc::new_2d(format, *width, words.len() / 4 / width);
                let image = Image::from_slice(self.env.context(), desc, &words)?;
                return Ok((Box::new(image.clone()), Held::Image(image)));
            }
        };
        Ok((passed, Held::Nothing))
    }

    fn contents(&self, held: &Held) -> Result<Vec<u8>> {
        Ok(match held {
            Held::Nothing => Vec::new(),
            Held::Buffer { inner, .. } => inner.to_vec(self.env.queue())?,
            Held::Image(image) => {
                bytemuck::cast_slice(&image.to_vec::<u32>(self.env.queue())?).to_vec()
            }
        })
    }

    fn guards_are_intact(&self, held: &Held) -> Result<bool> {
        let Held::Buffer { whole, .. } = held else { return Ok(true) };
        let mut zones = [[0; GUARD]; 2];
        whole.read(self.env.queue(), 0, &mut zones[0])?;
        whole.read(self.env.queue(), whole.len() - GUARD, &mut zones[1])?;
        Ok(zones == [[PATTERN; GUARD]; 2])
    }
}

fn grid(launch: &Launch) -> Grid {
    let [x, y, z] = launch.global;
    let grid = [Grid::new([x]), Grid::new([x, y]), Grid::new([x, y, z])][launch.axes - 1];
    let grid = launch.local.map_or(grid, |local| grid.local(local));
    launch.offset.map_or(grid, |offset| grid.offset(offset))
}
