//! Types as text.

use crate::{Access, Kind, Source, Space, Type};

impl Space {
    /// Its keyword, without underscores.
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
            Self::Private => "private",
            Self::Generic => "generic",
        }
    }
}

impl Access {
    /// Its keyword, without underscores.
    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

impl Source {
    /// `ty` with OpenCL C's short names: `global const uint*`, `read_only image2d_t`, `float[4]`.
    pub fn spell(&self, ty: &Type) -> String {
        self.spell_with(ty, "", &|kind| self.plain_name(kind))
    }

    /// As [`spell`](Self::spell), with `prefix` before each address space and access word, and
    /// `name` for what is neither pointer, array, image nor pipe.
    pub fn spell_with(&self, ty: &Type, prefix: &str, name: &dyn Fn(&Kind) -> String) -> String {
        let qualifiers = |ty: &Type| {
            let space = ty.space.map(|space| format!("{prefix}{}", space.name()));
            let words = [(ty.is_const, "const"), (ty.is_volatile, "volatile")];
            let words = words.into_iter().filter(|(has, _)| *has).map(|(_, word)| word.into());
            space.into_iter().chain(words).collect::<Vec<String>>()
        };
        let (mut ty, mut declarator) = (ty, String::new());
        let base = loop {
            match &ty.kind {
                Kind::Pointer(inner) => {
                    let own: String = qualifiers(ty).iter().flat_map(|word| [" ", word]).collect();
                    declarator = format!("*{own}{declarator}");
                    ty = inner;
                }
                Kind::Array(inner, len) => {
                    if declarator.starts_with('*') {
                        declarator = format!("({declarator})");
                    }
                    declarator += &len.map_or("[]".into(), |len| format!("[{len}]"));
                    ty = inner;
                }
                Kind::Image(image, access) => break format!("{prefix}{} {image}", access.name()),
                Kind::Pipe(inner, access) => {
                    let packet = self.spell_with(inner, prefix, name);
                    break format!("{prefix}{} pipe {packet}", access.name());
                }
                kind => break name(kind),
            }
        };
        let mut words = qualifiers(ty);
        words.push(base + &declarator);
        words.join(" ")
    }

    /// The name of what is neither pointer, array, image nor pipe.
    pub fn plain_name(&self, kind: &Kind) -> String {
        match kind {
            Kind::Void => "void".into(),
            Kind::Scalar(scalar) => scalar.name().into(),
            Kind::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Kind::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Kind::Record(index) => self.records[*index].name.clone(),
            Kind::Enum(index) => {
                let found = &self.enums[*index];
                found.name().unwrap_or(found.scalar.name()).into()
            }
            Kind::Sampler => "sampler_t".into(),
            Kind::Opaque(name) | Kind::Image(name, _) => (*name).into(),
            Kind::Pointer(_) | Kind::Array(..) | Kind::Pipe(..) | Kind::Unknown(_) => "?".into(),
        }
    }
}
