//! The bound on the programs that a cache keeps in memory.

use crate::*;
use tempfile::tempdir;

/// One more than the cache keeps when nobody holds them, besides the one that it has just given.
const MANY: i32 = 34;

fn ask_for_many(env: &Environment) {
    for step in 1..=MANY {
        env.program(ADD, &format!("-DSTEP={step}")).unwrap();
    }
}

#[test]
fn only_idle_programs_leave_memory_and_an_export_still_has_them() {
    let env = in_memory();
    let held = run_add(&env, 0).kernel("add").unwrap();
    ask_for_many(&env);
    assert_eq!(run_add(&env, 0), held.program().unwrap());
    run_add(&env, MANY);
    assert_eq!(counts(&env), [2, 0, MANY as u64 + 1, 0]);
    run_add(&env, 1);
    assert_eq!(env.cache().stats().built, MANY as u64 + 2);

    let elsewhere = in_memory();
    // SAFETY: the export is this test's own.
    let imported = unsafe { elsewhere.cache().import(&env.cache().export().unwrap()) };
    assert_eq!(imported.unwrap(), MANY as usize + 1);
    ask_for_many(&elsewhere);
    run_add(&elsewhere, 1);
    assert_eq!(counts(&elsewhere), [0, MANY as u64 + 1, 0, 0]);
}

#[test]
fn a_program_that_leaves_memory_still_reaches_the_disk() {
    let dir = tempdir().unwrap();
    let env = on_disk(dir.path());
    run_add(&env, 0);
    ask_for_many(&env);
    // It was launched, so it is stored without a flush.
    run_add(&env, 0);
    assert_eq!(counts(&env), [0, 1, MANY as u64 + 1, 0]);
    env.cache().flush().unwrap();
    assert_eq!(files(dir.path(), "bin").len(), MANY as usize + 1);
    // SAFETY: the export is this test's own.
    let imported = unsafe { in_memory().cache().import(&env.cache().export().unwrap()) };
    assert_eq!(imported.unwrap(), MANY as usize + 1);
}
