//! Rewrites OpenCL C so that no access leaves its memory. An implementation detail of `cl-info`.
//!
//! | Stage | Does |
//! |---|---|
//! | `parse`, `typing` | Make a typed tree of the preprocessed source. What they do not know is refused |
//! | `subset` | Finds what each pointer may point into, and refuses what no check could make safe |
//! | `barriers` | Refuses a barrier that some work-items may miss |
//! | `intervals` | Finds the checks that cannot fail, in any launch or in one that the host has tested |
//! | `print` | Writes new source from the tree, with and without the latter |
//!
//! A *site* is a node that can fault, such as an access or a division. A check that fails notes its site, and
//! the work-item goes on, so that it still reaches its barriers. The access goes to the start of its memory
//! instead. Where that may be too small or misaligned, it goes to a *sink*: memory that nothing else uses.
//! The work-item writes the [`record`] as it ends.
//!
//! ```
//! use cl_check::{Input, Target};
//! use cl_source::{Disk, Options};
//!
//! let text = b"kernel void clear(global float* x) { x[get_global_id(0)] = 0; }
//!              kernel void forge(ulong x) { *(global float*)x = 0; }";
//! let input = Input { path: None, text, options: &Options::default() };
//! let plan = input.check(&Target::default(), &mut Disk).plan;
//! assert_eq!(plan.find("clear"), Some(Ok(0)));
//! assert_eq!(plan.find("forge"), Some(Err("<source>:2: a pointer that is made from a number has no bounds")));
//! ```

#![forbid(unsafe_code)]

mod barriers;
mod intervals;
pub mod limits;
mod parse;
mod plan;
mod print;
pub mod record;
mod stored;
mod subset;
mod target;
mod tree;
mod types;
mod typing;

pub use intervals::{Arguments, Grid, Memo, Proof};
pub use plan::{Build, Class, Hidden, Kernel, Parameter, Plan};
pub use target::Target;
pub use typing::{Addressing, Sampling};

use cl_source::{Definition, Files, Options, Severity, Words};
use std::path::Path;
use subset::{Budget, Findings};
use tree::Stop;

/// Raise it whenever the same input may give another [`Plan`], so that stored ones are not used.
pub const REVISION: u32 = 7;

/// A source to check.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// `None` for a string.
    pub path: Option<&'a Path>,
    /// As it was saved.
    pub text: &'a [u8],
    /// Those that it would be built with.
    pub options: &'a Options,
}

/// A plan, and what it rests on.
#[derive(Debug, Default)]
pub struct Checked {
    /// The result.
    pub plan: Plan,
    /// The macros that the source asks for, that a compiler may define, and that the target does not settle.
    /// Each says whether it was taken to be defined.
    pub guesses: Vec<(String, bool)>,
    /// It rests on a file or on the clock, and not on the input and the target alone.
    pub is_volatile: bool,
}

