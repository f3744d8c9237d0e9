//! `__attribute__((…))`. Only listed ones are allowed: others may promise the optimiser what is not so.

use super::{Parser, quote};
use crate::limits;
use crate::tree::{Result, stop};

/// They are left out of the checked source, which changes no result.
const DROPPED: [&str; 13] = [
    "const",
    "convergent",
    "deprecated",
    "fallthrough",
    "may_alias",
    "noinline",
    "nosvm",
    "nothrow",
    "opencl_unroll_hint",
    "pure",
    "unused",
    "used",
    "vec_type_hint",
];

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub is_packed: bool,
    pub aligned: Option<u64>,
    /// Those of a function that are printed again.
    pub kept: Vec<String>,
}

impl Parser<'_> {
    /// Reads all that come next.
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        while self.eat("__attribute__") || self.eat("__attribute") {
            self.require("(")?;
            self.require("(")?;
            while !self.eat(")") {
                if !self.eat(",") {
                    self.attribute(found)?;
                }
            }
            self.require(")")?;
        }
        Ok(())
    }

    fn attribute(&mut self, found: &mut Attributes) -> Result<()> {
        let (line, name) = (self.here(), self.name()?);
        match name.trim_matches('_') {
            "packed" => found.is_packed = true,
            "aligned" if self.text(0) != "(" => found.aligned = found.aligned.max(Some(16)),
            "aligned" => match self.numbers()?[..] {
                [align] if align.is_power_of_two() && align <= limits::ALIGNMENT => {
                    found.aligned = found.aligned.max(Some(align));
                }
                _ => {
                    let most = limits::ALIGNMENT;
                    return stop(line, format!("`aligned` must be a power of two up to {most}"));
                }
            },
            "always_inline" => found.kept.push("always_inline".into()),
            name @ ("reqd_work_group_size"
            | "work_group_size_hint"
            | "intel_reqd_sub_group_size") => {
                let numbers = Vec::from_iter(self.numbers()?.iter().map(u64::to_string));
                found.kept.push(format!("{name}({})", numbers.join(", ")));
            }
            name @ "qcom_reqd_sub_group_size"
                if matches!(self.text(1), "\"half\"" | "\"full\"") =>
            {
                found.kept.push(format!("{name}({})", self.text(1)));
                self.at = self.behind_partner(self.at);
            }
            name if DROPPED.contains(&name) => {
                if self.text(0) == "(" {
                    self.at = self.behind_partner(self.at);
                }
            }
            name => return stop(line, format!("the attribute {} is not supported", quote(name))),
        }
        Ok(())
    }

    /// Positive constants in brackets.
    fn numbers(&mut self) -> Result<Vec<u64>> {
        self.require("(")?;
        let mut numbers = vec![self.count()?];
        while self.eat(",") {
            numbers.push(self.count()?);
        }
        self.require(")").map(|()| numbers)
    }
}
