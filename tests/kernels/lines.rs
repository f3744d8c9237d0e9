//! Warnings and Oclgrind's reports have the user's own lines.

use crate::*;

cl_info::kernels!(mod lines = "tests/kernels/cl/lines.cl", UNUSED = 1);

const RACE: &str = "*y = 2 * get_global_id(0);";

#[test]
fn a_warning_has_the_users_file_and_line() -> Outcome {
    let env = environment();
    let kernels = lines::Kernels::new(&env)?;
    let log = kernels.program().build_info(env.device())?.build_log()?;
    if log.trim().is_empty() {
        skip::skip("the driver gives no warnings, or has taken the program from its own cache");
        return Ok(());
    }
    for (place, words) in [("cl/lines.cl:4:", "fourth line"), ("include/lines.h:2:", "second line")]
    {
        assert!(log.lines().any(|line| line.contains(place) && line.contains(words)), "{log}");
    }
    assert!(kernels.program().source()?.starts_with("#ifndef UNUSED\n"));
    Ok(())
}

#[test]
fn oclgrind_quotes_the_line_that_it_names() -> Outcome {
    let env = environment();
    if !env.device().name()?.contains("Oclgrind") {
        skip::skip("only Oclgrind survives and reports an invalid access");
        return Ok(());
    }
    if child::is_child() {
        let (kernels, x) = (lines::Kernels::new(&env)?, env.buffer(&[0])?);
        // SAFETY: Oclgrind leaves out an invalid access.
        unsafe { kernels.unchecked().overrun(env.queue(), 1, &x) }?;
        kernels.race(env.queue(), 2, &x)?;
        let plain =
            env.checked_program(&format!("\nkernel void race(global int* y) {{\n{RACE}\n}}"), "")?;
        plain.kernel("race")?.launch(env.queue(), 2, (&x,))?;
        return env.queue().finish();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("reports");
    child::rerun(None, &[("OCLGRIND_LOG", path.as_ref()), ("OCLGRIND_DATA_RACES", "1".as_ref())]);
    let reports = std::fs::read_to_string(path).unwrap();
    let lines = Vec::from_iter(reports.lines().map(str::trim));
    for (number, file, text) in [
        (7, "cl/lines.cl:", "x[100] = 1; /* past the end */"),
        (5, "include/lines.h:", "x[200] = 2;"),
        (12, "cl/lines.cl:", "x[0] = get_global_id(0);"),
        (3, "<source>:", RACE),
    ] {
        let is_report = |pair: &[&str]| {
            pair[0].starts_with(&format!("At line {number} "))
                && pair[0].ends_with(file)
                && pair[1] == text
        };
        assert!(lines.windows(2).any(is_report), "{reports}");
    }
    Ok(())
}
