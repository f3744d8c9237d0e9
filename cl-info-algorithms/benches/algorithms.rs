//! Times the algorithms beside their peers, and prints a table. `scripts/bench-algorithms` runs it.
//!
//! The arguments are the lengths, as powers of two. `CL_INFO_BENCH_CUB` names the program that `cub.cu`
//! builds, and `CL_INFO_BENCH_PYTHON` a Python that has pyopencl. Each peer takes a length, a batch and a
//! number of rounds, and prints a line for each job: its name, and the two times of [`Times`].

use cl_info::{Buffer, DeviceType, Environment, Queue};
use cl_info_algorithms::{Algorithms, Strategy};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Column = Vec<(String, Times)>;

/// Medians, in milliseconds on the host's clock.
#[derive(Clone, Copy)]
struct Times {
    /// For each call of a batch that is waited for once.
    queued: f64,
    /// For one call and a wait.
    waited: f64,
}

#[derive(Clone, Copy)]
struct Plan {
    len: usize,
    batch: usize,
    rounds: usize,
}

fn main() -> Result<()> {
    // Some OpenCL loaders cut `OCL_ICD_FILENAMES` short as they read it, and a peer needs it whole.
    let variables = Vec::from_iter(std::env::vars_os());
    let env = Environment::new()?;
    let is_cpu = env.device().device_type()?.contains(DeviceType::CPU);
    let mut powers: Vec<u32> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    if powers.is_empty() {
        powers = vec![20, if is_cpu { 24 } else { 26 }];
    }
    let algorithms = Algorithms::new(&env)?;
    let is_nvidia = algorithms.strategy() == Strategy::Nvidia;
    println!("{}, {}", env.device().name()?, env.device().platform()?.version()?);

    for power in powers {
        let len = 1_usize << power;
        let room = env.device().global_mem_size()? as usize / (32 * len);
        let plan = Plan {
            len,
            batch: if is_cpu { 1 } else { room.clamp(1, 20) },
            rounds: if is_cpu { 5 } else { 11 },
        };
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let data = Vec::from_iter((0..len).map(|i| hasher.hash_one(i) as u32));

        let mut columns = vec![("cl-info", ours(&env, &algorithms, &data, plan)?)];
        if is_nvidia {
            let portable = Algorithms::with_strategy(&env, Strategy::Groups)?;
            columns.push(("Portable", ours(&env, &portable, &data, plan)?));
        }
        if let Some(program) = std::env::var_os("CL_INFO_BENCH_CUB").filter(|_| is_nvidia) {
            columns.push(("CUB", peer(&mut Command::new(program), plan)?));
        }
        if let Some(python) = std::env::var_os("CL_INFO_BENCH_PYTHON") {
            let mut command = Command::new(python);
            command.envs(variables.clone());
            command.args(["-c", include_str!("with_pyopencl.py"), env.device().name()?]);
            columns.push(("pyopencl", peer(&mut command, plan)?));
        }
        if is_cpu {
            columns.push(("Rust, one thread", host(&data, plan)));
        }
        print_table(power, plan, &columns);
    }
    Ok(())
}

fn median(rounds: usize, mut round: impl FnMut() -> Result<f64>) -> Result<f64> {
    // The first round builds the programs.
    round()?;
    let mut times = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[rounds / 2] * 1e3)
}

/// `prepare` is not timed. Both get the call's number in its batch.
fn measure(
    queue: &Queue,
    plan: Plan,
    prepare: &dyn Fn(usize) -> cl_info::Result<()>,
    call: &dyn Fn(usize) -> cl_info::Result<()>,
) -> Result<Times> {
    let time = |batch: usize| {
        median(plan.rounds, || {
            (0..batch).try_for_each(prepare)?;
            queue.finish()?;
            let start = Instant::now();
            (0..batch).try_for_each(call)?;
            queue.finish()?;
            Ok(start.elapsed().as_secs_f64() / batch as f64)
        })
    };
    let waited = time(1)?;
    Ok(Times { queued: if plan.batch == 1 { waited } else { time(plan.batch)? }, waited })
}

