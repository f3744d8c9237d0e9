//! The device and the options that a source is checked for.

use cl_source::{Definition, Options, Reader, Scalar};

/// They reach the driver as they are. Each may have a value behind `=`.
const PASSED: &str = "-cl-std -cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero -cl-opt-disable \
    -cl-fp32-correctly-rounded-divide-sqrt -cl-unsafe-math-optimizations -cl-single-precision-constant \
    -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-kernel-arg-info -g -O0 -O1 -O2 -O3 \
    -cl-nv-verbose -cl-nv-maxrregcount -cl-nv-opt-level -cl-nv-arch -cl-intel-256-GRF-per-thread \
    -cl-intel-greater-than-4GB-buffer-required -cl-intel-no-prera-scheduling";
/// They only promise something, or concern warnings. With `-cl-finite-math-only`, a NaN lets the compiler
/// drop a check.
const DROPPED: &str = "-cl-finite-math-only -cl-strict-aliasing -w -Werror -Wall -Wextra";
/// What remains of `-cl-fast-relaxed-math` without that.
const RELAXED: &str = "-cl-unsafe-math-optimizations";

/// What `cl-source` does not define, or defines with other bits than drivers do.
const MACROS: &str = "NAN=NAN HALF_MAX=0x1.ffcp15h HALF_MIN=0x1p-14h HALF_EPSILON=0x1p-10h";

/// The starts of the names of macros whose values the checker has itself.
const OWN_VALUES: [&str; 9] = [
    "__FAST_RELAXED_MATH__",
    "CLK_",
    "CL_VERSION_1",
    "M_",
    "DBL_",
    "FLT_",
    "FP_ILOGB",
    "HUGE_VAL",
    "NULL",
];

/// What the checker must know of a device.
#[derive(Clone, Debug)]
pub struct Target {
    /// The width of `size_t`: 32 or 64.
    pub address_bits: u32,
    /// It has `long`.
    pub has_long: bool,
    /// It has `double`.
    pub has_double: bool,
    /// Macros that its compiler is known to have, or to lack.
    pub macros: Vec<Definition>,
    /// Build options may yet define the names that the source lacks. The plan then only says which kernels
    /// can be checked.
    pub has_pending_macros: bool,
    /// Its compiler keeps the tests that a proof rests on.
    pub allows_proofs: bool,
}

impl Default for Target {
    /// A typical device.
    fn default() -> Self {
        Self {
            address_bits: 64,
            has_long: true,
            has_double: true,
            macros: Vec::new(),
            has_pending_macros: false,
            allows_proofs: true,
        }
    }
}

impl Target {
    /// Only an emulated device has 64 bits and no `long`. It gets the `size_t` of a real one.
    pub(crate) fn size_type(&self) -> Scalar {
        if self.address_bits == 32 || !self.has_long { Scalar::UInt } else { Scalar::ULong }
    }

    /// The type of a pointer's offset.
    pub(crate) fn offset_type(&self) -> Scalar {
        if self.has_long { Scalar::Long } else { Scalar::Int }
    }

    /// The type of a literal such as `1.0`.
    pub(crate) fn plain_float(&self, options: &Options) -> Scalar {
        let is_single = options.words.iter().any(|word| word == "-cl-single-precision-constant");
        if is_single || !self.has_double { Scalar::Float } else { Scalar::Double }
    }

    pub(crate) fn reader<'a>(&self, options: &'a Options) -> Reader<'a> {
        let macros = MACROS.split(' ').map(Definition::new).chain(self.macros.iter().cloned());
        macros.fold(Reader::new(options).address_bits(self.address_bits), Reader::predefined)
    }
}

pub(crate) fn has_own_value(name: &str) -> bool {
    OWN_VALUES.iter().any(|start| name.starts_with(start))
}

/// The options for the checked source. Definitions and include folders have been carried out.
pub(crate) fn checked_options(options: &Options) -> Result<String, String> {
    let is_listed =
        |list: &str, word: &str| list.split(' ').any(|own| Some(own) == word.split('=').next());
    // Warnings would be about our text, and not the user's.
    let mut kept = vec!["-w"];
    for word in &options.other_words {
        let is_value =
            kept.last().is_some_and(|last| last.starts_with("-cl-nv-")) && !word.starts_with('-');
        match word.as_str() {
            "-cl-fast-relaxed-math" => kept.push(RELAXED),
            _ if is_listed(DROPPED, word) || word.starts_with("-Wno-") => {}
            _ if (is_listed(PASSED, word) || is_value) && !options.unfollowed.contains(word) => {
                kept.push(word)
            }
            _ => return Err(format!("the build option `{word}` is not known to be safe")),
        }
    }
    Ok(kept.join(" "))
}
