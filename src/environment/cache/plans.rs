//! What the cache does for checked programs. It keeps their plans, so that a hit parses no source.

use super::key::CacheKey;
use super::{ProgramCache, listing};
use crate::Program;
use crate::program::unit::Unit;

const HEADER: &[u8] = b"plan\0";

/// Whether an entry only saves work on the way to a program.
pub(super) fn is_hint(payload: &[u8]) -> bool {
    payload.starts_with(HEADER) || listing::is_listing(payload)
}

impl ProgramCache {
    /// `None` if no key can cover all that goes into a build.
    fn plan_key(&self, source: &str, options: &str, checker: &str) -> Option<CacheKey> {
        let units = Unit::alone(source, options).ok()?;
        let is_known = units.iter().all(|unit| self.variables.obstacle(&unit.variables).is_none());
        is_known.then(|| self.source_key(&units).derive("plan", checker, ""))
    }

    pub(crate) fn kept_plan<T>(
        &self,
        source: &str,
        options: &str,
        checker: &str,
        decode: fn(&[u8]) -> Option<T>,
    ) -> Option<T> {
        decode(self.small_payload(self.plan_key(source, options, checker)?)?.strip_prefix(HEADER)?)
    }

    pub(crate) fn keep_plan(&self, source: &str, options: &str, checker: &str, plan: &[u8]) {
        if let Some(key) = self.plan_key(source, options, checker) {
            self.keep_small(key, &[HEADER, plan].concat());
        }
    }

    /// The program for a source that includes no file, if that takes no build.
    pub(crate) fn kept_program(&self, source: &str, options: &str) -> Option<Program> {
        let units = Unit::alone(source, options).ok()?;
        let program = self.find(self.source_key(&units), &units);
        self.evict_idle_programs();
        program
    }
}
