//! Declarations at file scope. Of bodies, and of the parameters of functions that are no kernels,
//! only what concerns images and local variables is read.

mod attributes;
pub(crate) mod builtin;
mod declarator;
mod enums;
mod images;
mod locals;
mod operand;
mod record;
mod specifiers;
mod variable;

use crate::expression::{Grammar, Stop, Value};
use crate::preprocessor::Preprocessor;
use crate::token::{DOUBT, GAP, Symbol, Token, quote};
use crate::{Kernel, Kind, Named, Place, Problem, Severity, Source, Type, limits};
use attributes::Attributes;
use declarator::Declarator;
use std::collections::HashMap;
use std::sync::Arc;

/// What a name at file scope stands for.
#[derive(Clone)]
enum Meaning {
    Type(Type),
    Value(Value),
    /// With the attributes of its declarations so far, and whether one had a body.
    Kernel(Attributes, bool),
}

struct Entry {
    meaning: Meaning,
    is_sure: bool,
}

/// What one declaration has added. It is as sure as the whole declaration turns out to be.
enum Added {
    Name(Symbol),
    Record(usize),
    Enum(usize),
}

struct Parser<'a> {
    input: Preprocessor<'a>,
    token: Token,
    ahead: Option<Token>,
    previous: Token,
    /// How many brackets of any kind are open.
    open: usize,
    depth: usize,
    scope: HashMap<Symbol, Entry>,
    /// In order.
    typedefs: Vec<Symbol>,
    /// By the index of a record.
    notes: Vec<record::Notes>,
    images: images::ImageFlow,
    /// `struct` and `union`.
    record_keywords: [Symbol; 2],
    is_in_body: bool,
    locals: locals::Locals,
    /// The rest is about the present declaration.
    start: Place,
    added: Vec<Added>,
    is_doubtful: bool,
    is_kernel: bool,
    /// Why reading it stopped.
    fault: Option<(Place, String)>,
    /// Why the present expression may be no constant.
    unknown: Option<Arc<Problem>>,
}

/// Also gives the extensions whose lack led to `#error`.
pub(crate) fn parse(mut input: Preprocessor<'_>, pointer_bytes: u64) -> (Source, Vec<String>) {
    input.source.pointer_bytes = pointer_bytes;
    let token = input.next();
    let record_keywords = ["struct", "union"].map(|word| input.symbols.intern(word.as_bytes()));
    let mut parser = Parser {
        input,
        token,
        ahead: None,
        previous: Token::end(token.place),
        open: 0,
        depth: 0,
        scope: HashMap::new(),
        typedefs: Vec::new(),
        notes: Vec::new(),
        images: Default::default(),
        record_keywords,
        is_in_body: false,
        locals: Default::default(),
        start: token.place,
        added: Vec::new(),
        is_doubtful: false,
        is_kernel: false,
        fault: None,
        unknown: None,
    };
    while !parser.token.is_end() {
        // Whole declarations before this one do not change it.
        parser.token.flags &= !GAP;
        (parser.start, parser.is_doubtful, parser.is_kernel) = (parser.token.place, false, false);
        if parser.declaration().is_err() {
            parser.recover();
        }
        parser.settle();
    }
    parser.finish()
}

