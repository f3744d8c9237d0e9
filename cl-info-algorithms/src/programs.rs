//! The fixed kernels: their sources for a device and a type, and those that have been built.

use crate::device::{Strategy, Target};
use crate::element::{Kind, Scalar};
use cl_info::{Environment, Kernel, Result};
use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const UINT: Scalar = Scalar { kind: Kind::Unsigned, size: 4 };
const UCHAR: Scalar = Scalar { kind: Kind::Unsigned, size: 1 };

/// All that tells one fixed program from another on a device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Job {
    Sum(Scalar),
    Dot(Scalar),
    Extreme(Scalar),
    Scan(Scalar),
    SinglePassScan(Scalar),
    Histogram { number: Scalar, local_bins: Option<usize> },
    Select { index: Scalar, value_size: usize },
    Sort { key: Scalar, index: Scalar, value_size: Option<usize> },
}

/// A program's kernels, and the shape that they were built for.
pub(crate) struct Built {
    kernels: Vec<(&'static str, Kernel)>,
    pub group: usize,
    /// The elements that a group takes at a time.
    pub tile: usize,
}

impl Built {
    pub(crate) fn kernel(&self, name: &str) -> &Kernel {
        let found = self.kernels.iter().find(|(other, _)| *other == name);
        &found.expect("`Source::of` lists each program's kernels").1
    }
}

pub(crate) struct Programs {
    env: Environment,
    target: Target,
    built: Mutex<HashMap<Job, Arc<Built>>>,
}

impl Programs {
    pub(crate) fn new(env: Environment, target: Target) -> Self {
        Self { env, target, built: Mutex::default() }
    }

    pub(crate) fn env(&self) -> &Environment {
        &self.env
    }

    /// No lock is held during a build, so it holds up no other thread's calls.
    pub(crate) fn get(&self, job: Job) -> Result<Arc<Built>> {
        if let Some(built) = lock(&self.built).get(&job) {
            return Ok(built.clone());
        }
        let built = Arc::new(self.build(job, self.target)?);
        Ok(lock(&self.built).entry(job).or_insert(built).clone())
    }

    fn build(&self, job: Job, target: Target) -> Result<Built> {
        let source = Source::of(job, &target)?;
        let program = self.env.program(&source.text, options(job, &target))?;
        let mut kernels = Vec::new();
        for &name in source.kernels {
            let kernel = program.kernel(name)?;
            if !fits(&kernel, &self.env, &target)? {
                return self.build(job, Target { group: target.group / 2, ..target });
            }
            kernels.push((name, kernel));
        }
        Ok(Built { kernels, group: target.group, tile: target.group * source.items })
    }
}

/// Some drivers print their warnings, such as that a loop was not unrolled, so there are none.
fn options(job: Job, target: &Target) -> &'static str {
    // These limits let three groups run at once on each of NVIDIA's compute units, or two with values.
    match (job, target.strategy) {
        (Job::Sort { value_size: None, .. }, Strategy::Nvidia) => "-w -cl-nv-maxrregcount=80",
        (Job::Sort { .. }, Strategy::Nvidia) => "-w -cl-nv-maxrregcount=128",
        _ => "-w",
    }
}

/// Whether the kernel can run in the target's groups. On phones, one that needs many registers cannot.
pub(crate) fn fits(kernel: &Kernel, env: &Environment, target: &Target) -> Result<bool> {
    // Groups of NVIDIA's kernels must have their size, and its cards have registers enough.
    Ok(target.group == 1
        || target.strategy == Strategy::Nvidia
        || kernel.work_group_info(env.device())?.work_group_size()? >= target.group)
}

/// A panic cannot leave a map half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Source {
    text: String,
    kernels: &'static [&'static str],
    /// The elements that a work-item takes at a time.
    items: usize,
}

