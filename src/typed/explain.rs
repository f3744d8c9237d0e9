//! Saying how a driver's view of a file differs from the macro's.

use super::module::{Embedded, Signature};
use crate::program::stack;
use crate::{Context, Error, ErrorKind, Kernel, Result};
use cl_source::{Definition, Disk, Options, Reader, Source};

/// More would bury the first, which is usually the cause of the rest.
const MOST_DIFFERENCES: usize = 6;

/// One attempt to build a file.
pub(super) struct Build<'a> {
    pub(super) file: &'static Embedded,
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
        let (path, list) = (self.file.path, differences.join("\n- "));
        let message = format!(
            "on this device{with}, {path} does not declare what `kernels!` gave Rust types to:\n- {list}"
        );
        Error::new(ErrorKind::Build, message)
    }

    pub(super) fn failure(&self, error: Error) -> Error {
        let Some(log) = error.build_log() else { return error.context(self.file.path) };
        let found = self.file.differences(log);
        let explained = if found.is_empty() {
            let message = self.file.relocated(&error.to_string());
            Error::new(error.kind(), message).context(self.file.path)
        } else {
            let all = self
                .parameter_differences()
                .into_iter()
                .chain(found.into_iter().map(str::to_owned));
            self.mismatch(&all.take(MOST_DIFFERENCES).collect::<Vec<_>>())
        };
        let explained = explained.with_build_log(self.file.relocated(log));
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

    /// A compiler says only that a prototype conflicts. Reading the file again can tell where.
    fn parameter_differences(&self) -> Vec<String> {
        let (source, mut found) = (self.reread(), Vec::new());
        for kernel in &source.kernels {
            let ours = self.file.kernels.iter().find(|signature| signature.name == kernel.name);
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
        let text = &self.file.text.as_bytes()[..self.file.guard_start];
        let mut reader = Reader::new(self.parsed);
        let guessed = reader.read(None, text, &mut Disk);
        let Some(device) = self.context.members().first() else { return guessed };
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