impl Input<'_> {
    /// Checks every kernel. It runs on a thread of its own, whose stack is enough for the [`limits`].
    pub fn check(&self, target: &Target, files: &mut (dyn Files + Send)) -> Checked {
        let builder = std::thread::Builder::new()
            .name("cl-info checker".into())
            .stack_size(limits::STACK_BYTES);
        std::thread::scope(|scope| {
            match builder.spawn_scoped(scope, || self.check_here(target, files)) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(error) => {
                    let plan = Plan {
                        failure: Some(format!("no thread can start: {error}")),
                        ..Plan::default()
                    };
                    Checked { plan, guesses: Vec::new(), is_volatile: true }
                }
            }
        })
    }

    /// Which kernels can be checked, before the device and the last options are known. A kernel that only
    /// some compilers' macros keep in the subset is refused.
    pub fn foresee(&self, files: &mut (dyn Files + Send)) -> Plan {
        let mut target =
            Target { has_pending_macros: true, allows_proofs: false, ..Target::default() };
        let Checked { mut plan, guesses, .. } = self.check(&target, files);
        let lacking = guesses.iter().filter(|(_, is_defined)| !is_defined);
        target.macros = lacking.map(|(name, _)| Definition::new(name)).collect();
        if !target.macros.is_empty() && !plan.kernels.is_empty() {
            let mut refused = self.check(&target, files).plan.refused;
            refused.retain(|(name, _)| plan.kernels.iter().any(|kernel| kernel.name == *name));
            plan.kernels.retain(|kernel| refused.iter().all(|(name, _)| *name != kernel.name));
            plan.refused.extend(
                refused
                    .into_iter()
                    .map(|(name, why)| (name, why + ", with some compilers' macros")),
            );
        }
        plan
    }

    fn check_here(&self, target: &Target, files: &mut dyn Files) -> Checked {
        let words =
            target.reader(self.options).words(self.path, self.text, files, limits::TOKENS + 1);
        let source = &words.source;
        let guesses = source
            .assumptions
            .iter()
            .filter(|it| it.may_differ && !target::has_own_value(&it.name));
        let may_be_invalid =
            source.problems.iter().map(|it| it.severity).max() == Some(Severity::Error);
        let failed = |why| Plan { failure: Some(why), may_be_invalid, ..Plan::default() };
        let plan = self.plan(&words, target).unwrap_or_else(failed);
        Checked {
            plan,
            guesses: guesses.map(|it| (it.name.clone(), it.is_defined)).collect(),
            is_volatile: source.uses_clock
                || source.headers().next().is_some()
                || !source.absent.is_empty(),
        }
    }

    fn plan(&self, words: &Words, target: &Target) -> Result<Plan, String> {
        if let Some(problem) = words.source.problems.first() {
            return Err(problem.to_string());
        } else if words.words.len() > limits::TOKENS {
            return Err(format!("the source exceeds the limit of {} tokens", limits::TOKENS));
        }
        let options = target::checked_options(self.options)?;
        let mut unit = parse::unit(words, target, target.plain_float(self.options));
        let (budget, mut findings) = (Budget::new(limits::STEPS), Findings::default());
        subset::check_functions(&mut unit, &budget);
        let (mut kernels, mut refused) = (Vec::new(), unit.lost_kernels.clone());
        for index in unit.defined.iter().copied().filter(|index| unit.functions[*index].is_kernel) {
            match subset::check_kernel(&unit, index, &mut findings, &budget) {
                Ok(kernel) => kernels.push(kernel),
                Err(why) => refused.push((unit.functions[index].name.clone(), why)),
            }
        }
        let (proofs, proven) = intervals::prove(&unit, &kernels, &findings, target);
        let scratch_bytes = print::scratch_bytes(&kernels, &findings);
        let context = print::Context {
            unit: &unit,
            findings: &findings,
            proven: &proven,
            target,
            files: &words.files,
            scratch_bytes,
        };
        let [mut lean, mut complete] =
            [Build::Proven, Build::Complete].map(|build| print::source(&context, &kernels, build));
        let mut plan = Plan { options, has_long: target.has_long, ..Plan::default() };
        let each = lean.kernels.drain(..).zip(complete.kernels.drain(..));
        for ((kernel, proof), printed) in kernels.into_iter().zip(proofs).zip(each) {
            let name = unit.functions[kernel.index].name.clone();
            match printed {
                (Ok(lean), Ok(complete)) => plan.kernels.push(Kernel {
                    name: name.to_string(),
                    symbol: print::symbol(&name),
                    parameters: kernel.parameters,
                    hidden: [lean, complete],
                    proof,
                    private_bytes: kernel.private_bytes,
                    sites: kernel.sites,
                }),
                (Err(why), _) | (_, Err(why)) => refused.push((name, why)),
            }
        }
        let minds_warnings = self.options.words.iter().any(|word| word == "-Werror");
        let place =
            |why: &Stop| format!("{}:{}", words.files[why.line.file as usize], why.line.number);
        Ok(Plan {
            sources: [lean.text, complete.text],
            files: words.files.clone(),
            may_be_invalid: (unit.has_refusals || minds_warnings) && !unit.has_met_limit,
            refused: refused
                .iter()
                .map(|(name, why)| (name.to_string(), format!("{}: {}", place(why), why.reason)))
                .collect(),
            scratch_bytes,
            ..plan
        })
    }
}
