//! Random grids and arguments.

use crate::tree::{Unit, Variable};
use crate::types::{Scalar, Space, Type};
use fastrand::Rng;
use std::fmt::{self, Display, Formatter};

/// The elements of a buffer that is meant to be long enough.
const AMPLE: usize = 300;
const AMPLE_LOCAL: usize = 40;

#[derive(Clone)]
pub enum Argument {
    Value(Vec<u8>),
    Buffer(Vec<u8>),
    Null,
    /// Its size in bytes.
    Local(usize),
    Image {
        width: usize,
        bytes: Vec<u8>,
    },
}

#[derive(Clone)]
pub struct Launch {
    pub axes: usize,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: Option<[usize; 3]>,
    pub arguments: Vec<Argument>,
}

/// A value at or near an end of some type's range.
pub fn extreme(rng: &mut Rng, scalar: Scalar) -> i128 {
    let edge = match rng.u8(..6) {
        0 => scalar.min(),
        1 | 2 => scalar.max(),
        3 => 0,
        _ => 1 << [7, 8, 15, 16, 24, 30, 31, 32, 61, 62][rng.usize(..10)].min(scalar.bits() - 1),
    };
    scalar.wrap(edge + [0, 0, 0, -1, -1, 1, -2, 3][rng.usize(..8)])
}

/// Bytes for `count` values of a type, of which one in `rarity` is extreme.
fn values(rng: &mut Rng, ty: &Type, count: usize, rarity: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    for scalar in ty.scalars().repeat(count) {
        let is_extreme = rng.u32(..rarity) == 0;
        if scalar == Scalar::Float {
            let far = [-1.5, 300.0, 3e9, -3e9, 1e30, f32::INFINITY, f32::NAN];
            let value =
                if is_extreme { far[rng.usize(..7)] } else { f32::from(rng.u8(..40)) / 4.0 };
            bytes.extend(value.to_le_bytes());
        } else {
            let value = if is_extreme { extreme(rng, scalar) } else { rng.u8(..10).into() };
            bytes.extend(&value.to_le_bytes()[..scalar.size()]);
        }
    }
    bytes
}

fn argument(rng: &mut Rng, parameter: &Variable) -> Argument {
    match &parameter.ty {
        Type::Pointer { to, space: Space::Local, .. } => Argument::Local(to.size() * AMPLE_LOCAL),
        Type::Pointer { to, .. } => {
            // Repeating a short run saves time. Its length is prime, so that strides do not hide.
            let rarity = if rng.u8(..4) == 0 { 6 } else { u32::MAX };
            let mut bytes = values(rng, to, 23, rarity).repeat(AMPLE.div_ceil(23));
            bytes.truncate(to.size() * AMPLE);
            Argument::Buffer(bytes)
        }
        Type::Image { .. } => {
            let (width, height) = (rng.usize(1..9), rng.usize(1..5));
            Argument::Image {
                width,
                bytes: values(rng, &parameter.ty.element(), width * height, 6),
            }
        }
        _ if parameter.name.starts_with('n') => {
            let size = if rng.u8(..12) == 0 { rng.i32(-2..1) } else { rng.i32(1..10) };
            Argument::Value(size.to_le_bytes().into())
        }
        ty => Argument::Value(values(rng, ty, 1, 3)),
    }
}

impl Launch {
    /// Its buffers have ample room.
    pub fn random(rng: &mut Rng, unit: &Unit) -> Self {
        let axes = if rng.u8(..12) == 0 { rng.usize(1..=3) } else { unit.axes };
        let (mut global, mut local, mut offset) = ([1; 3], [1; 3], [0; 3]);
        let is_far = rng.u8(..8) == 0;
        for axis in 0..axes {
            let (most_items, most_groups) =
                [(6, 2), (3, 2), (2, 1 + usize::from(axis == 1))][axes - 1];
            local[axis] = rng.usize(1..=most_items);
            global[axis] = local[axis] * rng.usize(1..=most_groups);
            offset[axis] = if is_far {
                (1 << [7, 8, 15, 16, 31, 32][rng.usize(..6)]) - rng.usize(..=global[axis])
            } else {
                rng.usize(..6)
            };
        }
        Self {
            axes,
            global,
            local: (rng.u8(..10) < 7).then_some(local),
            offset: (rng.u8(..10) < 3).then_some(offset),
            arguments: unit.kernel.parameters.iter().map(|it| argument(rng, it)).collect(),
        }
    }

    /// Cuts a buffer or local memory to this many bytes. A buffer of none is null.
    pub fn shorten(&mut self, index: usize, size: usize) {
        match &mut self.arguments[index] {
            argument @ Argument::Buffer(_) if size == 0 => *argument = Argument::Null,
            Argument::Buffer(bytes) => bytes.truncate(size),
            Argument::Local(room) if size > 0 => *room = size,
            _ => {}
        }
    }
}

/// A launch with the names and types of its kernel's parameters.
pub struct Described<'a>(pub &'a Launch, pub &'a Unit);

fn numbers(ty: &Type, mut bytes: &[u8]) -> String {
    let mut shown = Vec::new();
    for scalar in ty.scalars().into_iter().cycle().take(24) {
        let Some(value) = bytes.split_off(..scalar.size()) else { break };
        let bits = value.iter().rev().fold(0, |high, byte| high << 8 | *byte as i128);
        shown.push(match scalar {
            Scalar::Float => format!("{:?}", f32::from_bits(bits as u32)),
            _ => scalar.wrap(bits).to_string(),
        });
    }
    shown.join(", ") + if bytes.is_empty() { "" } else { ", ..." }
}

impl Display for Described<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(launch, unit) = self;
        for (name, sizes) in
            [("global", Some(launch.global)), ("local", launch.local), ("offset", launch.offset)]
        {
            sizes.map_or(Ok(()), |sizes| writeln!(f, "{name}: {:?}", &sizes[..launch.axes]))?;
        }
        for (parameter, argument) in unit.kernel.parameters.iter().zip(&launch.arguments) {
            let (name, ty) = (&parameter.name, &parameter.ty);
            let count = |size: usize| size / ty.element().size();
            match argument {
                Argument::Value(bytes) => writeln!(f, "{name} = {}", numbers(ty, bytes)),
                Argument::Null => writeln!(f, "{name} is null"),
                Argument::Local(size) => writeln!(f, "{name} has {} elements", count(*size)),
                Argument::Buffer(bytes) => {
                    writeln!(
                        f,
                        "{name} has {} elements: {}",
                        count(bytes.len()),
                        numbers(&ty.element(), bytes)
                    )
                }
                Argument::Image { width, bytes } => {
                    writeln!(f, "{name} has {width} by {} pixels", count(bytes.len()) / width)
                }
            }?;
        }
        Ok(())
    }
}