impl Source {
    fn of(job: Job, target: &Target) -> Result<Self> {
        let number = match job {
            Job::Sum(number) | Job::Dot(number) | Job::Histogram { number, .. } => number,
            Job::Scan(number) | Job::SinglePassScan(number) => number,
            Job::Extreme(key) | Job::Sort { key, .. } => key.bits(),
            Job::Select { .. } => UCHAR,
        };
        target.require(number)?;
        // A GPU loads 16 bytes at a time. A CPU's compiler splits a vector as its registers need.
        let lanes = if target.group == 1 { 16 } else { 16 / number.size };
        let mut text = Text::default();
        text.define("NUMBER", number.name()).define("WIDE", number.wide().name());
        text.define("LANES", lanes).define("GROUP", target.group);

        let (files, kernels, items): (&[_], &[_], _) = match job {
            Job::Sum(_) | Job::Dot(_) => {
                text.define("SCANNED", number.name()).flag("PRODUCTS", matches!(job, Job::Dot(_)));
                (&[include_str!("cl/sum.cl")], &["sum_shares"], 4 * lanes)
            }
            Job::Extreme(key) => {
                text.order(key);
                (&[include_str!("cl/extreme.cl")], &["extreme_of_shares"], 4 * lanes)
            }
            Job::Scan(_) => {
                text.define("SCANNED", number.name());
                (&[include_str!("cl/scan.cl")], &["scan_shares"], lanes)
            }
            Job::SinglePassScan(_) => {
                let vectors = 8;
                text.define("SCANNED", number.name()).define("VECTORS", vectors);
                let files = &[WARP, include_str!("cl/scan_nvidia.cl")];
                (files, &["clear_board", "scan_tiles"], vectors * lanes)
            }
            Job::Histogram { local_bins, .. } => {
                text.flag("HAS_FLOATS", number.kind == Kind::Float);
                text.flag(
                    "PRODUCTS_FIT_LONG",
                    target.group == 1 && number.size < 8 && target.has_long,
                );
                if let Some(bins) = local_bins {
                    text.define("LOCAL_BINS", bins);
                }
                (&[include_str!("cl/histogram.cl")], &["count_bins"], 4 * lanes)
            }
            Job::Select { index, value_size } => {
                target.require(index)?;
                text.define("SCANNED", UINT.name()).define("INDEX", index.name()).value(value_size);
                let kernels = &["count_flags", "store_total", "copy_flagged"];
                (&[include_str!("cl/select.cl")], kernels, lanes)
            }
            Job::Sort { key, index, value_size } => {
                target.require(index)?;
                let (files, items) = scatter(target, key.size, value_size);
                text.define("SCANNED", UINT.name()).define("INDEX", index.name());
                text.define("ITEMS", items).order(key);
                if let Some(size) = value_size {
                    text.value(size);
                }
                (files, &["count_digits", "scatter"], items)
            }
        };
        let text = [&text.0, include_str!("cl/common.cl")].concat() + &files.concat();
        Ok(Self { text, kernels, items })
    }
}

const WARP: &str = include_str!("cl/warp.cl");
const SORT: &str = include_str!("cl/sort.cl");

/// The files of a sort, and the keys that each work-item has in a tile.
fn scatter(
    target: &Target,
    key_size: usize,
    value_size: Option<usize>,
) -> (&'static [&'static str], usize) {
    if target.group == 1 {
        return (&[SORT, include_str!("cl/scatter_serial.cl")], 1);
    }
    if target.strategy == Strategy::Nvidia {
        // A tile takes 36 KiB, for its keys and then for each word of their values.
        let items =
            if key_size == 8 || value_size.is_some_and(|size| size % 8 == 0) { 18 } else { 36 };
        return (&[WARP, SORT, include_str!("cl/scatter_nvidia.cl")], items);
    }
    // Beside the tile, there are two tables of 256 positions, and 40 bytes for each work-item.
    let room =
        (target.local_bytes.min(32 << 10).saturating_sub(4200) / target.group).saturating_sub(40);
    let most = room / (key_size + if value_size.is_some() { 2 } else { 0 });
    (&[SORT, include_str!("cl/scatter_groups.cl")], (most.clamp(1, 11) - 1) | 1)
}

/// The macros ahead of a source. As options they would reach the driver's own headers too.
#[derive(Default)]
pub(crate) struct Text(pub String);

impl Text {
    pub(crate) fn define(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.0 += &format!("#define {name} {value}\n");
        self
    }

    fn flag(&mut self, name: &str, is_set: bool) -> &mut Self {
        if is_set { self.define(name, 1) } else { self }
    }

    fn order(&mut self, key: Scalar) -> &mut Self {
        self.flag("IS_SIGNED", key.kind == Kind::Signed).flag("IS_FLOAT", key.kind == Kind::Float)
    }

    /// A value that is only moved is an array of the widest words that divide it.
    fn value(&mut self, size: usize) -> &mut Self {
        let shift = size.trailing_zeros().min(3);
        let word = ["uchar", "ushort", "uint", "uint2"][shift as usize];
        self.define("VALUE_WORD", word).define("VALUE_WORDS", size >> shift)
    }
}
