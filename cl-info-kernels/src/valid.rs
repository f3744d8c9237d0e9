//! What stops a file from becoming a module.

use crate::model::{MOST_DEPTH, Model, by_value};
use crate::parts::Parts;
use cl_source::{Flat, Kind, Space, Type};

/// The first mistake, with its file and line.
pub(crate) fn check(model: &Model<'_>) -> Result<(), String> {
    let source = model.source;
    if let Some(problem) = source.first_error() {
        let at = model.parts.place(&problem.position.path, problem.position.line);
        let mut parameters = source
            .kernels
            .iter()
            .flat_map(|kernel| kernel.parameters.iter().map(move |parameter| (kernel, parameter)));
        let user = parameters.find(|(_, parameter)| {
            matches!(&parameter.ty.innermost().kind, Kind::Unknown(own) if **own == *problem)
        });
        let user =
            user.map(|(kernel, it)| format!("parameter `{}` of `{}`: ", it.name, kernel.name));
        return Err(format!("{at}: {}{}", user.unwrap_or_default(), problem.message));
    }
    for kernel in &source.kernels {
        if kernel.is_overloadable {
            let (at, name) = (model.at(kernel.place), &kernel.name);
            return Err(format!(
                "{at}: `{name}` is overloadable, so drivers know it by another name"
            ));
        }
        for parameter in &kernel.parameters {
            if let Some(reason) = refusal(model, &parameter.ty) {
                let (at, name) = (model.at(parameter.place), &parameter.name);
                return Err(format!("{at}: parameter `{name}` of `{}`: {reason}", kernel.name));
            }
        }
    }
    match source.kernels.is_empty() {
        true => Err(format!("{} defines no kernel with these definitions", model.parts.title())),
        false => Ok(()),
    }
}

/// The types that `names` stand for. A struct's tag needs no `struct` before it.
pub(crate) fn named_types(
    model: &Model<'_>,
    names: &[String],
) -> Result<Vec<(String, Type)>, String> {
    let source = model.source;
    let find = |name: &String| {
        // All tags share one name space, so `struct` finds those of unions and enums too.
        let mut spellings = [name.clone(), format!("struct {name}")].into_iter();
        let found = spellings.find_map(|spelt| source.lookup(&spelt).map(|it| (spelt, it.ty)));
        let (spelt, ty) = found.ok_or_else(|| {
            format!(
                "`types` has `{name}`, which {} does not define at file scope",
                model.parts.title()
            )
        })?;
        if let Some(problem) = source.first_unknown(std::iter::once(&ty)) {
            let at = model.parts.place(&problem.position.path, problem.position.line);
            return Err(format!("{at}: in the type `{name}`: {}", problem.message));
        }
        let is_plain =
            matches!(ty.kind, Kind::Record(_) | Kind::Enum(_) | Kind::Scalar(_) | Kind::Vector(..));
        match record_refusal(model, &ty) {
            Some(reason) => Err(format!("`types` has `{name}`, but {reason}")),
            None if is_plain => Ok((spelt, ty)),
            None => Err(format!(
                "`types` has `{name}`, which is no struct, union, enum, number or vector"
            )),
        }
    };
    names.iter().map(find).collect()
}

/// Every header that is to be given at run time must have a place.
pub(crate) fn check_headers(parts: &Parts, flat: &Flat) -> Result<(), String> {
    match parts.deferred.iter().find(|name| flat.gaps.iter().all(|gap| gap.header != **name)) {
        Some(name) => {
            Err(format!("`headers` has {name:?}, but {} has no `#include {name:?}`", parts.title()))
        }
        None => Ok(()),
    }
}

/// Why no argument can be given for a parameter.
fn refusal(model: &Model<'_>, ty: &Type) -> Option<String> {
    let spelt = model.source.spell(ty);
    let data = match &ty.kind {
        Kind::Image(..) | Kind::Sampler | Kind::Opaque("queue_t") => return None,
        Kind::Pointer(to)
            if !matches!(
                by_value(to).space,
                Some(Space::Global | Space::Constant | Space::Local)
            ) =>
        {
            return Some(format!("`{spelt}` must point to `global`, `constant` or `local` memory"));
        }
        Kind::Pointer(to) if to.kind == Kind::Void => return None,
        Kind::Pointer(to) => to,
        _ => ty,
    };
    if let Some(reason) = record_refusal(model, ty) {
        return Some(reason);
    }
    match model.shape(data) {
        None => Some(format!("cl-info has nothing to pass for `{spelt}`")),
        Some(shape) if shape.has_no_fixed_size && ty.inner().is_none() => Some(
            "OpenCL C passes no `bool` or `size_t` by value, even in a struct: use `uchar`, `uint` or `ulong`".into(),
        ),
        Some(_) => None,
    }
}

/// Why the struct that `ty` ends in has no Rust type.
fn record_refusal(model: &Model<'_>, ty: &Type) -> Option<String> {
    let Kind::Record(index) = ty.innermost().kind else { return None };
    let record = &model.source.records[index];
    if record.tag.is_none() && record.typedef.is_none() {
        Some("its struct needs a tag or a typedef of its own".into())
    } else if record.layout.is_none() {
        Some(format!("`{}` is declared and never defined", record.name))
    } else if model.shapes[index].is_none() {
        Some(format!(
            "`{}` nests structs past the limit of {MOST_DEPTH}, or has an array of what is \
             smaller than its alignment",
            record.name
        ))
    } else {
        None
    }
}
