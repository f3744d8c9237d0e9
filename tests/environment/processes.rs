//! The disk cache, shared by processes that come to grief. Each test runs itself again.

use crate::*;
use cl_info::environment::{ProfilingQueue, ProgramCache};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use tempfile::tempdir;

const ROOM: u64 = 100;

fn shared_dir() -> PathBuf {
    std::env::var_os("CL_INFO_CACHE_DIR").unwrap().into()
}

/// Writes an entry to the shared folder when files can have only `ROOM` bytes. The write kills the
/// process, or else fails as on a full disk.
fn write_without_room(fatal: bool) -> Result<()> {
    // Compilers write files too, so the folder is out of reach until the binary is made.
    let link = shared_dir().join("link");
    fs::write(&link, "").unwrap();
    let env = on_disk(&link);
    run_add(&env, 1);
    env.cache().export().unwrap();
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(shared_dir(), &link).unwrap();
    let limit = |bytes| libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: the limits are valid for the calls, and neither handler is a function.
    unsafe {
        libc::signal(libc::SIGXFSZ, if fatal { libc::SIG_DFL } else { libc::SIG_IGN });
        assert_eq!(libc::setrlimit(libc::RLIMIT_CORE, &limit(0)), 0);
        assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limit(ROOM)), 0);
    }
    env.cache().flush()
}

#[test]
fn eight_processes_share_a_folder_and_one_dies_in_mid_write() {
    match role().as_deref() {
        Some("dies") => return write_without_room(true).unwrap(),
        Some(_) => {
            let env = with_cache(CacheSettings::default());
            for step in [1, 2, 1, 2] {
                run_add(&env, step);
                env.cache().release().unwrap();
            }
            let [_, loaded, _, rejected] = counts(&env);
            return assert!(loaded >= 2 && rejected == 0, "{:?}", env.cache());
        }
        None => {}
    }
    let dir = tempdir().unwrap();
    let start = |role| {
        let name = "processes::eight_processes_share_a_folder_and_one_dies_in_mid_write";
        rerun(name, role).env("CL_INFO_CACHE_DIR", dir.path()).spawn().unwrap()
    };
    let (dying, others) = (start("dies"), ["works"; 7].map(start));
    others.into_iter().for_each(|child| passed(child.wait_with_output()));
    let died = dying.wait_with_output().unwrap();
    assert_eq!(died.status.signal(), Some(libc::SIGXFSZ), "{died:?}");

    let partial =
        files(dir.path(), "tmp").into_iter().map(|path| fs::metadata(path).unwrap().len());
    assert_eq!(Vec::from_iter(partial), [ROOM]);
    let env = on_disk(dir.path());
    run_add(&env, 1);
    run_add(&env, 2);
    assert_eq!(counts(&env), [0, 2, 0, 0]);
}

#[test]
fn a_full_disk_is_reported_and_left_clean() {
    if role().is_some() {
        fails(write_without_room(false), ErrorKind::Io, "writing");
        return;
    }
    let dir = tempdir().unwrap();
    let mut command = rerun("processes::a_full_disk_is_reported_and_left_clean", "full");
    passed(command.env("CL_INFO_CACHE_DIR", dir.path()).output());
    assert_eq!(fs::read_dir(dir.path().join("programs")).unwrap().count(), 0);
}

#[test]
fn the_default_folder_is_the_users() {
    if role().is_some() {
        run_add(&with_cache(CacheSettings::default()), 1);
        return;
    }
    let home = tempdir().unwrap();
    for (cache_home, place) in
        [(home.path().join("xdg"), "xdg/cl-info"), ("".into(), ".cache/cl-info")]
    {
        let mut command = rerun("processes::the_default_folder_is_the_users", "works");
        command.env("CL_INFO_CACHE_DIR", "").env("XDG_CACHE_HOME", cache_home);
        passed(command.env("HOME", home.path()).output());
        assert_eq!(files(&home.path().join(place), "bin").len(), 1);
    }
}

/// Without its own cache, PoCL deletes what it unpacked from a binary, which other programs share.
#[test]
fn programs_of_one_binary_outlive_each_other() {
    let name = "processes::programs_of_one_binary_outlive_each_other";
    if role().is_some() {
        let [first, second] = [(); 2].map(|()| on_disk(&shared_dir()));
        // SAFETY: the export is this test's own.
        unsafe { second.cache().import(&fs::read(shared_dir().join("export")).unwrap()) }.unwrap();
        let kept = second.program(ADD, "-DSTEP=1").unwrap();
        first.program(ADD, "-DSTEP=1").unwrap();
        drop(first);
        assert_eq!(step_of(&second, &kept), 1);
        let loaded = u64::from(!is_pocl(second.device()));
        return assert_eq!(counts(&second), [0, loaded, 1 - loaded, 0]);
    }
    let dir = tempdir().unwrap();
    let env = on_disk(dir.path());
    run_add(&env, 1);
    fs::write(dir.path().join("export"), env.cache().export().unwrap()).unwrap();
    drop(env);
    let start = |off| {
        let mut command = rerun(name, "loads");
        command.env("CL_INFO_CACHE_DIR", dir.path()).env("POCL_KERNEL_CACHE", off).spawn().unwrap()
    };
    ["0", "0", "", "no"].map(start).into_iter().for_each(|child| passed(child.wait_with_output()));
}

/// PoCL is made to have two devices. Other drivers have what they have.
#[test]
fn each_device_of_a_context_stores_and_loads() -> Result<()> {
    if role().is_none() {
        let mut command = rerun("processes::each_device_of_a_context_stores_and_loads", "works");
        passed(command.env("POCL_DEVICES", "pthread pthread").output());
        return Ok(());
    }
    let devices = device().platform()?.devices()?;
    assert!(devices.len() == 2 || !is_pocl(&devices[0]));
    let context = cl_info::Context::with_properties(&devices, Default::default())?;
    for (index, device) in devices.iter().enumerate() {
        let dir = tempdir().unwrap();
        for loaded in [0, 1] {
            let cache = ProgramCache::new(&context, device, CacheSettings::in_dir(dir.path()))?;
            let queue = || cl_info::Queue::builder(&context, device).profiling(true).build();
            let env = Environment::from_parts(queue()?, ProfilingQueue::new(queue()?)?, cache)?;
            let program = run_add(&env, 1);
            env.cache().flush()?;
            assert_eq!(counts(&env), [0, loaded, 1 - loaded, 0]);
            let step = Program::builder().source("int step_size(void) { return 2; }");
            let add = Program::builder()
                .source("int step_size(void);")
                .source(ADD)
                .define("STEP", "step_size()");
            for linked in [
                add.clone().link_compiled(&step.compile(&context)?),
                add.link(step).define("OTHER", 1),
            ] {
                assert_eq!(step_of(&env, &env.program_from(&linked)?), 2);
            }
            env.cache().flush()?;
            assert_eq!(counts(&env), [0, 3 * loaded, 3 - 3 * loaded, 0]);
            let sizes = program.binary_sizes()?;
            assert_eq!(sizes.len(), program.num_devices()? as usize);
            assert_eq!(sizes[index.min(sizes.len() - 1)], program.binary(device)?.len());
        }
    }
    Ok(())
}
