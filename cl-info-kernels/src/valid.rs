//! What stops a file from becoming a module.

use crate::model::{MOST_DEPTH, Model, by_value};
use cl_source::{Kind, Space, Type};

/// The first mistake, with its file and line.
pub(crate) fn fault(model: &Model<'_>, path: &str) -> Option<String> {
    let source = model.source;
    if let Some(problem) = source.first_error() {
        let at = model.line(&problem.position.path, problem.position.line);
        let mut parameters = source
            .kernels
            .iter()
            .flat_map(|kernel| kernel.parameters.iter().map(move |parameter| (kernel, parameter)));
        let user = parameters.find(|(_, parameter)| {
            matches!(&parameter.ty.innermost().kind, Kind::Unknown(own) if **own == *problem)
        });
        let user =
            user.map(|(kernel, it)| format!("parameter `{}` of `{}`: ", it.name, kernel.name));
        return Some(format!("{at}: {}{}", user.unwrap_or_default(), problem.message));
    }
    for kernel in &source.kernels {
        if kernel.is_overloadable {
            let (at, name) = (model.at(kernel.place), &kernel.name);
            return Some(format!(
                "{at}: `{name}` is overloadable, so drivers know it by another name"
            ));
        }
        for parameter in &kernel.parameters {
            if let Some(reason) = refusal(model, &parameter.ty) {
                let (at, name) = (model.at(parameter.place), &parameter.name);
                return Some(format!("{at}: parameter `{name}` of `{}`: {reason}", kernel.name));
            }
        }
    }
    source.kernels.is_empty().then(|| format!("{path} defines no kernel with these definitions"))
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
    if let Kind::Record(index) = ty.innermost().kind {
        let record = &model.source.records[index];
        if record.tag.is_none() && record.typedef.is_none() {
            return Some("its struct needs a tag or a typedef of its own".into());
        } else if record.layout.is_none() {
            return Some(format!("`{}` is declared and never defined", record.name));
        } else if model.shapes[index].is_none() {
            return Some(format!(
                "`{}` nests structs past the limit of {MOST_DEPTH}, or has an array of what is \
                 smaller than its alignment",
                record.name
            ));
        }
    }
    match model.shape(data) {
        None => Some(format!("cl-info has nothing to pass for `{spelt}`")),
        Some(shape) if shape.has_no_fixed_size && ty.inner().is_none() => Some(
            "OpenCL C passes no `bool` or `size_t` by value, even in a struct: use `uchar`, `uint` or `ulong`".into(),
        ),
        Some(_) => None,
    }
}
