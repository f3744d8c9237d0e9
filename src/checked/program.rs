//! Programs whose kernels are safe to launch.

use super::CheckedKernel;
use super::builder::Builder;
use super::launcher::Launcher;
use super::record::Records;
use crate::environment::ProgramCache;
use crate::{Environment, Error, Program, Result};
use cl_check::{Build, Plan};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A program in which every access to memory is checked, so that its kernels are safe to launch.
///
/// ```
/// # let env = cl_info::Environment::builder().cache(cl_info::environment::CacheSettings::in_memory()).build()?;
/// let source = "kernel void scale(float a, global float* x) { x[get_global_id(0)] *= a; }";
/// let scale = env.checked_program(source, "")?.kernel("scale")?;
/// let x = env.buffer(&[1.0_f32, 2.0])?;
/// scale.launch(env.queue(), x.len(), (3.0_f32, &x))?;
/// assert_eq!(x.to_vec(env.queue())?, [3.0, 6.0]);
///
/// scale.launch(env.queue(), 3, (3.0_f32, &x))?;
/// assert_eq!(
///     x.to_vec(env.queue()).unwrap_err().to_string(),
///     "<source>:1: x[2] is outside x, which has 2 elements (kernel scale, work-item 2)"
/// );
/// # Ok::<(), cl_info::Error>(())
/// ```
///
/// Clones are cheap. [The manual](crate::guide::checked) says what is checked, and what cannot be.
#[derive(Clone)]
pub struct CheckedProgram(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub plan: Plan,
    pub builder: Builder,
    pub records: Records,
    /// By [`Build`].
    builds: [OnceLock<Program>; 2],
}

impl Environment {
    /// As [`program`](Self::program), but with every access checked: see [`CheckedProgram`].
    ///
    /// # Errors
    /// [`Build`](crate::ErrorKind::Build) if the source is invalid. [`Unsupported`](crate::ErrorKind::Unsupported)
    /// if it is past a limit, or an option is not known to be safe. A single kernel that cannot be checked is
    /// refused only when it is [asked for](CheckedProgram::kernel).
    pub fn checked_program(&self, source: &str, options: &str) -> Result<CheckedProgram> {
        self.cache().checked_program(source, options)
    }
}

impl ProgramCache {
    /// As [`Environment::checked_program`].
    pub fn checked_program(&self, source: &str, options: &str) -> Result<CheckedProgram> {
        let builder = Builder::on(self);
        let plan = builder
            .kept_plan(source, options, "")
            .map_or_else(|| builder.plan(source, options, ""), Ok)?;
        // The driver knows best what is wrong with an invalid source.
        let judge = || self.program(source, options).map(drop);
        if plan.may_be_invalid {
            judge()?;
        }
        if let Some(why) = &plan.failure {
            return Err(Error::unsupported(format!("the program cannot be checked: {why}")));
        }
        let program = CheckedProgram::new(builder, plan);
        if !program.0.plan.kernels.is_empty() {
            program.0.build(Build::Proven).map_err(|error| judge().err().unwrap_or(error))?;
        }
        Ok(program)
    }
}

impl CheckedProgram {
    /// It builds nothing yet.
    pub(crate) fn new(builder: Builder, plan: Plan) -> Self {
        Self(Arc::new(Shared {
            plan,
            builder,
            records: Records::default(),
            builds: Default::default(),
        }))
    }

    /// Its proven build, if the cache has that.
    #[cfg(feature = "kernels")]
    pub(crate) fn kept_build(&self) -> Option<Program> {
        let (Shared { plan, builder, builds, .. }, build) = (&*self.0, Build::Proven as usize);
        let program = builder.kept_program(&plan.sources[build], &plan.options)?;
        Some(builds[build].get_or_init(|| program).clone())
    }

    /// A new kernel for the function `name`.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported), with the line and the reason, if it cannot be checked.
    pub fn kernel(&self, name: &str) -> Result<CheckedKernel> {
        match self.0.plan.find(name) {
            Some(Ok(index)) => CheckedKernel::new(Launcher::new(&self.0, index)),
            Some(Err(why)) => {
                Err(Error::unsupported(format!("kernel `{name}` cannot be checked: {why}")))
            }
            None => {
                let names = Vec::from_iter(self.kernel_names()).join(", ");
                let known = if names.is_empty() { "none" } else { &names };
                Err(Error::invalid(format!(
                    "the program has no kernel {name:?}: it can check {known}"
                )))
            }
        }
    }

    /// The names of the kernels that can be checked.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.0.plan.kernels.iter().map(|kernel| kernel.name.as_str())
    }
}

impl Shared {
    pub(super) fn build(&self, build: Build) -> Result<&Program> {
        let kept = &self.builds[build as usize];
        if let Some(program) = kept.get() {
            return Ok(program);
        }
        let built = self.builder.program(&self.plan.sources[build as usize], &self.plan.options);
        built
            .map(|program| kept.get_or_init(|| program))
            .map_err(|error| error.context("the source with its checks"))
    }
}

impl fmt::Debug for CheckedProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CheckedProgram").field(&Vec::from_iter(self.kernel_names())).finish()
    }
}
