//! A hit gives what a build would, whatever else goes into the build.

use crate::*;
use std::fs;
use tempfile::tempdir;

/// `ADD`, for a step that is zero unless something defines it.
fn add_or_zero() -> String {
    format!("#ifndef STEP\n#define STEP 0\n#endif\n{ADD}")
}

/// In a child: asks the shared cache for `source`, and checks the step and the source of the program
/// against its role, such as `7 built`. Says whether this is a child.
fn played(source: &str) -> bool {
    let Some(role) = role() else { return false };
    let env = with_cache(CacheSettings::default());
    let step = step_of(&env, &env.program(source, "").unwrap());
    let how = if env.cache().stats().loaded == 1 { "loaded" } else { "built" };
    assert_eq!(format!("{step} {how}"), role);
    true
}

#[track_caller]
fn expect(dir: &Path, variables: &[(&str, &str)], role: &str) {
    let mut command = rerun(std::thread::current().name().unwrap(), role);
    passed(command.env("CL_INFO_CACHE_DIR", dir).envs(variables.iter().copied()).output());
}

#[test]
fn a_variable_is_in_the_key_only_if_it_changes_the_build() {
    let source = format!(
        "#ifdef __FAST_RELAXED_MATH__\n#define STEP 2\n#else\n#define STEP 1\n#endif\n{ADD}"
    );
    if played(&source) {
        return;
    }
    let dir = tempdir().unwrap();
    expect(dir.path(), &[], "1 built");
    let harmless =
        [("POCL_MAX_PTHREAD_COUNT", "1"), ("CL_CONFIG_DUMP_ASM", "False"), ("OCLGRIND_QUICK", "1")];
    expect(dir.path(), &harmless, "1 loaded");
    let (variable, steps) = match device().platform_info().name().unwrap() {
        "Intel(R) OpenCL" => (("CL_CONFIG_USE_FAST_RELAXED_MATH", "True"), ["2 built", "2 loaded"]),
        "Portable Computing Language" => {
            (("POCL_WORK_GROUP_METHOD", "loops"), ["1 built", "1 loaded"])
        }
        "Oclgrind" => (("OCLGRIND_DISABLE_PCH", "1"), ["1 built", "1 loaded"]),
        _ => (("CL_CONFIG_USE_FAST_RELAXED_MATH", "True"), ["1 loaded"; 2]),
    };
    steps.into_iter().for_each(|role| expect(dir.path(), &[variable], role));
}

#[test]
fn a_file_that_a_variable_includes_is_followed() {
    if played(&add_or_zero()) {
        return;
    }
    let dir = tempdir().unwrap();
    let header = dir.path().join("step.h");
    let option = format!("-include {}", header.display());
    for step in [1, 2] {
        fs::write(&header, format!("#define STEP {step}\n")).unwrap();
        let seen = if is_oclgrind(&device()) { step } else { 0 };
        expect(dir.path(), &[("OCLGRIND_BUILD_OPTIONS", &option)], &format!("{seen} built"));
    }
}

#[test]
fn a_variable_that_changes_while_the_cache_lives_is_followed() {
    let variable =
        if is_pocl(&device()) { "POCL_EXTRA_BUILD_FLAGS" } else { "OCLGRIND_BUILD_OPTIONS" };
    if role().is_none() {
        return expect(tempdir().unwrap().path(), &[(variable, "-DSTEP=1")], "works");
    }
    let first = with_cache(CacheSettings::default());
    for step in [1, 2, 1] {
        // SAFETY: this process runs one test, and the driver is idle.
        unsafe { std::env::set_var(variable, format!("-DSTEP={step}")) };
        // PoCL 3.1 keeps the value that it first read.
        let built = Program::from_source(first.context(), &add_or_zero(), "").unwrap();
        for env in [&first, &with_cache(CacheSettings::default())] {
            let cached = env.program(&add_or_zero(), "").unwrap();
            assert_eq!(step_of(env, &cached), step_of(&first, &built));
        }
    }
    first.cache().flush().unwrap();
    assert_eq!(files(std::env::var_os("CL_INFO_CACHE_DIR").unwrap().as_ref(), "bin").len(), 1);
}

