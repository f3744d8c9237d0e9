//! `cl-info diff`

use crate::check::{Places, counted, open, place_json, verdict};
use crate::machine::Source;
use crate::output::{self, BAD, Failure, HEADING, LABEL, Outcome, TITLE, escape};
use cl_info::ErrorKind;
use cl_info::profile::{Comparison, Difference};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A profile or a clinfo report, or `-` for standard input
    a: Option<PathBuf>,
    /// Another [default: this machine, or the one that `--profile` names]
    b: Option<PathBuf>,
    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    let paths: Vec<&Path> =
        [&args.a, &args.b, &source.profile].into_iter().filter_map(Option::as_deref).collect();
    if !(1..=2).contains(&paths.len()) {
        let usage = "name two profiles or reports, or one to compare with this machine";
        return Err(Failure::Usage(usage.to_owned()));
    }
    let paths = [paths.first().copied(), paths.get(1).copied()];
    let names = paths.map(|path| path.map_or("this machine".into(), Path::to_string_lossy));
    let whole = [open(paths[0], source)?, open(paths[1], source)?];

    // A name picks a device on one machine, and is rarely found on the other.
    let [a, b] = match whole.each_ref().map(|side| side.select(source.device.as_ref())) {
        [Err(error), Err(_)] => return Err(Failure::Failed(format!("{}: {error}", names[0]))),
        [a, b] => [(a, 0), (b, 1)].map(|(selected, side)| {
            selected.unwrap_or_else(|_| {
                output::warn(format_args!(
                    "{}: --device matches nothing, so every device counts",
                    names[side]
                ));
                whole[side].answered()
            })
        }),
    };
    let mut comparisons = a.diff(&b);
    let places = whole.each_ref().map(|profile| Places::new(profile, source.device.as_ref()));
    for comparison in &mut comparisons {
        comparison.a.iter_mut().for_each(|place| places[0].restore(place));
        comparison.b.iter_mut().for_each(|place| places[1].restore(place));
    }

    let differs = comparisons.iter().any(Comparison::differs);
    let written = if args.json {
        let comparisons: Vec<_> = comparisons.iter().map(to_json).collect();
        output::json(
            out,
            &json!({"a": names[0], "b": names[1], "differs": differs, "comparisons": comparisons}),
        )
    } else {
        writeln!(out, "{HEADING}A: {}\nB: {}{HEADING:#}", escape(&names[0]), escape(&names[1]))
            .and_then(|()| write_text(&comparisons, out))
    };
    verdict(differs, written)
}

fn to_json(comparison: &Comparison) -> Value {
    let list = |all: &[Difference]| -> Vec<Value> {
        all.iter().filter_map(|one| serde_json::from_str(&one.to_json()).ok()).collect()
    };
    json!({
        "a": comparison.a.as_ref().map(place_json),
        "b": comparison.b.as_ref().map(place_json),
        "differences": list(&comparison.differences),
        "not_recorded": list(&comparison.not_recorded),
    })
}

fn write_text(comparisons: &[Comparison], out: &mut dyn Write) -> io::Result<()> {
    let mut count = 0;
    for comparison in comparisons.iter().filter(|one| one.differs() || !one.not_recorded.is_empty())
    {
        match (&comparison.a, &comparison.b) {
            (Some(a), Some(b)) => writeln!(out, "\n{TITLE}A: {a}\nB: {b}{TITLE:#}")?,
            (Some(a), None) => writeln!(out, "\n{BAD}Only in A:{BAD:#} {a}")?,
            (None, Some(b)) => writeln!(out, "\n{BAD}Only in B:{BAD:#} {b}")?,
            (None, None) => {}
        }
        count += comparison.differences.len().max(comparison.differs().into());
        comparison.differences.iter().try_for_each(|one| write_difference(one, out))?;
        for (side, is_a) in [("A", true), ("B", false)] {
            let lacks = |one: &&Difference| {
                one.a.value.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotRecorded)
                    == is_a
            };
            let names: Vec<_> = comparison
                .not_recorded
                .iter()
                .filter(lacks)
                .map(|one| one.param().name())
                .collect();
            if !names.is_empty() {
                writeln!(out, "  {HEADING}Not recorded in {side}, so not compared{HEADING:#}")?;
                names.chunks(2).try_for_each(|line| writeln!(out, "    {}", line.join(", ")))?;
            }
        }
    }
    writeln!(out, "\n{}", counted(count, "difference"))
}

fn write_difference(difference: &Difference, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "  {LABEL}{}{LABEL:#}", difference.param().name())?;
    if difference.added.is_empty() && difference.removed.is_empty() {
        return writeln!(out, "    A: {}\n    B: {}", brief(&difference.a), brief(&difference.b));
    }
    difference.removed.iter().try_for_each(|item| writeln!(out, "    - {}", escape(item)))?;
    difference.added.iter().try_for_each(|item| writeln!(out, "    + {}", escape(item)))
}

/// A long list that the other side lacks altogether would bury the rest.
fn brief(reading: &cl_info::Reading) -> String {
    const SHOWN: usize = 12;
    let mut items = reading.items();
    if items.len() > SHOWN {
        let more = items.split_off(SHOWN).len();
        items.push(format!("and {more} more"));
    }
    items.join(", ")
}
