//! Calls of built-in functions.

use super::Printer;
use super::expression::Code;
use crate::tree::{Builtin, Expr, Query};
use crate::types::Kind;
use crate::typing::image_axes;

const FENCES: [&str; 4] = [
    "0",
    "CLK_LOCAL_MEM_FENCE",
    "CLK_GLOBAL_MEM_FENCE",
    "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
];

impl Printer<'_> {
    pub(super) fn builtin(&mut self, call: &Expr, builtin: &Builtin) -> Code {
        let operands = &call.operands[..];
        let mut code = match builtin {
            Builtin::Pure(name) | Builtin::Varying(name) | Builtin::Collective(name) => {
                Code::call(name, self.arguments(operands))
            }
            Builtin::Printf => Code::call("printf", self.arguments(operands)),
            Builtin::WorkItem(query, axis) => {
                Code::call(Query::ALL[*query as usize].1, [axis.to_string()])
            }
            Builtin::Fence { name, flags, .. } => {
                Code::call(name, [FENCES[*flags as usize].into()])
            }
            Builtin::ImageSize(axis) => Code::call(
                image_axes(operands[0].kind())[usize::from(*axis)],
                self.arguments(operands),
            ),
            Builtin::Memory { name, .. } => {
                let each = |operand: &Expr| {
                    if operand.is_place() {
                        self.checked_pointer(operand)
                    } else {
                        self.argument(operand)
                    }
                };
                Code::call(name, Vec::from_iter(operands.iter().map(each)))
            }
            Builtin::Image { name, writes, .. } => {
                let (mut arguments, at) =
                    (self.arguments(operands), operands.len() - 1 - usize::from(*writes));
                let coordinates = std::mem::take(&mut arguments[at]);
                arguments[at] = self.checked_coordinates(call, operands[at].kind(), coordinates);
                Code::call(name, arguments)
            }
        };
        if self.is_volatile(call) {
            code = Code::call(&self.settled_helper(call.kind()), [code.text]);
        }
        // The analyses' type must hold, even if the driver has another overload.
        if call.kind().integer().is_some() { code.cast(&call.kind().spell()) } else { code }
    }

    fn checked_coordinates(&mut self, call: &Expr, kind: &Kind, coordinates: String) -> String {
        let facts = self.context.findings.of(call);
        if facts.is_clamped || self.is_proven(call) {
            return coordinates;
        }
        let is_normalized = facts.unclamped.filter(|_| kind.has_floats());
        // Every sampler clamps a layer that is given as a float.
        let axes = image_axes(call.operands[0].kind())
            .iter()
            .filter(|it| is_normalized.is_none() || !it.ends_with("array_size"));
        let image = self.argument(&call.operands[0]);
        let sizes = Vec::from_iter(axes.map(|function| format!("{function}({image})")));
        let helper = self.pixel_helper(kind, sizes.len(), is_normalized);
        Code::call(&helper, [self.site(call), coordinates].into_iter().chain(sizes)).text
    }
}
