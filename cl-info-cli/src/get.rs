//! `cl-info get`

use crate::machine::Source;
use crate::output::{Failure, Outcome, escape};
use cl_info::spec::{self, Family, Param, device, platform};
use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A platform or device parameter: CL_DEVICE_NAME, `name` or `platform_name`, in any case.
    /// The first device answers, or the first that --device picks
    name: String,
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    let param = find(&args.name).map_err(Failure::Usage)?;
    let machine = source.open_briefly(Some(param))?;
    let value = match (param.family(), machine.devices()) {
        ("device", devices) => devices?[0].info.value(param)?,
        (_, Ok(devices)) => devices[0].info.platform_info().value(param)?,
        (_, Err(no_device)) => machine.platforms().first().ok_or(no_device)?.info.value(param)?,
    };
    writeln!(out, "{}", escape(&value.to_string()))?;
    Ok(ExitCode::SUCCESS)
}

/// Each way to write a parameter's name, with the C name that it stands for. Devices come first.
fn spellings() -> impl Iterator<Item = (&'static str, &'static str, &'static Param)> + Clone {
    let params = device::Family::PARAMS.iter().chain(platform::Family::PARAMS);
    params.flat_map(|param| {
        let names = std::iter::once(param.name()).chain(param.aliases().iter().copied());
        names.flat_map(move |name| {
            let prefixes = ["", "CL_", "CL_DEVICE_", "CL_PLATFORM_"].into_iter();
            prefixes.filter_map(move |prefix| Some((name.strip_prefix(prefix)?, name, param)))
        })
    })
}

fn find(given: &str) -> Result<&'static Param, String> {
    let wanted = given.trim().replace([' ', '-'], "_").to_ascii_uppercase();
    if let Some((_, _, param)) =
        spellings().find(|spelling| spelling.0.eq_ignore_ascii_case(&wanted))
    {
        return Ok(param);
    }
    if let Some(other) = spec::params().find(|param| param.is_named(&wanted)) {
        return Err(format!(
            "{wanted} is a {} parameter; `get` reads platforms and devices",
            other.family()
        ));
    }
    let nearest = cl_core::nearest(&wanted, spellings().map(|spelling| spelling.0));
    let meant = spellings().find(|spelling| match nearest {
        Some(nearest) => spelling.0 == nearest,
        None => wanted.len() > 2 && spelling.0.contains(&wanted),
    });
    Err(match meant {
        Some((_, name, _)) => format!("unknown parameter {given:?}; did you mean {name}?"),
        None => format!("unknown parameter {given:?}; `cl-info params` lists them all"),
    })
}
