//! Programs with headers, and from a builder, through the cache.

use crate::*;
use cl_info::kernel::{Arg, ProgramBuilder};
use std::fs;
use tempfile::tempdir;

fn define_step(header: &Path, step: i32) {
    fs::create_dir_all(header.parent().unwrap()).unwrap();
    fs::write(header, format!("#define STEP {step}\n")).unwrap();
}

/// What the program adds, as a new environment gets it, and whether it was loaded.
fn fresh(cache: &Path, builder: &ProgramBuilder) -> (i32, bool) {
    let env = on_disk(cache);
    let step = step_of(&env, &env.program_from(builder).unwrap());
    env.cache().flush().unwrap();
    assert!(env.cache().last_problem().is_none(), "{:?}", env.cache().last_problem());
    (step, env.cache().stats().loaded == 1)
}

fn including(name: &str, folders: &[&Path]) -> ProgramBuilder {
    let builder = Program::builder().source(format!("#include \"{name}\"\n{ADD}"));
    folders.iter().fold(builder, |builder, it| builder.options(format!("-I {}", it.display())))
}

#[test]
fn a_program_is_keyed_by_its_files_contents() {
    let dir = tempdir().unwrap();
    let (env, header) = (on_disk(dir.path()), dir.path().join("sub/step.h"));
    fs::write(dir.path().join("outer.h"), "#include \"sub/step.h\"").unwrap();
    let source = format!("#include \"{}/outer.h\"\n{ADD}", dir.path().display());
    // Rusticl fills its own cache in the background, so the first change may come too soon to be missed.
    for step in [3, 4, 4, 5, 6, 3] {
        define_step(&header, step);
        assert_eq!(step_of(&env, &env.program(&source, "").unwrap()), step);
    }
    assert_eq!(counts(&env), [2, 0, 4, 0]);
    env.cache().flush().unwrap();
    for step in [3, 5, 5] {
        define_step(&header, step);
        assert_eq!(fresh(dir.path(), &Program::builder().source(&source)), (step, true));
    }
    fs::remove_file(&header).unwrap();
    fails(on_disk(dir.path()).program(&source, ""), ErrorKind::Build, "step.h");
}

#[test]
fn a_header_that_appears_earlier_on_the_path_is_noticed() {
    let dir = tempdir().unwrap();
    let (first, second) = (dir.path().join("first"), dir.path().join("second"));
    let builder = including("step.h", &[&first, &second]);
    define_step(&second.join("step.h"), 2);
    assert_eq!([(); 2].map(|()| fresh(dir.path(), &builder)), [(2, false), (2, true)]);
    define_step(&first.join("step.h"), 1);
    assert_eq!([(); 2].map(|()| fresh(dir.path(), &builder)), [(1, false), (1, true)]);
    fs::remove_dir_all(first).unwrap();
    assert_eq!(fresh(dir.path(), &builder), (2, true));
}

#[test]
fn a_header_that_appears_in_the_working_folder_is_noticed() {
    if role().is_none() {
        let (dir, name) = (tempdir().unwrap(), std::thread::current().name().unwrap().to_owned());
        return passed(rerun(&name, "works").current_dir(dir.path()).output());
    }
    let here = std::env::current_dir().unwrap();
    let builder = including("step.h", &[&here.join("far")]);
    define_step(&here.join("far/step.h"), 1);
    assert_eq!([(); 2].map(|()| fresh(&here, &builder)), [(1, false), (1, true)]);
    for step in [2, 3] {
        define_step(&here.join("step.h"), step);
        let env = in_memory();
        let built = step_of(&env, &builder.build(env.context()).unwrap());
        assert_eq!(fresh(&here, &builder), (built, false));
    }
}

#[test]
fn a_program_whose_files_depend_on_the_device_is_built_each_time() {
    let dir = tempdir().unwrap();
    let source = "#ifdef __SOME_DEVICE__\n#include \"other.h\"\n#else\n#include \"step.h\"\n#endif";
    let builder = Program::builder()
        .source(source)
        .source(ADD)
        .options(format!("-I{}", dir.path().display()));
    for step in [1, 1, 2] {
        define_step(&dir.path().join("step.h"), step);
        assert_eq!(fresh(dir.path(), &builder), (step, false));
    }
    assert_eq!(files(dir.path(), "bin").len(), 0);
}

