//! The functions that the checked source calls. Each is written once, if it is used.
//!
//! They choose between values and do not branch, which costs least on a GPU. In their texts `$offset` and
//! `$size` are the signed and the unsigned type of offsets.

use super::Printer;
use crate::record::{HEADER_WORDS, SLOT_WORDS, SLOTS};
use crate::types::{Kind, extremes};
use cl_source::{Scalar, Space};

const STATE: &str = "\
typedef struct {
    uint site;
    $offset index;
    $size length;
    global uchar* global_sink;
    local uchar* local_sink;
} cl_info_state;
CL_INFO_HELPER void cl_info_note(private cl_info_state* state, uint site, bool is_fine, $offset index, $size length) {
    bool is_first = !is_fine & !state->site;
    state->index = is_first ? index : state->index;
    state->length = is_first ? length : state->length;
    state->site = is_first ? site : state->site;
}
";

const REPORT: &str = "\
CL_INFO_HELPER void $name(private cl_info_state* state, global uchar* memory, uint tag) {
    if (!state->site) return;
    volatile global uint* record = (volatile global uint*)(memory + $scratch);
    uint first = atomic_cmpxchg(record, 0u, tag);
    $size x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    $size item = ((z - get_global_offset(2)) * get_global_size(1) + y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0);
    uint rank = ~(uint)min(item, ($size)0xfffffffeu);
    if (first != 0 && first != tag || atomic_max(record + 1, rank) >= rank) return;
    uint taken = atomic_inc(record + 2);
    if (taken >= $slots) return;
    volatile global uint* slot = record + $header + $words * taken;
    slot[0] = state->site;
    slot[2] = state->index, slot[3] = state->index >> 16 >> 16;
    slot[4] = state->length, slot[5] = state->length >> 16 >> 16;
    slot[6] = x, slot[7] = x >> 16 >> 16;
    slot[8] = y, slot[9] = y >> 16 >> 16;
    slot[10] = z, slot[11] = z >> 16 >> 16;
}
";

const POINTER_TYPE: &str =
    "typedef struct { $space uchar* start; $size length, offset; } $pointer;\n";

/// By the ends of their names.
const POINTER_HELPERS: [(&str, &str); 6] = [
    (
        "pointer",
        "CL_INFO_HELPER $pointer $name($space uchar* start, $size length) {\n    $pointer p;\n    p.start = start, p.length = length, p.offset = 0;\n    return p;\n}\n",
    ),
    (
        "moved",
        "CL_INFO_HELPER $pointer $name($pointer p, $size bytes) {\n    p.offset += bytes;\n    return p;\n}\n",
    ),
    (
        "number",
        "CL_INFO_HELPER $size $name($pointer p) {\n    return (p.length ? ($size)(size_t)p.start : 0) + p.offset;\n}\n",
    ),
    (
        "unchecked",
        "CL_INFO_HELPER $space uchar* $name($pointer p) {\n    return p.start + p.offset;\n}\n",
    ),
    (
        "checked",
        "CL_INFO_HELPER $space uchar* $name($check) {\n$test    return p.start + (is_fine ? p.offset : 0);\n}\n",
    ),
    (
        "checked_or",
        "CL_INFO_HELPER $space uchar* $name($check, $space uchar* sink) {\n$test    return is_fine ? p.start + p.offset : sink;\n}\n",
    ),
];
const CHECK: &str = "private cl_info_state* state, uint site, $pointer p, $size bytes, $size mask";
const TEST: &str = "    bool is_aligned = !((($size)(size_t)p.start + p.offset) & mask);
    bool is_fine = (p.offset < (p.length < bytes ? 0 : p.length - bytes + 1)) & is_aligned;
    cl_info_note(state, site, is_fine, p.offset, p.length);
";

const INDEX: &str = "\
CL_INFO_HELPER $type $name(private cl_info_state* state, uint site, $type index, $size length) {
    bool is_fine = $test;
    cl_info_note(state, site, is_fine, index, length);
    return is_fine ? index : 0;
}
";

const DIVISION: &str = "\
CL_INFO_HELPER $type $name(private cl_info_state* state, uint site, $type a, $type b) {
    $type zero = 0, one = 1, least = $least;
    cl_info_note(state, site, !$any($faults), $any(b == zero) ? 0 : -1, 0);
    return a $operator ($faults ? one : b);
}
";

/// A compiler cannot tell that the copy is what was loaded, so it cannot load that again.
const SETTLED: &str = "CL_INFO_HELPER $type $name($type value) {\n    volatile $type copy = value;\n    return copy;\n}\n";

