//! The whole argument list of a launch.

use super::arg::Chain;
use super::arg::sealed::{Describe, Given, Nullable, Optional, Plain};
use super::{Arg, Held};
use crate::Result;
use sealed::List;
pub(super) use sealed::Visitor;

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
pub trait Args<Form = Plain>: List<Form> {}

mod sealed {
    use super::*;

    pub trait List<Form = Plain> {
        /// How many arguments these are for a kernel of so many parameters.
        fn count(&self, parameters: usize) -> usize;

        /// Whether it is [`Held`].
        #[inline]
        fn is_held(&self) -> bool {
            false
        }

        /// Shows each of them in turn, until one is refused.
        fn visit_dyn(&self, parameters: usize, visitor: &mut dyn Visitor) -> Result<()>;

        /// The same, for a list that can inline the visitor.
        #[inline]
        fn visit<V: Visitor>(&self, parameters: usize, visitor: &mut V) -> Result<()>
        where
            Self: Sized,
        {
            self.visit_dyn(parameters, visitor)
        }
    }

    /// No closure, so that its code can be inlined for each argument, whose kind is then known.
    pub trait Visitor {
        fn take(&mut self, given: Given<'_>) -> Result<()>;
    }
}

impl Visitor for &mut dyn Visitor {
    fn take(&mut self, given: Given<'_>) -> Result<()> {
        (**self).take(given)
    }
}

/// For a list that has a `visit` of its own.
macro_rules! visit_dyn {
    ($form:ty) => {
        fn visit_dyn(&self, parameters: usize, mut visitor: &mut dyn Visitor) -> Result<()> {
            List::<$form>::visit(self, parameters, &mut visitor)
        }
    };
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Arg),*> Args for ($($name,)*) {}

        impl<$($name: Arg),*> List for ($($name,)*) {
            #[inline]
            fn count(&self, _: usize) -> usize {
                <[&str]>::len(&[$(stringify!($name)),*])
            }

            visit_dyn!(Plain);

            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(non_snake_case, unused_variables)]
            fn visit<V: Visitor>(&self, _: usize, visitor: &mut V) -> Result<()> {
                let ($($name,)*) = self;
                $(visitor.take($name.describe())?;)*
                Ok(())
            }
        }

        tuples!(@shorter $($name)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L M N O P);

/// The form of a tuple with an `Option` is the tuple of its members' forms. It is an `Args` by where
/// its first `Option` is, so that no other tuple has a second form for the compiler to choose from.
macro_rules! tuples_with_options {
    ($first:ident $first_form:ident $($name:ident $form:ident)*) => {
        tuples_with_options!(@list $first $first_form $($name $form)*);
        tuples_with_options!(@first_option [] $first $first_form $($name $form)*);
        tuples_with_options!($($name $form)*);
    };
    () => {};
    (@list $($name:ident $form:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($name: Arg<$form>, $form),*> List<($($form,)*)> for ($($name,)*) {
            #[inline]
            fn count(&self, _: usize) -> usize {
                <[&str]>::len(&[$(stringify!($name)),*])
            }

            visit_dyn!(($($form,)*));

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn visit<V: Visitor>(&self, _: usize, visitor: &mut V) -> Result<()> {
                let ($($name,)*) = self;
                $(visitor.take($name.describe())?;)*
                Ok(())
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

impl<A: Args, B: Args> List for Chain<A, B> {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        self.0.count(parameters) + self.1.count(parameters)
    }

    visit_dyn!(Plain);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<V: Visitor>(&self, parameters: usize, visitor: &mut V) -> Result<()> {
        self.0.visit(parameters, visitor)?;
        self.1.visit(parameters, visitor)
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Args for $list {}

        impl<$($generics)*> List for $list {
            fn count(&self, _: usize) -> usize {
                self.len()
            }

            fn visit_dyn(&self, _: usize, visitor: &mut dyn Visitor) -> Result<()> {
                self.iter().try_for_each(|arg| visitor.take(arg.describe()))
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

impl List for Held {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        parameters
    }

    #[inline]
    fn is_held(&self) -> bool {
        true
    }

    visit_dyn!(Plain);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit<V: Visitor>(&self, parameters: usize, visitor: &mut V) -> Result<()> {
        for _ in 0..parameters {
            visitor.take(self.describe())?;
        }
        Ok(())
    }
}

impl<A: Args<Form> + ?Sized, Form> Args<Form> for &A {}

impl<A: Args<Form> + ?Sized, Form> List<Form> for &A {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        A::count(self, parameters)
    }

    fn visit_dyn(&self, parameters: usize, visitor: &mut dyn Visitor) -> Result<()> {
        A::visit_dyn(self, parameters, visitor)
    }
}