#[test]
fn a_header_that_changes_during_builds_leaves_no_stale_entry() {
    let dir = tempdir().unwrap();
    let (header, next) = (dir.path().join("step.h"), dir.path().join("next.h"));
    let builder = including("step.h", &[dir.path()]);
    define_step(&header, 1);
    std::thread::scope(|scope| {
        let builds =
            scope.spawn(|| (0..6).for_each(|_| assert_ne!(fresh(dir.path(), &builder).0, 0)));
        for step in [2, 1].into_iter().cycle().take_while(|_| !builds.is_finished()) {
            define_step(&next, step);
            let replaced = fs::rename(&next, &header);
            // Windows does not replace a file while the compiler has it open.
            assert!(replaced.is_ok() || cfg!(windows), "{replaced:?}");
            std::thread::sleep(std::time::Duration::from_millis(3));
        }
    });
    for step in [1, 2] {
        define_step(&header, step);
        assert_eq!(fresh(dir.path(), &builder).0, step);
    }
}

#[test]
fn every_part_of_a_builder_is_in_the_key() {
    let dir = tempdir().unwrap();
    let linked = |header: i32, defined: i32, other: i32| {
        let other = Program::builder().source("int other(void) { return N; }").define("N", other);
        let text = format!("int other(void);\n#define STEP {header} + N + other()");
        including("step.h", &[]).header("step.h", text).define("N", defined).link(other)
    };
    let builders = [linked(1, 10, 100), linked(2, 10, 100), linked(1, 20, 100), linked(1, 10, 200)];
    for loaded in [false, true] {
        let seen = builders.each_ref().map(|builder| fresh(dir.path(), builder));
        assert_eq!(seen, [111, 112, 121, 211].map(|step| (step, loaded)));
    }
}

#[test]
fn compiled_code_keeps_the_header_that_it_was_compiled_with() {
    let dir = tempdir().unwrap();
    let (env, builder) = (on_disk(dir.path()), including("step.h", &[dir.path()]));
    let compiled = [1, 2].map(|step| {
        define_step(&dir.path().join("step.h"), step);
        Program::builder().link_compiled(&builder.compile(env.context()).unwrap())
    });
    for step in [2, 1, 2, 1] {
        assert_eq!(step_of(&env, &env.program_from(&compiled[step as usize - 1]).unwrap()), step);
    }
    assert_eq!(counts(&env), [2, 0, 2, 0]);
}

const TYPES: &str =
    "#if 1\ntypedef float real; typedef struct { float3 at; real mass; } body;\n#endif\n";
const TAKE: &str = "kernel void take(real a, body b, global real* c) {}";

fn verdicts(env: &Environment, source: &str, options: &str) -> [Option<String>; 4] {
    let take = env.program(source, options).unwrap().kernel("take").unwrap();
    let (floats, ints) = (env.buffer(&[0_f32]).unwrap(), env.buffer(&[0]).unwrap());
    let lists: [[&dyn Arg; 3]; 4] = [
        [&0_f32, &[0_f32; 8], &floats],
        [&0, &[0_f32; 8], &floats],
        [&0_f32, &[0_f32; 4], &floats],
        [&0_f32, &[0_f32; 8], &ints],
    ];
    lists.map(|list| {
        // SAFETY: an empty grid runs nothing.
        unsafe { take.launch(env.queue(), 0, &list[..]) }.err().map(|it| it.to_string())
    })
}

#[test]
fn verdicts_on_followed_types_are_the_same_from_disk_and_from_an_export() {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("types.h"), TYPES).unwrap();
    let (source, options) =
        (format!("#include <types.h>\n{TAKE}"), format!("-I{}", dir.path().display()));
    let first = on_disk(dir.path());
    let expected = verdicts(&first, &source, &options);
    assert_eq!(expected.each_ref().map(Option::is_some), [false, true, true, true]);
    first.cache().flush().unwrap();
    let (later, elsewhere) = (on_disk(dir.path()), in_memory());
    // SAFETY: the export is this test's own.
    assert_eq!(unsafe { elsewhere.cache().import(&first.cache().export().unwrap()) }.unwrap(), 1);
    for env in [later, elsewhere] {
        assert_eq!(
            (verdicts(&env, &source, &options), counts(&env)),
            (expected.clone(), [0, 1, 0, 0])
        );
    }
}

