//! Reports as they arrive: reformatted, surrounded and cut.

use crate::*;

fn each_line(report: &str, change: impl Fn(&str) -> String) -> String {
    report.lines().map(|line| change(line) + "\n").collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn pasting_changes_no_value() {
    let profile = std::fs::read_to_string(shipped("oclgrind")).unwrap();
    for (index, report) in REPORTS.into_iter().chain([&*profile]).enumerate() {
        let utf16 = format!("\u{feff}{}", report.replace('\n', "\r\n"));
        let mut forms: Vec<(&str, Vec<u8>)> =
            vec![("UTF-16", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect())];
        let texts = [
            ("a BOM and CRLF", utf16),
            ("CR", format!("{}\n", report.trim_end()).replace('\n', "\r")),
            ("no margins", each_line(report, |line| line.trim().to_owned())),
            ("wide margins", each_line(report, |line| format!("\t  {line}   "))),
            ("blank lines", report.replace('\n', "\n\n")),
            ("quoting", each_line(&format!("Ada wrote:\n{report}"), |line| format!("> > {line}"))),
            ("fences", format!("It fails {{here}}:\n\n```console\n$ clinfo\n{report}```\nThanks")),
            ("glued fences", format!("```{}```", report.trim_end())),
            (
                "colours",
                format!("\x1b[0m{}", each_line(report, |line| format!("\x1b[1;32m{line}\x1b[0m"))),
            ),
            (
                "other programs",
                format!(
                    "Platform Version: 11\nAvailable: Yes\n\n{report}$ glxinfo\n    Vendor: Mesa\n    Version: 23\n"
                ),
            ),
        ];
        forms.extend(texts.map(|(name, text)| (name, text.into_bytes())));
        for (name, bytes) in forms {
            assert_eq!(imported(bytes), imported(report), "report {index} with {name}");
        }
    }
}

#[test]
fn web_pages_logs_and_terminals_change_no_value() {
    let wrapped = |line: &str| {
        let pieces: Vec<_> = line.as_bytes().chunks(80).map(String::from_utf8_lossy).collect();
        pieces.join("\n")
    };
    for (index, report) in [TEXT, RAW, AMD, VENDORS].into_iter().enumerate() {
        let html = report.replace('<', "&lt;").replace('>', "&gt;").replace(' ', "\u{a0}");
        for (name, text) in [
            ("single spaces", each_line(report, squeezed)),
            ("HTML", format!("<pre>{html}</pre>")),
            ("Markdown escapes", report.replace('_', "\\_")),
            ("times", each_line(report, |line| format!("2025-01-02T03:04:05.678Z {line}"))),
            ("a terminal's breaks", each_line(report, wrapped)),
        ] {
            let [got, expected] =
                [&*text, report].map(|text| squeezed(&imported(text).to_string()));
            assert_eq!(got, expected, "report {index} with {name}");
        }
    }
}

#[test]
fn extensions_wrapped_by_mail_are_whole() {
    let wrapped = TEXT.replace(" cl_khr_3d_image_writes cl_", "\ncl_khr_3d_image_writes\ncl_");
    assert_ne!(wrapped, TEXT);
    assert_eq!(imported(wrapped), imported(TEXT));
}

#[test]
fn a_banner_on_any_line_changes_no_value() {
    for report in [TEXT, AMD, VENDORS] {
        let expected = imported(report);
        let noisy = each_line(report, |line| format!("{line}\nexample_release: 4, [debug] 'on'"));
        assert_eq!(imported(noisy), expected);
    }
    let noisy = JSON.replace("\"online\" : [ {", "\"online\" : [ready: 1, 2\n{ release: 4, 'on'\n");
    assert_ne!(noisy, JSON);
    assert_eq!(imported(noisy), imported(JSON));
}

#[test]
fn a_report_cut_anywhere_gives_no_wrong_value() {
    for (index, report) in REPORTS.into_iter().enumerate() {
        let (whole, mut most) = (imported(report), 0);
        let line_ends = report.match_indices('\n').map(|(at, _)| at + 1);
        for end in (0..report.len()).step_by(report.len() / 100).chain(line_ends) {
            let Ok(profile) = report[..end].parse::<Profile>() else {
                assert!(end < 300, "report {index} is refused when cut at {end}");
                continue;
            };
            if !profile
                .warnings()
                .iter()
                .any(|warning| warning.contains("may have more extensions"))
            {
                most = most.max(assert_within(
                    &as_json(&profile),
                    &whole,
                    &format!("report {index} cut at {end}"),
                ));
            }
        }
        assert_eq!(most, assert_within(&whole, &whole, "itself"));
    }
}

#[test]
fn a_cut_is_named() {
    let warnings = |text: &str| text.parse::<Profile>().unwrap().warnings().join("\n");
    let before = |report: &'static str, mark| report.split_once(mark).unwrap().0;
    assert!(
        warnings(before(VENDORS, "  Device Name                                     Beta"))
            .contains("devices as 2, but the report has 1")
    );
    assert!(warnings(before(VENDORS, "944 (6GiB)")).contains("ends inside line"));
    assert!(warnings(before(JSON, "CL_DEVICE_IMAGE_SUPPORT")).contains("cut short"));
    assert!(warnings(&[TEXT, TEXT].concat()).contains("2 reports"));
}

#[test]
fn lines_left_out_give_no_wrong_value() {
    let (whole, lines) = (imported(TEXT), TEXT.lines().collect::<Vec<_>>());
    let first = lines.iter().position(|line| line.contains("Device Vendor")).unwrap();
    for at in first..lines.len() - 3 {
        let text = [&lines[..at], &["[...]"], &lines[at + 3..], &[""]].concat().join("\n");
        assert!(assert_within(&imported(text), &whole, &format!("a gap at line {at}")) > 90);
    }
    assert!(assert_within(&imported(lines[first..].join("\n")), &whole, "no top") > 90);
}

#[test]
fn a_lost_name_does_not_merge_two_devices() {
    let text = VENDORS.replace("  Device Name                                     Beta\n", "");
    let alpha = |text: &str| imported(text)["platforms"][0]["devices"][0].clone();
    assert_eq!(alpha(&text), alpha(VENDORS));
}

#[test]
fn the_trailer_makes_no_device_even_after_grep() {
    let names: String = VENDORS
        .lines()
        .filter(|line| line.contains(" Name "))
        .map(|line| format!("{line}\n"))
        .collect();
    assert_eq!(names.parse::<Profile>().unwrap().devices().count(), 3);
}

#[test]
fn a_longer_unknown_label_is_not_taken_for_a_known_one() {
    let text =
        TEXT.replace("  Device Vendor  ", "  Device Name (Future)      other\n  Device Vendor  ");
    assert_eq!(imported(text), imported(TEXT));
}

#[test]
fn whatever_all_lines_share_changes_no_value() {
    type Frame = fn(usize, &str) -> String;
    let frames: [Frame; 16] = [
        |_, line| format!("probe-1  | {line}"),
        |at, line| format!("Mar {:2} 23:59:{:02} host clinfo[77]: {line}", 9 + at / 60, at % 60),
        |at, line| {
            format!(
                "01-02 03:04:05.{at:03}  812  {} {} clinfo  : {line}",
                990 + at,
                ["I", "W"][at / 50 % 2]
            )
        },
        |_, line| format!("I/System.out( 812): {line}"),
        |at, line| format!("{:6}\t{line}", at + 1),
        |at, line| format!("#12 {}.{:03} {line}", at / 10, at * 7),
        |at, line| format!("out/gpu.log:{at}:{line}"),
        |_, line| format!("[pod/web-5d4f/app] INFO:root:{line}"),
        |_, line| format!("+{line}"),
        |_, line| format!("{line}\\"),
        |_, line| if line.is_empty() { "\\".into() } else { format!("`{line}`\\") },
        |at, line| format!("{line}{}", ["<br>", "<BR/>", " <br />", "</br>", "&lt;br&gt;"][at % 5]),
        |_, line| format!("<p class=\"a\">{line}</p>"),
        |_, line| format!("{line}^M$"),
        |_, line| format!("| {line} |"),
        |at, line| format!("app | {line}<br>\ndb | ready after {at} ms"),
    ];
    let profile = std::fs::read_to_string(shipped("oclgrind")).unwrap();
    for (index, report) in REPORTS.into_iter().chain([&*profile]).enumerate() {
        let (expected, is_json) = (imported(report), report.starts_with('{'));
        // Another source's lines inside JSON are no JSON.
        for frame in &frames[..frames.len() - usize::from(is_json)] {
            let lines = report.lines().enumerate().map(|(at, line)| frame(at, line) + "\n");
            let text = format!("Attaching to probe-1\n{}", String::from_iter(lines));
            let got = text.parse().map(|profile| as_json(&profile)).ok();
            assert!(got.as_ref() == Some(&expected), "report {index} as {}", frame(0, "…"));
        }
    }
    assert_eq!(imported(TEXT.replace('\n', "<br>")), imported(TEXT));
}

#[test]
fn a_report_that_stays_garbled_is_refused() {
    let refusal = |text: String| text.parse::<Profile>().unwrap_err().to_string();
    let numbered = |change: fn(usize, &str) -> String| -> String {
        TEXT.lines().enumerate().map(|(at, line)| change(at, line) + "\n").collect()
    };
    for text in [
        numbered(|at, line| format!("{line} and {}", "x".repeat(at % 7 + 1))),
        numbered(|at, line| if at < 20 { line.into() } else { line.replace(['a', 'e', 'o'], "?") }),
    ] {
        assert!(refusal(text).contains("most of its lines are not understood"));
    }
    let mixed = numbered(|_, line| format!("probe-1 | {line}\nprobe-2 | {line}"));
    assert!(refusal(mixed).contains("mixes the lines of two reports"));
    let in_turn = ["probe-1", "probe-2"].map(|name| each_line(TEXT, |it| format!("{name} | {it}")));
    assert_eq!(imported(in_turn.concat()), imported(TEXT.repeat(2)));
}

#[test]
fn other_programs_lists_make_no_device() {
    let others = "GPU0:\n\tdriverVersion      = 24.1.2\n\tdeviceType         = DISCRETE_GPU\n\
        \tdeviceName         = Other\n\tdeviceUUID = 1\nDriver Version          : 550.1\n\
        Device Name             : Other\nCL_DEVICE_NAME = Other\n";
    let untrailed = TEXT.split("NULL platform").next().unwrap();
    for report in [untrailed, AMD, RAW] {
        assert_eq!(imported(format!("{others}{report}{}", others.repeat(99))), imported(report));
    }
}

#[test]
fn old_versions_print_heights_first() {
    let sizes = |rows: &str| {
        let text = format!(
            "  Device Name    Old\n{rows}\n  Max 2D image size    200x100 pixels\n  \
             Max 3D image size    20x10x30 pixels\n"
        );
        let profile: Profile = text.parse().unwrap();
        let it = profile.devices().next().unwrap();
        [
            it.image2d_max_width(),
            it.image2d_max_height(),
            it.image3d_max_width(),
            it.image3d_max_height(),
            it.image3d_max_depth(),
        ]
        .map(Result::unwrap)
    };
    let rows = [0, 1, 2].map(|axis| format!("  Max work item size[{axis}]    8")).join("\n");
    assert_eq!(sizes(&rows), [100, 200, 10, 20, 30]);
    assert_eq!(sizes("  Max work item sizes    8x8x8"), [200, 100, 20, 10, 30]);
}

#[test]
fn profiles_have_the_limits_of_reports() {
    let profile = |devices: usize, extra: usize| {
        let (devices, extra) = (vec!["{\"info\":{}}"; devices].join(","), "0,".repeat(extra));
        format!(
            r#"{{"format":1,"x":[{extra}0],"platforms":[{{"info":{{}},"devices":[{devices}]}}]}}"#
        )
    };
    assert_eq!(profile(4095, 0).parse::<Profile>().unwrap().devices().count(), 4095);
    for (text, limit) in [
        (profile(4096, 0), "4096 platforms and devices"),
        (format!("```\n{}\n```", profile(4096, 0)), "4096 platforms and devices"),
        (profile(1, 1 << 20), "1048576 values"),
    ] {
        assert!(text.parse::<Profile>().unwrap_err().to_string().contains(limit));
    }
}
