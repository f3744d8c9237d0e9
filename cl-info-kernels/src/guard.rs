//! OpenCL C that follows the source, and builds only if the driver sees the types that we saw.
//!
//! Each check is one line. It ends in a comment that says what is wrong if the line fails, which is
//! what the library then reports.
//!
//! The guard is part of the source, and so of the cache's key: any change to its text in
//! [`Dialect::Gnu`] makes users' exports miss.

use crate::model::{Model, by_value};
use cl_source::{Kernel, Kind, Record, Scalar, Type};
use std::collections::HashSet;

/// A macro could hide a type of another name behind one of these.
const BUILT_IN: [&str; 14] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double",
    "signed", "unsigned", "bool",
];

/// Those of them that no driver needs a macro for.
const KEYWORDS: [&str; 8] =
    ["char", "short", "int", "long", "float", "double", "signed", "unsigned"];

/// What a guard asks of the compiler.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// It has GNU C's built-ins, and none of its types' names is a macro.
    Gnu,
    /// It has C99, and can work out a field's offset from its address.
    Plain,
}

struct Guard<'a> {
    model: &'a Model<'a>,
    dialect: Dialect,
    /// Code, and what its failure means.
    lines: Vec<(String, String)>,
    waiting: Vec<Kind>,
    seen: HashSet<String>,
}

/// Where a struct's fields are: behind `path` in `root`, which is `offset` bytes in.
struct Within<'a> {
    root: &'a str,
    /// Empty, or with a dot at its end.
    path: &'a str,
    offset: u64,
}

/// `macros` are those that the source sets. They are removed, but the driver's own stay, since PoCL
/// renames a field or a kernel that has a built-in function's name.
pub(crate) fn text(model: &Model<'_>, macros: &HashSet<String>, dialect: Dialect) -> String {
    let mut guard =
        Guard { model, dialect, lines: Vec::new(), waiting: Vec::new(), seen: HashSet::new() };
    model.source.kernels.iter().for_each(|kernel| guard.kernel(kernel));
    model.named_types.iter().for_each(|(name, ty)| guard.named_type(name, ty));
    let mut next = 0;
    while let Some(kind) = guard.waiting.get(next).cloned() {
        match kind {
            Kind::Record(index) => guard.named_record(index),
            Kind::Enum(index) => guard.enumeration(index),
            _ => {}
        }
        next += 1;
    }
    let is_break = |letter: char| {
        letter.is_ascii() && !letter.is_ascii_alphanumeric() && !"_$".contains(letter)
    };
    let words = guard.lines.iter().flat_map(|(code, _)| code.split(is_break));
    let is_built_in = |word: &str| {
        if dialect == Dialect::Plain {
            return KEYWORDS.contains(&word);
        }
        BUILT_IN.contains(&word.trim_end_matches(|last: char| last.is_ascii_digit()))
            || word.ends_with("_t")
                && ["image", "sampler"].iter().any(|start| word.starts_with(start))
    };
    let mut seen = HashSet::new();
    let removed = words.filter(|word| {
        (is_built_in(word) || macros.contains(*word)) && seen.insert(word.to_string())
    });
    let removals = removed.map(|word| format!("#undef {word}\n"));
    removals.chain(guard.lines.iter().map(|(code, fault)| format!("{code} // {fault}\n"))).collect()
}

