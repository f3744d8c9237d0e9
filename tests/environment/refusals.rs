//! Devices that refuse a context, a queue or profiling, and drivers that do not load.

use crate::unsound::Vendors;
use crate::*;

fn build() -> Result<Environment> {
    Environment::builder().cache(CacheSettings::in_memory()).build()
}

/// Runs `test` again on `vendors`, and gives what it wrote to standard error.
fn on(vendors: &Vendors, test: &str, role: &str, selector: &str) -> String {
    let mut command = rerun(&format!("refusals::{test}"), role);
    let output = vendors.serve(&mut command).env("CL_INFO_DEVICE", selector).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    passed(Ok(output));
    errors
}

#[test]
fn a_device_that_refuses_is_passed_over_unless_it_was_named() {
    match role().as_deref() {
        None => {
            let vendors = Vendors::of(&["refuse-context", "refuse-queue", "sound"]);
            let test = "a_device_that_refuses_is_passed_over_unless_it_was_named";
            let errors = on(&vendors, test, "free", "");
            assert_eq!(errors.matches("using sound GPU instead of refuse-").count(), 2, "{errors}");
            assert_eq!(on(&vendors, test, "named", "refuse"), "");
        }
        Some("free") => {
            let env = build().unwrap();
            assert_eq!(env.device().name().unwrap(), "sound GPU");
            let refusals = Vec::from_iter(env.refusals().iter().map(ToString::to_string));
            assert!(refusals[0].starts_with("refuse-context GPU: clCreateContext"), "{refusals:?}");
            assert!(refusals[1].starts_with("refuse-queue GPU: "), "{refusals:?}");
            Environment::builder().cache(CacheSettings::in_memory()).quiet().build().unwrap();
            let best = "refuse-context".parse::<cl_info::Selector>().unwrap().devices().unwrap();
            let given = Environment::builder().device(&best[0]).build();
            fails(given, ErrorKind::Driver, "CL_OUT_OF_RESOURCES");
        }
        Some(_) => {
            let error = fails(build(), ErrorKind::Driver, "refuse-queue GPU");
            assert_eq!(error.status(), Some(cl_info::Status::OUT_OF_RESOURCES));
        }
    }
}

#[test]
fn without_profiling_only_asking_for_it_fails() {
    if role().is_none() {
        on(&Vendors::of(&["sound"]), "without_profiling_only_asking_for_it_fails", "child", "0");
        return;
    }
    let env = build().unwrap();
    assert!(!env.profiling_queue().can_time());
    fails(env.profiling_queue().report(), ErrorKind::Unsupported, "cannot time commands");
    let asked = Environment::builder().queue(|queue| queue.profiling(true)).build();
    fails(asked, ErrorKind::Unsupported, "CL_QUEUE_PROFILING_ENABLE");
}

#[test]
fn errors_name_the_driver_that_does_not_load() {
    let why = "gone.icd (libgone.so.1) does not load: libgone.so.1: cannot open shared object file";
    match role().as_deref() {
        None => [("alone", &[][..]), ("beside", &["rusticl"])].iter().for_each(|(role, names)| {
            let vendors = Vendors::of(names).with_file("gone.icd", "libgone.so.1\n");
            on(&vendors, "errors_name_the_driver_that_does_not_load", role, "");
        }),
        Some("alone") => drop(fails(cl_info::platforms(), ErrorKind::NoPlatform, why)),
        Some(_) => {
            for words in [why, "RUSTICL_ENABLE"] {
                fails(build(), ErrorKind::NoDevice, words);
                let gpus = "gpu".parse::<cl_info::Selector>().unwrap().devices();
                fails(gpus, ErrorKind::NoDevice, words);
            }
        }
    }
}
