//! `host THREAD FUNCTION PLUG_IN...` calls a function of each plug-in, and then unloads them. For each,
//! it prints the result and whether the plug-in is still in memory.
//!
//! `THREAD` is `main`, or `worker` for a thread each, or `loaded by main` for such threads that only
//! make the call. This program has no copy of the library.

use libloading::Library;
use std::sync::Barrier;

fn load(path: &str) -> Library {
    // SAFETY: the tests name their own plug-in.
    unsafe { Library::new(path) }.unwrap()
}

fn call(plug_in: &Library, function: &str) -> u32 {
    // SAFETY: all its functions have this type.
    unsafe { plug_in.get::<extern "C" fn() -> u32>(function) }.unwrap()()
}

fn main() {
    // SAFETY: the signal only ends the process, so that a hang is a failure.
    #[cfg(unix)]
    unsafe {
        libc::alarm(120)
    };
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [thread, function, paths @ ..] = &arguments[..] else { panic!("too few arguments") };
    let start = &Barrier::new(paths.len());
    let used: Vec<(Library, u32)> = if thread == "main" {
        let use_one = |plug_in| {
            let result = call(&plug_in, function);
            (plug_in, result)
        };
        paths.iter().map(|path| use_one(load(path))).collect()
    } else {
        std::thread::scope(|scope| {
            let workers = Vec::from_iter(paths.iter().map(|path| {
                let loaded = (thread != "worker").then(|| load(path));
                scope.spawn(move || {
                    let plug_in = loaded.unwrap_or_else(|| load(path));
                    start.wait();
                    let result = call(&plug_in, function);
                    (plug_in, result)
                })
            }));
            workers.into_iter().map(|worker| worker.join().unwrap()).collect()
        })
    };
    for ((plug_in, result), path) in used.into_iter().zip(paths) {
        plug_in.close().unwrap();
        let is_loaded = std::fs::read_to_string("/proc/self/maps").unwrap().contains(path);
        println!("{result} {}", if is_loaded { "loaded" } else { "unloaded" });
    }
}
