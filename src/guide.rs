// The pages of `docs/`, as modules that exist only in the documentation.
#![cfg_attr(not(doctest), doc = cl_info_derive::manual_page!("docs/README.md"))]

/// Shows each page, and runs its programs as doctests. Those assume the default features.
macro_rules! pages {
    ($($name:ident = $path:literal,)*) => {$(
        #[cfg_attr(not(doctest), doc = cl_info_derive::manual_page!($path))]
        #[cfg_attr(
            all(doctest, feature = "kernels", feature = "profile", feature = "raw", feature = "svm"),
            doc = include_str!(concat!("../", $path))
        )]
        pub mod $name {}
    )*};
}

pages! {
    kernels = "docs/learn/kernels.md",
    checked = "docs/learn/checked.md",
    buffers = "docs/learn/buffers.md",
    devices = "docs/learn/devices.md",
    debugging = "docs/tasks/debugging.md",
    ci = "docs/tasks/ci.md",
    programs = "docs/tasks/programs.md",
    speed = "docs/tasks/speed.md",
    shared_memory = "docs/tasks/shared-memory.md",
    several_devices = "docs/tasks/several-devices.md",
    bug_reports = "docs/tasks/bug-reports.md",
    raw = "docs/tasks/raw.md",
    migrating = "docs/tasks/migrating.md",
    command = "docs/reference/command.md",
    cache = "docs/reference/cache.md",
    profiles = "docs/reference/profiles.md",
    emulation = "docs/reference/emulation.md",
    platforms = "docs/reference/platforms.md",
    workarounds = "docs/reference/workarounds.md",
    parameters = "docs/reference/parameters.md",
    benchmarks = "docs/benchmarks.md",
}

// `examples/tutorial` tests this page's code.
#[cfg_attr(not(doctest), doc = cl_info_derive::manual_page!("docs/learn/tutorial.md"))]
pub mod tutorial {}

// `cl-info-algorithms` tests this page's code.
#[cfg_attr(not(doctest), doc = cl_info_derive::manual_page!("docs/tasks/algorithms.md"))]
pub mod algorithms {}

#[cfg(all(doctest, feature = "kernels"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/internals/spec-file.md")]
struct TestedButNotShown;
