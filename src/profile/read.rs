//! From JSON, perhaps edited by hand, to a document. Every error gives the place and the cause.

use super::document::{Document, Entry, FORMAT, LISTING, PlatformEntry};
use super::json::{Json, Members, take};
use super::partly::PartlyShown;
use super::values::from_json;
use super::{Profile, limits};
use crate::error::describe;
use crate::query::{Fault, Recorded};
use crate::spec::{Family, Object, Param, Status, Value, device, platform};
use crate::{Error, Result};
use cl_core::{Layout, Shape, nearest};
use std::collections::BTreeMap;

/// More would bury the first.
const WARNING_LIMIT: usize = 50;

pub(super) fn profile(text: &str) -> Result<Profile> {
    limits::check_values(text, "profile")?;
    read(text, true)
}

/// For text that we wrote ourselves.
pub(super) fn unlimited(text: &str) -> Result<Profile> {
    read(text, false)
}

fn read(text: &str, is_foreign: bool) -> Result<Profile> {
    let json = serde_json::from_str(text).map_err(|error| {
        Error::invalid_data(format!("not valid JSON: {error}")).with_source(error)
    })?;
    if is_foreign && count_objects(&json) > limits::OBJECTS {
        return Err(limits::too_many_objects("profile"));
    }
    let mut reader = Reader { layout: Layout::HOST, is_foreign, warnings: Vec::new() };
    let document = reader.document(json)?;
    Ok(Profile::new(document, reader.warnings))
}

/// How many platforms and devices there are.
fn count_objects(json: &Json) -> usize {
    fn list<'a>(json: &'a Json, key: &str) -> &'a [Json] {
        let Json::Object(members) = json else { return &[] };
        match members.iter().find(|member| member.0 == key) {
            Some((_, Json::Array(items))) => items,
            _ => &[],
        }
    }
    list(json, "platforms").iter().map(|platform| 1 + list(platform, "devices").len()).sum()
}

fn expected(place: &str, what: &str, got: &Json) -> Error {
    Error::invalid_data(format!("{place}: expected {what}, got {}", got.brief()))
}

fn object(place: &str, json: Json) -> Result<Members> {
    match json {
        Json::Object(members) => Ok(members),
        other => Err(expected(place, "an object", &other)),
    }
}

fn required(place: &str, members: &mut Members, key: &str) -> Result<Json> {
    take(members, key).ok_or_else(|| {
        let found = nearest(key, members.iter().map(|member| member.0.as_str()));
        let hint =
            found.map(|found| format!("; is {found:?} a misspelling of it?")).unwrap_or_default();
        Error::invalid_data(format!("{place}: the key {key:?} is missing{hint}"))
    })
}

/// The items of an array, each with its place.
fn items(place: String, json: Json) -> Result<impl Iterator<Item = (String, Json)>> {
    let Json::Array(items) = json else { return Err(expected(&place, "an array", &json)) };
    Ok(items.into_iter().enumerate().map(move |(index, item)| (format!("{place}[{index}]"), item)))
}

struct Reader {
    layout: Layout,
    /// Whether someone else may have written the text.
    is_foreign: bool,
    warnings: Vec<String>,
}

impl Reader {
    fn document(&mut self, json: Json) -> Result<Document> {
        const TOP: &str = "the profile";
        let mut members = object(TOP, json)?;
        match required(TOP, &mut members, "format")? {
            Json::Integer(1..=FORMAT) => {}
            Json::Integer(newer) if newer > FORMAT => {
                let message = format!(
                    "format: {newer} is newer than this cl-info reads, which is {FORMAT}: upgrade cl-info"
                );
                return Err(Error::invalid_data(message));
            }
            other => return Err(expected("format", &format!("{FORMAT}"), &other)),
        }
        let pointer = match take(&mut members, "pointer_width") {
            None | Some(Json::Integer(64)) => 8,
            Some(Json::Integer(32)) => 4,
            Some(other) => return Err(expected("pointer_width", "32 or 64", &other)),
        };
        let big_endian = match take(&mut members, "endian").unwrap_or("little".into()) {
            Json::String(order) if order == "little" || order == "big" => order == "big",
            other => return Err(expected("endian", "\"little\" or \"big\"", &other)),
        };
        let partial = match take(&mut members, "partial").unwrap_or(Json::Bool(false)) {
            Json::Bool(partial) => partial,
            other => return Err(expected("partial", "true or false", &other)),
        };
        self.layout = Layout::foreign(pointer, big_endian);
        let platforms = items("platforms".to_owned(), required(TOP, &mut members, "platforms")?)?;
        let platforms =
            platforms.map(|(place, json)| self.platform(&place, json)).collect::<Result<_>>()?;
        self.warn_of_misspelt(TOP, &members, &["pointer_width", "endian", "partial"]);
        Ok(Document { layout: self.layout, partial, platforms, unknown: members })
    }

