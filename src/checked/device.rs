//! Checking a source as a device's own compiler would see it.

use crate::program::unit::Unit;
use crate::quirks::compiler;
use crate::{Buffer, Context, Device, Error, ErrorKind, Program, Queue, Result};
use cl_check::{Checked, Input, Plan, Target};
use cl_source::{Definition, Disk};

/// A macro's answer can open a branch that asks for others.
const MOST_ROUNDS: usize = 8;
/// Of one macro's value.
const MOST_BYTES: usize = 256;

pub(super) fn allows_proofs(context: &Context) -> bool {
    compiler::keeps_loop_exits(context.driver())
}

/// One plan serves all of `devices`, so they must agree on what the source says.
pub(super) fn check(input: &Input<'_>, context: &Context, devices: &[Device]) -> Result<Checked> {
    let mut all = devices.iter().map(|device| check_for(input, context, device));
    let mut first = all.next().unwrap_or_else(|| Err(Error::invalid("there is no device")))?;
    for other in all {
        if other?.plan != first.plan {
            let why =
                "the context's devices see different sources: build on a `ProgramCache` for each";
            first.plan = Plan { failure: Some(why.into()), ..Plan::default() };
        }
    }
    Ok(first)
}

fn check_for(input: &Input<'_>, context: &Context, device: &Device) -> Result<Checked> {
    let has = |name: &str| device.extensions().is_ok_and(|all| all.contains(name));
    let listed = ["cl_khr_fp16", "cl_khr_fp64"].into_iter().filter(|name| has(name));
    let mut target = Target {
        address_bits: device.kernel_address_bits(),
        has_long: has("cles_khr_int64")
            || !device.profile().is_ok_and(|it| it == "EMBEDDED_PROFILE"),
        has_double: has("cl_khr_fp64") || has("cl_amd_fp64"),
        macros: listed.map(Definition::new).collect(),
        has_pending_macros: false,
        allows_proofs: allows_proofs(context),
    };
    for _ in 0..MOST_ROUNDS {
        let checked = input.check(&target, &mut Disk);
        if checked.guesses.is_empty() {
            return Ok(checked);
        }
        let names = Vec::from_iter(checked.guesses.iter().map(|(name, _)| name.as_str()));
        // The version of the language decides which macros there are.
        let language = input.options.words.iter().rfind(|word| word.starts_with("-cl-std="));
        let answers = macros(context, device, language.map_or("", String::as_str), &names);
        let answers =
            answers.map_err(|error| error.context("asking the compiler for its macros"))?;
        if answers
            .iter()
            .zip(&checked.guesses)
            .all(|(answer, guess)| answer.value.is_none() && !guess.1)
        {
            return Ok(checked);
        }
        target.macros.extend(answers);
    }
    Err(Error::unsupported(
        "the source's conditions on the compiler's macros nest too deeply to check it",
    ))
}

/// OpenCL has no query for a compiler's macros, so a kernel spells them out.
fn macros(
    context: &Context,
    device: &Device,
    options: &str,
    names: &[&str],
) -> Result<Vec<Definition>> {
    let lines = names
        .iter()
        .map(|name| format!("#ifdef {name}\n\"=\" CL_INFO_VALUE({name})\n#endif\n\"\\n\"\n"));
    let source = format!(
        "#define CL_INFO_TEXT(x) #x\n#define CL_INFO_VALUE(x) CL_INFO_TEXT(x)\nconstant char text[] =\n{};
        kernel void macros(global char* out) {{
            size_t i = get_global_id(0);
            out[i] = i < sizeof(text) ? text[i] : 0;
        }}",
        String::from_iter(lines)
    );
    let program = Program::from_units(
        context,
        std::slice::from_ref(device),
        &Unit::alone(&source, options)?,
    )?;
    let (queue, out) = (
        Queue::builder(context, device).build()?,
        Buffer::<i8>::zeros(context, names.len() * MOST_BYTES)?,
    );
    // SAFETY: there is one work-item for each element.
    unsafe { program.kernel("macros")?.launch(&queue, out.len(), (&out,)) }?;
    let bytes = out.to_vec(&queue)?;
    let text = String::from_utf8_lossy(bytemuck::cast_slice(&bytes));
    if text.matches('\n').count() != names.len() {
        return Err(Error::new(ErrorKind::BadAnswer, "their values are cut short"));
    }
    let definition = |(name, line): (&&str, &str)| match line.strip_prefix('=') {
        None => Definition::removing(name),
        // A driver may rename a built-in function. The checked source must keep the usual name.
        Some(value) if value.contains(*name) => Definition::new(&format!("{name}={name}")),
        Some(value) => Definition::new(&format!("{name}={value}")),
    };
    Ok(names.iter().zip(text.lines()).map(definition).collect())
}
