// What the spec file has in scope. Each case includes this, so its errors point into its own file.

#[allow(warnings)]
mod c {
    include!("../../headers/bindings.rs");
    pub type char = u8;
    pub type size_t = usize;
}

#[allow(unused_imports)]
use cl_info_derive::{codes, flags, params, properties};
