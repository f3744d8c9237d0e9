//! The program cache, within one process.

use crate::*;
use std::fs;
use std::time::{Duration, SystemTime};
use tempfile::tempdir;

/// The file in which the program that adds `step` ends up.
fn store(dir: &Path, step: i32) -> PathBuf {
    let before = files(dir, "bin");
    run_add(&on_disk(dir), step);
    files(dir, "bin").into_iter().find(|path| !before.contains(path)).unwrap()
}

/// `blob` after `change`, with the length and the checksum put right.
pub fn resealed(blob: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = blob[..blob.len() - 16].to_vec();
    change(&mut bytes);
    let length = bytes.len() as u64 + 16;
    bytes[12..20].copy_from_slice(&length.to_le_bytes());
    bytes.extend(xxhash_rust::xxh3::xxh3_128(&bytes).to_le_bytes());
    bytes
}

/// A well-formed `blob` of one entry, whose binary no driver is given.
fn with_empty_binary(blob: &[u8]) -> Vec<u8> {
    resealed(blob, |bytes| {
        let binary = u64::from_le_bytes(bytes[60..68].try_into().unwrap()) as usize;
        bytes.splice(60..68 + binary, [0; 8]);
        let payload = bytes.len() as u64 - 60;
        bytes[52..60].copy_from_slice(&payload.to_le_bytes());
    })
}

fn set_age(path: &Path, hours: u64) {
    let date = SystemTime::now() - Duration::from_secs(hours * 3600);
    fs::File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
}

#[track_caller]
fn has_problem(env: &Environment, words: &str) {
    let problem = env.cache().last_problem().unwrap().to_string();
    assert!(problem.contains(words), "{problem}");
}

#[test]
fn a_program_is_built_once_then_reused_then_loaded() {
    let dir = tempdir().unwrap();
    let env = on_disk(dir.path());
    let first = run_add(&env, 1);
    assert_eq!(first, run_add(&env, 1));
    run_add(&env, 2);
    assert_eq!(counts(&env), [1, 0, 2, 0]);
    env.cache().release().unwrap();
    assert_ne!(first, run_add(&env, 1));
    assert_eq!((counts(&env), step_of(&env, &first)), ([1, 1, 2, 0], 1));

    let later = on_disk(dir.path());
    run_add(&later, 2);
    assert_eq!(counts(&later), [0, 1, 0, 0]);
    assert!(later.cache().last_problem().is_none());
}

#[test]
fn a_wrong_argument_gets_the_same_verdict_on_a_hit() {
    let dir = tempdir().unwrap();
    let [built, loaded] = [[0, 0, 1, 0], [0, 1, 0, 0]].map(|expected| {
        let env = on_disk(dir.path());
        let (add, floats) =
            (run_add(&env, 1).kernel("add").unwrap(), env.buffer(&[0.0_f32]).unwrap());
        assert_eq!(counts(&env), expected);
        // SAFETY: a float has the size of an int.
        let launched = unsafe { add.launch(env.queue(), 1, (&floats,)) };
        fails(launched, ErrorKind::InvalidArgument, "global int* x").to_string()
    });
    assert_eq!(built, loaded);
}

#[test]
fn a_damaged_or_unusable_entry_is_rebuilt_and_replaced() {
    let dir = tempdir().unwrap();
    let (path, other) = (store(dir.path(), 1), store(dir.path(), 2));
    let whole = fs::read(&path).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    let cases = [
        (Vec::new(), "CLINFOPC"),
        (whole[..whole.len() / 2].to_vec(), "should have"),
        (flipped, "checksum"),
        (fs::read(other).unwrap(), "another entry"),
        (resealed(&whole, |bytes| bytes[8] = 2), "format 2"),
        (resealed(&whole, |bytes| *bytes.last_mut().unwrap() = 0xff), "signatures"),
        (with_empty_binary(&whole), "the binary is empty"),
    ];
    for (bytes, cause) in cases {
        fs::write(&path, bytes).unwrap();
        let env = on_disk(dir.path());
        run_add(&env, 1);
        has_problem(&env, cause);
        env.cache().release().unwrap();
        run_add(&env, 1);
        assert_eq!(counts(&env), [0, 1, 1, 1], "{cause}");
    }
}

#[test]
fn a_failed_build_is_not_kept() {
    let dir = tempdir().unwrap();
    let env = on_disk(dir.path());
    for _ in 0..2 {
        fails(env.program(ADD, ""), ErrorKind::Build, "STEP");
    }
    env.cache().flush().unwrap();
    assert_eq!((counts(&env), files(dir.path(), "bin").len()), ([0; 4], 0));
}