impl Printer<'_> {
    /// Gives `name`. What is defined in an earlier `round` comes first.
    fn helper(
        &mut self,
        round: u8,
        name: String,
        template: &str,
        values: &[(&str, &str)],
    ) -> String {
        let (offset, size) = (self.context.target.offset_type().name(), self.size_name());
        self.helpers.entry(format!("{round}{name}")).or_insert_with(|| {
            let common = [("$name", name.as_str()), ("$offset", offset), ("$size", size)];
            values
                .iter()
                .chain(&common)
                .fold(template.to_owned(), |text, (key, value)| text.replace(key, value))
        });
        name
    }

    pub(super) fn need_state(&mut self) {
        self.helper(0, "cl_info_state".into(), STATE, &[]);
    }

    pub(super) fn report_helper(&mut self) -> String {
        let numbers =
            [self.context.scratch_bytes, SLOTS as u64, HEADER_WORDS as u64, SLOT_WORDS as u64]
                .map(|it| it.to_string());
        let values = Vec::from_iter(
            ["$scratch", "$slots", "$header", "$words"]
                .into_iter()
                .zip(numbers.iter().map(String::as_str)),
        );
        self.helper(1, "cl_info_report".into(), REPORT, &values)
    }

    pub(super) fn pointer_type(&mut self, space: Space) -> String {
        let name = format!("cl_info_{}", space.name());
        self.helper(0, name.clone(), POINTER_TYPE, &[("$space", space.name()), ("$pointer", &name)])
    }

    pub(super) fn pointer_helper(&mut self, space: Space, what: &str) -> String {
        let pointer = self.pointer_type(space);
        let template = POINTER_HELPERS.iter().find(|(own, _)| *own == what).map_or("", |it| it.1);
        let values =
            [("$check", CHECK), ("$test", TEST), ("$space", space.name()), ("$pointer", &pointer)];
        self.helper(1, format!("{pointer}_{what}"), template, &values)
    }

    /// Whether an index of this type is below `length`.
    pub(super) fn index_test(&self, scalar: Scalar, index: &str, length: &str) -> String {
        let size = self.size_name();
        match scalar {
            // The length's side is computed once, and the rest has 32 bits.
            Scalar::Int => format!("(uint){index} < (uint)min({length}, ({size})0x80000000u)"),
            _ => format!("({size}){index} < {length}"),
        }
    }

    pub(super) fn index_helper(&mut self, index: Scalar) -> String {
        let test = self.index_test(index, "index", "length");
        self.helper(
            1,
            format!("cl_info_index_{}", index.name()),
            INDEX,
            &[("$type", index.name()), ("$test", &test)],
        )
    }

    pub(super) fn division_helper(&mut self, operator: &str, kind: &Kind) -> String {
        let (scalar, lanes) = kind.lanes().unwrap_or((Scalar::Int, 1));
        let faults = if scalar.is_unsigned() {
            "(b == zero)"
        } else {
            "((b == zero) | ((a == least) & (b == -one)))"
        };
        let (least, ty) =
            (super::expression::integer(extremes(scalar).0, scalar).text, kind.spell());
        let any = if lanes == 1 { "" } else { "any" };
        let values = [
            ("$faults", faults),
            ("$least", &least),
            ("$type", &ty),
            ("$any", any),
            ("$operator", operator),
        ];
        let name =
            format!("cl_info_{}_{ty}", if operator == "/" { "quotient" } else { "remainder" });
        self.helper(1, name, DIVISION, &values)
    }

    pub(super) fn settled_helper(&mut self, kind: &Kind) -> String {
        let ty = kind.spell();
        self.helper(1, format!("cl_info_settled_{ty}"), SETTLED, &[("$type", &ty)])
    }

    /// Checks the first `axes` lanes of coordinates against sizes. For floats, `is_normalized` is given.
    pub(super) fn pixel_helper(
        &mut self,
        kind: &Kind,
        axes: usize,
        is_normalized: Option<bool>,
    ) -> String {
        let ty = kind.spell();
        let sizes = String::from_iter((0..axes).map(|axis| format!(", int size{axis}")));
        let mut text = format!(
            "CL_INFO_HELPER {ty} $name(private cl_info_state* state, uint site, {ty} at{sizes}) {{\n    bool is_fine;\n"
        );
        for axis in 0..axes {
            let lane =
                if matches!(kind, Kind::Scalar(_)) { "at".into() } else { format!("at.s{axis}") };
            let scaled = if is_normalized == Some(true) {
                format!("{lane} * size{axis}")
            } else {
                lane.clone()
            };
            let (test, pixel) = match is_normalized {
                None => (format!("(uint){lane} < (uint)size{axis}"), scaled),
                Some(_) => (
                    format!("({scaled} >= 0) & ({scaled} <= size{axis})"),
                    format!("convert_int_sat_rtn({scaled})"),
                ),
            };
            text += &format!(
                "    is_fine = {test};\n    cl_info_note(state, site + {axis}, is_fine, {pixel}, size{axis});\n    {lane} = is_fine ? {lane} : 0;\n"
            );
        }
        let name = format!(
            "cl_info_pixel_{ty}_{axes}{}",
            if is_normalized == Some(true) { "_normalized" } else { "" }
        );
        self.helper(1, name, &(text + "    return at;\n}\n"), &[])
    }

    pub(super) fn sampler_helper(&mut self, bits: u32) -> String {
        let flags = crate::Sampling::spell(bits);
        self.helper(
            1,
            format!("cl_info_sampler_{bits}"),
            "constant sampler_t $name = $flags;\n",
            &[("$flags", &flags)],
        )
    }

    pub(super) fn constant_sink(&mut self, bytes: u64) -> String {
        let template = "constant uchar $name[$bytes] __attribute__((aligned(128))) = {0};\n";
        self.helper(1, format!("cl_info_sink_{bytes}"), template, &[("$bytes", &bytes.to_string())])
    }
}
