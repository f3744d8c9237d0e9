//! The text that some drivers get ahead of a source. It ends in `#line 1`, so lines keep their numbers.

use super::lines::quotations;
use super::table::Quirk;
use super::{by_value, images, vectors};
use crate::loader::Driver;
use cl_source::Source;
use std::borrow::Cow;

/// What `driver` is given for `text`, of which `sources` are our readings. [`options`] must go with it.
pub(crate) fn add<'a>(driver: &Driver, text: &'a str, sources: &[Source]) -> Cow<'a, str> {
    let mut prelude = String::new();
    if driver.has(Quirk::ReportsQuoteWrongLines) {
        prelude += &quotations::table(text);
    }
    if vectors::alignment_limit(driver).is_some() {
        prelude += &vectors::PRELUDE;
    }
    if by_value::misplaces_structs(driver) && by_value::may_be_misplaced(sources) {
        if sources.iter().any(by_value::forbids_inlining) {
            prelude += by_value::WITHOUT_NOINLINE;
        }
        prelude += by_value::PRELUDE;
    }
    let mut epilogue = "";
    if images::are_lost_in_functions(driver) && images::may_be_passed(sources) {
        prelude += images::PRELUDE;
        epilogue = images::EPILOGUE;
    }
    match prelude.is_empty() {
        true => text.into(),
        // A byte order mark may only stand at the start.
        false => (prelude + text.strip_prefix('\u{feff}').unwrap_or(text) + epilogue).into(),
    }
}

/// The build options that the prelude needs.
pub(crate) fn options(driver: &Driver) -> Option<&'static str> {
    vectors::alignment_limit(driver).map(|_| vectors::OPTIONS.as_str())
}

/// Undoes [`add`].
pub(crate) fn remove(text: &str) -> &str {
    let text = quotations::without_table(text);
    let parts = [vectors::PRELUDE.as_str(), by_value::WITHOUT_NOINLINE, by_value::PRELUDE];
    let rest = parts.into_iter().fold(text, |rest, part| rest.strip_prefix(part).unwrap_or(rest));
    let inside =
        rest.strip_prefix(images::PRELUDE).and_then(|it| it.strip_suffix(images::EPILOGUE));
    inside.unwrap_or(rest)
}
