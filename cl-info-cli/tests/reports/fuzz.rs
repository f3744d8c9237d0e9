//! Seeded mutation of reports, profiles and answers.
//!
//! `CL_INFO_FUZZ_ROUNDS` and `CL_INFO_FUZZ_SEED` make a longer or another run.

use crate::*;
use cl_core::Layout;

struct Random(u64);

impl Random {
    fn new() -> Self {
        Self(setting("CL_INFO_FUZZ_SEED", 1) as u64)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit.max(1)
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn rounds() -> usize {
    setting("CL_INFO_FUZZ_ROUNDS", 150)
}

const TOKENS: [&str; 28] = [
    "",
    "\n",
    "\r",
    "\0",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ":",
    ",",
    "é",
    "\x1b[",
    "```",
    "0",
    "-1",
    "0x",
    "null",
    "(n/a)",
    "4294967296",
    "18446744073709551615",
    "0xffffffffffffffff",
    "99999999999999999999999999999999999999999",
    "<: error -2147483648>",
    "OpenCL 65535.9",
];

/// A few edits, of single bytes, words or lines. Some bring in a piece of another input.
fn mutated(random: &mut Random, inputs: &[&str]) -> Vec<u8> {
    let mut bytes = random.pick(inputs).as_bytes().to_vec();
    for _ in 0..=random.below(8) {
        let ends = *random.pick(&[&b""[..], b" \n\",", b"\n"]);
        let piece = |random: &mut Random, bytes: &[u8]| {
            let at = random.below(bytes.len());
            let start =
                bytes[..at].iter().rposition(|byte| ends.contains(byte)).map_or(at, |end| end + 1);
            let length = bytes[at..].iter().position(|byte| ends.contains(byte));
            start..(at + length.unwrap_or(random.below(3))).min(bytes.len())
        };
        let (old, other) = (piece(random, &bytes), random.pick(inputs).as_bytes());
        let new = match random.below(16) {
            0 => {
                bytes.truncate(old.start);
                continue;
            }
            1 => vec![random.below(256) as u8],
            2..=7 => random.pick(&TOKENS).as_bytes().to_vec(),
            _ => other[piece(random, other)].to_vec(),
        };
        bytes.splice(old, new);
    }
    bytes
}

/// Whatever is accepted can be saved, read again, completed, checked and compared.
fn exercise(bytes: &[u8], other: &Profile) -> bool {
    let Ok(profile) = Profile::from_bytes(bytes) else { return false };
    for profile in [profile.completed(), profile.clone()] {
        let json = profile.to_json();
        assert_eq!(json.parse::<Profile>().unwrap().to_json(), json);
    }
    assert!(profile.check().iter().all(|finding| !finding.to_string().contains('\n')));
    assert!(!profile.diff(&profile).iter().any(|pair| pair.differs()));
    assert!(!profile.diff(other).is_empty());
    true
}

fn fuzz(inputs: &[&str]) {
    let (mut random, other, mut accepted) = (Random::new(), AMD.parse().unwrap(), 0);
    for round in 0..rounds() {
        let bytes = mutated(&mut random, inputs);
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| exercise(&bytes, &other)));
        let Ok(is_accepted) = outcome else {
            let path = format!("{}/fuzz-{round}.txt", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, bytes).unwrap();
            panic!("round {round} failed on the input in {path}");
        };
        accepted += usize::from(is_accepted);
    }
    assert!(accepted > rounds() / 30, "only {accepted} inputs were accepted");
}

#[test]
fn mutated_reports_are_refused_or_sound() {
    fuzz(&REPORTS);
}

#[test]
fn mutated_profiles_are_refused_or_sound() {
    let [gpu, cpu] =
        ["nvidia-h100", "pocl-3.1"].map(|name| std::fs::read_to_string(shipped(name)).unwrap());
    let [vendors, amd] = [VENDORS, AMD].map(|report| report.parse::<Profile>().unwrap().to_json());
    fuzz(&[&gpu, &cpu, &vendors, &amd]);
}

#[test]
fn any_bytes_are_refused_or_decode_to_a_value_that_survives_encoding() {
    let (mut random, params) = (Random::new(), cl_info::spec::params().collect::<Vec<_>>());
    for _ in 0..rounds() * 100 {
        let param = *random.pick(&params);
        let layout = Layout::foreign(*random.pick(&[4, 8]), random.below(2) == 0);
        let size = param.shape.element_size(layout);
        let lengths = [size, size * random.below(5), random.below(40), param.shape.size(layout)];
        let length = *random.pick(&lengths);
        let mut bytes: Vec<u8> = (0..length)
            .map(|_| *random.pick(&[0, 0, 0, 1, 0x10, b' ', b';', b'a', 0x80, 0xC3, 0xFF]))
            .collect();
        let decoded = cl_core::decode(&param.shape, &bytes, layout);
        cl_core::scrub(&param.shape, &mut bytes, layout);
        let Ok(value) = decoded else { continue };
        assert_eq!(
            cl_core::decode(&param.shape, &bytes, layout).as_ref(),
            Ok(&value),
            "{param:?} {bytes:x?}"
        );
        // A name that fills its 64 bytes can be read, but leaves no room for a NUL.
        match cl_core::encode(&param.shape, &value, layout) {
            Ok(again) => assert_eq!(
                cl_core::decode(&param.shape, &again, layout),
                Ok(value),
                "{param:?} {bytes:x?}"
            ),
            Err(cause) => {
                assert!(cause.contains("longer than 63 bytes"), "{param:?} {bytes:x?}: {cause}")
            }
        }
    }
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    for open in ["[", "{\"a\":"] {
        let text = format!("{{\"icd_loader\": {{}}, \"x\": {}", open.repeat(100_000));
        assert_eq!(imported(text)["platforms"], serde_json::json!([]));
    }
}
