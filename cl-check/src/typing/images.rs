//! Images and samplers.

use crate::parse::Parser;
use crate::tree::{Builtin, Expr, Node, Result};
use crate::types::Kind;
use cl_source::{Access, Pixels, Scalar};

/// Coordinates that are NaN or infinite are undefined, so all are kept within this. No image is as large.
const FARTHEST: f64 = 16_777_216.0;

/// What a sampler does with coordinates outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// It is undefined.
    None,
    /// It takes the edge or the border.
    Clamp,
    /// It repeats the image, perhaps mirrored.
    Repeat,
}

/// A sampler's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// Coordinates go from 0 to 1.
    pub is_normalized: bool,
    /// What it does outside the image.
    pub addressing: Addressing,
    /// It blends neighbouring pixels.
    pub is_linear: bool,
}

impl Sampling {
    /// From the values that `cl-source` gives the `CLK_` macros.
    pub(crate) fn of(bits: u32) -> Self {
        let addressing = match bits & 14 {
            0 => Addressing::None,
            2 | 4 => Addressing::Clamp,
            _ => Addressing::Repeat,
        };
        Self { is_normalized: bits & 1 != 0, addressing, is_linear: bits & 32 != 0 }
    }

    /// The sampler as the checked source has it. The macros' values are the driver's own.
    pub(crate) fn spell(bits: u32) -> String {
        let modes = ["CLAMP_TO_EDGE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"];
        let own = Self::of(bits);
        format!(
            "CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{} | CLK_FILTER_{}",
            if own.is_normalized { "TRUE" } else { "FALSE" },
            modes[(bits as usize & 14) / 2],
            if own.is_linear { "LINEAR" } else { "NEAREST" },
        )
    }

    /// Why OpenCL leaves a read with it undefined, wherever the coordinates are.
    pub(crate) fn misfit(
        self,
        has_integer_coordinates: bool,
        has_integer_pixels: bool,
    ) -> Option<&'static str> {
        if self.addressing == Addressing::Repeat && !self.is_normalized {
            Some("a sampler that repeats needs normalized coordinates")
        } else if has_integer_coordinates && (self.is_normalized || self.is_linear) {
            Some("integer coordinates need a sampler that neither normalizes nor filters")
        } else if has_integer_pixels && self.is_linear {
            Some("integer pixels need a sampler that does not filter")
        } else {
            None
        }
    }
}

/// The functions that give an image's size along each of its axes.
pub(crate) fn image_axes(image: &Kind) -> &'static [&'static str] {
    match image {
        Kind::Image("image1d_array_t", _) => &["get_image_width", "get_image_array_size"],
        Kind::Image("image2d_t", _) => &["get_image_width", "get_image_height"],
        Kind::Image("image2d_array_t", _) => {
            &["get_image_width", "get_image_height", "get_image_array_size"]
        }
        Kind::Image("image3d_t", _) => &["get_image_width", "get_image_height", "get_image_depth"],
        _ => &["get_image_width"],
    }
}

impl Parser<'_> {
    pub(super) fn sampler(&mut self, value: &Expr) -> Result<Expr> {
        match value.constant() {
            Some(bits @ 0..48) if bits & 14 <= 8 => {
                self.node(Node::Sampler(bits as u32), Vec::new(), Kind::Sampler)
            }
            _ => self.refuse("this is no sampler"),
        }
    }

    pub(super) fn image(&mut self, name: &str, arguments: &mut Vec<Expr>) -> Result<Option<Expr>> {
        // A check names the image again, so it must be a parameter.
        let Some(image) = arguments.first().filter(|first| first.read_variable().is_some()) else {
            return Ok(None);
        };
        let Kind::Image(_, access) = *image.kind() else { return Ok(None) };
        let axes = image_axes(image.kind());
        let call = match (name.split_once("_image"), arguments.len()) {
            (Some(("get", "_dim")), 1) if axes.len() > 1 => {
                let count = if axes.contains(&"get_image_depth") { 3 } else { 2 };
                let sizes = (0..count).map(|axis| self.image_size(image.clone(), axis));
                let mut sizes = sizes.collect::<Result<Vec<_>>>()?;
                sizes.extend((count == 3).then(|| self.zero(&Kind::INT)).transpose()?);
                self.vector(&Kind::Vector(Scalar::Int, count.next_power_of_two()), sizes)?
            }
            (Some(("get", _)), 1) => {
                let Some(axis) = axes.iter().position(|own| *own == name) else { return Ok(None) };
                let size = self.image_size(arguments.remove(0), axis as u8)?;
                let is_count = name == "get_image_array_size";
                self.converted_number(
                    size,
                    if is_count { self.target.size_type() } else { Scalar::Int },
                )?
            }
            (Some(("read", format)), 2 | 3) if access != Access::WriteOnly => {
                return self.pixel_access(name, format, arguments);
            }
            (Some(("write", format)), 3) if access != Access::ReadOnly => {
                return self.pixel_access(name, format, arguments);
            }
            _ => return Ok(None),
        };
        Ok(Some(call))
    }

    fn image_size(&mut self, image: Expr, axis: u8) -> Result<Expr> {
        self.node(Node::Builtin(Builtin::ImageSize(axis)), vec![image], Kind::INT)
    }

    fn pixel_access(
        &mut self,
        name: &str,
        format: &str,
        arguments: &mut Vec<Expr>,
    ) -> Result<Option<Expr>> {
        let (channel, pixels) = match format {
            "f" => (Scalar::Float, Pixels::Floats),
            "h" => (Scalar::Half, Pixels::Floats),
            "i" => (Scalar::Int, Pixels::Integers),
            "ui" => (Scalar::UInt, Pixels::Integers),
            _ => return Ok(None),
        };
        let (pixel, writes) = (Kind::Vector(channel, 4), name.starts_with("write"));
        let written =
            arguments.pop_if(|_| writes).map(|it| self.convert(it, &pixel)).transpose()?;
        let coordinates = arguments.remove(arguments.len() - 1);
        let (image, sampler) = (arguments.remove(0), arguments.pop());
        let sampler = sampler.map(|it| self.convert(it, &Kind::Sampler)).transpose()?;
        let lanes = image_axes(image.kind()).len().next_power_of_two() as u8;
        let coordinates = match sampler.is_some() && coordinates.kind().has_floats() {
            true => self.finite(coordinates, Kind::numeric(Scalar::Float, lanes))?,
            false => self.convert(coordinates, &Kind::numeric(Scalar::Int, lanes))?,
        };
        let operands =
            [Some(image), sampler, Some(coordinates), written].into_iter().flatten().collect();
        let builtin = Builtin::Image { name: name.into(), pixels, writes };
        self.node(Node::Builtin(builtin), operands, if writes { Kind::Void } else { pixel })
            .map(Some)
    }

    fn finite(&mut self, coordinates: Expr, kind: Kind) -> Result<Expr> {
        let mut coordinates = self.convert(coordinates, &kind)?;
        for (function, bound) in [("fmax", -FARTHEST), ("fmin", FARTHEST)] {
            let bound = self.float(bound, &format!("{bound:.1}f"), Scalar::Float)?;
            coordinates = self.pure(function, vec![coordinates, bound], kind.clone())?;
        }
        Ok(coordinates)
    }
}
