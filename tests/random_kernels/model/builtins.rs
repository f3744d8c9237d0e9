//! The built-in functions that generated kernels call.

use super::memory::{Pointer, State, Use};
use super::{Machine, Run, Stop, Value};
use crate::tree::{Expr, Kind};
use crate::types::{Scalar, Type};

const PIXEL: Type = Type::Vector(Scalar::UInt, 4);

impl Machine<'_> {
    pub(super) fn builtin(&mut self, name: &str, ty: &Type, arguments: &[Expr]) -> Run<Value> {
        let values = arguments.iter().map(|it| self.value(it)).collect::<Run<Vec<_>>>()?;
        let pointer = |index: usize| values[index].clone().pointer();
        let vector_at = |index: usize, ty: &Type| {
            let size = ty.scalars().len() * ty.scalar().size();
            let at = pointer(index + 1).plus(values[index].integer() as i64 as i128 * size as i128);
            (Pointer { has_moved: true, ..at }, size)
        };
        Ok(match name {
            "get_image_width" | "get_image_height" => {
                Value::Integer(self.image_size(&pointer(0))[usize::from(name.ends_with('t'))])
            }
            "read_imageui" => {
                let clamps = matches!(*arguments[1].kind, Kind::Word("to_edge"));
                let at = self.pixel(pointer(0), values.last().unwrap(), clamps)?;
                Value::decode(&PIXEL, &self.read(&at, PIXEL.size(), 1)?)
            }
            "write_imageui" => {
                let at = self.pixel(pointer(0), &values[1], false)?;
                self.store(&at, &PIXEL, values[2].clone())?;
                Value::Void
            }
            "fract" | "modf" | "frexp" | "sincos" => {
                let (result, second) = self.split(name, values[0].real());
                self.store(&pointer(1), &arguments[1].ty.element(), second)?;
                Value::Real(result)
            }
            _ if name.starts_with("vload") => {
                let (at, size) = vector_at(0, ty);
                Value::decode(ty, &self.read(&at, size, ty.scalar().size())?)
            }
            _ if name.starts_with("vstore") => {
                let ty = &arguments[0].ty;
                self.write(&vector_at(1, ty).0, &values[0].encode(ty), ty.scalar().size())?;
                Value::Void
            }
            _ if name.starts_with("atomic_") => {
                let is_used = *ty != Type::Void;
                let operand = values.get(1).map_or(1, Value::integer);
                self.atomic(name, &pointer(0), &arguments[0].ty.element(), operand, is_used)?
            }
            _ if name.starts_with("get_") => {
                Value::Integer(self.work_item(name, values[0].integer() as usize) as i128)
            }
            _ if name.ends_with("_sat") && name.starts_with("convert_") => {
                Value::Integer(match values[0] {
                    Value::Real(value) => self.saturate(value, ty.scalar()),
                    ref other => other.integer().clamp(ty.scalar().min(), ty.scalar().max()),
                })
            }
            _ if name.starts_with("convert_") || name.starts_with("as_") => {
                self.convert(values[0].clone(), ty)
            }
            _ => {
                let operands = Vec::from_iter(values.iter().map(Value::integer));
                let exact = self.integer_function(name, arguments[0].ty.scalar(), &operands);
                Value::Integer(ty.scalar().wrap(exact))
            }
        })
    }

    fn work_item(&mut self, name: &str, axis: usize) -> usize {
        self.asked_about_groups |= !name.starts_with("get_global");
        let (launch, item) = (self.launch, &self.item);
        let offset = launch.offset.map_or(0, |offset| offset[axis]);
        match name {
            "get_global_id" => {
                offset + item.group_id[axis] * self.local_size[axis] + item.local_id[axis]
            }
            "get_global_size" => launch.global[axis],
            "get_global_offset" => offset,
            "get_local_id" => item.local_id[axis],
            "get_local_size" => self.local_size[axis],
            "get_group_id" => item.group_id[axis],
            "get_num_groups" => launch.global[axis] / self.local_size[axis],
            _ => unreachable!("the function {name}"),
        }
    }

    fn integer_function(&mut self, name: &str, scalar: Scalar, operands: &[i128]) -> i128 {
        let bits = |value| scalar.unsigned().wrap(value);
        match (name, operands) {
            ("abs", &[x]) => x.abs(),
            ("popcount", &[x]) => bits(x).count_ones().into(),
            ("clz", &[x]) => (bits(x).leading_zeros() - (128 - scalar.bits())).into(),
            ("min", &[x, y]) => x.min(y),
            ("max", &[x, y]) => x.max(y),
            ("abs_diff", &[x, y]) => (x - y).abs(),
            ("hadd", &[x, y]) => (x + y) >> 1,
            ("add_sat", &[x, y]) => (x + y).clamp(scalar.min(), scalar.max()),
            ("sub_sat", &[x, y]) => (x - y).clamp(scalar.min(), scalar.max()),
            ("select", &[no, yes, condition]) => [no, yes][usize::from(condition != 0)],
            ("clamp", &[x, low, high]) => {
                self.outcome.is_unspecified |= low > high;
                x.max(low).min(high)
            }
            ("mul24" | "mad24", &[x, y, ref rest @ ..]) => {
                let range = scalar.min() >> 8..=scalar.max() >> 8;
                self.outcome.is_unspecified |= !range.contains(&x) || !range.contains(&y);
                let exact = x * y + rest.iter().sum::<i128>();
                self.outcome.is_undefined |= scalar.is_signed() && scalar.wrap(exact) != exact;
                exact
            }
            _ => unreachable!("the function {name}"),
        }
    }

    /// The result, and what is written through the pointer.
    fn split(&mut self, name: &str, x: f32) -> (f32, Value) {
        // Drivers differ over the sign of a zero.
        self.outcome.is_unspecified |= !x.is_finite() || x.is_sign_negative();
        match name {
            "frexp" if x == 0.0 => (0.0, Value::Integer(0)),
            "frexp" => {
                let exponent = (x.to_bits() >> 23 & 0xff) as i128 - 126;
                (f32::from_bits(x.to_bits() & 0x7f_ffff | 126 << 23), Value::Integer(exponent))
            }
            "sincos" => {
                self.outcome.is_unspecified |= x != 0.0;
                (0.0, Value::Real(1.0))
            }
            _ => (x - x.floor(), Value::Real(x.floor())),
        }
    }

    fn atomic(
        &mut self,
        name: &str,
        at: &Pointer,
        ty: &Type,
        operand: i128,
        is_used: bool,
    ) -> Run<Value> {
        if is_used {
            self.read(at, 4, 4)?;
        }
        let (how, apply): (_, fn(i128, i128) -> i128) = match name {
            "atomic_add" | "atomic_inc" => (Use::Atomic("add"), |old, it| old + it),
            "atomic_sub" | "atomic_dec" => (Use::Atomic("add"), |old, it| old - it),
            "atomic_min" => (Use::Atomic("min"), i128::min),
            "atomic_max" => (Use::Atomic("max"), i128::max),
            "atomic_or" => (Use::Atomic("or"), |old, it| old | it),
            "atomic_xor" => (Use::Atomic("xor"), |old, it| old ^ it),
            _ => (Use::Write, |_, it| it),
        };
        let (object, range) = self.access(at, 4, 4, how)?;
        let object = &mut self.objects[object];
        self.outcome.is_undefined |= object.states[range.clone()].contains(&State::Uninitialised);
        let old = Value::decode(ty, &object.bytes[range.clone()]);
        let new = Value::Integer(apply(old.integer(), ty.scalar().wrap(operand)));
        object.bytes[range].copy_from_slice(&new.encode(ty));
        Ok(old)
    }

    fn image_size(&self, image: &Pointer) -> [i128; 2] {
        let object = &self.objects[image.object.unwrap()];
        [object.width, object.bytes.len() / PIXEL.size() / object.width].map(|it| it as i128)
    }

    fn pixel(&mut self, image: Pointer, position: &Value, clamps: bool) -> Run<Pointer> {
        let size = self.image_size(&image);
        let wanted = [0, 1].map(|axis| position.lane(axis).integer());
        let [x, y] = [0, 1].map(|axis| wanted[axis].clamp(0, size[axis] - 1));
        // Oclgrind turns a coordinate into a float and back.
        self.outcome.is_unspecified |= clamps && wanted.iter().any(|it| it.abs() >= 1 << 24);
        if !clamps && [x, y] != wanted {
            return Err(Stop::Fault);
        }
        Ok(image.plus((y * size[0] + x) * PIXEL.size() as i128))
    }
}