impl Guard<'_> {
    /// One typedef for each check, since compilers warn about `&&` between constants.
    fn check(&mut self, condition: String, fault: String) {
        let number = self.lines.len();
        let assertion = |holds| format!("typedef char cl_info_check_{number}[{holds} ? 1 : -1];");
        let code = match self.dialect {
            Dialect::Gnu => assertion(condition),
            // Clang works out an address in an enumerator, but not in an array's length.
            Dialect::Plain => {
                let name = format!("cl_info_holds_{number}");
                format!("enum {{ {name} = {condition} }}; {}", assertion(name.clone()))
            }
        };
        self.lines.push((code, fault));
    }

    /// The condition that the field at `path` in `root` starts at `offset`.
    fn is_at(&self, root: &str, path: &str, offset: u64) -> String {
        match self.dialect {
            Dialect::Gnu => format!("__builtin_offsetof({root}, {path}) == {offset}"),
            // On AMD's GPUs, a private null pointer is not 0.
            Dialect::Plain => format!("(size_t)&((__global {root}*)0)->{path} == {offset}"),
        }
    }

    fn is_aligned(&mut self, root: &str, align: u64, fault: String) {
        if self.dialect == Dialect::Gnu {
            return self.check(format!("__alignof__({root}) == {align}"), fault);
        }
        let holder = format!("struct cl_info_holder_{}", self.lines.len());
        let code = format!("{holder} {{ char cl_info_first; {root} cl_info_second; }};");
        self.lines.push((code, fault.clone()));
        self.check(self.is_at(&holder, "cl_info_second", align), fault);
    }

    /// The condition that the field at `path` in `root` is a `ty`, which is spelt `own`.
    fn has_type(&self, root: &str, path: &str, ty: &Type, own: &str) -> String {
        let field = format!("(({root}*)0)->{path}");
        if self.dialect == Dialect::Gnu {
            return format!("__builtin_types_compatible_p(__typeof__({field}), {own})");
        }
        let mut pointer = ty.clone();
        (pointer.kind, pointer.space) = (Kind::Pointer(ty.clone().into()), None);
        let pointer = self.model.source.spell_with(&pointer, "__", &|kind| self.name(kind));
        same_pointees(&format!("&{field}"), &format!("({pointer})0"))
    }

    fn reach(&mut self, ty: &Type) {
        let key = match ty.innermost().kind {
            Kind::Record(index) => format!("record {index}"),
            Kind::Enum(index) => format!("enum {index}"),
            _ => return,
        };
        if self.seen.insert(key) {
            self.waiting.push(ty.innermost().kind.clone());
        }
    }

    /// With no typedef but that of a struct or an enum, whose insides have checks of their own.
    fn name(&self, kind: &Kind) -> String {
        let source = self.model.source;
        let named = |keyword: &str, tag: &Option<String>, typedef: &Option<String>| {
            tag.as_ref().map(|tag| format!("{keyword} {tag}")).or_else(|| typedef.clone())
        };
        match *kind {
            Kind::Record(index) => {
                let Record { is_union, tag, typedef, .. } = &source.records[index];
                named(if *is_union { "union" } else { "struct" }, tag, typedef).unwrap_or_default()
            }
            Kind::Enum(index) => {
                let found = &source.enums[index];
                named("enum", &found.tag, &found.typedef)
                    .unwrap_or_else(|| self.name(&Kind::Scalar(found.scalar)))
            }
            Kind::Scalar(Scalar::SignedChar) => "signed char".into(),
            _ => source.plain_name(kind),
        }
    }

    /// Empty if what it points to has no name or no Rust type.
    fn pointer(&self, ty: &Type) -> String {
        let target = ty.innermost();
        match self.model.shape(target).is_some() && !self.name(&target.kind).is_empty() {
            true => self.model.source.spell_with(ty, "__", &|kind| self.name(kind)),
            false => String::new(),
        }
    }

    fn kernel(&mut self, kernel: &Kernel) {
        let source = self.model.source;
        let (mut spelt, mut shown) = (Vec::new(), Vec::new());
        for parameter in &kernel.parameters {
            spelt.push(source.spell_with(&parameter.ty, "__", &|kind| self.name(kind)));
            shown.push(format!("{} {}", source.spell(&parameter.ty), parameter.name));
            self.reach(&parameter.ty);
        }
        let spelt = if spelt.is_empty() { "void".into() } else { spelt.join(", ") };
        let fault = format!("the parameters of `{}` are not `({})`", kernel.name, shown.join(", "));
        self.lines.push((format!("__kernel void {}({spelt});", kernel.name), fault));
    }

    /// No prototype has it, so a typedef needs a check of its own that it still means this type.
    fn named_type(&mut self, name: &str, ty: &Type) {
        let (own, is_tag) = (self.name(&ty.kind), name.contains(' '));
        if !is_tag && own != name {
            self.check(self.is_same(name, &own), format!("`{name}` is not `{own}`"));
        }
        self.reach(ty);
    }

    /// The condition that two names mean the same type.
    fn is_same(&self, first: &str, second: &str) -> String {
        match self.dialect {
            Dialect::Gnu => format!("__builtin_types_compatible_p({first}, {second})"),
            Dialect::Plain => same_pointees(&format!("({first}*)0"), &format!("({second}*)0")),
        }
    }

    fn enumeration(&mut self, index: usize) {
        let found = &self.model.source.enums[index];
        let (own, scalar) = (self.name(&Kind::Enum(index)), self.name(&Kind::Scalar(found.scalar)));
        let fault =
            format!("the enum `{}` is not held in a `{scalar}`", found.name().unwrap_or_default());
        self.check(self.is_same(&own, &scalar), fault);
        for enumerator in &found.enumerators {
            let (name, value) = (&enumerator.name, enumerator.value);
            self.check(
                format!("(ulong){name} == {}UL", value as u64),
                format!("`{name}` is not {value}"),
            );
        }
    }

    fn named_record(&mut self, index: usize) {
        let (record, root) = (&self.model.source.records[index], self.name(&Kind::Record(index)));
        let (Some(layout), name) = (record.layout, &record.name) else { return };
        self.check(
            format!("sizeof({root}) == {}", layout.size),
            format!("the size of `{name}` is not {} bytes", layout.size),
        );
        let align = record.typedef_align.filter(|_| record.tag.is_none()).unwrap_or(layout.align);
        self.is_aligned(&root, align, format!("`{name}` is not aligned to {align} bytes"));
        self.fields(record, name, &Within { root: &root, path: "", offset: 0 });
        self.no_more_fields(record, &root);
    }

    fn fields(&mut self, record: &Record, name: &str, within: &Within<'_>) {
        let (source, root) = (self.model.source, within.root);
        for field in &record.fields {
            let (offset, element) = (within.offset + field.offset, by_value(&field.ty));
            let mut path = format!("{}{}", within.path, field.name);
            let wrong_type = format!("`{path}` in `{name}` is not a `{}`", source.spell(&field.ty));
            if !field.name.is_empty() {
                let fault = format!("`{path}` in `{name}` is not at byte {offset}");
                self.check(self.is_at(root, &path, offset), fault);
            }
            let mut ty = &field.ty;
            loop {
                let is_flexible = matches!(ty.kind, Kind::Array(_, None));
                // A number's type settles its size, unless its name may be a macro.
                let is_settled = matches!(ty.kind, Kind::Scalar(_) | Kind::Vector(..))
                    && self.dialect == Dialect::Gnu;
                if let Some(layout) = source
                    .layout(ty)
                    .filter(|_| !is_flexible && !is_settled && !field.name.is_empty())
                {
                    self.check(
                        format!("sizeof((({root}*)0)->{path}) == {}", layout.size),
                        wrong_type.clone(),
                    );
                }
                let Kind::Array(inner, _) = &ty.kind else { break };
                (ty, path) = (inner, path + "[0]");
            }
            let own = match element.kind {
                Kind::Pointer(_) => self.pointer(element),
                _ => self.name(&element.kind),
            };
            match (&element.kind, own) {
                (Kind::Pointer(_), own) if own.is_empty() => {}
                (Kind::Record(inner), own) if own.is_empty() => {
                    path += if field.name.is_empty() { "" } else { "." };
                    self.fields(
                        &source.records[*inner],
                        name,
                        &Within { root, path: &path, offset },
                    );
                }
                (_, own) => {
                    self.check(self.has_type(root, &path, element, &own), wrong_type);
                    self.reach(element);
                }
            }
        }
    }

    /// One more field can hide in padding, and change no size or offset. Then one value more than
    /// our fields still fits in the first element of an array, and does not start a second.
    fn no_more_fields(&mut self, record: &Record, root: &str) -> Option<()> {
        let sizes =
            record.fields.iter().map(|field| Some(self.model.source.layout(&field.ty)?.size));
        let first = record.fields.first().filter(|first| !first.name.is_empty())?;
        if record.is_union || sizes.sum::<Option<u64>>()? == record.layout?.size {
            return None;
        }
        let zeros =
            record.fields.iter().map(|field| self.zero(&field.ty)).collect::<Option<Vec<_>>>()?;
        let values = format!("[0].{} = {}, {{{}}}", first.name, zeros.join(", "), zeros[0]);
        let fault = format!("`{}` has more than {} fields", record.name, zeros.len());
        self.check(format!("sizeof(({root}[]){{{values}}}) > sizeof({root})"), fault);
        Some(())
    }

    /// An initializer that draws no warning.
    fn zero(&self, ty: &Type) -> Option<String> {
        match &ty.kind {
            Kind::Scalar(_) | Kind::Enum(_) | Kind::Pointer(_) => Some("0".into()),
            Kind::Vector(..) => Some(format!("({})(0)", self.name(&ty.kind))),
            Kind::Array(element, Some(1..)) => Some(format!("{{{}}}", self.zero(element)?)),
            Kind::Record(index) => Some(format!(
                "{{{}}}",
                self.zero(&self.model.source.records[*index].fields.first()?.ty)?
            )),
            _ => None,
        }
    }
}

/// A condition that compiles only if two pointers point to the same type, as C subtracts no others.
fn same_pointees(first: &str, second: &str) -> String {
    format!("sizeof({first} - {second}) > 0")
}
