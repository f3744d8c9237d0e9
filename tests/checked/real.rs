//! Other people's kernels. `scripts/check-real-kernels` runs it.

use crate::{Outcome, environment};

#[test]
#[ignore = "it needs a folder of kernels in CL_INFO_TEST_KERNELS"]
fn most_are_checked_and_those_build_where_the_original_does() -> Outcome {
    let (env, folder) = (environment(), std::env::var("CL_INFO_TEST_KERNELS").unwrap());
    let (options, mut checked, mut all) = (format!("-I{folder}"), 0, 0);
    for path in std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "cl") {
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap();
        let Ok(original) = env.program(&source, &options) else {
            println!("{}: the driver refuses the original", path.display());
            continue;
        };
        let program = env.checked_program(&source, &options)?;
        if let Some(name) = program.kernel_names().next() {
            // That makes both builds.
            program.kernel(name)?.with_every_check()?;
        }
        (checked, all) = (checked + program.kernel_names().count(), all + original.num_kernels()?);
        env.cache().release()?;
    }
    println!("{checked} of {all} kernels are checked");
    assert!(all > 0 && 5 * checked >= 4 * all);
    Ok(())
}