    fn platform(&mut self, place: &str, json: Json) -> Result<PlatformEntry> {
        let mut members = object(place, json)?;
        let devices = items(format!("{place}.devices"), required(place, &mut members, "devices")?)?;
        let listing = members.iter_mut().find_map(|member| match member {
            (key, Json::Object(errors)) if key == "errors" => take(errors, LISTING),
            _ => None,
        });
        let listing_fault = listing
            .map(|json| fault(&format!("{place}.errors.{LISTING}"), LISTING, json))
            .transpose()?;
        let entry = self.entry(place, platform::Family::PARAMS, members)?;
        let device = |(place, json): (String, Json)| {
            self.entry(&place, device::Family::PARAMS, object(&place, json)?)
        };
        Ok(PlatformEntry {
            entry,
            devices: devices.map(device).collect::<Result<_>>()?,
            listing_fault,
        })
    }

    fn entry(
        &mut self,
        place: &str,
        params: &'static [Param],
        mut members: Members,
    ) -> Result<Entry> {
        let mut entry = Entry::default();
        let info = required(place, &mut members, "info")?;
        let [errors, raw] = ["errors", "raw"]
            .map(|key| take(&mut members, key).unwrap_or(Json::Object(Vec::new())));
        let mut info =
            self.section(format!("{place}.info"), params, info, &mut entry.unknown.info)?;
        let mut errors =
            self.section(format!("{place}.errors"), params, errors, &mut entry.unknown.errors)?;
        let mut raws = self.section(format!("{place}.raw"), params, raw, &mut entry.unknown.raw)?;

        for param in params {
            let raw = raws
                .remove(&param.index)
                .map(|(place, json)| raw_bytes(&place, param, json))
                .transpose()?;
            // A value added by hand outranks the error that it was meant to mend.
            let answer = match (info.remove(&param.index), errors.remove(&param.index)) {
                (Some((place, json)), _) => self.answer(&place, param, json, raw)?,
                (None, Some((place, json))) => {
                    let fault = fault(&place, param.name, json)?;
                    Recorded {
                        raw: raw.filter(|_| fault.status == Status::SUCCESS),
                        outcome: Err(fault),
                    }
                }
                (None, None) => continue,
            };
            entry.answers.insert(param.index, answer);
        }
        match take(&mut members, "partly") {
            Some(Json::Object(parts)) => self.partly(place, params, parts, &mut entry),
            other => members.extend(other.map(|json| ("partly".to_owned(), json))),
        }
        self.warn_of_misspelt(place, &members, &["errors", "raw"]);
        entry.unknown.beside = members;
        Ok(entry)
    }

    /// These are only hints, so one that cannot be read costs a warning and not the profile.
    fn partly(&mut self, place: &str, params: &'static [Param], parts: Members, entry: &mut Entry) {
        for (key, json) in parts {
            let param = params.iter().find(|param| param.name == key);
            match param.and_then(|param| PartlyShown::from_json(param, json.clone(), self.layout)) {
                Some(part) => entry.partly.push(part),
                None => {
                    if self.warnings.len() < WARNING_LIMIT {
                        self.warnings.push(format!(
                            "{place}.partly: {key:?} is kept but not used; expected a parameter's \
                             name, with its value in \"shown\" and names in \"hidden\""
                        ));
                    }
                    entry.unknown.partly.push((key, json));
                }
            }
        }
    }

