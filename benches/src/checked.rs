//! Kernels with their checks, against the same source without.

use crate::Result;
use crate::measure::{Timer, batch, compare, row};
use cl_info::environment::{CacheSettings, ProgramCache};
use cl_info::kernel::Args;
use cl_info::{Buffer, CheckedKernel, Device, DeviceType, Environment, Grid, Kernel, Queue};

cl_info::kernels!(mod common = "cl/checked.cl");
cl_info::kernels!(mod blas = "../examples/saxpy.cl", REAL = float);

/// Launches between two waits.
const RUNS: usize = 10;
/// Entries in each row of the sparse matrix.
const ROW: usize = 16;

pub fn run(device: &Device) -> Result {
    let env = Environment::builder().device(device).cache(CacheSettings::in_memory()).build()?;
    let is_gpu = device.device_type()?.contains(DeviceType::GPU);
    let (len, side, bodies, n) =
        if is_gpu { (1 << 26, 8192, 1 << 16, 2048) } else { (1 << 20, 1024, 1 << 10, 128) };
    let kernels = common::Kernels::new(&env)?;
    let plain = kernels.unchecked();
    let floats = |len| env.buffer(&Vec::from_iter((0..len).map(|index| (index % 13) as f32)));
    let scattered = |len, below: usize| {
        env.buffer(&Vec::from_iter(
            (0..len).map(|index: usize| (index.wrapping_mul(2_654_435_761) % below) as i32),
        ))
    };
    let (x, y) = (floats(len)?, floats(len)?);
    let square = |side| Grid::new([side, side]).local([16, 16]);
    let line = |len| Grid::new([len]).local([256]);

    println!("\n{RUNS} launches and a wait, for each launch");
    let time = Timing { env: &env };
    time.both("saxpy", plain.saxpy_kernel()?, kernels.saxpy_bound(0.5, &x, &y)?, line(len))?;
    time.both(
        "stencil",
        plain.stencil_kernel()?,
        kernels.stencil_bound(&x, &y, side as i32, side as i32)?,
        square(side),
    )?;
    let (before, after) = (x.cast::<[f32; 4]>()?, y.cast::<[f32; 4]>()?);
    time.both(
        "n-body",
        plain.nbody_kernel()?,
        kernels.nbody_bound(&before, &after, bodies as i32)?,
        line(bodies),
    )?;
    time.both(
        "naive",
        plain.naive_kernel()?,
        kernels.naive_bound(&x, &x, &y, n as i32)?,
        square(n),
    )?;
    time.both(
        "tiled",
        plain.tiled_kernel()?,
        kernels.tiled_bound(&x, &x, &y, n as i32)?,
        square(n),
    )?;
    time.both(
        "blocked",
        plain.blocked_kernel()?,
        kernels.blocked_bound(&x, &x, &y, n as i32)?,
        square(n / 4),
    )?;
    let (values, bins) = (scattered(len, 4096)?, Buffer::zeros(env.context(), 4096)?);
    time.both(
        "histogram",
        plain.histogram_kernel()?,
        kernels.histogram_bound(&values, &bins)?,
        line(len),
    )?;
    let rows = len / ROW;
    let (starts, columns) = (
        env.buffer(&Vec::from_iter((0..=rows).map(|row| (row * ROW) as i32)))?,
        scattered(len, rows)?,
    );
    time.both(
        "sparse",
        plain.sparse_kernel()?,
        kernels.sparse_bound(&starts, &columns, &x, &x, &y)?,
        line(rows),
    )?;
    cache_hit(&env)
}

struct Timing<'a> {
    env: &'a Environment,
}

impl Timing<'_> {
    /// "Every check" is what a launch costs that is not proven, or whose indices may be raced for.
    fn both(
        &self,
        title: &str,
        plain: &Kernel,
        (checked, arguments): (&CheckedKernel, impl Args),
        grid: Grid,
    ) -> Result {
        let (queue, complete) = (self.env.queue(), checked.with_every_check()?);
        assert!(checked.is_proven(queue, grid, &arguments)?, "{title} is not proven");
        // SAFETY: the buffers are large enough, and the indices in them are in range.
        let unchecked = || unsafe { plain.launch(queue, grid, &arguments) };
        let timers = vec![
            ("unchecked", timer(queue, unchecked)),
            ("checked", timer(queue, || checked.launch(queue, grid, &arguments))),
            ("every check", timer(queue, || complete.launch(queue, grid, &arguments))),
        ];
        row(title, 15, timers);
        Ok(())
    }
}

fn timer<'a>(queue: &'a Queue, launch: impl Fn() -> cl_info::Result<()> + 'a) -> Timer<'a> {
    Box::new(move || {
        batch(RUNS, |index| {
            launch().unwrap();
            (index + 1 == RUNS).then(|| queue.finish().unwrap())
        })
    })
}

/// From a new cache over a full folder, until the first launch has ended.
fn cache_hit(env: &Environment) -> Result {
    let (folder, queue) = (tempfile::tempdir()?, env.queue());
    let cache = || {
        ProgramCache::new(
            env.context(),
            env.device(),
            CacheSettings::in_dir(folder.path().join("cache")),
        )
        .unwrap()
    };
    let (x, y) = (env.buffer(&[1.0; 256])?, env.buffer(&[1.0; 256])?);
    let hit = |launch: &dyn Fn(&ProgramCache) -> cl_info::Result<()>| {
        let cache = cache();
        let sample = batch(1, |_| launch(&cache).and_then(|()| queue.finish()).unwrap());
        cache.flush().unwrap();
        sample
    };
    let unchecked = |cache: &ProgramCache| {
        let kernel = cache
            .program(include_str!("../../examples/saxpy.cl"), "-DREAL=float")?
            .kernel("saxpy")?;
        // SAFETY: there is one work-item for each element.
        unsafe { kernel.launch(queue, x.len(), (2.0_f32, &x, &y)) }
    };
    let typed =
        |cache: &ProgramCache| blas::Kernels::new(cache)?.saxpy(queue, x.len(), 2.0, &x, &y);
    compare(
        "saxpy from the cache on disk, and launched once",
        51,
        &mut [("unchecked", &mut || hit(&unchecked)), ("checked, typed", &mut || hit(&typed))],
    );
    Ok(())
}
