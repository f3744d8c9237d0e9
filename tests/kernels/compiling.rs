//! What the compiler makes of the macro in a user's crate. These tests run Cargo and need no driver.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A crate of the 2021 edition that knows the library by another name.
struct Crate(PathBuf);

impl Crate {
    fn new(name: &str) -> Self {
        let (library, this) =
            (env!("CARGO_MANIFEST_DIR"), Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)));
        std::fs::create_dir_all(this.0.join("src")).unwrap();
        let dependency = format!(
            "package = 'cl-info', path = {library:?}, default-features = false, features = ['kernels']"
        );
        let package = format!("name = '{name}'\nedition = '2021'");
        this.write(
            "Cargo.toml",
            &format!("[package]\n{package}\n[dependencies]\nocl = {{ {dependency} }}\n[workspace]"),
        );
        std::fs::copy(Path::new(library).join("Cargo.lock"), this.0.join("Cargo.lock")).unwrap();
        this
    }

    fn write(&self, path: &str, text: &str) {
        std::fs::write(self.0.join(path), text).unwrap();
    }

    /// The compiler's errors and warnings, one line each.
    fn cargo(&self, action: &[&str]) -> Vec<String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(action).args([
            "--quiet",
            "--offline",
            "--color=never",
            "--message-format=short",
        ]);
        let output = cargo
            .current_dir(&self.0)
            .env("CARGO_TARGET_DIR", self.0.with_file_name("users"))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let own: Vec<String> =
            said.lines().filter(|line| line.starts_with("src")).map(str::to_owned).collect();
        assert!(output.status.success() || !own.is_empty(), "{said}");
        own
    }
}

const GOOD: &str =
    "typedef struct { float mass; } body;\nkernel void step(float dt, global body* bodies) {}";
const USE: &str = "
pub fn run(env: &ocl::Environment) -> ocl::Result<()> {
    let bodies = env.buffer(&[sim::body::default()])?;
    sim::Kernels::new(env)?.step(env.queue(), 1, 0.5, &bodies)
}";

#[test]
fn one_mistake_gives_one_error_that_names_it() {
    let user = Crate::new("mistakes");
    let good_use = format!("ocl::kernels!(mod sim = \"src/sim.cl\");{USE}");
    let in_source = [
        (
            "float dt",
            "real dt",
            "src/sim.cl:2: parameter `dt` of `step`: the type `real` is not defined",
        ),
        (
            "float dt",
            "size_t dt",
            "src/sim.cl:2: parameter `dt` of `step`: OpenCL C passes no `bool` or `size_t`",
        ),
        (
            "float dt",
            "event_t dt",
            "parameter `dt` of `step`: cl-info has nothing to pass for `event_t`",
        ),
        ("global body", "body", "parameter `bodies` of `step`: `body*` must point to `global`"),
        ("dt,", "dt", "src/sim.cl:2: expected `,` or `)` after `dt`, found `global`"),
        ("mass;", "mass[N];", "src/sim.cl:1: `N` is not defined as a constant"),
        (
            "kernel",
            "#include \"gone.h\"\nkernel",
            "src/sim.cl:2: the header `gone.h` was not found",
        ),
        ("kernel", "kernel __attribute__((overloadable))", "src/sim.cl:2: `step` is overloadable"),
        ("kernel", "", "src/sim.cl defines no kernel"),
        ("bodies) {}", "bodies) { *(global int*)(ulong)dt = 0; }", "call to unsafe function"),
    ];
    let in_rust = [
        ("0.5", "5", "dt` takes `f32`, and is given `{integer}`"),
        ("0.5", "0.5_f64", "dt` takes `f32`, and is given `f64`"),
        (
            "sim::body::default()",
            "0_u8",
            "bodies` takes `&cl_info::Buffer<body>`, and is given `&cl_info::Buffer<u8>`",
        ),
        ("&bodies)", "&[bodies])", "bodies` takes `&cl_info::Buffer<body>`"),
        ("&bodies)", "Some(&env.buffer(&[0_u8])?))", "bodies` takes `&cl_info::Buffer<body>`"),
        (
            ".step(env.queue(), 1, 0.5, &bodies)",
            ".step_held()?.set_bodies(1)?; Ok(())",
            "bodies` takes",
        ),
        (".step(", ".unchecked().step(", "call to unsafe function"),
    ];
    let in_source =
        in_source.map(|(from, to, words)| (GOOD.replace(from, to), good_use.clone(), words));
    let in_rust =
        in_rust.map(|(from, to, words)| (GOOD.to_owned(), good_use.replace(from, to), words));
    let in_call = [
        (
            "mod sim = \"sim.cl\"); pub fn f() { sim::Kernels::new(1).step(); } const _: () = (",
            "there is no file sim.cl",
        ),
        ("\"src/sim.cl\"", "expected `mod name = \"path/to/file.cl\"`"),
        ("mod sim = \"src/sim.cl\", 1 = 2", "expected `NAME`, `NAME = value`"),
        ("mod sim = \"src/sim.cl\", options = \"-I\"", "the build option -I needs a value"),
        ("mod sim = \"kernel void k() {}\"", "give source text as `inline("),
        (
            "mod sim = [\"src/sim.cl\", inline(\"\nkernel void k(real x) {}\")]",
            "src/lib.rs:2: parameter `x`",
        ),
        (
            "mod sim = concat!(env!(\"CL_INFO_NOT_SET\"), \"/a.cl\")",
            "`CL_INFO_NOT_SET`: environment variable not found",
        ),
        (
            "mod sim = \"src/sim.cl\", headers = [\"lens.h\"]",
            "src/sim.cl has no `#include \"lens.h\"`",
        ),
        (
            "mod sim = \"src/sim.cl\", types = [star]",
            "`types` has `star`, which src/sim.cl does not define",
        ),
    ];
    let in_call =
        in_call.map(|(input, words)| (GOOD.to_owned(), format!("ocl::kernels!({input});"), words));
    for (source, rust, words) in in_source.into_iter().chain(in_rust).chain(in_call) {
        user.write("src/sim.cl", &source);
        user.write("src/lib.rs", &rust);
        let said = user.cargo(&["check"]);
        assert!(matches!(&said[..], [only] if only.contains(words)), "{words}: {said:#?}");
    }
}

