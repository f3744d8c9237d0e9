//! What the command says on standard error, before the program runs and after.

use super::answers::Answers;
use super::findings::{Findings, share};
use crate::output::{HEADING, escape};
use cl_emulation::{Change, Lowered, Violation};
use serde_json::Value;
use std::io::Write;

/// The report has them all.
const VIOLATIONS_SHOWN: usize = 50;
/// Past this many rows, the table has only the limits that were reached.
const LIMITS_SHOWN: usize = 12;

fn tell(heading: &str, lines: impl IntoIterator<Item = String>) {
    let lines: String = lines.into_iter().map(|line| format!("  {}\n", escape(&line))).collect();
    // With standard error closed there is no one to tell.
    let _ = write!(
        anstream::stderr(),
        "{HEADING}cl-info emulate:{HEADING:#} {}\n{lines}",
        escape(heading)
    );
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(plain)).join(" "),
        other => other.to_string(),
    }
}

pub fn opening(
    device: &Answers,
    host: &Answers,
    has_others: bool,
    filled: &[&str],
    lowered: &Lowered,
) {
    let others =
        has_others.then(|| "The profile has other devices too: --device picks one".to_owned());
    let bits = |answers: &Answers| answers.get("CL_DEVICE_ADDRESS_BITS").as_u64();
    let widths = bits(device).zip(bits(host)).filter(|(claim, has)| claim != has).map(|(claim, has)| {
        format!(
            "CL_DEVICE_ADDRESS_BITS is {claim}, which emulation cannot show: size_t and pointers in kernels \
             have the host's {has} bits, so a struct that holds one has another layout on the real device"
        )
    });
    tell(&format!("{}, on {}", device.name(), host.name()), others.into_iter().chain(widths));
    if !lowered.is_empty() {
        let line = |(name, change): (&String, &Change)| match &change.missing {
            Some(missing) => format!("{name}: without {}", missing.join(" ")),
            None => {
                format!("{name}: {}, not {}", plain(&change.given), plain(&change.profile))
            }
        };
        tell(
            "the host can do less than the profile, so the program gets",
            lowered.iter().map(line),
        );
    }
    if !filled.is_empty() {
        tell(
            "the profile does not record these, so the program gets the host's",
            [filled.join(" ")],
        );
    }
}

pub fn closing(findings: &Findings, warns: bool) {
    if findings.processes == 0 {
        return;
    }
    if !findings.peaks.is_empty() {
        let row = |[limit, peak, allowed, share]: [&str; 4]| {
            format!("{limit:38} {peak:>12} {allowed:>12} {share:>6}")
        };
        let reached = findings.peaks.iter().filter(|it| share(it) >= 1.0).count();
        let rows = findings.peaks.iter().take(reached.max(LIMITS_SHOWN)).map(|it| {
            let percent = match share(it) * 100.0 {
                share if share < 1.0 => "<1%".to_owned(),
                share if share > 9999.0 => "over".to_owned(),
                // Only the limit itself reads as 100%.
                share if share > 100.0 => format!("{}%", share.ceil()),
                share => format!("{}%", share.floor()),
            };
            row([&it.limit, &it.peak.to_string(), &it.allowed.to_string(), &percent])
        });
        let head = row(["Limit", "Peak", "Allowed", "Share"]);
        tell("how near the program came to each limit", [head].into_iter().chain(rows));
    }
    let line = |it: &Violation| match it.count {
        count @ 2.. => format!("{} ({count} times)", it.message),
        _ => it.message.clone(),
    };
    let count = findings.violations.len();
    let rest = count.checked_sub(VIOLATIONS_SHOWN).filter(|&rest| rest > 0);
    let rest = rest.map(|rest| format!("and {rest} more, which --report lists"));
    let heading = match count {
        0 => "no violations".to_owned(),
        _ => format!(
            "{count} violation{}, {}",
            if count == 1 { "" } else { "s" },
            if warns { "let through" } else { "refused" }
        ),
    };
    tell(&heading, findings.violations.iter().take(VIOLATIONS_SHOWN).map(line).chain(rest));
    if !findings.host_refusals.is_empty() {
        let shown = findings.host_refusals.iter().take(VIOLATIONS_SHOWN).cloned();
        tell("these refusals are the host's, and the device may not make them", shown);
    }
}
