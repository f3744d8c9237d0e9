//! `cl-info kernels`

use crate::machine;
use crate::output::{self, Failure, HEADING, LABEL, Outcome, escape};
use cl_check::{Build, Input, Plan, Target};
use cl_source::{Definition, Disk, Enum, Kernel, Kind, Options, Reader, Record, Source, limits};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The OpenCL C source, or `-` for standard input
    file: PathBuf,
    /// Define a macro, which may have parameters
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Remove a macro that devices are taken to have, such as `cl_khr_fp64`
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Build options, as a program gives them to the driver
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, default_value = "")]
    options: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the source with its checks, as a typical device gets it
    #[arg(long, conflicts_with = "json")]
    rewritten: bool,
    /// With --rewritten, leave out the checks that a test at the launch can replace
    #[arg(long, requires = "rewritten")]
    proven: bool,
}

pub fn run(args: &Args, machine: &machine::Source, out: &mut dyn Write) -> Outcome {
    if machine.device.is_some() || machine.profile.is_some() {
        let message =
            "--device and --profile do not apply here: give a device's macros with -D and -U";
        return Err(Failure::Usage(message.into()));
    }
    let mut options = Options::parse(&args.options).map_err(Failure::Usage)?;
    options.definitions.extend(args.define.iter().map(|text| Definition::new(text)));
    options.definitions.extend(args.undefine.iter().map(|name| Definition::removing(name)));
    options.include_folders.extend(args.include.iter().cloned());
    let path = Some(args.file.as_path()).filter(|path| *path != Path::new("-"));
    let text = read(path).map_err(|error| {
        Failure::Failed(format!("cannot read {}: {error}", args.file.display()))
    })?;
    let source = Reader::new(&options).read(path, &text, &mut Disk);
    if let Some(problem) = source.first_error() {
        return Err(Failure::Failed(problem.to_string()));
    }
    for problem in &source.problems {
        output::warn(format_args!("{problem}, so this declaration is passed over"));
    }
    let input = Input { path, text: &text, options: &options };
    if args.rewritten {
        let build = if args.proven { Build::Proven } else { Build::Complete };
        return print_rewritten(&input.check(&Target::default(), &mut Disk).plan, build, out);
    }
    let listing = Listing::new(&source, input.foresee(&mut Disk));
    if args.json { output::json(out, &listing.json()) } else { listing.print(out) }?;
    Ok(ExitCode::SUCCESS)
}