#[test]
fn the_time_of_a_build_is_never_an_earlier_one() {
    let dir = tempdir().unwrap();
    let env = on_disk(dir.path());
    let header = dir.path().join("time.h");
    fs::write(&header, "__TIME__").unwrap();
    let add = |time: &str| {
        format!(
            "constant char now[] = {time};\n#define STEP now[4] * 65536 + now[6] * 256 + now[7]\n{ADD}"
        )
    };
    let programs = [
        (add("__TIME__"), ""),
        (add("__TI\\\nME__"), ""),
        (add("NOW"), "-DNOW=__TIME__"),
        (add("JOIN(__TI, ME__)"), "-DJOIN(a,b)=a##b"),
        (add(&format!("\n#include \"{}\"\n", header.display())), ""),
    ];
    let times = || {
        programs
            .each_ref()
            .map(|(source, options)| step_of(&env, &env.program(source, options).unwrap()))
    };
    let before = times();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    for (before, after) in before.into_iter().zip(times()) {
        assert_ne!(before, after);
    }
    for time in ["__DATE__", "__TIMESTAMP__"] {
        env.program(&add(time), "").unwrap();
    }
    env.cache().flush().unwrap();
    assert_eq!(files(dir.path(), "bin").len(), 0);
}

#[test]
fn the_clock_in_a_comment_keeps_nothing_out() {
    let env = in_memory();
    for _ in 0..2 {
        env.program(&format!("// No __TIME__ here.\n{ADD}"), "-DSTEP=1").unwrap();
    }
    assert_eq!(counts(&env), [1, 0, 1, 0]);
}

#[test]
fn a_header_on_a_variables_path_is_followed() {
    let folder = |name| Path::new(&std::env::var_os("CL_INFO_CACHE_DIR").unwrap()).join(name);
    if role().is_some() {
        let source = format!(
            "#if __has_include(\"step.h\")\n#include \"step.h\"\n#endif\n{}",
            add_or_zero()
        );
        let (env, header) = (with_cache(CacheSettings::default()), folder("step.h"));
        for step in [1, 2] {
            fs::write(&header, format!("#define STEP {step}\n")).unwrap();
            let seen = step_of(&env, &env.program(&source, "").unwrap());
            assert_eq!(
                seen,
                if is_pocl(env.device()) || is_oclgrind(env.device()) { step } else { 0 }
            );
        }
        return;
    }
    let dir = tempdir().unwrap();
    let option = format!("-I{}", dir.path().display());
    expect(
        dir.path(),
        &[("POCL_EXTRA_BUILD_FLAGS", &option), ("OCLGRIND_BUILD_OPTIONS", &option)],
        "works",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_of_intels_configuration_file_is_followed() {
    let source = format!(
        "#ifdef __FAST_RELAXED_MATH__\n#define STEP 2\n#else\n#define STEP 1\n#endif\n{ADD}"
    );
    if played(&source) {
        return;
    }
    if device().platform_info().name().unwrap() != "Intel(R) OpenCL" {
        return skip("only Intel's runtime has cl.cfg");
    }
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let line = maps.lines().find(|line| line.contains("/libintelocl.so")).unwrap();
    let library = Path::new(&line[line.find('/').unwrap()..]);
    let installed = library.parent().unwrap();

    // A second installation, of links to the first but for the library and its configuration.
    let dir = tempdir().unwrap();
    let copy = dir.path().join("lib").join(installed.file_name().unwrap());
    fs::create_dir_all(&copy).unwrap();
    for (from, to) in [(installed, &*copy), (installed.parent().unwrap(), copy.parent().unwrap())] {
        for entry in fs::read_dir(from).unwrap().map(|it| it.unwrap()) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from == library || entry.file_name() == "cl.cfg" {
                fs::copy(from, to).unwrap();
            } else if !to.exists() {
                std::os::unix::fs::symlink(from, to).unwrap();
            }
        }
    }
    let copied_library = copy.join(library.file_name().unwrap());
    fs::write(dir.path().join("copy.icd"), copied_library.to_str().unwrap()).unwrap();
    let vendors = format!("{}/", dir.path().display());
    let variables = [("OCL_ICD_VENDORS", vendors.as_str()), ("CL_INFO_DEVICE", "")];

    let shipped = fs::read_to_string(copy.join("cl.cfg")).unwrap();
    let edited = shipped.replace("RELAXED_MATH = False", "RELAXED_MATH = True");
    for (text, role) in
        [(&shipped, "1 built"), (&edited, "2 built"), (&edited, "2 loaded"), (&shipped, "1 loaded")]
    {
        fs::write(copy.join("cl.cfg"), text).unwrap();
        expect(dir.path(), &variables, role);
    }
}
