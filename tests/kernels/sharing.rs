//! One module for several threads, and for several devices.

use crate::arguments::whole;
use crate::{Outcome, child, environment};
use cl_info::{Buffer, Context, Environment, Queue};
use std::sync::LazyLock;

#[test]
fn threads_share_kernels_in_a_static() {
    static SHARED: LazyLock<(Environment, whole::Kernels)> = LazyLock::new(|| {
        let env = environment();
        let kernels = whole::Kernels::new(&env).unwrap();
        (env, kernels)
    });
    let task = |factor: u32| async move {
        let (env, kernels) = &*SHARED;
        let x = env.buffer(&[1])?;
        for _ in 0..8 {
            kernels.scale_with_event(env.queue(), 1, &x, factor)?.await?;
        }
        x.to_vec(env.queue())
    };
    let threads = (2..10).map(|factor| (factor, task(factor)));
    let threads =
        threads.map(|(factor, task)| (factor, std::thread::spawn(|| pollster::block_on(task))));
    for (factor, thread) in Vec::from_iter(threads) {
        assert_eq!(thread.join().unwrap().unwrap(), [factor.pow(8)]);
    }
}

#[test]
fn a_context_builds_for_all_its_devices() -> Outcome {
    let is_pocl = |name: &str| name == "Portable Computing Language";
    let platform = environment().device().platform()?;
    // PoCL has as many devices as it is asked for. Elsewhere, this runs on those that there are.
    if is_pocl(platform.name()?) && !child::is_child() {
        child::rerun(None, &[("POCL_DEVICES", "pthread pthread".as_ref())]);
        return Ok(());
    }
    let devices = platform.devices()?;
    assert!(devices.len() == 2 || !child::is_child(), "{devices:?}");
    let context = Context::with_properties(&devices, Default::default())?;
    let (kernels, x) = (whole::Kernels::new(&context)?, Buffer::from_slice(&context, &[1, 2])?);
    let mut held = kernels.scale_held()?;
    held.set_x(&x)?.set_a(3)?;
    for (device, factor) in devices.iter().zip([6, 36]) {
        let queue = Queue::builder(&context, device).build()?;
        kernels.scale(&queue, 2, &x, 2)?;
        held.launch(&queue, 2, cl_info::kernel::Held)?;
        assert_eq!(x.to_vec(&queue)?, [factor, 2 * factor]);
    }
    let mismatch = whole::Kernels::with_options(&context, "-DREAL=float").unwrap_err().to_string();
    assert!(mismatch.contains("parameter `a` of `scale` is `float`, not `uint`"), "{mismatch}");
    Ok(())
}