impl Parser<'_> {
    fn declaration(&mut self) -> Result<(), Stop> {
        if self.eat(b';') || self.static_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers(false)?;
        if self.eat(b';') {
            return Ok(());
        }
        loop {
            let mut declarator = self.declarator(&specifiers)?;
            let name = declarator.name.ok_or_else(|| self.expected("a name"))?;
            if specifiers.is_typedef {
                self.typedef(name, declarator);
            } else if declarator.ty.kind == declarator::FUNCTION {
                if declarator.parameters.is_some() {
                    self.kernel_declaration(name, &mut declarator.attributes)?;
                }
                if self.token.is(b'{') {
                    return self.function(name, declarator);
                }
            } else {
                self.variable(name, declarator.ty)?;
            }
            if !self.eat(b',') {
                return self.require(b';');
            }
        }
    }

    fn static_assertion(&mut self) -> Result<bool, Stop> {
        if !matches!(&*self.word(), "_Static_assert" | "asm" | "__asm" | "__asm__") {
            return Ok(false);
        }
        self.advance();
        self.skip_brackets()?;
        self.require(b';').map(|()| true)
    }

    fn typedef(&mut self, name: Token, declarator: Declarator) {
        let Declarator { mut ty, attributes, .. } = declarator;
        ty.align = attributes.aligned.map(|align| align as u32).or(ty.align);
        let (text, source) = (self.text(name), &mut self.input.source);
        // A qualified typedef is no name for the type itself, unless the type has no other.
        let is_plain = ty.space.is_none() && !ty.is_const && !ty.is_volatile;
        match ty.kind {
            Kind::Record(index) => {
                let record = &mut source.records[index];
                if record.typedef.is_none() && (is_plain || record.tag.is_none()) {
                    (record.typedef, record.typedef_align) = (Some(text), ty.align.map(u64::from));
                }
            }
            Kind::Enum(index) if is_plain || source.enums[index].tag.is_none() => {
                source.enums[index].typedef.get_or_insert(text);
            }
            _ => {}
        }
        self.typedefs.push(name.symbol);
        self.declare(name, Meaning::Type(ty));
    }

    fn kernel_declaration(&mut self, name: Token, attributes: &mut Attributes) -> Result<(), Stop> {
        let mut has_body = self.token.is(b'{');
        if let Some(Entry { meaning: Meaning::Kernel(earlier, had_body), .. }) =
            self.scope.get(&name.symbol)
        {
            attributes.merge(earlier);
            if has_body && *had_body && !attributes.is_overloadable {
                let message = format!("the kernel {} is defined twice", quote(&self.text(name)));
                return Err(self.fail(name.place, message));
            }
            has_body |= had_body;
        }
        self.declare(name, Meaning::Kernel(attributes.clone(), has_body));
        Ok(())
    }

    fn function(&mut self, name: Token, declarator: Declarator) -> Result<(), Stop> {
        let is_sure = !self.is_doubtful && self.token.flags & (DOUBT | GAP) == 0;
        let is_overloadable = declarator.attributes.is_overloadable;
        self.locals = locals::Locals::new(declarator.parameters.is_some());
        if let Some(parameters) = declarator.parameters {
            self.note_kernel_images(&parameters);
            let (name, place) = (self.text(name), self.start);
            let is_never_inlined = declarator.attributes.is_never_inlined;
            let local_bytes = None;
            let kernel = Kernel {
                name,
                parameters,
                is_overloadable,
                is_never_inlined,
                is_sure,
                place,
                local_bytes,
            };
            self.input.source.kernels.push(kernel);
        }
        // A body that is not closed hides every kernel after it.
        self.is_kernel = true;
        self.is_in_body = true;
        let skipped = self.skip_body(name.symbol, is_sure && !is_overloadable);
        self.is_in_body = false;
        if let (Some(bytes), Some(kernel)) =
            (self.locals.bytes.take(), self.input.source.kernels.last_mut())
        {
            kernel.local_bytes = Some(bytes).filter(|_| is_sure && skipped.is_ok());
        }
        skipped
    }

    fn declare(&mut self, name: Token, meaning: Meaning) {
        self.scope.insert(name.symbol, Entry { meaning, is_sure: true });
        self.added.push(Added::Name(name.symbol));
    }

    /// What `token` names. Using what is in doubt puts the present declaration in doubt.
    fn meaning(&mut self, token: Token) -> Option<Meaning> {
        let Some(entry) = self.scope.get(&token.symbol) else {
            let text = self.input.symbols.text(token.symbol);
            return builtin::named(text, self.input.source.pointer_bytes).map(Meaning::Type);
        };
        self.is_doubtful |= !entry.is_sure;
        Some(entry.meaning.clone())
    }

    fn settle(&mut self) {
        let (source, is_sure) = (&mut self.input.source, !self.is_doubtful);
        for added in self.added.drain(..) {
            match added {
                Added::Name(name) => {
                    self.scope.entry(name).and_modify(|entry| entry.is_sure = is_sure);
                }
                Added::Record(index) => source.records[index].is_sure = is_sure,
                Added::Enum(index) => source.enums[index].is_sure = is_sure,
            }
        }
    }

    /// Passes over the rest of a declaration that could not be read.
    fn recover(&mut self) {
        while !self.token.is_end() {
            self.is_kernel |= matches!(&*self.word(), "kernel" | "__kernel");
            let ends =
                self.token.is(b';') && self.open == 0 || self.token.is(b'}') && self.open <= 1;
            self.advance();
            if ends {
                break;
            }
        }
        self.is_doubtful = true;
        if let Some((place, message)) = self.fault.take() {
            let is_grave = self.is_kernel || self.open > 0;
            self.input.report(
                place,
                if is_grave { Severity::Error } else { Severity::Skipped },
                message,
            );
        }
    }

    fn finish(mut self) -> (Source, Vec<String>) {
        self.name_records();
        self.follow_images();
        for symbol in self.typedefs {
            if let Some(Entry { meaning: Meaning::Type(ty), is_sure }) = self.scope.remove(&symbol)
            {
                let name = self.input.symbols.text(symbol).to_string();
                self.input.source.typedef_names.push(name.clone());
                self.input.source.typedefs.insert(name, Named { ty, is_sure });
            }
        }
        self.input.finish()
    }

    fn text(&mut self, token: Token) -> String {
        let text = self.input.symbols.text(token.symbol).to_string();
        // Macros and typedefs can repeat a long name at little cost in tokens.
        self.input.spend(text.len() / 16);
        if text.len() > limits::NAME_BYTES {
            let message = format!("this name is past the limit of {} bytes", limits::NAME_BYTES);
            self.input.report(token.place, Severity::Limit, message);
        }
        text
    }

    fn peek(&mut self) -> Token {
        *self.ahead.get_or_insert_with(|| self.input.next())
    }

    fn bump(&mut self) -> Token {
        let token = self.token;
        self.input.source.tokens += 1;
        self.is_doubtful |= token.flags & (DOUBT | GAP) != 0;
        if token.is(b'(') || token.is(b'[') || token.is(b'{') {
            self.open += 1;
        } else if token.is(b')') || token.is(b']') || token.is(b'}') {
            self.open = self.open.saturating_sub(1);
        }
        self.previous = token;
        self.token = match self.ahead.take() {
            Some(next) => next,
            None => self.input.next(),
        };
        if self.is_in_body && self.record_keywords.contains(&token.symbol) {
            self.note_record_in_body();
        }
        token
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.token.is(mark) && self.bump().is(mark)
    }

    /// Goes past the bracket that is next, and its partner.
    fn skip_brackets(&mut self) -> Result<(), Stop> {
        let (outer, first) = (self.open, self.token);
        if !b"([{".iter().any(|mark| first.is(*mark)) {
            return Err(self.expected("`(`"));
        }
        self.bump();
        self.skip_to_depth(outer, first)
    }

    fn skip_to_depth(&mut self, outer: usize, bracket: Token) -> Result<(), Stop> {
        while self.open > outer {
            if self.token.is_end() {
                let message =
                    format!("this {} is not closed", self.input.symbols.describe(bracket));
                return Err(self.fail(bracket.place, message));
            }
            self.bump();
        }
        Ok(())
    }

    fn fail(&mut self, place: Place, message: String) -> Stop {
        self.fault = Some((place, message));
        Stop
    }

    fn expected(&mut self, what: &str) -> Stop {
        let found = self.input.symbols.describe(self.token);
        let place = if self.token.is_end() { self.previous.place } else { self.token.place };
        let after = match self.previous.is_end() {
            true => String::new(),
            false => format!(" after {}", self.input.symbols.describe(self.previous)),
        };
        self.fail(place, format!("expected {what}{after}, found {found}"))
    }

    /// A reason that matters only if a kernel reaches the type that has it.
    fn problem(&self, place: Place, message: String) -> Arc<Problem> {
        Arc::new(self.input.problem_at(place, Severity::Error, message))
    }
}