fn ours(env: &Environment, all: &Algorithms, data: &[u32], plan: Plan) -> Result<Column> {
    let (queue, x, out) = (env.queue(), env.buffer(data)?, env.buffer(data)?);
    let (one, position, counts) = (env.buffer(&[0])?, env.buffer(&[0])?, env.buffer(&[0; 256])?);
    let flags = env.buffer(&Vec::from_iter(data.iter().map(|it| *it as u8 & 1)))?;
    // A sort is in place, so each call of a batch gets unsorted keys of its own.
    let keys = (0..plan.batch).map(|_| Buffer::zeros(env.context(), plan.len));
    let keys = keys.collect::<cl_info::Result<Vec<_>>>()?;
    let unsort = |i: usize| x.copy_to(queue, .., &keys[i], 0).map(drop);

    let mut column = Column::new();
    let mut add = |name: &str, call: &dyn Fn(usize) -> cl_info::Result<()>| {
        let prepare = |i| if name.starts_with("sort") { unsort(i) } else { Ok(()) };
        measure(queue, plan, &prepare, call).map(|times| column.push((name.into(), times)))
    };
    add("sum_into", &|_| all.sum_into(queue, &x, &one))?;
    add("sum", &|_| all.sum(queue, &x).map(drop))?;
    add("inclusive_scan", &|_| all.inclusive_scan(queue, &x, &out))?;
    add("sort", &|i| all.sort(queue, &keys[i]))?;
    add("sort_by_key", &|i| all.sort_by_key(queue, &keys[i], &out))?;
    add("minimum_into", &|_| all.minimum_into(queue, &x, &one, &position))?;
    add("select_flagged_into", &|_| all.select_flagged_into(queue, &x, &flags, &out, &position))?;
    add("histogram", &|_| all.histogram(queue, &x, .., &counts))?;
    add("map", &|_| all.map(queue, "3 * x + 1", &x, &out))?;
    add("select_into", &|_| all.select_into(queue, "x & 1", &x, &out, &position))?;
    add("reduce_into", &|_| all.reduce_into(queue, "a ^ b", 0, &x, &one))?;
    add("inclusive_scan_with", &|_| all.inclusive_scan_with(queue, "a ^ b", &x, &out))?;
    Ok(column)
}

fn host(data: &[u32], plan: Plan) -> Column {
    let (mut column, mut out) = (Column::new(), data.to_vec());
    let mut add = |name: &str, call: &dyn Fn(&mut [u32])| {
        let round = || {
            out.copy_from_slice(data);
            let start = Instant::now();
            call(black_box(&mut out));
            Ok(start.elapsed().as_secs_f64())
        };
        column.extend(
            median(plan.rounds, round)
                .map(|time| (name.into(), Times { queued: time, waited: time })),
        );
    };
    add("sum", &|out| out[0] = data.iter().fold(0, |sum, it| it.wrapping_add(sum)));
    add("inclusive_scan", &|out| {
        let mut sum = 0_u32;
        for (to, it) in out.iter_mut().zip(data) {
            sum = sum.wrapping_add(*it);
            *to = sum;
        }
    });
    add("sort", &|out| out.sort_unstable());
    add("histogram", &|out| {
        data.iter().for_each(|it| out[*it as usize >> 24] = out[*it as usize >> 24].wrapping_add(1))
    });
    column
}

fn peer(command: &mut Command, plan: Plan) -> Result<Column> {
    command.args([plan.len, plan.batch, plan.rounds].map(|number| number.to_string()));
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{}: {}", command.get_program().display(), output.status).into());
    }
    let row = |line: &str| match Vec::from_iter(line.split(' '))[..] {
        [name, queued, waited] => {
            Ok((name.into(), Times { queued: queued.parse()?, waited: waited.parse()? }))
        }
        _ => Err(format!("a peer printed `{line}`").into()),
    };
    String::from_utf8(output.stdout)?.lines().map(row).collect()
}

fn print_table(power: u32, plan: Plan, columns: &[(&str, Column)]) {
    let method = if plan.batch == 1 {
        String::new()
    } else {
        format!(": in a batch of {} (alone)", plan.batch)
    };
    println!("\n2^{power} `u32`, in ms{method}\n");
    println!("| |{}", String::from_iter(columns.iter().map(|(name, _)| format!(" {name} |"))));
    println!("|---|{}", "--:|".repeat(columns.len()));
    for (job, _) in &columns[0].1 {
        let cell = |(_, column): &(&str, Column)| match column.iter().find(|(name, _)| name == job)
        {
            Some((_, times)) if plan.batch == 1 => format!(" {} |", digits(times.waited)),
            Some((_, times)) => format!(" {} ({}) |", digits(times.queued), digits(times.waited)),
            None => " |".into(),
        };
        println!("| `{job}` |{}", String::from_iter(columns.iter().map(cell)));
    }
}

/// Three significant digits.
fn digits(time: f64) -> String {
    format!("{time:.*}", (2.0 - time.log10().floor()).clamp(0.0, 4.0) as usize)
}
