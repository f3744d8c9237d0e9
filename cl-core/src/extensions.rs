//! Sets of extension names.

use std::fmt;

/// The extensions that a platform or device lists. Names match whole, never by prefix.
///
/// ```
/// # use cl_core::Extensions;
/// let extensions = Extensions::from("cl_khr_fp64  cl_khr_semaphore_sync_fd");
/// assert!(extensions.contains("cl_khr_fp64"));
/// assert!(!extensions.contains("cl_khr_semaphore"));
/// ```
#[derive(Clone, Default)]
pub struct Extensions {
    names: Vec<String>,
    /// Positions in `names`, by length and then by text: most comparisons end at the length.
    sorted: Vec<(usize, usize)>,
}

impl Extensions {
    /// Whether `name` is listed.
    #[inline]
    pub fn contains(&self, name: &str) -> bool {
        let first = self.sorted.partition_point(|&(length, _)| length < name.len());
        let mut as_long = self.sorted[first..].iter().take_while(|entry| entry.0 == name.len());
        as_long.any(|&(_, position)| self.names[position] == name)
    }

    /// The names, in the driver's order, each once.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.names.iter().map(String::as_str)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub(crate) fn new(mut names: Vec<String>) -> Self {
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        let mut sorted: Vec<_> = names.iter().map(String::len).zip(0..).collect();
        sorted.sort_unstable_by_key(|&(length, position)| (length, &names[position]));
        Self { names, sorted }
    }

    fn in_order(&self) -> impl Iterator<Item = &String> {
        self.sorted.iter().map(|&(_, position)| &self.names[position])
    }
}

impl<S: Into<String>> FromIterator<S> for Extensions {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self::new(names.into_iter().map(Into::into).collect())
    }
}

/// Splits on white space.
impl From<&str> for Extensions {
    fn from(text: &str) -> Self {
        text.split_whitespace().collect()
    }
}

impl<'a> IntoIterator for &'a Extensions {
    type Item = &'a String;
    type IntoIter = std::slice::Iter<'a, String>;

    fn into_iter(self) -> Self::IntoIter {
        self.names.iter()
    }
}

/// Order does not matter.
impl PartialEq for Extensions {
    fn eq(&self, other: &Self) -> bool {
        self.in_order().eq(other.in_order())
    }
}

impl Eq for Extensions {}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.names).finish()
    }
}

impl fmt::Display for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names.join(" "))
    }
}
