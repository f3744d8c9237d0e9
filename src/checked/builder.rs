//! Where a checked program's plan and builds come from.

use super::device;
use crate::environment::ProgramCache;
use crate::quirks::lines::quotations;
use crate::{Context, Device, Error, Program, Result};
use cl_check::{Input, Plan};
use cl_source::Options;

/// It outlives the call that made it, since a build waits until it is needed.
pub enum Builder {
    Cache(Box<ProgramCache>),
    /// It builds for all the context's devices, and keeps nothing.
    Context(Context),
}

impl Clone for Builder {
    fn clone(&self) -> Self {
        match self {
            Self::Cache(cache) => Self::on(cache),
            Self::Context(context) => Self::Context(context.clone()),
        }
    }
}

impl Builder {
    pub(crate) fn on(cache: &ProgramCache) -> Self {
        Self::Cache(Box::new(cache.share()))
    }

    pub(crate) fn context(&self) -> &Context {
        match self {
            Self::Cache(cache) => cache.place().0,
            Self::Context(context) => context,
        }
    }

    pub(super) fn devices(&self) -> &[Device] {
        match self {
            Self::Cache(cache) => std::slice::from_ref(cache.place().1),
            Self::Context(context) => context.members(),
        }
    }

    fn cache(&self) -> Option<&ProgramCache> {
        if let Self::Cache(cache) = self { Some(cache) } else { None }
    }

    pub(crate) fn program(&self, source: &str, options: &str) -> Result<Program> {
        match self {
            Self::Cache(cache) => cache.program(source, options),
            Self::Context(context) => Program::from_source(context, source, options),
        }
    }

    /// The program, if it needs no compiler.
    pub(super) fn kept_program(&self, source: &str, options: &str) -> Option<Program> {
        self.cache()?.kept_program(source, options)
    }

    /// All that a plan depends on besides the source, the options and the device.
    fn checker(&self, purpose: &str) -> String {
        let proofs = device::allows_proofs(self.context());
        format!("{} {} {proofs} {purpose}", env!("CARGO_PKG_VERSION"), cl_check::REVISION)
    }

    /// The plan that [`plan`](Self::plan) has kept for the same `purpose`, which may be any text.
    pub(crate) fn kept_plan(&self, source: &str, options: &str, purpose: &str) -> Option<Plan> {
        self.cache()?.kept_plan(source, options, &self.checker(purpose), Plan::from_bytes)
    }

    pub(crate) fn plan(&self, source: &str, options: &str, purpose: &str) -> Result<Plan> {
        let parsed = Options::parse(options).map_err(Error::invalid)?;
        let input = Input { path: None, text: source.as_bytes(), options: &parsed };
        let mut checked = device::check(&input, self.context(), self.devices())?;
        quotations::quote_original(self.context().driver(), source, &mut checked.plan.sources);
        if let Some(cache) = self.cache().filter(|_| !checked.is_volatile) {
            cache.keep_plan(source, options, &self.checker(purpose), &checked.plan.to_bytes());
        }
        Ok(checked.plan)
    }
}
