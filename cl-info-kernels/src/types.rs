//! The module's structs, unions, enums and typedefs.

use crate::docs;
use crate::model::{Model, number};
use crate::names::{Names, bare};
use cl_source::{Field, Kind, Layout, Record, Scalar};

/// With `is_broken`, what has no Rust type still gets its name, so that no second error follows.
pub(crate) fn items(model: &mut Model<'_>, is_broken: bool) -> String {
    let mut items = enums(model);
    for (index, record) in model.source.records.iter().enumerate() {
        let name = &model.record_names[index];
        items += &match record.layout.filter(|_| model.shapes[index].is_some()) {
            Some(layout) if record.is_union => union(model, record, name, layout),
            Some(layout) => structure(model, record, name, layout),
            None if is_broken => format!("#[doc(hidden)] pub type {name} = Kernels;"),
            None => continue,
        };
    }
    items + &aliases(model)
}

fn enums(model: &mut Model<'_>) -> String {
    let (source, mut items) = (model.source, String::new());
    for (found, name) in source.enums.iter().zip(&model.enum_names) {
        let fits_int = found.enumerators.iter().all(|it| i32::try_from(it.value).is_ok());
        let unnamed = number(if fits_int { Scalar::Int } else { found.scalar });
        if let Some(name) = name {
            let ours = format!("An enum of {}.", docs::text(&model.at(found.place)));
            let doc = docs::attribute(source.comment_above(found.place), &ours);
            items += &format!("{doc} pub type {name} = {};", number(found.scalar));
        }
        for enumerator in &found.enumerators {
            let (constant, value) = (model.constants.take(&enumerator.name), enumerator.value);
            let doc = docs::attribute(
                source.comment_beside(enumerator.place),
                &format!("It is {value}."),
            );
            let ty = name.as_deref().unwrap_or(unnamed);
            items += &format!("{doc} pub const {constant}: {ty} = {value}_i128 as {ty};");
        }
    }
    items
}

/// A typedef whose name is taken is left out, as `typedef uint u32;` must be.
fn aliases(model: &mut Model<'_>) -> String {
    let mut items = String::new();
    for (name, ty) in model.source.typedefs() {
        let is_own_name = match ty.kind {
            Kind::Record(index) => model.source.records[index].name == name,
            Kind::Enum(index) => model.source.enums[index].name() == Some(name),
            _ => false,
        };
        let is_data = model.shape(ty).is_some() && !matches!(ty.kind, Kind::Pointer(_));
        if is_data && !is_own_name && !model.types.has(name) {
            let doc = docs::attribute(None, &format!("`{}`.", model.source.spell(ty)));
            items += &format!("{doc} pub type {} = {};", model.types.take(name), model.stored(ty));
        }
    }
    items
}

/// A field's name in Rust, and its documentation.
fn member(model: &Model<'_>, names: &mut Names, field: &Field, index: usize) -> (String, String) {
    let wanted =
        if field.name.is_empty() { format!("unnamed_{index}") } else { field.name.clone() };
    let ours = format!("`{}` at byte {}.", model.source.spell(&field.ty), field.offset);
    (names.take(&wanted), docs::attribute(model.source.comment_beside(field.place), &ours))
}

/// What structs and unions have alike. `shown` are the calls that `Debug` makes.
fn declaration(model: &Model<'_>, record: &Record, name: &str, parts: [&str; 3]) -> String {
    let ([repr, fields, shown], size) = (parts, record.layout.map_or(0, |layout| layout.size));
    let ours = format!("From {}. It has {size} bytes.", docs::text(&model.at(record.place)));
    let (doc, plain) =
        (docs::attribute(model.source.comment_above(record.place), &ours), bare(name));
    // Every field is `Pod`, and their sizes add up to the size that is asserted.
    format!(
        "{doc} #[repr(C, {repr})]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq)]
        pub struct {name} {{ {fields} }}
        const _: [(); {size}] = [(); ::core::mem::size_of::<{name}>()];
        unsafe impl __cl::Zeroable for {name} {{}}
        unsafe impl __cl::Pod for {name} {{}}
        impl ::core::default::Default for {name} {{
            fn default() -> Self {{ <Self as __cl::Zeroable>::zeroed() }}
        }}
        impl ::core::fmt::Debug for {name} {{
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
                __f.debug_struct({plain:?}){shown}.finish()
            }}
        }}"
    )
}