    /// The members that name a parameter, with their places. The rest go to `unknown`.
    fn section(
        &mut self,
        place: String,
        params: &'static [Param],
        json: Json,
        unknown: &mut Members,
    ) -> Result<BTreeMap<usize, (String, Json)>> {
        let mut known = BTreeMap::new();
        for (key, json) in object(&place, json)? {
            let exact = params.iter().find(|param| param.name == key);
            let Some(param) = exact.or_else(|| params.iter().find(|it| it.is_named(&key))) else {
                self.warn_of_unknown(&place, &key, params);
                unknown.push((key, json));
                continue;
            };
            let place = format!("{place}.{key}");
            if let Some((other, earlier)) = known.get(&param.index)
                && *earlier != json
            {
                return Err(Error::invalid_data(format!(
                    "{place}: {other} names the same parameter, and differs"
                )));
            }
            known.insert(param.index, (place, json));
        }
        Ok(known)
    }

    fn answer(
        &self,
        place: &str,
        param: &Param,
        json: Json,
        raw: Option<Vec<u8>>,
    ) -> Result<Recorded> {
        let value = from_json(&param.shape, json)
            .map_err(|cause| Error::invalid_data(format!("{place}{cause}")))?;
        let raw = raw
            .filter(|raw| cl_core::decode(&param.shape, raw, self.layout).as_ref() == Ok(&value));
        if param.shape.holds_addresses() && param.shape != Shape::Strings {
            check_objects(param, &value)
                .map_err(|cause| Error::invalid_data(format!("{place}: {cause}")))?;
        } else if raw.is_none() && self.is_foreign {
            cl_core::encode(&param.shape, &value, self.layout)
                .map_err(|cause| Error::invalid_data(format!("{place}: {cause}")))?;
        }
        Ok(Recorded { outcome: Ok(value), raw })
    }

    fn warn_of_unknown(&mut self, place: &str, key: &str, params: &'static [Param]) {
        if self.warnings.len() >= WARNING_LIMIT {
            return;
        }
        let names =
            params.iter().flat_map(|param| param.aliases.iter().copied().chain([param.name]));
        let hint = match crate::spec::params().find(|param| param.is_named(key)) {
            Some(elsewhere) => format!("; it is a {} parameter", elsewhere.family),
            None => nearest(key, names)
                .map(|meant| format!("; did you mean {meant}?"))
                .unwrap_or_default(),
        };
        self.warnings
            .push(format!("{place}: unknown parameter {key:?} is kept but not used{hint}"));
    }

    fn warn_of_misspelt(&mut self, place: &str, unknown: &Members, known: &[&str]) {
        let misspelt =
            unknown.iter().filter_map(|(key, _)| Some((key, nearest(key, known.iter().copied())?)));
        for (key, meant) in misspelt.take(WARNING_LIMIT.saturating_sub(self.warnings.len())) {
            self.warnings.push(format!(
                "{place}: unknown key {key:?} is kept but not used; did you mean {meant:?}?"
            ));
        }
    }
}

/// A replayed program follows these handles, so each must be of the right kind.
fn check_objects(param: &Param, value: &Value) -> Result<(), String> {
    match (value, param.c_type == "cl_platform_id") {
        (Value::List(items), _) => items.iter().try_for_each(|item| check_objects(param, item)),
        (Value::Object(Object::Platform), false) | (Value::Object(Object::Device(_)), true) => {
            Err(format!("expected {}, got \"{value}\"", param.c_type))
        }
        _ => Ok(()),
    }
}

fn raw_bytes(place: &str, param: &Param, json: Json) -> Result<Vec<u8>> {
    if param.shape.holds_addresses() {
        return Err(Error::invalid_data(format!(
            "{place}: this answer is made of addresses, which a profile cannot give as bytes"
        )));
    }
    let bytes = if let Json::String(digits) = &json { cl_core::from_hex(digits) } else { None };
    bytes.ok_or_else(|| expected(place, "pairs of hex digits", &json))
}

fn fault(place: &str, name: &str, json: Json) -> Result<Fault> {
    let mut members = object(place, json)?;
    let code = required(place, &mut members, "code")?;
    let number = if let Json::Integer(number) = code { i32::try_from(number).ok() } else { None };
    let status = Status::from_raw(
        number.ok_or_else(|| expected(&format!("{place}.code"), "a status such as -30", &code))?,
    );
    let message = match take(&mut members, "message") {
        Some(Json::String(message)) => message,
        None => format!("{name}: failed with {}", describe(status)),
        Some(other) => return Err(expected(&format!("{place}.message"), "a string", &other)),
    };
    Ok(Fault { status, message })
}
