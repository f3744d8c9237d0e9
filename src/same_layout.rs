//! Rust types that stand for OpenCL C's, beside the plain numbers and arrays.

use bytemuck::Pod;

/// A parameter of this type also takes a `Given`, and a pointer to it takes an array of them.
///
/// It is implemented on the parameter's type, so the compiler can still infer an argument's type
/// wherever there is only one.
#[diagnostic::on_unimplemented(
    message = "the kernel's parameter takes `{Self}`, and is given `{Given}`",
    note = "if the two have one layout, say so with `cl_info::same_layout!`"
)]
pub trait Takes<Given: Pod>: Pod {}

#[diagnostic::do_not_recommend]
impl<T: Pod> Takes<T> for T {}

/// Declares that a type of yours has the layout of a type that typed kernels take. They then take it
/// too: by value, and as the element of a [`Buffer`](crate::Buffer), an `Svm` or a [`Local`](crate::Local).
///
/// On the right stands a number, an array for a vector, or a struct that `kernels!` has made. Both types
/// are [`Pod`], so no declaration can be unsound.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Color {
///     red: f32,
///     green: f32,
///     blue: f32,
///     alpha: f32,
/// }
///
/// cl_info::same_layout!(Color = [f32; 4]);
/// ```
///
/// The compiler checks the sizes:
///
/// ```compile_fail,E0080
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Point([f32; 3]);
///
/// cl_info::same_layout!(Point = [f32; 4]);
/// ```
///
/// Rust requires one of the two types to be your crate's. For any other pair, use
/// [`Buffer::cast`](crate::Buffer::cast), which copies nothing. An untyped launch needs no declaration,
/// since it takes any `Pod` of the right size.
#[macro_export]
macro_rules! same_layout {
    ($($own:ty = $parameter:ty),+ $(,)?) => {$(
        impl $crate::Takes<$own> for $parameter {}

        const _: () = ::core::assert!(
            ::core::mem::size_of::<$own>() == ::core::mem::size_of::<$parameter>(),
            "{}",
            ::core::concat!(
                "`", ::core::stringify!($own), "` and `", ::core::stringify!($parameter), "` differ in size"
            ),
        );
    )+};
}

/// Declares other crates' types, for typed kernels and for the checks of every launch.
macro_rules! known {
    ($($feature:literal: $($own:ty = $parameter:ty),*;)*) => {
        $(#[cfg(feature = $feature)]
        const _: () = { same_layout!($($own = $parameter),*); };)*

        /// The name of the array that the type with this name stands for.
        pub(crate) fn plain_name(name: &'static str) -> &'static str {
            $($(#[cfg(feature = $feature)]
            if name == std::any::type_name::<$own>() {
                return std::any::type_name::<$parameter>();
            })*)*
            name
        }
    };
}

known! {
    "num-complex":
        num_complex::Complex<f32> = [f32; 2], num_complex::Complex<f64> = [f64; 2],
        num_complex::Complex<i8> = [i8; 2], num_complex::Complex<i16> = [i16; 2],
        num_complex::Complex<i32> = [i32; 2], num_complex::Complex<i64> = [i64; 2];
    "glam":
        glam::Vec2 = [f32; 2], glam::Vec3 = [f32; 3], glam::Vec4 = [f32; 4],
        glam::Vec3A = [f32; 4], glam::Quat = [f32; 4], glam::Mat2 = [f32; 4], glam::Mat4 = [f32; 16],
        glam::DVec2 = [f64; 2], glam::DVec3 = [f64; 3], glam::DVec4 = [f64; 4],
        glam::DQuat = [f64; 4], glam::DMat2 = [f64; 4], glam::DMat4 = [f64; 16],
        glam::I8Vec2 = [i8; 2], glam::I8Vec3 = [i8; 3], glam::I8Vec4 = [i8; 4],
        glam::U8Vec2 = [u8; 2], glam::U8Vec3 = [u8; 3], glam::U8Vec4 = [u8; 4],
        glam::I16Vec2 = [i16; 2], glam::I16Vec3 = [i16; 3], glam::I16Vec4 = [i16; 4],
        glam::U16Vec2 = [u16; 2], glam::U16Vec3 = [u16; 3], glam::U16Vec4 = [u16; 4],
        glam::IVec2 = [i32; 2], glam::IVec3 = [i32; 3], glam::IVec4 = [i32; 4],
        glam::UVec2 = [u32; 2], glam::UVec3 = [u32; 3], glam::UVec4 = [u32; 4],
        glam::I64Vec2 = [i64; 2], glam::I64Vec3 = [i64; 3], glam::I64Vec4 = [i64; 4],
        glam::U64Vec2 = [u64; 2], glam::U64Vec3 = [u64; 3], glam::U64Vec4 = [u64; 4];
}

#[cfg(feature = "half")]
same_layout!(half::f16 = crate::Half);