/// Whether `packed` alone gives Rust's struct this layout. Rust allows it neither beside `align`
/// nor around a struct that has that.
fn packs_in_rust(model: &Model<'_>, record: &Record, align: u64) -> bool {
    let is_placed = |field: &Field| {
        !matches!(field.ty.kind, Kind::Record(_))
            && field.offset.is_multiple_of(model.rust_align(field).min(align))
    };
    record.fields.iter().all(is_placed)
        && record.fields.iter().any(|field| model.rust_align(field) > align)
}

fn structure(model: &Model<'_>, record: &Record, name: &str, layout: Layout) -> String {
    let is_packed = packs_in_rust(model, record, layout.align);
    let (mut names, mut variables) = (Names::default(), Names::default());
    let members = record
        .fields
        .iter()
        .enumerate()
        .map(|(index, field)| member(model, &mut names, field, index));
    let members: Vec<(String, String)> = members.collect();
    let [mut fields, mut shown, mut parameters, mut values] = [const { String::new() }; 4];
    let next_offsets = record.fields.iter().skip(1).map(|field| field.offset).chain([layout.size]);
    for ((field, (own, doc)), next) in record.fields.iter().zip(members).zip(next_offsets) {
        let ((ty, size), align) = (model.value(&field.ty), model.rust_align(field));
        if size > 0 {
            let variable = variables.take_avoiding(&own, &model.constants);
            let (held, value) = match !is_packed
                && (align > layout.align || field.offset % align != 0)
            {
                true => (format!("__cl::Unaligned<{ty}>"), format!("__cl::Unaligned({variable})")),
                false => (ty.clone(), variable.clone()),
            };
            fields += &format!("{doc} pub {own}: {held},");
            shown += &format!(".field({:?}, &{{ self.{own} }})", bare(&own));
            parameters += &format!("{variable}: {ty},");
            values += &format!("{own}: {value},");
        }
        if let gap @ 1.. = next - field.offset - size {
            let padding = names.take(&format!("_padding_{}", field.offset + size));
            fields += &format!("#[doc(hidden)] pub {padding}: __cl::Padding<{gap}>,");
            values += &format!("{padding}: __cl::Padding::ZERO,");
        }
    }
    let repr = format!("{}({})", if is_packed { "packed" } else { "align" }, layout.align);
    format!(
        "{} impl {name} {{
            #[doc = \"One with these fields, and zeros between them.\"]
            pub const fn new({parameters}) -> Self {{ Self {{ {values} }} }}
        }}",
        declaration(model, record, name, [&repr, &fields, &shown]),
    )
}

/// A union is its bytes, with a pair of functions for each member.
fn union(model: &Model<'_>, record: &Record, name: &str, layout: Layout) -> String {
    let mut names = Names::default();
    let members = record
        .fields
        .iter()
        .enumerate()
        .map(|(index, field)| member(model, &mut names, field, index));
    let (members, mut functions): (Vec<_>, _) = (members.collect(), String::new());
    for (field, (own, doc)) in record.fields.iter().zip(members) {
        let (from, (ty, _)) = (names.take(&format!("from_{}", bare(&own))), model.value(&field.ty));
        functions += &format!(
            "{doc} pub fn {own}(&self) -> {ty} {{ __cl::member(self) }}
            #[doc = \"One that holds this member, with zeros behind it.\"]
            pub fn {from}(__value: {ty}) -> Self {{ __cl::holding(&__value) }}"
        );
    }
    let fields = format!("#[doc = \"What its members share.\"] pub bytes: [u8; {}]", layout.size);
    let parts = [&format!("align({})", layout.align), &fields, ".field(\"bytes\", &self.bytes)"];
    format!("{} impl {name} {{ {functions} }}", declaration(model, record, name, parts))
}