fn print_rewritten(plan: &Plan, build: Build, out: &mut dyn Write) -> Outcome {
    if let Some(why) = &plan.failure {
        return Err(Failure::Failed(why.clone()));
    }
    for (name, why) in &plan.refused {
        output::warn(format_args!("{why}, so the kernel `{name}` is left out"));
    }
    out.write_all(plan.sources[build as usize].as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// Reads one byte past the limit at most, which the reader then refuses.
fn read(path: Option<&Path>) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> = match path {
        Some(path) => Box::new(std::fs::File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let mut text = Vec::new();
    input.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut text)?;
    Ok(text)
}

/// The kernels, and the types that their parameters reach.
struct Listing<'a> {
    source: &'a Source,
    records: Vec<&'a Record>,
    enums: Vec<&'a Enum>,
    plan: Plan,
}

impl<'a> Listing<'a> {
    fn new(source: &'a Source, plan: Plan) -> Self {
        let reached = source.records_reached(source.parameter_types()).into_iter();
        // A struct that is only declared has nothing to list.
        let records = reached.map(|index| &source.records[index]).filter(|it| it.layout.is_some());
        let records: Vec<&Record> = records.collect();
        let fields = records.iter().flat_map(|record| &record.fields).map(|field| &field.ty);
        let enums =
            source.parameter_types().chain(fields).filter_map(|ty| match ty.innermost().kind {
                Kind::Enum(index) => Some(index),
                _ => None,
            });
        let enums = BTreeSet::from_iter(enums).into_iter().map(|index| &source.enums[index]);
        let enums = enums.filter(|found| found.name().is_some()).collect();
        Self { source, records, enums, plan }
    }

    /// The macros that devices set in their own ways, if anything listed rests on one.
    fn assumed(&self) -> Vec<(&str, bool)> {
        let is_sure = self.source.kernels.iter().all(|kernel| kernel.is_sure)
            && self.records.iter().all(|record| record.is_sure)
            && self.enums.iter().all(|found| found.is_sure);
        let assumed = self.source.assumptions.iter().filter(|it| it.may_differ && !is_sure);
        assumed.map(|it| (it.name.as_str(), it.is_defined)).collect()
    }

    fn json(&self) -> Value {
        let kernels = self.source.kernels.iter().map(|kernel| self.kernel_json(kernel));
        let structs = self.records.iter().map(|record| self.record_json(record));
        let enums = self.enums.iter().map(|found| {
            let values = found.enumerators.iter().map(|it| {
                json!({"name": it.name, "value": serde_json::Number::from_i128(it.value)})
            });
            json!({"name": found.name(), "type": found.scalar.name(), "values": Value::from_iter(values)})
        });
        let assumed = self.assumed().into_iter();
        let assumed =
            assumed.map(|(name, is_defined)| json!({"name": name, "defined": is_defined}));
        json!({
            "kernels": Value::from_iter(kernels),
            "structs": Value::from_iter(structs),
            "enums": Value::from_iter(enums),
            "assumed": Value::from_iter(assumed),
        })
    }

    fn kernel_json(&self, kernel: &Kernel) -> Value {
        let parameters = kernel.parameters.iter();
        let parameters =
            parameters.map(|it| json!({"name": it.name, "type": self.source.spell(&it.ty)}));
        let (parameters, verdict) = (Value::from_iter(parameters), self.plan.verdict(&kernel.name));
        let mut json =
            json!({"name": kernel.name, "parameters": parameters, "checked": verdict.is_ok()});
        if let Err(why) = verdict {
            json["why"] = why.into();
        }
        json
    }

    fn record_json(&self, record: &Record) -> Value {
        let fields = record.fields.iter().map(|field| {
            json!({"name": field.name, "type": self.source.spell(&field.ty), "offset": field.offset})
        });
        let ((size, align), fields) = (size_and_align(record), Value::from_iter(fields));
        let mut json = json!({"name": record.name, "size": size, "align": align, "fields": fields});
        if record.is_union {
            json["union"] = true.into();
        }
        json
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let spell = |ty| escape(&self.source.spell(ty)).into_owned();
        if self.source.kernels.is_empty() {
            writeln!(out, "no kernels")?;
        }
        for kernel in &self.source.kernels {
            let verdict = match self.plan.verdict(&kernel.name) {
                Ok(_) => "checked".into(),
                Err(why) => format!("not checked: {}", escape(why)),
            };
            writeln!(out, "kernel {HEADING}{}{HEADING:#}: {verdict}", escape(&kernel.name))?;
            for parameter in &kernel.parameters {
                let name = escape(&parameter.name);
                writeln!(out, "  {} {LABEL}{name}{LABEL:#}", spell(&parameter.ty))?;
            }
        }
        for record in &self.records {
            let (keyword, name) =
                (if record.is_union { "union" } else { "struct" }, escape(&record.name));
            let (size, align) = size_and_align(record);
            writeln!(out, "\n{keyword} {HEADING}{name}{HEADING:#}: size {size}, align {align}")?;
            for field in &record.fields {
                let (offset, name) = (field.offset, escape(&field.name));
                writeln!(out, "  {offset:>6}  {} {LABEL}{name}{LABEL:#}", spell(&field.ty))?;
            }
        }
        for found in &self.enums {
            let name = escape(found.name().unwrap_or_default());
            writeln!(out, "\nenum {HEADING}{name}{HEADING:#}: {}", found.scalar.name())?;
            for enumerator in &found.enumerators {
                writeln!(
                    out,
                    "  {LABEL}{}{LABEL:#} = {}",
                    escape(&enumerator.name),
                    enumerator.value
                )?;
            }
        }
        let assumed = self.assumed().into_iter().map(|(name, is_defined)| {
            format!("{} {}", if is_defined { "has" } else { "lacks" }, escape(name))
        });
        match assumed.collect::<Vec<_>>().join(", ").as_str() {
            "" => Ok(()),
            list => writeln!(out, "\nThis is for a device that {list}. Use -D and -U for another."),
        }
    }
}

fn size_and_align(record: &Record) -> (u64, u64) {
    record.layout.map_or((0, 1), |own| (own.size, record.typedef_align.unwrap_or(own.align)))
}
