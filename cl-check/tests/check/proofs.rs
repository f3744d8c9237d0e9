//! Which launches are proven. `tests/random_kernels` of the library compares proofs with real runs.

use crate::{kernel, plan};
use cl_check::{Arguments, Build, Grid, Hidden, Memo};

/// Both buffers have so many `int`s, and `n` is 64.
struct Elements(u64);

impl Arguments for Elements {
    fn bytes(&self, _: usize) -> u64 {
        4 * self.0
    }

    fn value(&self, _: usize) -> &[u8] {
        const { &64_i32.to_ne_bytes() }
    }

    fn extent(&self, _: usize) -> [u64; 3] {
        unreachable!("there is no image")
    }
}

/// A body, and the fewest elements that it needs for 96 work-items in groups of 32.
const EXACT: &[(&str, u64)] = &[
    ("out[i] = 0;", 96),
    ("if (i < n) out[i] = 0;", 64),
    ("int at = 2 * i; if (i >= n || i < 1) return; out[at] = in[at - 2];", 127),
    ("bool inside = i + 3 < (size_t)n; out[0] = inside ? in[i + 1] : 0;", 62),
    ("out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 0;", 96),
    ("out[get_global_id(0) % n] = in[i / 2] + in[(uint)in[0] & 15];", 64),
    ("out[clamp(in[0], 0, n - 1)] = 0;", 64),
    ("for (int j = i; j < n; j += get_global_size(0)) out[j] = 0;", 64),
    ("for (int j = 0; j < n; j += 10) out[j + 1] = 0;", 62),
    ("for (int j = n; j > 0; j--) out[j - 1] = 0;", 64),
    ("for (int step = 1; step < n; step *= 2) out[step] = 0;", 64),
    ("for (uint step = n; step; step >>= 1) out[step] = 0;", 65),
    ("int j = 0; while (j < n) { out[j] = 0; j++; }", 64),
    ("global int* p = out + i; for (int j = 0; j < 4; j++, p += n) *p = 0;", 96 + 3 * 64),
    ("for (int dx = -1; dx <= 1; dx++) out[get_global_id(0) + 1 + dx] = 0;", 98),
    ("vstore4(((global const int4*)in)[i], i, out);", 4 * 96),
    ("if (n > 100) out[n] = 0; switch (n) { case 5: out[500] = 0; } out[1] = 0;", 2),
];

#[test]
fn the_fewest_elements_are_proven_and_one_less_is_not() {
    let grid =
        Grid { global: [96, 1, 1], local: Some([32, 1, 1]), offset: [0; 3], largest_group: 256 };
    for (body, fewest) in EXACT {
        let (plan, mut memo) = (plan(&kernel("", body)), Memo::default());
        let kernel = &plan.kernels[0];
        assert!(
            !kernel.hidden[Build::Proven as usize].contains(&Hidden::Record),
            "{body} keeps a check"
        );
        let holds =
            [*fewest, fewest - 1].map(|len| kernel.proof.holds(&grid, &Elements(len), &mut memo));
        assert_eq!(holds, [true, false], "{body}");
    }
}

#[test]
fn what_cannot_be_proven_keeps_its_check() {
    for body in [
        "out[in[i]] = 0;",
        "out[0] = n / in[0];",
        "for (int j = 0; j < n; j++) { j -= in[0]; out[j] = 0; }",
        "for (int j = 0; j != n; j += 3) out[j] = 0;",
        "int j = in[0]; while (j >= 4 || j < 0) j = in[1]; out[j] = 0;",
        "int j = 0, *p = &j; *p = in[0]; out[j] = 0;",
    ] {
        let plan = plan(&kernel("", body));
        assert!(plan.kernels[0].hidden[Build::Proven as usize].contains(&Hidden::Record), "{body}");
    }
}

#[test]
fn an_index_from_memory_is_loaded_once_unless_nothing_can_change_it() {
    let plan = plan(&kernel("", "out[in[i]] = 1;"));
    assert!(plan.kernels[0].parameters[1].gives_indices);
    assert_eq!(
        plan.sources.map(|source| source.contains("((volatile global int*)in_")),
        [false, true]
    );
    let plan = crate::plan(&kernel("", "out[out[i]] = in[i];"));
    assert!(!plan.kernels[0].parameters[1].gives_indices);
    assert_eq!(
        plan.sources.map(|source| source.contains("((volatile global int*)out_")),
        [true, true]
    );
}
