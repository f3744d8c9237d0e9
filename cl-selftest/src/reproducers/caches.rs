//! Drivers' own caches, and ours.

use super::programs::value;
use super::rig::{Outcome, Rig, require};
use cl_info::Program;
use cl_info::environment::{CacheSettings, ProgramCache};
use std::time::Duration;

const PUT: &str = "kernel void put(global uint* x) { *x = 7; }";

fn cache(rig: &Rig) -> Outcome<ProgramCache> {
    let settings = CacheSettings::in_dir(rig.process.folder.join("cache"));
    Ok(ProgramCache::new(&rig.context, &rig.device, settings)?)
}

/// The header names the kernel, so nothing need be launched.
pub fn change_header(rig: &Rig) -> Outcome {
    let header = rig.process.folder.join("name.h");
    let path = header.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    // On every driver, the library tells builds apart by the headers that it can see. It does not
    // know this macro of Clang's.
    let source = format!(
        "#ifdef __INT_MAX__\n#include \"{path}\"\n#endif\nkernel void NAME(global uint* x) {{ *x = 7; }}"
    );
    // A driver may fill its cache in the background, so it gets ever more time.
    for pause in [0, 100, 300, 900] {
        std::thread::sleep(Duration::from_millis(pause));
        let name = format!("after_{pause}");
        std::fs::write(&header, format!("#define NAME {name}\n")).expect("writing a header");
        let names = rig.build(&source)?.kernel_names()?;
        require(names != ["NAME"], "the compiler is not Clang")?;
        assert_eq!(names, [name], "the header has changed");
    }
    Ok(())
}

/// Compiling `unused` crashes the driver, and the program never asks for that.
fn store_beside(rig: &Rig, unused: &str) -> Outcome {
    let cache = cache(rig)?;
    let program = match cache.program(&format!("{PUT}\n{unused}"), "") {
        Err(refusal) if refusal.kind() == cl_info::ErrorKind::Build => {
            return require(false, "the compiler refuses the unused kernel");
        }
        program => program?,
    };
    assert_eq!(value(rig, &program)?, 7);
    Ok(())
}

pub fn store_beside_jump_over_barrier(rig: &Rig) -> Outcome {
    let unused = "kernel void unused(global int* x) {
        local int own[4];
        if (x[0]) goto later;
        earlier: barrier(CLK_LOCAL_MEM_FENCE); x[1]++;
        later: own[0] = x[2];
        if (x[3]--) goto earlier;
        x[0] = own[0];
    }";
    // PoCL leaves a graph of the kernel in the current folder as it crashes.
    std::env::set_current_dir(&rig.process.folder).expect("entering the check's folder");
    store_beside(rig, unused)
}

pub fn store_beside_recursion(rig: &Rig) -> Outcome {
    let is_old = rig.device.driver_version()?.starts_with("22.");
    require(is_old, "only Mesa 22 is known to build a recursive kernel, and later ones crash")?;
    let unused = "int f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 2); }
        kernel void unused(global int* x) { *x = f(*x); }";
    store_beside(rig, unused)
}

/// The first process stores the program. The second has PoCL's own cache off.
pub fn load_one_binary_twice(rig: &Rig) -> Outcome {
    let kept = cache(rig)?;
    let program = kept.program(PUT, "")?;
    std::thread::scope(|scope| {
        let launch = scope.spawn(|| value(rig, &program));
        // Each of these programs takes the shared files with it.
        while rig.process.index > 0 && !launch.is_finished() {
            cache(rig)?.program(PUT, "")?;
        }
        launch.join().unwrap().map(|seen| assert_eq!(seen, 7))
    })?;
    Ok(kept.flush()?)
}

/// The second process has a variable that changes what the compiler makes.
pub fn change_compiler_variable(rig: &Rig) -> Outcome {
    let source = "kernel void put(global uint* x) {
        #ifdef __FAST_RELAXED_MATH__
            *x = 2;
        #else
            *x = 1;
        #endif
    }";
    let cache = cache(rig)?;
    let cached = value(rig, &cache.program(source, "")?)?;
    let fresh = value(rig, &Program::from_source(&rig.context, source, "")?)?;
    assert_eq!(cached, fresh, "the cache's kernel differs from a fresh one");
    Ok(cache.flush()?)
}
