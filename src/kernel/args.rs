//! The whole argument list of a launch.

use super::arg::Chain;
use super::arg::sealed::{Describe, Given, Nullable, Optional, Plain};
use super::{Arg, Held};
pub(super) use sealed::List;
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
pub trait Args<Form = Plain>: List<Form> {}

mod sealed {
    use super::*;

    pub trait List<Form = Plain> {
        /// How many arguments these are for a kernel of so many parameters.
        fn count(&self, parameters: usize) -> usize;

        /// The one at `index`, which is less than their count.
        fn get(&self, index: usize, parameters: usize) -> Given<'_>;
    }
}

/// A list of any form as one of the plain form, so that one compiled function launches them all.
pub(super) struct Erased<'a, A, Form>(&'a A, PhantomData<Form>);

impl<'a, A: List<Form>, Form> Erased<'a, A, Form> {
    #[inline]
    pub(super) fn new(list: &'a A) -> Self {
        Self(list, PhantomData)
    }
}

impl<A: List<Form>, Form> List for Erased<'_, A, Form> {
    fn count(&self, parameters: usize) -> usize {
        self.0.count(parameters)
    }

    fn get(&self, index: usize, parameters: usize) -> Given<'_> {
        self.0.get(index, parameters)
    }
}

/// The methods of `List` for a tuple.
macro_rules! tuple_methods {
    ($($name:ident)*) => {
        #[inline]
        fn count(&self, _: usize) -> usize {
            <[&str]>::len(&[$(stringify!($name)),*])
        }

        #[inline]
        #[allow(non_snake_case, unused_variables, unused_mut)]
        fn get(&self, index: usize, _: usize) -> Given<'_> {
            let (($($name,)*), mut positions) = (self, 0_usize..);
            $(if positions.next() == Some(index) {
                return $name.describe();
            })*
            Held.describe()
        }
    };
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Arg),*> Args for ($($name,)*) {}

        impl<$($name: Arg),*> List for ($($name,)*) {
            tuple_methods!($($name)*);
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
            tuple_methods!($($name)*);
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

    #[inline]
    fn get(&self, index: usize, parameters: usize) -> Given<'_> {
        match index.checked_sub(self.0.count(parameters)) {
            None => self.0.get(index, parameters),
            Some(index) => self.1.get(index, parameters),
        }
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Args for $list {}

        impl<$($generics)*> List for $list {
            fn count(&self, _: usize) -> usize {
                self.len()
            }

            fn get(&self, index: usize, _: usize) -> Given<'_> {
                self[index].describe()
            }
        }
    )*};
}

lists! {
    [] [&dyn Arg];
    [const N: usize] [&dyn Arg; N];
    [] Vec<&dyn Arg>;
}

/// Arguments that have been described already.
pub(super) struct Described<'a>(pub &'a [Given<'a>]);

impl List for Described<'_> {
    fn count(&self, _: usize) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, index: usize, _: usize) -> Given<'_> {
        self.0[index]
    }
}

impl Args for Held {}

impl List for Held {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        parameters
    }

    #[inline]
    fn get(&self, _: usize, _: usize) -> Given<'_> {
        self.describe()
    }
}

impl<A: Args<Form> + ?Sized, Form> Args<Form> for &A {}

impl<A: Args<Form> + ?Sized, Form> List<Form> for &A {
    #[inline]
    fn count(&self, parameters: usize) -> usize {
        A::count(self, parameters)
    }

    #[inline]
    fn get(&self, index: usize, parameters: usize) -> Given<'_> {
        A::get(self, index, parameters)
    }
}
