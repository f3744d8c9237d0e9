//! The kernels that have a user's expression in them. All are checked.

use crate::programs::lock;
use cl_info::{CheckedKernel, Environment, Result};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// A program may make new expressions for ever. Those that are forgotten come from the program cache again.
const MOST_KEPT: usize = 256;

/// One kernel of a source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Template {
    Map,
    ReduceTiles,
    ScanTiles,
}

#[derive(Default)]
pub(crate) struct CheckedKernels(Mutex<HashMap<(Template, String), Arc<CheckedKernel>>>);

impl CheckedKernels {
    /// The kernel whose source starts with `head`: an expression's function, and the template's macros.
    pub(crate) fn get(
        &self,
        env: &Environment,
        template: Template,
        head: String,
    ) -> Result<Arc<CheckedKernel>> {
        let key = (template, head);
        if let Some(kernel) = lock(&self.0).get(&key) {
            return Ok(kernel.clone());
        }
        let (body, name) = match template {
            Template::Map => (include_str!("cl/map.cl"), "map"),
            Template::ReduceTiles => (include_str!("cl/operator.cl"), "reduce_tiles"),
            Template::ScanTiles => (include_str!("cl/operator.cl"), "scan_tiles"),
        };
        let kernel = Arc::new(env.checked_program(&[&key.1, body].concat(), "")?.kernel(name)?);
        let mut all = lock(&self.0);
        if all.len() >= MOST_KEPT {
            all.clear();
        }
        all.insert(key, kernel.clone());
        Ok(kernel)
    }
}
