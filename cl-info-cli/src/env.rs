//! `cl-info env`

use crate::drivers::Job;
use crate::machine::{DeviceView, Source};
use crate::output::{self, LABEL, Outcome, TITLE, escape};
use cl_info::environment::{self, Choice, Choices, Precision, Storage};
use serde_json::{Value, json};
use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON: for each device, every choice as a value and a reason
    #[arg(long)]
    json: bool,
}

/// One choice. In JSON it is under `key`, or under `member` of `key`.
struct Row {
    key: &'static str,
    member: Option<String>,
    value: Value,
    reason: String,
}

fn row(key: &'static str, value: impl Into<Value>, reason: String) -> Row {
    Row { key, member: None, value: value.into(), reason }
}

fn flag(key: &'static str, choice: Choice<bool>) -> Row {
    row(key, choice.value, choice.reason)
}

fn named(key: &'static str, choice: Choice<impl ToString>) -> Row {
    row(key, choice.value.to_string(), choice.reason)
}

fn optional(key: &'static str, choice: Choice<Option<impl ToString>>) -> Row {
    row(key, choice.value.map(|value| value.to_string()), choice.reason)
}

fn member(key: &'static str, member: impl ToString, choice: Choice<bool>) -> Row {
    Row { member: Some(member.to_string()), ..flag(key, choice) }
}

fn zero_clamp(choices: &Choices<'_>) -> Row {
    let storages = choices.zero_clamping_storages();
    let along = storages.iter().map(|storage| {
        let axes: Vec<_> = storage.zero_clamped_axes().iter().map(ToString::to_string).collect();
        format!("{storage} along {}", axes.join(", "))
    });
    let reason = match storages.is_empty() {
        true => "only textures read zero out of bounds, and none is supported".to_owned(),
        false => format!("samplers read zero out of bounds: {}", Vec::from_iter(along).join("; ")),
    };
    row("zero_clamping_storages", Value::from_iter(storages.iter().map(Storage::to_string)), reason)
}

fn rows(device: &DeviceView<'_>) -> Vec<Row> {
    let choices = Choices::new(device.info);
    let throughput = choices.throughput();
    let mut rows = vec![
        optional("vendor", choices.vendor()),
        optional("generation", choices.generation()),
        row(
            "throughput",
            throughput.value.ceil() as u64,
            format!("GFLOPS, an estimate: {}", throughput.reason),
        ),
    ];
    rows.extend(
        Precision::ALL.iter().map(|&it| member("precision", it, choices.supports_precision(it))),
    );
    rows.extend(Storage::ALL.iter().map(|&it| member("storage", it, choices.supports_storage(it))));
    rows.extend([
        zero_clamp(&choices),
        named("fastest_storage", choices.fastest_storage()),
        named("smallest_storage", choices.smallest_storage()),
        flag("image_on_buffer", choices.image_on_buffer()),
        flag("image_on_sub_buffer", choices.image_on_sub_buffer()),
        flag("pads_one_layer_arrays", choices.pads_one_layer_arrays()),
        optional("performance_control", choices.performance_control()),
    ]);
    rows
}

fn to_json(device: &DeviceView<'_>) -> Value {
    let mut object = json!({"device": device.place, "name": device.info.name().ok()});
    for Row { key, member, value, reason } in rows(device) {
        let slot = &mut object[key];
        let slot = if let Some(member) = member { &mut slot[member] } else { slot };
        *slot = json!({"value": value, "reason": reason});
    }
    object
}

fn to_text(value: &Value) -> String {
    match value {
        Value::Bool(yes) => (if *yes { "yes" } else { "no" }).to_owned(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(to_text).collect::<Vec<_>>().join(", ")
        }
        _ => "none".to_owned(),
    }
}

/// The place of the best device and why it is, unless a real environment was refused there.
fn pick<'a>(devices: &'a [DeviceView<'_>], trial: Option<&'a Value>) -> (Option<&'a str>, String) {
    let best = environment::best_device(&Vec::from_iter(devices.iter().map(|device| device.info)));
    let refusals = trial.and_then(|trial| trial["refusals"].as_array()).into_iter().flatten();
    let refusals: Vec<_> =
        refusals.filter_map(Value::as_str).flat_map(str::lines).map(str::trim).collect();
    match (
        best.value.and_then(|index| devices.get(index)),
        trial.and_then(|it| it["place"].as_str()),
    ) {
        (Some(_), None) if !refusals.is_empty() => (None, refusals.join(" ")),
        (Some(_), next) if !refusals.is_empty() => {
            (next, format!("it is the best that does not refuse. {}", refusals.join("; ")))
        }
        (device, _) => (device.map(|device| &*device.place), best.reason),
    }
}

pub fn run(args: &Args, source: &Source, out: &mut dyn Write) -> Outcome {
    // The variable steers programs on this machine, so a profile's devices are not subject to it.
    let device = match (&source.device, &source.profile) {
        (None, None) => environment::device_override()?,
        (given, _) => given.clone(),
    };
    let selector = device.as_ref().map(ToString::to_string).unwrap_or_default();
    let job = Job { environment: Some(selector), ..Job::default() };
    let machine = source.with(device, source.profile.clone()).open_for(&job)?;
    let devices = machine.devices()?;
    let (picked, reason) = pick(&devices, machine.survey.trial.as_ref());

    if args.json {
        let picked = json!({"value": picked, "reason": reason});
        let devices = Value::from_iter(devices.iter().map(to_json));
        output::json(out, &json!({"picked": picked, "devices": devices}))?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "An environment picks {}: {}", picked.unwrap_or("none"), escape(&reason))?;
    for device in &devices {
        writeln!(out, "\n{TITLE}{} {}{TITLE:#}", device.place, output::name(device.info.name()))?;
        for Row { key, member, value, reason } in rows(device) {
            let label = format!("{} {}", key.replace('_', " "), member.unwrap_or_default());
            writeln!(
                out,
                "  {LABEL}{label:27}{LABEL:#}{:13}  {}",
                to_text(&value),
                escape(&reason)
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
