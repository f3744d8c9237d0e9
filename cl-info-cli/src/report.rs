//! The report: in full, as a summary, as names, or as a profile.

use crate::machine::{PlatformView, Source};
use crate::output::{self, BAD, HEADING, LABEL, Outcome, TITLE, escape};
use cl_info::profile::no_device_hint;
use cl_info::{ErrorKind, Reading};
use std::io::{self, Write};
use std::process::ExitCode;

/// The few labels longer than this put their value on the next line.
const LABEL_WIDTH: usize = 42;
const VALUE_WIDTH: usize = 56;
const SUMMARY_VALUE_WIDTH: usize = 80;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Print names only
    #[arg(long, short, group = "form")]
    list: bool,
    /// Print one screen for each device
    #[arg(long, short, group = "form")]
    summary: bool,
    /// Print a profile, which `--profile`, `diff` and `replay` read
    #[arg(long, group = "form")]
    json: bool,
    /// Blank UUIDs, LUIDs and PCI addresses in the profile
    #[arg(long, requires = "json", conflicts_with_all = ["list", "summary"])]
    anonymize: bool,
}

impl Args {
    /// One of the flags that was given.
    pub fn given(&self) -> Option<&'static str> {
        let flags = [(self.list, "--list"), (self.summary, "--summary"), (self.json, "--json")];
        flags.into_iter().find(|flag| flag.0).map(|flag| flag.1)
    }
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    if args.json {
        let profile = source.as_profile()?;
        if source.profile.is_none() {
            let empty =
                profile.platforms().iter().filter(|it| it.devices().is_ok_and(<[_]>::is_empty));
            empty.filter_map(|platform| no_device_hint(platform)).for_each(output::note);
        }
        output::write_json(
            out,
            &if args.anonymize { profile.anonymized() } else { profile }.to_json(),
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let machine = if args.list { source.open_briefly(None) } else { source.open() }?;
    let platforms = machine.platforms();
    if platforms.is_empty() {
        writeln!(out, "No platforms")?;
    }
    platforms.iter().try_for_each(|platform| write_platform(args, platform, out))?;
    Ok(ExitCode::SUCCESS)
}

fn write_platform(args: &Args, platform: &PlatformView<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{TITLE}Platform {}{TITLE:#}  {}",
        platform.index,
        output::name(platform.info.name())
    )?;
    if args.summary {
        write_summary(platform.info.summary().readings(), out)?;
    } else if !args.list {
        write_groups(platform.info.readings(), out)?;
    }
    let indent = if args.list { "  " } else { "" };
    let devices = match &platform.devices {
        Ok(devices) if devices.is_empty() => {
            writeln!(out, "  No devices")?;
            return no_device_hint(platform.info).map_or(Ok(()), |hint| writeln!(out, "  {hint}"));
        }
        Ok(devices) => devices,
        Err(error) => {
            return writeln!(
                out,
                "  {BAD}Its devices cannot be listed:{BAD:#} {}",
                escape(&error.to_string())
            );
        }
    };
    for device in devices {
        writeln!(
            out,
            "{indent}{TITLE}Device {}{TITLE:#}  {}",
            device.place,
            output::name(device.info.name())
        )?;
        if args.summary {
            write_summary(device.info.summary().readings(), out)?;
        } else if !args.list {
            write_groups(device.info.readings(), out)?;
        }
    }
    Ok(())
}

fn write_summary(readings: &[Reading], out: &mut dyn Write) -> io::Result<()> {
    let width = readings.iter().map(|reading| reading.label().len()).max().unwrap_or(0);
    for reading in readings {
        write_row(reading, "  ", width, &wrapped(reading.items(), SUMMARY_VALUE_WIDTH), out)?;
    }
    writeln!(out)
}

fn write_groups(readings: impl Iterator<Item = Reading>, out: &mut dyn Write) -> io::Result<()> {
    let absent = |error: &cl_info::Error| {
        matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::NotRecorded)
    };
    let mut group = "";
    for reading in readings.filter(|reading| !reading.value.as_ref().is_err_and(absent)) {
        if reading.param.group() != group {
            group = reading.param.group();
            writeln!(out, "  {HEADING}{group}{HEADING:#}")?;
        }
        // Names are easier to find one to a line, but a driver may list thousands of numbers.
        let items = reading.items();
        let is_short = items.iter().map(|item| item.len() + 2).sum::<usize>() <= VALUE_WIDTH;
        let are_numbers = items.iter().all(|item| item.bytes().all(|byte| byte.is_ascii_digit()));
        let lines = if is_short || are_numbers { wrapped(items, VALUE_WIDTH) } else { items };
        write_row(&reading, "    ", LABEL_WIDTH, &lines, out)?;
    }
    writeln!(out)
}

fn write_row(
    reading: &Reading,
    indent: &str,
    width: usize,
    lines: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut label = reading.label();
    if label.len() > width {
        writeln!(out, "{indent}{LABEL}{}{LABEL:#}", std::mem::take(&mut label))?;
    }
    let failed = reading
        .value
        .as_ref()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::Driver | ErrorKind::BadAnswer));
    let style = if failed { BAD } else { anstyle::Style::new() };
    lines.iter().try_for_each(|line| {
        writeln!(
            out,
            "{indent}{LABEL}{:width$}{LABEL:#}  {style}{line}{style:#}",
            std::mem::take(&mut label)
        )
    })
}

fn wrapped(items: Vec<String>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < width => line.extend([", ", &item]),
            Some(line) => {
                line.push(',');
                lines.push(item);
            }
            None => lines.push(item),
        }
    }
    lines
}
