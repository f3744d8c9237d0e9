//! Drivers' own caches, and ours.

use super::programs::value;
use super::rig::{Outcome, Rig};
use cl_info::Program;
use cl_info::environment::{CacheSettings, ProgramCache};

const PUT: &str = "kernel void put(global uint* x) { *x = 7; }";

fn cache(rig: &Rig) -> Outcome<ProgramCache> {
    let settings = CacheSettings::in_dir(rig.process.folder.join("cache"));
    Ok(ProgramCache::new(&rig.context, &rig.device, settings)?)
}

/// Each process has another header. A driver may fill its cache in the background, until it ends.
pub fn change_header(rig: &Rig) -> Outcome {
    let (header, expected) = (rig.process.folder.join("value.h"), rig.process.index as u32 + 1);
    std::fs::write(&header, format!("#define VALUE {expected}\n")).expect("writing a header");
    let path = header.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    let source = format!("#include \"{path}\"\nkernel void put(global uint* x) {{ *x = VALUE; }}");
    assert_eq!(value(rig, &rig.build(&source)?)?, expected, "the header has changed");
    Ok(())
}

/// Compiling `unused` crashes the driver, and the program never asks for that.
fn store_beside(rig: &Rig, unused: &str) -> Outcome {
    let cache = cache(rig)?;
    let program = match cache.program(&format!("{PUT}\n{unused}"), "") {
        Err(refusal) if refusal.kind() == cl_info::ErrorKind::Build => {
            return super::rig::require(false, "the compiler refuses the unused kernel");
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
    let unused = "int f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 2); }
        kernel void unused(global int* x) { *x = f(*x); }";
    store_beside(rig, unused)
}

/// The first process stores the program. The second has PoCL's own cache off.
pub fn load_one_binary_twice(rig: &Rig) -> Outcome {
    let kept = cache(rig)?;
    let program = kept.program(PUT, "")?;
    if rig.process.index > 0 {
        cache(rig)?.program(PUT, "")?;
    }
    assert_eq!(value(rig, &program)?, 7);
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
