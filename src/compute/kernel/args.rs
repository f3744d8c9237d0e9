//! The whole argument list of a launch.

use super::Arg;
use super::arg::Chain;
use super::bind::Binder;
use crate::Result;
use sealed::Bind;

/// All the arguments of a launch: a tuple of up to 16 [`Arg`]s, a slice of `&dyn Arg`, or a
/// reference to either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of kernel arguments",
    label = "expected a tuple of kernel arguments",
    note = "pass a tuple of up to 16, with a comma after a lone argument: `(&buffer,)`",
    note = "for more, or for a number that varies, pass a slice `&[&dyn Arg]`"
)]
pub trait Args: Bind {}

mod sealed {
    use super::*;

    pub trait Bind {
        fn count(&self) -> usize;

        /// As `visit`, with the binder's code inlined for each argument.
        fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;

        fn visit(&self, visitor: &mut dyn FnMut(&dyn Arg));
    }
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Arg),*> Args for ($($name,)*) {}

        impl<$($name: Arg),*> Bind for ($($name,)*) {
            #[inline]
            fn count(&self) -> usize {
                <[&str]>::len(&[$(stringify!($name)),*])
            }

            #[inline]
            #[allow(non_snake_case, unused_variables)]
            fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
                let ($($name,)*) = self;
                $(binder.next($name)?;)*
                Ok(())
            }

            #[allow(non_snake_case, unused_variables)]
            fn visit(&self, visitor: &mut dyn FnMut(&dyn Arg)) {
                let ($($name,)*) = self;
                $(visitor($name);)*
            }
        }

        tuples!(@shorter $($name)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L M N O P);

impl<A: Args, B: Args> Args for Chain<A, B> {}

impl<A: Args, B: Args> Bind for Chain<A, B> {
    #[inline]
    fn count(&self) -> usize {
        self.0.count() + self.1.count()
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.0.bind(binder)?;
        self.1.bind(binder)
    }

    fn visit(&self, visitor: &mut dyn FnMut(&dyn Arg)) {
        self.0.visit(visitor);
        self.1.visit(visitor);
    }
}

impl Args for [&dyn Arg] {}

impl Bind for [&dyn Arg] {
    fn count(&self) -> usize {
        self.len()
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.iter().try_for_each(|arg| binder.next(*arg))
    }

    fn visit(&self, visitor: &mut dyn FnMut(&dyn Arg)) {
        self.iter().for_each(|arg| visitor(*arg));
    }
}

impl<A: Args + ?Sized> Args for &A {}

impl<A: Args + ?Sized> Bind for &A {
    #[inline]
    fn count(&self) -> usize {
        A::count(self)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        A::bind(self, binder)
    }

    fn visit(&self, visitor: &mut dyn FnMut(&dyn Arg)) {
        A::visit(self, visitor);
    }
}
