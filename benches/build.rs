//! Compiles the C switch that the driver-side table is measured against.

fn main() {
    println!("cargo::rerun-if-changed=switch.c");
    cc::Build::new().file("switch.c").compile("switch");
}