#[test]
fn threads_that_want_one_program_build_it_once() {
    let dir = tempdir().unwrap();
    let (env, start) = (on_disk(dir.path()), std::sync::Barrier::new(8));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                env.program(ADD, "-DSTEP=1").unwrap();
                env.cache().flush().unwrap();
            });
        }
    });
    assert_eq!((counts(&env), files(dir.path(), "bin").len()), ([7, 0, 1, 0], 1));
    run_add(&on_disk(dir.path()), 1);
}

#[test]
fn a_folder_that_cannot_be_made_costs_only_speed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let env = on_disk(file.path());
    run_add(&env, 1);
    let error = fails(env.cache().flush(), ErrorKind::Io, &file.path().display().to_string());
    assert!(std::error::Error::source(&error).unwrap().is::<std::io::Error>());
    has_problem(&env, "programs");
}

#[test]
fn the_least_recently_used_entries_make_room() {
    let dir = tempdir().unwrap();
    let [used, idle, third] = [1, 2, 3].map(|step| store(dir.path(), step));
    let limit = 8 << 20;
    fs::File::options().write(true).open(&idle).unwrap().set_len(limit).unwrap();
    fs::remove_file(&third).unwrap();
    let (abandoned, foreign) = (used.with_extension("0.tmp"), used.with_file_name("notes.bin"));
    for (path, hours) in [(&abandoned, 2), (&foreign, 9)] {
        fs::write(path, "x").unwrap();
        set_age(path, hours);
    }
    set_age(&used, 5);
    set_age(&idle, 4);

    let env = with_cache(CacheSettings::in_dir(dir.path()).size_limit(limit));
    run_add(&env, 1);
    run_add(&env, 3);
    drop(env);
    let left = [used, idle, third, abandoned, foreign].map(|path| path.exists());
    assert_eq!(left, [true, false, true, false, true]);
}

#[test]
fn an_entry_over_the_limit_is_neither_written_nor_read() {
    let dir = tempdir().unwrap();
    store(dir.path(), 1);
    let env = with_cache(CacheSettings::in_dir(dir.path()).size_limit(10));
    run_add(&env, 1);
    run_add(&env, 2);
    fails(env.cache().flush(), ErrorKind::Io, "limit is 10");
    assert_eq!((counts(&env), files(dir.path(), "bin").len()), ([0, 0, 2, 0], 1));
}

#[cfg(unix)]
#[test]
fn what_other_users_could_have_written_is_not_loaded() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let dir = tempdir().unwrap();
    let (file, folder) = (store(dir.path(), 1), dir.path().join("programs"));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&folder), mode(&file)), (0o700, 0o600));
    let refused = |cause| {
        let env = on_disk(dir.path());
        run_add(&env, 1);
        assert_eq!(counts(&env), [0, 0, 1, 0], "{cause}");
        has_problem(&env, cause);
        env.cache().flush()
    };

    fs::set_permissions(&file, PermissionsExt::from_mode(0o660)).unwrap();
    refused("other users can write").unwrap();
    match std::os::unix::fs::chown(&file, Some(54321), None) {
        Ok(()) => refused("another user owns").unwrap(),
        Err(error) => skip(format!("a file of another user's, since chown fails: {error}")),
    }
    fs::rename(&file, dir.path().join("moved")).unwrap();
    symlink(dir.path().join("moved"), &file).unwrap();
    refused("not a plain file").unwrap();
    fs::remove_file(&file).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(&file).status().unwrap().success());
    refused("not a plain file").unwrap();
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
    fails(refused("other users can write"), ErrorKind::Io, "other users can write");
}

fn import(env: &Environment, blob: &[u8]) -> Result<usize> {
    // SAFETY: every binary in these tests is this driver's own, or empty.
    unsafe { env.cache().import(blob) }
}

#[test]
fn an_export_holds_what_was_built_loaded_and_imported() {
    let dir = tempdir().unwrap();
    let [_, evicted] = [1, 4].map(|step| store(dir.path(), step));
    let first = on_disk(dir.path());
    for step in [1, 2, 4] {
        run_add(&first, step);
    }
    fs::remove_file(evicted).unwrap();
    let (blob, second) = (first.cache().export().unwrap(), in_memory());
    run_add(&second, 3);
    assert_eq!([import(&second, &blob).unwrap(), import(&second, &blob).unwrap()], [3, 0]);

    let third = in_memory();
    assert_eq!(import(&third, &second.cache().export().unwrap()).unwrap(), 4);
    for step in 1..=4 {
        assert!(run_add(&third, step).kernel("add").unwrap().checks_arguments());
    }
    assert_eq!(counts(&third), [0, 4, 0, 0]);
}

