//! Enums.

use super::attributes::Attributes;
use super::{Added, Meaning, Parser};
use crate::expression::{Grammar, Stop, Value};
use crate::layout::enum_scalar;
use crate::{Enum, Enumerator, Kind, Scalar, Type};

impl Parser<'_> {
    /// Reads from `enum` on.
    pub(super) fn enumeration(&mut self) -> Result<Type, Stop> {
        let (own_place, mut attributes) = (self.bump().place, Attributes::default());
        let place = if self.open == 0 { self.start } else { own_place };
        self.attributes(&mut attributes)?;
        let tag = self.tag()?;
        let fixed = if self.eat(b':') { Some(self.specifiers(true)?.ty.kind) } else { None };
        let fixed = if let Some(Kind::Scalar(scalar)) = fixed { Some(scalar) } else { None };
        let index = match tag.as_ref().and_then(|tag| self.input.source.tagged(tag)) {
            Some(Kind::Enum(index)) => *index,
            _ => {
                let problem = Some(self.problem(own_place, "this enum is not defined".into()));
                let source = &mut self.input.source;
                let index = source.enums.len();
                source.add_tag(tag.as_deref(), Kind::Enum(index));
                source.enums.push(Enum {
                    tag,
                    typedef: None,
                    scalar: fixed.unwrap_or(Scalar::UInt),
                    enumerators: Vec::new(),
                    is_sure: false,
                    problem: problem.filter(|_| fixed.is_none()),
                    place,
                    align: None,
                });
                index
            }
        };
        if self.eat(b'{') {
            self.input.source.enums[index].place = place;
            self.enumerators(index, fixed, attributes)?;
        }
        Ok(Type::new(Kind::Enum(index)))
    }

    fn enumerators(
        &mut self,
        index: usize,
        fixed: Option<Scalar>,
        mut attributes: Attributes,
    ) -> Result<(), Stop> {
        let (mut found, mut next) = (Vec::new(), Ok((0, Scalar::Int)));
        while self.token.is_name() {
            let name = self.bump();
            self.attributes(&mut Attributes::default())?;
            if self.eat(b'=') {
                next = self.typed_constant()?;
            }
            match next.clone() {
                Ok((value, own)) => {
                    let fitting = [Scalar::Int, own, Scalar::Long, Scalar::ULong].into_iter();
                    let mut fitting = fitting.filter(|scalar| scalar.holds(value));
                    let scalar = fixed.or(fitting.next()).unwrap_or(Scalar::LongLong);
                    self.declare(name, Meaning::Value(Value::integer(value, scalar)));
                    found.push((name, value));
                    next = Ok((value.wrapping_add(1), scalar));
                }
                Err(problem) => drop(attributes.problem.get_or_insert(problem)),
            }
            if !self.eat(b',') {
                break;
            }
        }
        self.require(b'}')?;
        self.attributes(&mut attributes)?;
        let values = found.iter().map(|(_, value)| *value);
        let (least, most) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
        let scalar = fixed.unwrap_or(enum_scalar(least, most, attributes.is_packed));
        let mut enumerators = Vec::new();
        for (name, value) in found {
            if !Scalar::Int.holds(value) {
                self.declare(name, Meaning::Value(Value::integer(value, scalar)));
            }
            enumerators.push(Enumerator { name: self.text(name), value, place: name.place });
        }
        let own = &mut self.input.source.enums[index];
        (own.scalar, own.enumerators, own.is_sure) = (scalar, enumerators, true);
        (own.problem, own.align) = (attributes.problem, attributes.aligned);
        self.added.push(Added::Enum(index));
        Ok(())
    }
}
