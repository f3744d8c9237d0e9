//! The checker alone, with no driver. `tests/checked` of the library runs what it prints.

mod fuzz;
mod limits;
mod proofs;
mod refusals;
mod snapshot;

use cl_check::{Input, Plan, Target};
use cl_source::{Disk, Options};

fn plan_with(source: &str, options: &str) -> Plan {
    let options = Options::parse(options).unwrap();
    Input { path: None, text: source.as_bytes(), options: &options }
        .check(&Target::default(), &mut Disk)
        .plan
}

fn plan(source: &str) -> Plan {
    plan_with(source, "")
}

/// A kernel `k` with `body`, after `before`. The body is on the second line.
fn kernel(before: &str, body: &str) -> String {
    format!(
        "{before} kernel void k(global int* out, global const int* in, int n) {{ int i = get_global_id(0);\n{body} }}"
    )
}
