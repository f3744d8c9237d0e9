//! Saying how a driver's view of a file differs from the macro's.

use super::embedded::Signature;
use super::text::Text;
use crate::program::stack;
use crate::{Context, Error, ErrorKind, Kernel, Result};
use cl_source::{Definition, Disk, Options, Reader, Source};

/// More would bury the first, which is usually the cause of the rest.
const MOST_DIFFERENCES: usize = 6;

/// One attempt to build a file.
pub(super) struct Build<'a> {
    pub(super) text: &'a Text,
    pub(super) options: &'a str,
    pub(super) parsed: &'a Options,
    pub(super) context: &'a Context,
}

impl Build<'_> {
    fn mismatch(&self, differences: &[String]) -> Error {
        let with = if self.options.is_empty() {
            String::new()
        } else {
            format!(" with the options {:?}", self.options)
        };
        let (path, list) = (self.text.file.path, differences.join("\n- "));
        let message = format!(
            "on this device{with}, {path} does not declare what `kernels!` gave Rust types to:\n- {list}"
        );
        Error::new(ErrorKind::Build, message)
    }

    /// Explains one of two failures, each with its text. A guard that does not suit the compiler adds
    /// false differences to the true ones, so the one that found fewer is believed.
    pub(super) fn clearer_failure(&self, first: (Error, &str), second: (Error, &str)) -> Error {
        let (error, text) = std::cmp::min_by_key(first, second, |(error, text)| {
            let found = self.text.differences(error.build_log().unwrap_or_default(), text);
            (found.is_empty(), found.len())
        });
        self.failure(error, text)
    }

    /// Explains why `text`, which is the file with a guard, did not build.
    pub(super) fn failure(&self, error: Error, text: &str) -> Error {
        let Some(log) = error.build_log() else { return error.context(self.text.file.path) };
        let found = self.text.differences(log, text);
        let explained = if found.is_empty() {
            let message = self.text.relocated(&error.to_string());
            Error::new(error.kind(), message).context(self.text.file.path)
        } else {
            let source = self.reread();
            let all = (self.narrow_addresses(&source).into_iter())
                .chain(self.parameter_differences(&source))
                .chain(found.into_iter().map(str::to_owned));
            self.mismatch(&all.take(MOST_DIFFERENCES).collect::<Vec<_>>())
        };
        let explained = explained.with_build_log(self.text.relocated(log));
        match error.status() {
            Some(status) => explained.with_status(status),
            None => explained,
        }
    }

    /// A prototype passes for a kernel that is left out, is a plain function, or is overloaded.
    pub(super) fn missing(&self, signature: &Signature) -> Error {
        self.mismatch(&[format!("there is no kernel `{}`", signature.name)])
    }

    /// A prototype also passes when two parameters of one type have changed places.
    pub(super) fn check_order(&self, signature: &Signature, kernel: &Kernel) -> Result<()> {
        let reread;
        let names: Vec<&str> = match kernel.parameter_names() {
            Some(names) => names,
            None if signature.parameters.len() < 2
                || self.parsed.definitions.is_empty() && signature.is_sure =>
            {
                return Ok(());
            }
            None => {
                reread = self.reread();
                let own = reread.kernels.iter().filter(|kernel| kernel.name == signature.name);
                own.flat_map(|kernel| &kernel.parameters).map(|it| it.name.as_str()).collect()
            }
        };
        let ours = || signature.parameters.iter().map(|(name, _)| *name);
        let has_moved = |(own, theirs): &(&str, &str)| {
            own != theirs && !theirs.is_empty() && ours().any(|name| name == *theirs)
        };
        match ours().zip(names).find(has_moved) {
            Some((own, theirs)) => Err(self.mismatch(&[format!(
                "`{}` has `{theirs}` in the place of `{own}`",
                signature.name
            )])),
            None => Ok(()),
        }
    }

    /// The macro gives pointers and `size_t` 64 bits. This names a type that the device makes smaller.
    fn narrow_addresses(&self, source: &Source) -> Option<String> {
        self.context.members().iter().find(|device| device.kernel_address_bits() == 32)?;
        let mut data = source.parameter_types().map(|ty| ty.inner().unwrap_or(ty));
        let mut ty = data.find(|ty| source.depends_on_address_bits(ty))?.clone();
        (ty.space, ty.is_const) = (None, false);
        let name = source.spell(&ty);
        Some(format!(
            "the device has 32 bits, so a pointer or a `size_t` in `{name}` takes 4 bytes, and not 8"
        ))
    }

    /// A compiler says only that a prototype conflicts. Reading the file again can tell where.
    fn parameter_differences(&self, source: &Source) -> Vec<String> {
        let mut found = Vec::new();
        for kernel in &source.kernels {
            let ours =
                self.text.file.kernels.iter().find(|signature| signature.name == kernel.name);
            let ours =
                ours.map(|it| it.parameters).filter(|it| it.len() == kernel.parameters.len());
            for ((name, own), theirs) in ours.unwrap_or_default().iter().zip(&kernel.parameters) {
                let theirs = source.spell(&theirs.ty);
                if theirs != *own && !theirs.contains('?') {
                    found.push(format!(
                        "parameter `{name}` of `{}` is `{theirs}`, not `{own}`",
                        kernel.name
                    ));
                }
            }
        }
        found.truncate(MOST_DIFFERENCES / 2);
        found
    }

    /// The file as it is with these options and this device's extensions.
    fn reread(&self) -> Source {
        stack::for_reader(|| self.read_with_extensions())
    }

    fn read_with_extensions(&self) -> Source {
        let text = self.text.halves().0.as_bytes();
        let mut reader = Reader::new(self.parsed);
        let guessed = reader.read(None, text, &mut Disk);
        let narrowest = self.context.members().iter().min_by_key(|it| it.kernel_address_bits());
        let Some(device) = narrowest else { return guessed };
        let Ok(extensions) = device.extensions() else { return guessed };
        for name in
            guessed.assumptions.iter().map(|it| &it.name).filter(|name| name.starts_with("cl_"))
        {
            let has = extensions.contains(name);
            reader = reader.predefined(if has {
                Definition::new(name)
            } else {
                Definition::removing(name)
            });
        }
        reader.address_bits(device.kernel_address_bits()).read(None, text, &mut Disk)
    }
}
