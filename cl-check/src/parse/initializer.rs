//! Initialisers. Braces that C lets one leave out are put in, and designators become positions.

use super::Parser;
use super::declarator::array;
use crate::limits;
use crate::tree::{Expr, Node, Result, past_limit, stop};
use crate::types::Kind;
use cl_source::Scalar;

/// The kind of the part at `index` of an array, a struct or a union, if it has that many.
fn part(kind: &Kind, index: usize) -> Option<&Kind> {
    match kind {
        Kind::Array(element, len) => (*len == 0 || (index as u64) < *len).then_some(element),
        _ => Some(&kind.body()?.fields.get(index)?.ty.kind),
    }
}

fn is_union(kind: &Kind) -> bool {
    matches!(kind, Kind::Record(record) if record.is_union)
}

fn has_parts(kind: &Kind) -> bool {
    matches!(kind, Kind::Array(..) | Kind::Record(_))
}

impl Parser<'_> {
    /// The value has the type `kind`, but with a length if that is an array without one.
    pub(super) fn initializer(&mut self, kind: &Kind) -> Result<Expr> {
        if self.eat("{") {
            let value = self.nested(|this| this.inside_braces(kind))?;
            self.eat(",");
            return self.require("}").map(|()| value);
        }
        let value = self.assignment()?;
        self.whole(value, kind)
    }

    fn inside_braces(&mut self, kind: &Kind) -> Result<Expr> {
        match kind {
            _ if self.text(0) == "}" => self.zero(kind),
            Kind::Array(element, _) if element.size() == 1 && self.text(0).starts_with('"') => {
                self.initializer(kind)
            }
            Kind::Array(..) | Kind::Record(_) => self.parts(kind, &mut None, true),
            Kind::Vector(scalar, lanes) => {
                let mut parts = vec![self.assignment()?];
                while self.text(1) != "}" && self.eat(",") {
                    parts.push(self.assignment()?);
                }
                let given = parts.iter().filter_map(|part| part.kind().lanes());
                for _ in given.map(|(_, lanes)| usize::from(lanes)).sum()..usize::from(*lanes) {
                    parts.push(self.zero(&Kind::Scalar(*scalar))?);
                }
                self.vector(kind, parts)
            }
            _ => self.initializer(kind),
        }
    }

    /// One expression as the value of all of `kind`.
    fn whole(&mut self, value: Expr, kind: &Kind) -> Result<Expr> {
        let (Node::Text(text), Kind::Array(element, len)) = (&value.node, kind) else {
            return self.convert(value, kind);
        };
        let len = if *len == 0 { text.len() as u64 + 1 } else { *len };
        let Some(scalar @ (Scalar::Char | Scalar::UChar)) = element.integer() else {
            return self.refuse("a string can only fill an array of `char`");
        };
        let codes = text.iter().chain(&[0]).take(len as usize);
        let codes =
            codes.map(|code| self.integer((*code).into(), scalar)).collect::<Result<_>>()?;
        self.node(Node::List, codes, Kind::Array(element.clone(), len))
    }

    /// Reads the parts of `kind`. Without braces of its own, it stops when it is full. `ahead` is an
    /// expression that has been read, and belongs to the first part.
    fn parts(&mut self, kind: &Kind, ahead: &mut Option<Expr>, has_braces: bool) -> Result<Expr> {
        let (mut parts, mut next) = (Vec::<Expr>::new(), 0);
        loop {
            if has_braces && ahead.is_none() {
                next = self.designator(kind)?.unwrap_or(next);
            }
            let Some(own) = part(kind, next) else {
                return stop(self.here(), "this initialiser has too many values");
            };
            let value = self.part(own, ahead)?;
            if is_union(kind) {
                return self.node(Node::Union(next), vec![value], kind.clone());
            }
            if next.saturating_sub(parts.len()) > limits::DESIGNATOR_GAP {
                return past_limit(
                    self.here(),
                    format!(
                        "this designator skips more than the limit of {} elements",
                        limits::DESIGNATOR_GAP
                    ),
                );
            }
            while parts.len() <= next {
                parts.push(self.zero(part(kind, parts.len()).unwrap_or(own))?);
            }
            parts[next] = value;
            next += 1;
            let is_outer_next = part(kind, next).is_none() || matches!(self.text(1), "." | "[");
            if self.text(1) == "}" || !has_braces && is_outer_next || !self.eat(",") {
                break;
            }
        }
        let kind = match kind {
            Kind::Array(element, 0) => array(element, parts.len() as u64, self.here())?,
            _ => kind.clone(),
        };
        self.node(Node::List, parts, kind)
    }

    fn part(&mut self, kind: &Kind, ahead: &mut Option<Expr>) -> Result<Expr> {
        let value = match ahead.take() {
            Some(value) => value,
            None if self.text(0) == "{" => return self.initializer(kind),
            None => self.assignment()?,
        };
        let is_string =
            matches!((&value.node, kind), (Node::Text(_), Kind::Array(of, _)) if !has_parts(of));
        if !has_parts(kind) || value.kind() == kind || is_string {
            return self.whole(value, kind);
        }
        *ahead = Some(value);
        self.nested(|this| this.parts(kind, ahead, false))
    }

    /// The position that `.name =` or `[index] =` gives.
    fn designator(&mut self, kind: &Kind) -> Result<Option<usize>> {
        let position = if self.eat(".") {
            let name = self.name()?;
            self.charge_search(kind);
            kind.body().and_then(|body| body.fields.iter().position(|field| field.name == name))
        } else if self.eat("[") {
            let index = self.constant()?;
            self.require("]")?;
            usize::try_from(index).ok().filter(|_| matches!(kind, Kind::Array(..)))
        } else {
            return Ok(None);
        };
        match position.is_some() && self.eat("=") {
            true => Ok(position),
            false => stop(self.here(), "this designator is not supported"),
        }
    }
}