#[test]
fn programs_with_the_same_headers_and_with_others_are_each_found_and_exported() {
    let dir = tempdir().unwrap();
    let sources = ["a", "a", "a", "a", "b", "a"].map(|name| dir.path().join(format!("{name}.h")));
    let steps = |env: &Environment| {
        let step = |(index, header): (usize, &std::path::PathBuf)| {
            let source = format!("#include \"{}\"\n// {index}\n{ADD}", header.display());
            step_of(env, &env.program(&source, "").unwrap())
        };
        Vec::from_iter(sources.iter().enumerate().map(step))
    };
    define_step(&sources[0], 1);
    define_step(&sources[4], 2);
    let first = on_disk(dir.path());
    assert_eq!(steps(&first), [1, 1, 1, 1, 2, 1]);
    first.cache().flush().unwrap();

    let (env, elsewhere) = (on_disk(dir.path()), in_memory());
    assert_eq!((steps(&env), counts(&env)), (vec![1, 1, 1, 1, 2, 1], [0, 6, 0, 0]));
    // SAFETY: the export is our own.
    assert_eq!(unsafe { elsewhere.cache().import(&env.cache().export().unwrap()) }.unwrap(), 6);
    assert_eq!((steps(&elsewhere), counts(&elsewhere)), (vec![1, 1, 1, 1, 2, 1], [0, 6, 0, 0]));
    define_step(&sources[0], 3);
    assert_eq!(steps(&env), [3, 3, 3, 3, 2, 3]);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_header_is_not_taken_for_a_copy() {
    let dir = tempdir().unwrap();
    let (first, second) = (dir.path().join("first.h"), dir.path().join("second.h"));
    let text = "#pragma once\n*x += 1;\n";
    fs::write(&first, text).unwrap();
    let source = "kernel void add(global int* x) {\n#include \"first.h\"\n#include \"second.h\"\n}";
    let builder = Program::builder().source(source).options(format!("-I{}", dir.path().display()));
    for (kind, expected) in
        [("copy", (2, false)), ("soft", (1, false)), ("hard", (1, true)), ("copy", (2, true))]
    {
        match kind {
            "copy" => fs::write(&second, text),
            "soft" => std::os::unix::fs::symlink(&first, &second),
            _ => fs::hard_link(&first, &second),
        }
        .unwrap();
        assert_eq!(fresh(dir.path(), &builder), expected, "{kind}");
        fs::remove_file(&second).unwrap();
    }
}

#[test]
fn a_header_behind_a_macro_of_the_drivers_is_never_stale() {
    let dir = tempdir().unwrap();
    let behind = |name: &str| {
        let source =
            format!("#ifdef {name}\n#include \"step.h\"\n#else\n#define STEP 9\n#endif\n{ADD}");
        Program::builder().source(source).options(format!("-I{}", dir.path().display()))
    };
    let env = in_memory();
    for step in [1, 2] {
        define_step(&dir.path().join("step.h"), step);
        // PoCL's own headers define this one.
        let built = step_of(&env, &behind("INTTYPE").build(env.context()).unwrap());
        assert_eq!(fresh(dir.path(), &behind("INTTYPE")).0, built);
        assert!(built == step || !device::driver_is(&["pocl"]));
        assert_eq!(fresh(dir.path(), &behind("WITH_EXTRAS")), (9, step == 2));
    }
}

#[test]
fn a_header_that_keeps_its_size_and_date_is_read_again() {
    let dir = tempdir().unwrap();
    let (env, header) = (in_memory(), dir.path().join("step.h"));
    for step in [1, 2] {
        define_step(&header, step);
        fs::File::options()
            .write(true)
            .open(&header)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        assert_eq!(
            step_of(&env, &env.program_from(&including("step.h", &[dir.path()])).unwrap()),
            step
        );
    }
}
