//! Reports whose line breaks became spaces.

use crate::*;

/// Those that give each value a line.
const LISTINGS: [&str; 4] = [TEXT, RAW, AMD, VENDORS];

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line for each paragraph, with single spaces.
fn flattened(report: &str) -> String {
    report.split("\n\n").map(|paragraph| squeezed(paragraph) + "\n\n").collect()
}

fn wrapped(text: &str, width: usize) -> String {
    let mut wrapped = String::new();
    for line in text.lines() {
        let mut used = 0;
        for word in line.split(' ') {
            let fits = used + 1 + word.len() <= width;
            wrapped += if used == 0 {
                ""
            } else if fits {
                " "
            } else {
                "\n"
            };
            used = word.len() + if fits && used > 0 { used + 1 } else { 0 };
            wrapped += word;
        }
        wrapped += "\n";
    }
    wrapped
}

/// With runs of spaces as one, and without Intel's queue families, whose names and capabilities
/// only a line break tells apart.
#[track_caller]
fn values(report: &str) -> Value {
    let mut profile = imported(report);
    let device = &mut profile["platforms"][0]["devices"][0];
    if let Some(partly) = device.get_mut("partly").and_then(Value::as_object_mut) {
        partly.remove("CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL");
    }
    serde_json::from_str(&squeezed(&profile.to_string())).unwrap()
}

#[track_caller]
fn assert_same(got: &Value, expected: &Value, what: &str) {
    // These name the first value that differs.
    assert_within(got, expected, what);
    assert_within(expected, got, what);
    assert!(got == expected, "{what}");
}

fn first_name(report: &str) -> String {
    report.parse::<Profile>().unwrap().devices().next().unwrap().name().unwrap().to_owned()
}

#[test]
fn line_breaks_that_became_padding_change_no_value() {
    for (index, report) in LISTINGS.into_iter().enumerate() {
        let expected = values(report);
        for (width, every) in [(56, 2), (61, 3), (80, 7), (1, 2), (1, 5), (47, 1000)] {
            for first in 0..every.min(3) {
                let mut text = String::new();
                for (at, line) in report.lines().enumerate() {
                    text += line;
                    text += &match at % every == first {
                        true => "\n".to_owned(),
                        false => " ".repeat(width - line.len() % width),
                    };
                }
                let what = format!("report {index}, {width} wide, a break in {every} from {first}");
                assert_same(&values(&(text + "\n")), &expected, &what);
            }
        }
    }
}

#[test]
fn flattened_paragraphs_change_no_value() {
    for (index, report) in LISTINGS.into_iter().enumerate() {
        let (expected, flat) = (values(report), flattened(report));
        let quoted = |text: &str| String::from_iter(text.lines().map(|it| format!("> {it}\n")));
        for (name, text) in [
            ("paragraphs", flat.clone()),
            ("a quote", quoted(&format!("Mine says:\n\n{flat}")) + "\nIs that too old?\n"),
            ("one line", format!("It prints $ clinfo {} Is cl_khr_x needed?\n", squeezed(report))),
            ("one line of a quote", squeezed(&quoted(report)) + "\n"),
            ("mail", quoted(&wrapped(&flat, 72))),
            ("narrow mail", wrapped(&flat, 40)),
            ("wide mail", wrapped(&flat, 120)),
        ] {
            // With nothing after it, the last row of an excerpt cannot be told from prose.
            if name == "one line" && report == RAW {
                assert!(assert_within(&values(&text), &expected, name) > 90);
                continue;
            }
            assert_same(&values(&text), &expected, &format!("report {index} as {name}"));
        }
    }
    assert_eq!(values(&squeezed(JSON)), values(JSON));
}

#[test]
fn no_name_takes_in_what_follows_it() {
    let row = |label: &str, value: &str| format!("  {label:48}{value}");
    let (name, units) = (row("Device Name", "Kestrel 4"), row("Max compute units", "4"));
    for rest in [
        row("Device Codename", "Falcon"),
        row("Former Device Name", "Falcon"),
        format!("{:30}libexample: ready", ""),
    ] {
        assert_eq!(first_name(&format!("{name}{rest}\n{units}\n")), "Kestrel 4", "{rest}");
    }
    let raw = "CL_DEVICE_NAME Kestrel 4 CL_DEVICE_CODENAME Falcon CL_DEVICE_MAX_COMPUTE_UNITS 4\n";
    assert_eq!(first_name(raw), "Kestrel 4");
    let glued = format!("{}{:50}1\n{name}\n", row("Platform Name", "Aviary"), "Number of devices");
    assert_eq!(glued.parse::<Profile>().unwrap().platforms()[0].name().unwrap(), "Aviary");
}

#[test]
fn a_name_keeps_its_spaces_and_words_that_are_labels_too() {
    for name in [
        "Example(R) CPU           X5650  @ 2.67GHz",
        "Global 500 Emulation Device",
        "SVM 3 Name: half",
    ] {
        let report = format!("  {:48}{name}\n  {:48}4\n", "Device Name", "Max compute units");
        assert_eq!(first_name(&report), name);
        assert_eq!(first_name(&report.replacen('\n', " ", 1)), name);
        assert_eq!(first_name(&flattened(&report)), squeezed(name));
    }
}

#[test]
fn prose_that_mentions_labels_makes_no_device() {
    let prose = "Device Name and Device Vendor look wrong.\n\
        I mean the Device Name next to Driver Version and Max compute units below:\n";
    assert_eq!(imported(format!("{prose}{TEXT}{prose}")), imported(TEXT));
}

#[test]
fn a_flattened_report_that_is_cut_gives_no_wrong_value() {
    let flat = flattened(TEXT);
    let whole = imported(&flat);
    for end in (400..flat.len()).step_by(53) {
        assert_within(&imported(&flat[..end]), &whole, &format!("a cut at {end}"));
    }
}

#[test]
fn a_joined_row_leaves_its_logs_prefix_in_no_value() {
    for prefix in ["probe-1  | ", "01-02 03:04:05.678 I clinfo: "] {
        let line = |(at, line): (usize, &str)| {
            let is_joined =
                ["Device Name", "Driver Version", "Max compute"].map(|it| line.contains(it));
            format!(
                "{prefix}{line}{}",
                if is_joined.contains(&true) && at < 100 { "   " } else { "\n" }
            )
        };
        let log = String::from_iter(TEXT.lines().enumerate().map(line));
        assert_same(&imported(log), &imported(TEXT), prefix);
    }
}
