//! What a module can be built on.

use crate::checked::Builder;
use crate::environment::ProgramCache;
use crate::{Context, Environment};
use sealed::Build;
use std::sync::Arc;

/// What builds a module's kernels: an [`Environment`] or a [`ProgramCache`], which keep the program
/// for the next time, or a [`Context`], which builds for all its devices. A reference or an `Arc`
/// to one serves too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot build kernels",
    note = "pass `&Environment`, `&ProgramCache` or `&Context`"
)]
pub trait Compiler: Build {}

mod sealed {
    pub trait Build {
        fn builder(&self) -> super::Builder;
    }
}

macro_rules! compilers {
    ($($type:ty $(where $inner:ident)?: |$this:ident| $builder:expr;)*) => {$(
        impl$(<$inner: Compiler>)? Compiler for $type {}

        impl$(<$inner: Compiler>)? Build for $type {
            fn builder(&self) -> Builder {
                let $this = self;
                $builder
            }
        }
    )*};
}

compilers! {
    Environment: |env| Builder::on(env.cache());
    ProgramCache: |cache| Builder::on(cache);
    Context: |context| Builder::Context(context.clone());
    &T where T: |shared| T::builder(shared);
    Arc<T> where T: |shared| T::builder(shared);
}
