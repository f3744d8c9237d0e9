//! Reading sources. `scripts/check-sources` compares layouts and expansions with Clang's.

mod bodies;
mod doubt;
mod flatten;
mod fuzz;
mod limits;
mod platforms;
mod reading;

use cl_source::{Options, Reader, Source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

fn memory<'a>(headers: &[(&str, &'a str)]) -> BTreeMap<PathBuf, &'a str> {
    headers.iter().map(|(path, text)| (path.into(), *text)).collect()
}

fn read_with(text: impl AsRef<[u8]>, options: &str, headers: &[(&str, &str)]) -> Source {
    let options = Options::parse(options).unwrap();
    Reader::new(&options).read(Some(Path::new("main.cl")), text.as_ref(), &mut memory(headers))
}

fn read(text: impl AsRef<[u8]>) -> Source {
    read_with(text, "", &[])
}

/// The kernels as prototypes, or else the first error.
fn listed(source: &Source) -> String {
    if let Some(problem) = source.first_error() {
        return problem.to_string();
    }
    let kernels = source.kernels.iter().map(|kernel| {
        let parameters =
            kernel.parameters.iter().map(|it| format!("{} {}", source.spell(&it.ty), it.name));
        format!("{}({})", kernel.name, parameters.collect::<Vec<_>>().join(", "))
    });
    kernels.collect::<Vec<_>>().join(" ")
}
