//! Runs bindgen over the Khronos headers when they and libclang are at hand.
//! Otherwise the library builds from `headers/bindings.rs` alone.

#[cfg(feature = "bindgen")]
#[path = "build/generate.rs"]
mod generate;
#[cfg(feature = "bindgen")]
#[path = "build/unlisted.rs"]
mod unlisted;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(fresh_bindings)");
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "bindgen")]
    match generate::fresh_bindings() {
        Ok(Some(bindings)) => {
            println!("cargo::rustc-cfg=fresh_bindings");
            unlisted::warn(&bindings);
        }
        Ok(None) => {}
        Err(cause) => println!("cargo::error={}", cause.replace('\n', " ")),
    }
}
