//! Whether a kernel's image is given to `read_imagef` or to `read_imageui` and its like.
//!
//! OpenCL C lets a function do nothing with an image but pass it on. So it is enough to note which
//! calls get a parameter as a whole argument, and to follow those calls.

use super::Parser;
use crate::expression::Stop;
use crate::token::{DOUBT, GAP, Symbol, Token};
use crate::{Kind, Parameter, Pixels};
use std::collections::{HashMap, HashSet};

/// One argument of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Argument {
    function: Symbol,
    position: usize,
}

/// What the functions so far do with their image parameters.
#[derive(Default)]
pub(super) struct ImageFlow {
    /// The names of the present declaration's image parameters, and their positions.
    parameters: HashMap<Symbol, usize>,
    /// The calls that get each image parameter. `None` if there may be others.
    passed_to: HashMap<Argument, Option<Vec<Argument>>>,
    /// The functions that have a body. True if one name has several.
    is_overloaded: HashMap<Symbol, bool>,
}

impl Parser<'_> {
    /// Goes past the parameters of a function that is no kernel, and notes its images.
    pub(super) fn skip_parameters(&mut self) -> Result<(), Stop> {
        let bracket = self.bump();
        let mut position = 0;
        let mut is_image = false;
        self.images.parameters.clear();
        while self.open > 0 && !self.token.is_end() {
            let token = self.bump();
            if self.open != 1 {
                continue;
            }
            if token.is(b',') {
                position += 1;
                is_image = false;
            } else if token.is_name() && is_image && (self.token.is(b',') || self.token.is(b')')) {
                self.images.parameters.insert(token.symbol, position);
                self.input.source.has_function_with_image = true;
            } else if token.is_name() {
                is_image |= self.names_image_type(token);
            }
        }
        self.skip_to_depth(0, bracket)
    }

    fn names_image_type(&self, token: Token) -> bool {
        match self.scope.get(&token.symbol).map(|entry| &entry.meaning) {
            Some(super::Meaning::Type(ty)) => matches!(ty.kind, Kind::Image(..)),
            _ => self.input.symbols.text(token.symbol).starts_with("image"),
        }
    }

    /// Notes the images among a kernel's parameters.
    pub(super) fn note_kernel_images(&mut self, parameters: &[Parameter]) {
        self.images.parameters.clear();
        for (position, parameter) in parameters.iter().enumerate() {
            if matches!(parameter.ty.kind, Kind::Image(..)) {
                let name = self.input.symbols.intern(parameter.name.as_bytes());
                self.images.parameters.insert(name, position);
            }
        }
    }

    /// Goes past the body of `function`, and notes which calls get its images.
    pub(super) fn skip_body(&mut self, function: Symbol, mut is_sure: bool) -> Result<(), Stop> {
        self.images.is_overloaded.entry(function).and_modify(|it| *it = true).or_insert(false);
        let parameters = std::mem::take(&mut self.images.parameters);
        if parameters.is_empty() && self.locals.bytes.is_none() {
            return self.skip_brackets();
        }
        let mut uses: HashMap<usize, Option<Vec<Argument>>> = HashMap::new();
        // For each open bracket, the argument that is being read, if the bracket is a call's.
        let mut calls: Vec<Option<Argument>> = Vec::new();
        let (outer, brace) = (self.open, self.bump());
        while self.open > outer && !self.token.is_end() {
            is_sure &= self.count_local();
            let before = self.previous;
            let token = self.bump();
            // A doubtful number, such as `CLK_FILTER_LINEAR`, hides no call.
            is_sure &= token.flags & GAP == 0 && !(token.is_name() && token.flags & DOUBT != 0);
            if token.is(b'(') || token.is(b'[') || token.is(b'{') {
                let is_call = token.is(b'(') && before.is_name();
                calls.push(is_call.then_some(Argument { function: before.symbol, position: 0 }));
            } else if token.is(b')') || token.is(b']') || token.is(b'}') {
                calls.pop();
            } else if let (true, Some(Some(call))) = (token.is(b','), calls.last_mut()) {
                call.position += 1;
            } else if let Some(position) = parameters.get(&token.symbol)
                && !before.is(b'.')
            {
                let known = uses.entry(*position).or_insert(Some(Vec::new()));
                match (known.as_mut(), self.call_around(before, &calls)) {
                    (Some(known), Some(call)) => known.push(call),
                    _ => *known = None,
                }
            }
        }
        for position in parameters.into_values() {
            let known = uses.remove(&position).unwrap_or(Some(Vec::new())).filter(|_| is_sure);
            self.images.passed_to.insert(Argument { function, position }, known);
        }
        self.skip_to_depth(outer, brace)
    }

    /// The call that has the name just read as a whole argument. Macros often put it in brackets.
    fn call_around(&mut self, before: Token, calls: &[Option<Argument>]) -> Option<Argument> {
        let ends = |token: Token| token.is(b',') || token.is(b')');
        if !(before.is(b'(') || before.is(b',')) || !ends(self.token) {
            return None;
        }
        match calls {
            [.., Some(call)] => Some(*call),
            [.., Some(call), None] if self.token.is(b')') && ends(self.peek()) => Some(*call),
            _ => None,
        }
    }

    /// Gives each kernel's image parameters their [`Pixels`], once all functions are known.
    pub(super) fn follow_images(&mut self) {
        let mut kernels = std::mem::take(&mut self.input.source.kernels);
        for kernel in kernels.iter_mut().filter(|kernel| kernel.is_sure) {
            let function = self.input.symbols.intern(kernel.name.as_bytes());
            for (position, parameter) in kernel.parameters.iter_mut().enumerate() {
                if matches!(parameter.ty.kind, Kind::Image(..)) {
                    parameter.pixels = self.pixels(Argument { function, position });
                }
            }
        }
        self.input.source.kernels = kernels;
    }

    fn pixels(&mut self, start: Argument) -> Option<Pixels> {
        let mut found = None;
        let mut seen = HashSet::new();
        let mut waiting = vec![start];
        while let Some(argument) = waiting.pop() {
            self.input.spend(1);
            if self.input.is_stopped {
                return None;
            } else if !seen.insert(argument) {
                continue;
            }
            match self.images.is_overloaded.get(&argument.function) {
                Some(true) => return None,
                Some(false) => waiting.extend(self.images.passed_to.get(&argument)?.as_ref()?),
                None => {
                    let pixels = match &**self.input.symbols.text(argument.function) {
                        "read_imagef" | "write_imagef" | "read_imageh" | "write_imageh" => {
                            Pixels::Floats
                        }
                        "read_imagei" | "write_imagei" | "read_imageui" | "write_imageui" => {
                            Pixels::Integers
                        }
                        // The kernel may choose what to do by the answer.
                        "get_image_channel_data_type" => return None,
                        name if name.starts_with("get_image_") => continue,
                        _ => return None,
                    };
                    if *found.get_or_insert(pixels) != pixels {
                        return None;
                    }
                }
            }
        }
        found
    }
}