#[test]
fn a_bad_export_gives_nothing_and_costs_only_speed() {
    let maker = in_memory();
    run_add(&maker, 1);
    let (blob, env) = (maker.cache().export().unwrap(), in_memory());
    for at in (0..blob.len()).step_by(blob.len() / 50) {
        let mut flipped = blob.clone();
        flipped[at] ^= 1;
        fails(import(&env, &flipped), ErrorKind::InvalidData, "program cache data");
        fails(import(&env, &blob[..at]), ErrorKind::InvalidData, "program cache data");
    }
    assert_eq!(import(&env, &resealed(&blob, |device| device[20] ^= 1)).unwrap(), 0);
    assert_eq!(import(&env, &with_empty_binary(&blob)).unwrap(), 1);
    run_add(&env, 1);
    assert_eq!(counts(&env), [0, 0, 1, 1]);
}

#[test]
fn a_program_without_kernels_is_stored_or_passed_over() {
    let dir = tempdir().unwrap();
    for _ in 0..2 {
        let env = on_disk(dir.path());
        for source in [" ", "int helper(void) { return 1; }"] {
            assert_eq!(env.program(source, "").unwrap().num_kernels().unwrap(), 0);
        }
        env.cache().flush().unwrap();
        import(&in_memory(), &env.cache().export().unwrap()).unwrap();
        assert!(env.cache().last_problem().is_none(), "{:?}", env.cache().last_problem());
    }
}

#[test]
fn a_drop_that_does_not_flush_waits_for_no_binary() {
    let dir = tempdir().unwrap();
    let settings = CacheSettings::in_dir(dir.path()).flush_on_drop(false);
    let env = with_cache(settings.clone());
    run_add(&env, 1);
    let at_once = usize::from(!is_pocl(env.device()));
    drop(env);
    assert_eq!(files(dir.path(), "bin").len(), at_once);
    let env = with_cache(settings);
    run_add(&env, 1);
    env.cache().flush().unwrap();
    assert_eq!(files(dir.path(), "bin").len(), 1);
}

#[test]
fn a_drop_compiles_no_kernel_that_was_never_launched() {
    // PoCL 3.1 aborts when it compiles this.
    let tangled = "kernel void tangled(global int* x) {
        local int shared[2];
        if (x[0]) goto inside;
        again: barrier(CLK_LOCAL_MEM_FENCE); x[1]++;
        inside: shared[0] = x[2];
        if (x[3]--) goto again;
        x[0] = shared[0];
    }";
    let dir = tempdir().unwrap();
    let env = on_disk(dir.path());
    assert_eq!(step_of(&env, &env.program(&format!("{ADD}{tangled}"), "-DSTEP=1").unwrap()), 1);
    run_add(&env, 2);
    let stored = if is_pocl(env.device()) { 1 } else { 2 };
    drop(env);
    assert_eq!(files(dir.path(), "bin").len(), stored);
    let later = on_disk(dir.path());
    run_add(&later, 2);
    assert_eq!(counts(&later), [0, 1, 0, 0]);
}

#[test]
fn storing_creates_no_kernel_that_would_crash_rusticl() {
    if !device::works_around("creating-kernel-compiles-it") {
        return skip(
            "only rusticl before 25 builds a recursive kernel, and crashes when it is created",
        );
    }
    let recursive = "int f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 2); }
        kernel void unused(global int* x) { *x = f(*x); }";
    let dir = tempdir().unwrap();
    for loaded in [0, 1] {
        let env = on_disk(dir.path());
        let program = env.program(&format!("{ADD}{recursive}"), "-DSTEP=1").unwrap();
        assert_eq!((step_of(&env, &program), env.cache().stats().loaded), (1, loaded));
    }
}

#[test]
fn a_kernel_that_was_not_created_before_the_store_is_checked_on_a_hit() {
    let dir = tempdir().unwrap();
    let source = "typedef struct { float3 at; } body;
        kernel void take(global body* all, read_only image2d_t image, global float4* out) {
            *out = read_imagef(image, (int2)(0));
        }";
    let first = on_disk(dir.path());
    first.program(source, "").unwrap();
    first.cache().flush().unwrap();
    let env = on_disk(dir.path());
    let mut take = env.program(source, "").unwrap().kernel("take").unwrap();
    assert_eq!(counts(&env), [0, 1, 0, 0]);
    fails(
        take.set_arg("all", env.buffer(&[Narrow(0)]).unwrap()),
        ErrorKind::InvalidArgument,
        "16 bytes",
    );
    fails(take.set_arg("image", integer_image(&env)), ErrorKind::InvalidArgument, "for floats");
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Narrow(pub u32);

pub fn integer_image(env: &Environment) -> cl_info::Image {
    use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};
    let format =
        ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };
    cl_info::Image::zeros(env.context(), cl_info::memory::ImageDesc::new_2d(format, 1, 1)).unwrap()
}
