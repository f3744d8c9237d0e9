//! Mistakes that show in the syntax alone.

use crate::ast::{Entry, short_name};
use syn::{Error, Result};

/// Reports every faulty entry, not just the first.
pub fn entries(entries: &[Entry], prefix: &str) -> Result<()> {
    let errors = entries.iter().filter_map(|one| entry(one, prefix).err());
    let combined = errors.reduce(|mut all, next| {
        all.combine(next);
        all
    });
    combined.map_or(Ok(()), Err)
}

fn entry(entry: &Entry, prefix: &str) -> Result<()> {
    let Entry { name, cl, .. } = entry;
    let c_name = &cl.constant.name;
    let expected = short_name(c_name, prefix).to_ascii_lowercase();
    // The whole C name is for the rare two that would shorten alike.
    if *name != expected && *name != c_name.to_string().to_ascii_lowercase() {
        return Err(Error::new(name.span(), format!("{c_name} must be named `{expected}`")));
    }
    if cl.has("beta") && cl.constant.number.is_none() {
        let message = format!("beta extensions get renumbered: write `{c_name} = 0x…`");
        return Err(Error::new(c_name.span(), message));
    }
    let mut pairs = cl.minimums.iter().zip(cl.minimums.iter().skip(1));
    if let Some((_, later)) = pairs.find(|(one, next)| cl.start_of(one) >= cl.start_of(next)) {
        return Err(Error::new(later.span, "each `min` needs a later `since` than the one before"));
    }
    if entry.object().is_some_and(|handle| handle != cl.c_type.element) {
        return Err(Error::new(entry.ty.span(), mismatch(entry)));
    }
    Ok(())
}

pub fn mismatch(entry: &Entry) -> String {
    let (name, c_type) = (&entry.cl.constant.name, &entry.cl.c_type.text);
    format!("{name} is `{c_type}`, which `{}` does not stand for", entry.ty)
}
