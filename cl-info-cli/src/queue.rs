//! `cl-info queue`

use crate::machine::{DeviceView, Machine, Source};
use crate::output::{self, Failure, LABEL, Outcome};
use cl_info::{Context, Device, Preferred, Priority, Queue, Setting, Throttle};
use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Have events carry time stamps
    #[arg(long)]
    profiling: bool,
    /// Let commands run in any order
    #[arg(long)]
    out_of_order: bool,
    /// How the queue ranks against others
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    priority: Option<Level>,
    /// How much energy its work may use
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    throttle: Option<Level>,
    /// Drop the settings that the device lacks or refuses, instead of failing
    #[arg(long)]
    prefer: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    High,
    #[value(alias = "med")]
    Medium,
    Low,
}

impl Args {
    fn setting<T>(&self, value: T) -> Setting<T> {
        if self.prefer { Preferred(value).into() } else { value.into() }
    }
}

/// The device in this process, which loads no driver that proved broken.
fn live(machine: &Machine, device: &DeviceView<'_>) -> Result<Device, Failure> {
    let (mut platform, index) = device.indices;
    if let Some((variables, place)) = machine.survey.apart.get(platform) {
        // SAFETY: no driver has started, and our other threads only read pipes.
        variables.iter().for_each(|(name, value)| unsafe { std::env::set_var(name, value) });
        platform = *place;
    }
    Ok(format!("{platform}:{index}").parse::<cl_info::Selector>()?.devices()?.swap_remove(0))
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    const NEEDS_DRIVER: &str = "a queue needs a driver; try `cl-info replay FILE -- cl-info queue`";
    source.refuse_profile(NEEDS_DRIVER)?;
    let machine = source.open_briefly(None)?;
    let first = machine.devices()?.swap_remove(0);
    let device = &live(&machine, &first)?;

    let context = Context::new(device)?;
    let mut builder = Queue::builder(&context, device)
        .profiling(args.setting(args.profiling))
        .out_of_order(args.setting(args.out_of_order));
    if let Some(level) = args.priority {
        builder = builder.priority(
            args.setting([Priority::High, Priority::Medium, Priority::Low][level as usize]),
        );
    }
    if let Some(level) = args.throttle {
        builder = builder.throttle(
            args.setting([Throttle::High, Throttle::Medium, Throttle::Low][level as usize]),
        );
    }
    let queue = builder.build()?;

    let words: Vec<String> =
        queue.granted().as_slice().iter().map(|word| format!("{word:#x}")).collect();
    let mut row = |label: &str, value: &str| writeln!(out, "{LABEL}{label:8}{LABEL:#}{value}");
    row("Device", &format!("{} {}", first.place, output::name(device.name())))?;
    row("Call", queue.created_by().unwrap_or_default())?;
    row("List", &queue.granted().to_string())?;
    row("Words", &format!("[{}]", words.join(", ")))?;
    queue.dropped().iter().try_for_each(|reason| row("Dropped", &reason.to_string()))?;
    Ok(ExitCode::SUCCESS)
}
