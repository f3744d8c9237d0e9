//! Versions, as numbers and inside strings.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// A version that compares by number.
///
/// ```
/// # use cl_core::Version;
/// assert!("2.10".parse::<Version>().unwrap() > Version::new(2, 9, 0));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u16,
    minor: u16,
    patch: u16,
}

impl Version {
    /// The version `major.minor.patch`.
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self { major, minor, patch }
    }

    /// Reads a `cl_version`.
    pub const fn from_packed(packed: u32) -> Self {
        Self::new((packed >> 22) as u16, (packed >> 12 & 0x3FF) as u16, (packed & 0xFFF) as u16)
    }

    /// As a `cl_version`, which holds up to 1023.1023.4095.
    pub const fn packed(self) -> Option<u32> {
        if self.major > 0x3FF || self.minor > 0x3FF || self.patch > 0xFFF {
            return None;
        }
        Some((self.major as u32) << 22 | (self.minor as u32) << 12 | self.patch as u32)
    }

    /// The first number.
    pub const fn major(self) -> u16 {
        self.major
    }

    /// The second number.
    pub const fn minor(self) -> u16 {
        self.minor
    }

    /// The third number.
    pub const fn patch(self) -> u16 {
        self.patch
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}.{}", self.major, self.minor, self.patch))
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text is not `major.minor` or `major.minor.patch`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseVersionError(String);

impl fmt::Display for ParseVersionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected a version such as \"3.0\" or \"3.0.0\", got {:?}", self.0)
    }
}

impl std::error::Error for ParseVersionError {}

impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, ParseVersionError> {
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        match text.split('.').map(number).collect::<Option<Vec<u16>>>().as_deref() {
            Some(&[major, minor]) => Ok(Self::new(major, minor, 0)),
            Some(&[major, minor, patch]) => Ok(Self::new(major, minor, patch)),
            _ => Err(ParseVersionError(text.to_owned())),
        }
    }
}

/// A string such as `OpenCL 3.0 CUDA` or `OpenCL C 1.2`: the driver's text, and the version in it.
///
/// It compares with a [`Version`]. Text with no version in it is neither older nor newer than any.
///
/// ```
/// # use cl_core::{Version, VersionText};
/// let reported = VersionText::from("OpenCL 3.0 CUDA");
/// assert!(reported >= Version::new(2, 0, 0));
/// assert_eq!(reported.as_str(), "OpenCL 3.0 CUDA");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VersionText {
    text: String,
    number: Option<Version>,
}

impl VersionText {
    /// The whole text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The OpenCL version that the text starts with, if it does.
    pub fn number(&self) -> Option<Version> {
        self.number
    }
}

/// A number further on is the vendor's own, so only one at the start counts.
fn leading_version(text: &str) -> Option<Version> {
    let text = text.trim_start().to_ascii_lowercase();
    let rest = text.strip_prefix("opencl").unwrap_or(&text).trim_start();
    let rest = rest.strip_prefix('c').unwrap_or(rest).trim_start();
    let digits = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let mut numbers = digits.split('.').map(str::parse);
    Some(Version::new(numbers.next()?.ok()?, numbers.next()?.ok()?, 0))
}

impl From<String> for VersionText {
    fn from(text: String) -> Self {
        Self { number: leading_version(&text), text }
    }
}

impl From<&str> for VersionText {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for VersionText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl PartialEq<Version> for VersionText {
    fn eq(&self, other: &Version) -> bool {
        self.number == Some(*other)
    }
}

impl PartialOrd<Version> for VersionText {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.number?.cmp(other))
    }
}

/// An extension, language, feature or built-in kernel, with its version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NameVersion {
    /// What is versioned.
    pub name: String,
    /// Its version.
    pub version: Version,
}