#[test]
fn a_changed_header_is_compiled_again() {
    let user = Crate::new("headers");
    let strict = "//! A crate.\n#![deny(warnings, missing_docs)]\n";
    user.write(
        "src/lib.rs",
        &format!("{strict}ocl::kernels!(pub mod sim = \"src/sim.cl\");\n/// A use.{USE}"),
    );
    user.write(
        "src/sim.cl",
        &format!("#include \"outer.h\"\n{}", GOOD.replace("float dt", "real dt")),
    );
    user.write("src/outer.h", "#include \"inner.h\"");
    user.write("src/inner.h", "typedef float real;");
    assert_eq!(user.cargo(&["check"]), [""; 0]);
    user.write("src/inner.h", "typedef int real;");
    assert!(user.cargo(&["check"]).concat().contains("dt` takes `i32`"));
}

#[test]
fn what_a_build_script_makes_is_compiled_again() {
    let user = Crate::new("generated");
    user.write(
        "build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-changed=real.txt");
            let text = format!("typedef {} real;", std::fs::read_to_string("real.txt").unwrap());
            std::fs::write(std::env::var("OUT_DIR").unwrap() + "/real.cl", text).unwrap();
        }"#,
    );
    let call = r#"ocl::kernels!(mod sim = [concat!(env!("OUT_DIR"), "/real.cl"), "src/sim.cl"]);"#;
    user.write("src/lib.rs", &format!("{call}{USE}"));
    user.write("src/sim.cl", &GOOD.replace("float dt", "real dt"));
    user.write("real.txt", "float");
    assert_eq!(user.cargo(&["check"]), [""; 0]);
    user.write("real.txt", "int");
    assert!(user.cargo(&["check"]).concat().contains("dt` takes `i32`"));
}

#[test]
fn a_changed_variable_is_compiled_again() {
    let user = Crate::new("variables");
    user.write("src/lib.rs", &format!("ocl::kernels!(mod sim = env!(\"SIM\"));{USE}"));
    user.write("src/float.cl", GOOD);
    user.write("src/int.cl", &GOOD.replace("float dt", "int dt"));
    assert_eq!(user.cargo(&["check", "--config=env.SIM='src/float.cl'"]), [""; 0]);
    let said = user.cargo(&["check", "--config=env.SIM='src/int.cl'"]);
    assert!(said.concat().contains("dt` takes `i32`"), "{said:?}");
}

#[test]
fn comments_become_documentation_and_stay_text() {
    let user = Crate::new("comments");
    user.write("src/lib.rs", "ocl::kernels!(pub mod sim = \"src/sim.cl\");");
    let commented = GOOD.replace("kernel", "/* Moves x[i] by <b>\"dt\" \\ 2 */\nkernel");
    user.write("src/sim.cl", &commented.replace("mass; ", "mass; // In kilograms\n"));
    assert_eq!(user.cargo(&["doc", "--no-deps"]), [""; 0]);
    let page = |name: &str| {
        std::fs::read_to_string(user.0.join("../users/doc/comments/sim").join(name)).unwrap()
    };
    assert!(page("struct.Kernels.html").contains("Moves x[i] by &lt;b&gt;"));
    assert!(page("struct.body.html").contains("In kilograms"));
}
