//! One job, split between all the devices of the best device's platform: `split [DEVICES]`.
//! With a number, it fails unless there are that many. Under PoCL-Remote each is another machine's.

use cl_info::environment::{CacheSettings, ProgramCache};
use cl_info::spec::ContextProperties;
use cl_info::{Buffer, Context, Environment, Queue};
use std::error::Error;

const COUNT: usize = 4096;
const SOURCE: &str = "
kernel void collatz(global const uint* starts, uint first, global uint* steps) {
    uint count = 0;
    for (uint n = starts[first + get_global_id(0)]; n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
}";

fn collatz(start: u32) -> u32 {
    let next = |&n: &u32| (n > 1).then(|| if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    std::iter::successors(Some(start), next).count() as u32 - 1
}

fn main() -> Result<(), Box<dyn Error>> {
    let devices = Environment::new()?.device().platform()?.devices()?;
    if let Some(wanted) = std::env::args_os().nth(1)
        && wanted != *devices.len().to_string()
    {
        return Err(
            format!("expected {} devices, found {}", wanted.display(), devices.len()).into()
        );
    }
    let context = Context::with_properties(&devices, ContextProperties::new())?;
    let input = Vec::from_iter(1..=COUNT as u32);
    // All the devices read this one. Each writes a buffer of its own.
    let starts = Buffer::from_slice(&context, &input)?;

    let (share, mut parts) = (COUNT.div_ceil(devices.len()), Vec::new());
    for (device, first) in devices.iter().zip((0..COUNT).step_by(share)) {
        let queue = Queue::builder(&context, device).build()?;
        let cache = ProgramCache::new(&context, device, CacheSettings::default())?;
        let kernel = cache.checked_program(SOURCE, "")?.kernel("collatz")?;
        let steps = Buffer::<u32>::zeros(&context, share.min(COUNT - first))?;
        kernel.launch(&queue, steps.len(), (&starts, first as u32, &steps))?;
        // Each device starts now, and not when its result is asked for.
        queue.flush()?;
        parts.push((device, queue, steps, cache));
    }

    let mut result = Vec::new();
    for (device, queue, steps, cache) in &parts {
        result.extend(steps.to_vec(queue)?);
        println!("{} numbers on {} ({})", steps.len(), device.name()?, device.version()?);
        println!("  {:?}", cache.stats());
    }
    if result != Vec::from_iter(input.into_iter().map(collatz)) {
        return Err("the result is wrong".into());
    }
    println!("all {COUNT} are right");
    Ok(())
}
