//! `printf`, whose format must fit its arguments: drivers crash where it does not.

use crate::parse::Parser;
use crate::tree::{Builtin, Expr, Node, Result};
use crate::types::{Kind, lane_count};
use cl_source::Scalar;

/// A larger precision overflows a buffer in PoCL.
const MOST_DIGITS: u8 = 30;

/// What one `%` in a format takes.
#[derive(Debug, PartialEq)]
enum Wanted {
    /// With the bytes of a lane, if the format gives them, and the number of lanes.
    Integers(Option<u64>, u8),
    Floats(Option<u64>, u8),
    Text,
}

/// Takes up to `most` characters that are `allowed` from the start of `rest`.
fn take<'a>(rest: &mut &'a str, most: usize, allowed: &str) -> &'a str {
    let len = rest.chars().take(most).take_while(|letter| allowed.contains(*letter)).count();
    let taken;
    (taken, *rest) = rest.split_at(len);
    taken
}

/// `None` if it is no format of OpenCL C. A width has at most two digits.
fn wanted(mut rest: &str) -> Option<Vec<Wanted>> {
    const DIGITS: &str = "0123456789";
    let mut all = Vec::new();
    while let Some((_, after)) = rest.split_once('%') {
        rest = after;
        if !take(&mut rest, 1, "%").is_empty() {
            continue;
        }
        take(&mut rest, 5, "-+ #0");
        take(&mut rest, 2, DIGITS);
        if !take(&mut rest, 1, ".").is_empty()
            && take(&mut rest, 2, DIGITS).parse().unwrap_or(0) > MOST_DIGITS
        {
            return None;
        }
        let is_vector = !take(&mut rest, 1, "v").is_empty();
        let lanes = lane_count(take(&mut rest, 2, DIGITS)).filter(|it| (*it > 1) == is_vector)?;
        let bytes = match (take(&mut rest, 2, "hl"), is_vector) {
            ("", false) => None,
            ("hh", _) => Some(1),
            ("h", _) => Some(2),
            ("hl", true) => Some(4),
            ("l", _) => Some(8),
            _ => return None,
        };
        all.push(match take(&mut rest, 1, "diouxXcfFeEgGaAs") {
            "d" | "i" | "o" | "u" | "x" | "X" => Wanted::Integers(bytes, lanes),
            "c" if bytes.is_none() => Wanted::Integers(None, 1),
            "s" if bytes.is_none() => Wanted::Text,
            "" | "c" | "s" => return None,
            _ => Wanted::Floats(bytes, lanes),
        });
    }
    Some(all)
}

impl Parser<'_> {
    pub(super) fn printf(&mut self, mut arguments: Vec<Expr>) -> Result<Expr> {
        let format = match arguments.first().map(|first| &first.node) {
            Some(Node::Text(format)) if !format.contains(&0) => {
                wanted(&String::from_utf8_lossy(format))
            }
            _ => None,
        };
        let Some(format) = format.filter(|format| format.len() + 1 == arguments.len()) else {
            return self
                .refuse("`printf` needs a literal format, and one argument for each `%` in it");
        };
        let mut operands = vec![arguments.remove(0)];
        for (argument, wanted) in arguments.into_iter().zip(format) {
            operands.push(self.printed(argument, &wanted)?);
        }
        self.node(Node::Builtin(Builtin::Printf), operands, Kind::INT)
    }

    fn printed(&mut self, argument: Expr, wanted: &Wanted) -> Result<Expr> {
        if *wanted == Wanted::Text && matches!(argument.node, Node::Text(_)) {
            return Ok(argument);
        }
        let argument = self.promoted(argument)?;
        let (scalar, lanes) = self.lanes_of(&argument)?;
        match *wanted {
            // As when a `size_t` is printed with `%d`. Drivers differ in what they make of that.
            Wanted::Integers(bytes, 1) if lanes == 1 && !scalar.is_float() => self
                .converted_number(
                    argument,
                    if bytes == Some(8) { Scalar::Long } else { Scalar::Int },
                ),
            Wanted::Floats(None | Some(8), 1) if lanes == 1 && scalar.is_float() => {
                self.converted_number(argument, scalar.max(Scalar::Float))
            }
            Wanted::Integers(bytes, own) | Wanted::Floats(bytes, own)
                if (bytes, own) == (Some(scalar.size()), lanes)
                    && lanes > 1
                    && scalar.is_float() == matches!(wanted, Wanted::Floats(..)) =>
            {
                Ok(argument)
            }
            _ => self.refuse(format!(
                "the format of `printf` does not fit its `{}`",
                argument.kind().spell()
            )),
        }
    }
}
