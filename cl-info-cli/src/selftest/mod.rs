//! `cl-info selftest`
//!
//! The checks are in the crate `cl-selftest`. Each runs in a child, since it may crash or hang.

mod attempt;
mod check;
pub mod child;
mod launcher;
mod mend;
mod progress;
mod record;
mod report;

use crate::machine::{self, DeviceView, Machine, Source};
use crate::output::{self, Failure, Outcome};
use check::Check;
use cl_info::environment;
use clap::builder::PossibleValuesParser;
use launcher::{Launcher, Workaround};
use progress::Progress;
use record::Record;
use report::Report;
use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How many checks run at once, at most. Each has a context, which takes some of a GPU's memory.
const MOST_AT_ONCE: usize = 4;
/// The search for what mends the model may take so many times as long as `--limit`.
const LIMITS_IN_A_SEARCH: u32 = 6;

#[derive(clap::Args)]
pub struct Args {
    /// Run only these checks: `model`, `model-on-threads`, `model-on-sub-devices` or a workaround's name
    #[arg(
        value_name = "CHECK",
        value_parser = PossibleValuesParser::new(Check::all().map(Check::name)),
        hide_possible_values = true
    )]
    checks: Vec<String>,
    /// Print JSON, to attach to a bug report
    #[arg(long)]
    json: bool,
    /// How long a check may make no progress before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = machine::seconds)]
    limit: Duration,
}

/// Of the selected devices, the one that an environment would pick.
fn best_device(machine: &Machine) -> Result<DeviceView<'_>, Failure> {
    let mut devices = machine.devices()?;
    let best = environment::best_device(&Vec::from_iter(devices.iter().map(|device| device.info)));
    Ok(devices.swap_remove(best.value.unwrap_or(0)))
}

/// Its children load no driver that proved broken.
fn launcher_for(machine: &Machine, device: &DeviceView<'_>, limit: Duration) -> Launcher {
    let (platform, index) = device.indices;
    let (variables, platform) =
        machine.survey.apart.get(platform).cloned().unwrap_or((Vec::new(), platform));
    Launcher::new(format!("{platform}:{index}"), variables, limit)
}

/// Gives a record for each check, in their order.
fn run_checks(
    checks: &[Check],
    workarounds: &[Workaround],
    launcher: &Launcher,
    progress: &Progress,
) -> Result<Vec<Record>, Failure> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut made = Vec::new();
        // From the end, where the longest are.
        while let Some(index) = checks.len().checked_sub(next.fetch_add(1, Relaxed) + 1) {
            let record = Record::make(checks[index], workarounds, launcher)?;
            progress.advance(format_args!(
                "{}: {}",
                record.check.name(),
                record.usual.ending.word()
            ));
            made.push((index, record));
        }
        Ok::<_, Failure>(made)
    };
    let count = std::thread::available_parallelism().map_or(1, |it| it.get().min(MOST_AT_ONCE));
    let mut records = Vec::new();
    std::thread::scope(|scope| {
        for thread in Vec::from_iter((0..count).map(|_| scope.spawn(work))) {
            records.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, Failure>(())
    })?;
    records.sort_by_key(|(index, _)| *index);
    Ok(records.into_iter().map(|(_, record)| record).collect())
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    source.refuse_profile("the checks need a driver")?;
    let began = Instant::now();
    let selector = match &source.device {
        None => environment::device_override()?,
        given => given.clone(),
    };
    let machine = source.with(selector, None).open()?;
    let device = &best_device(&machine)?;
    let launcher = launcher_for(&machine, device, args.limit);
    let workarounds = &launcher.workarounds()?;

    let is_wanted =
        |check: &Check| args.checks.is_empty() || args.checks.iter().any(|it| it == check.name());
    let checks = Vec::from_iter(Check::all().filter(is_wanted));
    let progress = Progress::new(checks.len());
    progress.show(format_args!("testing {} {}", device.place, output::name(device.info.name())));
    let mut records = run_checks(&checks, workarounds, &launcher, &progress)?;
    let longest_search = args.limit.saturating_mul(LIMITS_IN_A_SEARCH);
    let switches = mend::mend(&mut records, workarounds, longest_search, &|check, switches| {
        progress.show(format_args!("looking for a workaround: {}", check.name()));
        Ok(launcher.run(check, switches, None)?.ending)
    })?;
    drop(progress);

    let mends_any = records.iter().any(|record| record.is_mended);
    let report = Report {
        device,
        workarounds,
        records: &records,
        given: &launcher.given,
        mend: mends_any.then(|| launcher.quirks_with(&switches)),
        time: began.elapsed(),
    };
    if args.json {
        output::json(out, &report.to_json())?;
    } else {
        report.write_text(out)?;
    }
    Ok(if report.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
