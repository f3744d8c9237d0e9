//! Random kernels against checked launches. `scripts/check-random-kernels` runs more of them.
//!
//! A seed gives a kernel (`generate`) and some launches of it (`case`). An interpreter (`model`) says
//! what each launch must give: its bytes, or the lines where it faults. The device is held to that
//! (`judge`) with the original where that is free of mistakes, with the build that the launch
//! chooses, and with every check. No launch may touch memory outside its arguments (`rig`).
//!
//! | Variable | Is | Default |
//! |---|---|---|
//! | `RANDOM_KERNELS_COUNT` | How many kernels | 8 |
//! | `RANDOM_KERNELS_SEED` | The first seed | 0 |
//! | `RANDOM_KERNELS_JOBS` | How many processes run at once | 1 |

// The model's `size_t` has 64 bits, and its bytes are little-endian.
#![cfg(all(target_pointer_width = "64", target_endian = "little"))]

mod case;
#[path = "../support/device.rs"]
mod device;
mod generate;
mod judge;
mod launch;
mod model;
mod print;
mod rig;
mod tree;
mod types;
#[path = "../support/watchdog.rs"]
mod watchdog;
mod workers;

use workers::Stage;

const DEFAULT_COUNT: u64 = 8;

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is no number"));
    std::env::var(name).map_or(default, parse)
}

#[test]
fn checked_launches_agree_with_the_model() {
    if let Some(seeds) = workers::own_seeds() {
        return judge::judge(&rig::Rig::new(&device::device()), seeds);
    }
    let first = setting("RANDOM_KERNELS_SEED", 0);
    let count = setting("RANDOM_KERNELS_COUNT", DEFAULT_COUNT);
    let jobs = setting("RANDOM_KERNELS_JOBS", 1);
    assert!(count > 0 && jobs > 0, "there is nothing to run");

    let tally = workers::supervise(first..first + count, jobs);
    println!("{count} kernels from seed {first}:");
    tally.iter().for_each(|(name, number)| println!("{number:8} {name}"));

    let total = |name: &str| tally.get(name).copied().unwrap_or(0);
    let miscompiled = total(Stage::Original.failures());
    assert_eq!(total(Stage::Checked.failures()), 0, "kernels have failed");
    assert_eq!(
        total("kernels passed") + total("kernels refused for a barrier") + miscompiled,
        count
    );
    assert!(miscompiled * 8 <= count, "too many kernels go wrong to blame the driver");
    if count >= DEFAULT_COUNT {
        assert!(total("overruns by originals noticed") > 0);
        assert!(total("launches with a sure fault") * 4 > total("launches"));
        assert!(total("launches clean") * 5 > total("launches"));
        let (proven, clean) = (total("launches clean and proven"), total("launches clean"));
        assert!(proven * 2 > clean, "too few launches are proven");
    }
}
