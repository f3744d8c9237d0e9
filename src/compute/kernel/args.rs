//! The whole argument list of a launch.

use super::arg::Chain;
use super::arg::sealed::{Describe, Given, Nullable, Optional, Plain};
use super::bind::Binder;
use super::{Arg, Held};
use crate::Result;
use sealed::Bind;
use std::marker::PhantomData;

/// All the arguments of a launch: a tuple of up to 16 [`Arg`]s, a slice, array or `Vec` of any
/// number of `&dyn Arg`, [`Held`] for those that the kernel holds, or a reference to one of these.
///
/// `Form` is always inferred, and is the default unless a tuple has an `Option`. To pass those on
/// too, a function of yours takes `impl Args<Form>` for any `Form`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of kernel arguments",
    label = "expected a tuple of kernel arguments",
    note = "pass a tuple of up to 16, with a comma after a lone argument: `(&buffer,)`",
    note = "for more, or for a number that varies, pass a slice `&[&dyn Arg]`, or call `set_arg` and pass `Held`"
)]
pub trait Args<Form = Plain>: Bind<Form> {}

pub(super) type Visitor<'a> = &'a mut dyn FnMut(Given<'_>);

mod sealed {
    use super::*;

    pub trait Bind<Form = Plain> {
        /// How many arguments these are for a kernel of so many parameters.
        fn count(&self, parameters: usize) -> usize;

        /// As `visit`, with the binder's code inlined for each argument.
        fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;

        fn visit(&self, visitor: Visitor<'_>);
    }
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Arg),*> Args for ($($name,)*) {}

        impl<$($name: Arg),*> Bind for ($($name,)*) {
            #[inline]
            fn count(&self, _: usize) -> usize {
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
            fn visit(&self, visitor: Visitor<'_>) {
                let ($($name,)*) = self;
                $(visitor($name.describe());)*
            }
        }

        tuples!(@shorter $($name)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L M N O P);

/// An argument of any form, in the plain one.
struct AsPlain<'a, A, Form>(&'a A, PhantomData<Form>);

impl<A: Arg<Form>, Form> Describe for AsPlain<'_, A, Form> {
    #[inline]
    fn describe(&self) -> Given<'_> {
        self.0.describe()
    }
}

/// The form of a tuple with an `Option` is the tuple of its members' forms. It is an `Args` by where
/// its first `Option` is, so that no other tuple has a second form for the compiler to choose from.
macro_rules! tuples_with_options {
    ($first:ident $first_form:ident $($name:ident $form:ident)*) => {
        tuples_with_options!(@bind $first $first_form $($name $form)*);
        tuples_with_options!(@first_option [] $first $first_form $($name $form)*);
        tuples_with_options!($($name $form)*);
    };
    () => {};
    (@bind $($name:ident $form:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($name: Arg<$form>, $form),*> Bind<($($form,)*)> for ($($name,)*) {
            #[inline]
            fn count(&self, _: usize) -> usize {
                <[&str]>::len(&[$(stringify!($name)),*])
            }

            #[inline]
            fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
                let ($($name,)*) = self;
                Bind::<Plain>::bind(&($(AsPlain::<_, $form>($name, PhantomData),)*), binder)
            }

            fn visit(&self, visitor: Visitor<'_>) {
                let ($($name,)*) = self;
                $(visitor($name.describe());)*
            }
        }
    };
    (@first_option [$($before:ident $plain:ident)*] $option:ident $_form:ident $($after:ident $form:ident)*) => {
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($before: Arg,)* $option: Nullable, $($after: Arg<$form>, $form),*>
            Args<($($plain,)* Optional, $($form,)*)> for ($($before,)* Option<$option>, $($after,)*)
        {
        }

        tuples_with_options!(@first_option [$($before $plain)* $option Plain] $($after $form)*);
    };
    (@first_option [$($_done:tt)*]) => {};
}

tuples_with_options!(A Fa B Fb C Fc D Fd E Fe F Ff G Fg H Fh I Fi J Fj K Fk L Fl M Fm N Fz O Fo P Fp);

impl<A: Args, B: Args> Args for Chain<A, B> {}

impl<A: Args, B: Args> Bind for Chain<A, B> {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        self.0.count(parameters) + self.1.count(parameters)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.0.bind(binder)?;
        self.1.bind(binder)
    }

    fn visit(&self, visitor: Visitor<'_>) {
        self.0.visit(visitor);
        self.1.visit(visitor);
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Args for $list {}

        impl<$($generics)*> Bind for $list {
            fn count(&self, _: usize) -> usize {
                self.len()
            }

            fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
                binder.all_of(self)
            }

            fn visit(&self, visitor: Visitor<'_>) {
                for arg in self {
                    visitor(arg.describe());
                }
            }
        }
    )*};
}

lists! {
    [] [&dyn Arg];
    [const N: usize] [&dyn Arg; N];
    [] Vec<&dyn Arg>;
}

impl Args for Held {}

impl Bind for Held {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        parameters
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        binder.all_held()
    }

    /// Whatever is not visited is held.
    fn visit(&self, _: Visitor<'_>) {}
}

impl<A: Args<Form> + ?Sized, Form> Args<Form> for &A {}

impl<A: Args<Form> + ?Sized, Form> Bind<Form> for &A {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        A::count(self, parameters)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        A::bind(self, binder)
    }

    fn visit(&self, visitor: Visitor<'_>) {
        A::visit(self, visitor);
    }
}
