//! A user's program, built against a release and against today's library.
//! `save DIR` leaves a profile, a cache folder and an export there; `open DIR` uses them.

use cl_info::Grid;
use cl_info::environment::{CacheSettings, Environment, Precision, Shape, Storage, Tensor};
use cl_info::profile::Profile;
use std::fs;
use std::path::Path;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ADD: &str = "kernel void add(global int* x, int y) { x[get_global_id(0)] += y * SCALE; }";
const DOUBLE: &str = "kernel void twice(a_input a, b_output b) {
    b_write(b, 2 * a_read(a, 0, 0, 0, 0, 0), 0, 0, 0, 0, 0);
}";

fn main() -> Result {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [action, dir] if action == "save" => save(Path::new(dir)),
        [action, dir] if action == "open" => open(Path::new(dir)),
        _ => Err("usage: save|open DIR".into()),
    }
}

fn save(dir: &Path) -> Result {
    fs::create_dir(dir)?;
    Profile::record()?.save(dir.join("profile.json"))?;
    let env = Environment::builder().cache(CacheSettings::in_dir(dir.join("cache"))).build()?;
    let (winner, was_measured) = work(&env)?;
    assert!(was_measured && env.cache().stats().built == 2);
    env.cache().flush()?;
    fs::write(dir.join("export"), env.cache().export()?)?;
    Ok(fs::write(dir.join("winner"), winner.to_string())?)
}

fn open(dir: &Path) -> Result {
    let text = fs::read_to_string(dir.join("profile.json"))?;
    let profile: Profile = text.parse()?;
    assert_eq!(profile.warnings(), [""; 0]);
    let json = serde_json::from_str::<serde_json::Value>;
    assert_eq!(json(&profile.to_json())?, json(&text)?, "the profile changed on the way");

    let on_disk = Environment::builder().cache(CacheSettings::in_dir(dir.join("cache"))).build()?;
    let recorded = profile.devices().next().ok_or("the profile has no device")?;
    assert_eq!(recorded.name()?, on_disk.device().name()?);

    let imported = Environment::builder().cache(CacheSettings::in_memory()).build()?;
    // SAFETY: `save` made the export.
    let entries = unsafe { imported.cache().import(&fs::read(dir.join("export"))?) }?;
    assert_eq!(entries, 3, "the export has two programs and a tuning result");

    let winner: usize = fs::read_to_string(dir.join("winner"))?.parse()?;
    assert_eq!(work(&imported)?, (winner, false), "the export's tuning result was not used");
    let stats = imported.cache().stats();
    let problem = imported.cache().last_problem();
    assert!(stats.built == 0 && stats.loaded == 2, "from the export: {stats:?}, {problem:?}");

    // An old folder may cost a rebuild, but never an error or a wrong result.
    work(&on_disk)?;
    on_disk.cache().flush()?;
    let problem = on_disk.cache().last_problem();
    assert!(problem.is_none(), "from the cache folder: {problem:?}");
    Ok(())
}

/// Runs two programs and tunes one. Gives the winner's index, and whether tuning ran the kernel.
fn work(env: &Environment) -> Result<(usize, bool)> {
    // The key covers the source, so a tensor's generated source must not change either.
    let tensor = || Tensor::zeros(env, Shape::new(1, 1, 1), Storage::Texture2d, Precision::F32);
    let (a, b) = (tensor()?, tensor()?);
    a.write(env.queue(), &[4.0])?;
    let twice = env.program(&(a.source("a")? + &b.source("b")? + DOUBLE), "")?.kernel("twice")?;
    // SAFETY: it touches the first slice of each tensor.
    unsafe { twice.launch(env.queue(), 1, &[a.arg(), b.arg()][..]) }?;
    assert_eq!(b.to_vec(env.queue())?, [8.0]);

    let add = env.program(ADD, "-D SCALE=3 -cl-mad-enable")?.kernel("add")?;
    let x = env.buffer(&[1; 2])?;
    // SAFETY: here and below, there is one work-item for each element.
    let mistyped = unsafe { add.launch(env.queue(), 2, (&x, 2.0_f32)) };
    assert!(mistyped.is_err(), "the kernel's signature was lost");
    // SAFETY: as above.
    unsafe { add.launch(env.queue(), 2, (&x, 2)) }?;
    assert_eq!(x.to_vec(env.queue())?, [7; 2]);

    let candidates = [1, 2].map(|group| Grid::from(2).local([group]));
    // SAFETY: as above.
    let best = unsafe { env.tune(&add, &candidates, (&x, 1)) }?.best;
    let winner = candidates.iter().position(|&grid| grid == best).ok_or("no candidate won")?;
    Ok((winner, x.to_vec(env.queue())? != [7; 2]))
}
