//! From the text of one answer to its value. What is not exact is refused.

use super::paste::marks_a_gap;
use super::words::{self, digits_in, hex};
use crate::error::describe;
use crate::profile::document::WIDEST;
use crate::query::Fault;
use crate::spec::{
    Codec, FpConfig, NameVersion, Param, PciAddress, QueueCapabilitiesIntel, QueueFamilyIntel,
    QueueFlags, Status, Symbol, TopologyAmd, TopologyTypeAmd, Unit, Uuid, Value, Version, device,
};
use cl_core::{Names, Shape, from_hex};

/// What a report says of one parameter.
pub(super) enum Reported {
    /// Nothing that can be recorded, such as `(n/a)`.
    Nothing,
    Value(Value),
    /// A value, but for the flags or fields named.
    Partly(Value, Vec<String>),
    Failed(Fault),
}

/// The form that a value is printed in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Text,
    Amd,
    Raw,
    Json,
}

/// `None` if `text` is not understood.
pub(super) fn parse(param: &Param, text: &str, style: Style) -> Option<Reported> {
    let text = text.trim();
    if let Some(reported) = placeholder(param, text) {
        return Some(reported);
    }
    // Web pages swallow placeholders, which look like tags, so a blank does not always mean "none".
    let blank_is_empty = is_extension_list(param)
        || matches!(style, Style::Raw | Style::Json) && !matches!(param.shape, Shape::Record(_));
    if text == "(n/a)" || param.shape.holds_addresses() || text.is_empty() && !blank_is_empty {
        return Some(Reported::Nothing);
    }
    let value = value(param, text)?;
    cl_core::encode(&param.shape, &value, WIDEST).ok()?;

    let rounding = i128::from(FpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT.bits());
    let hides_rounding = style == Style::Raw
        && [device::HALF_FP_CONFIG.param(), device::DOUBLE_FP_CONFIG.param()].contains(&param);
    Some(match value {
        Value::Flags(flags) if hides_rounding => some_flags(flags, rounding & !flags.number()),
        // clinfo prints each family's properties again in place of its capabilities.
        _ if param == device::QUEUE_FAMILY_PROPERTIES_INTEL.param() => {
            Reported::Partly(value, vec!["capabilities".to_owned()])
        }
        _ => Reported::Value(value),
    })
}

/// `flags`, of which the bits in `hidden` were not shown.
pub(super) fn some_flags(flags: Symbol, hidden: i128) -> Reported {
    match hidden {
        0 => Reported::Value(Value::Flags(flags)),
        number => Reported::Partly(Value::Flags(flags), flags.with_number(number).flag_names()),
    }
}

pub(super) fn is_extension_list(param: &Param) -> bool {
    param.getter == "extensions"
}

pub(super) fn is_versioned_list(param: &Param) -> bool {
    param.shape == Shape::List(&NameVersion::SHAPE)
}

/// What clinfo prints where a query failed: `<function:line: what : error -30>`.
pub(super) fn placeholder(param: &Param, text: &str) -> Option<Reported> {
    let inside = text.strip_prefix('<')?.strip_suffix('>')?;
    // An array takes two calls. If only the second failed, the driver has the parameter: NVIDIA's
    // refuses to fill a buffer with an empty list.
    let asks_size = ["size", "number of"].iter().any(|words| inside.contains(words));
    let has_fixed_size =
        !param.shape.is_array() || matches!(param.shape, Shape::Uuid | Shape::Luid);
    if !has_fixed_size && !asks_size && inside.contains(&format!("get {} :", param.name)) {
        return Some(Reported::Nothing);
    }
    let (status, cause) = match inside.rsplit_once("error ") {
        Some((_, code)) => {
            let status = Status::from_raw(code.trim().parse().ok().filter(|&code| code != 0)?);
            (status, describe(status))
        }
        None => {
            let sizes = inside.split_once("size mismatch")?.1;
            let size = sizes.split(|c: char| !c.is_ascii_digit()).find(|word| !word.is_empty())?;
            (Status::SUCCESS, format!("{size} bytes"))
        }
    };
    let message = format!("{}: expected {}, got {cause}", param.name, param.c_type);
    Some(Reported::Failed(Fault { status, message }))
}

fn value(param: &Param, text: &str) -> Option<Value> {
    Some(match param.shape {
        _ if marks_a_gap(text) || text.starts_with('<') => return None,
        Shape::Bool => Value::Bool(boolean(text)?),
        Shape::Integer(_) => Value::Integer(integer(text, param.unit)?),
        Shape::Version => Value::Version(version(without_remark(text))?),
        Shape::Text => Value::Text(text.to_owned()),
        Shape::Words(separator) => {
            let stray = |c: char| is_extension_list(param) && "<>[]()\"".contains(c);
            let words =
                text.split(|c: char| c == separator || separator == ' ' && c.is_whitespace());
            let words = words.map(str::trim).filter(|word| !word.is_empty());
            list(words.map(|word| (!word.contains(stray)).then(|| Value::Text(word.to_owned()))))?
        }
        Shape::Enum(names) => constant(names, text)?,
        Shape::Flags(names) => Value::Flags(Symbol::new(bits(names, text)?, names)),
        Shape::Uuid => {
            Value::Uuid(Uuid::from_bytes(from_hex(&text.replace('-', ""))?.try_into().ok()?))
        }
        Shape::Luid => Value::Bytes(from_hex(&text.replace('-', ""))?),
        Shape::List(&Shape::Enum(names)) => list(items(text).map(|word| constant(names, word)))?,
        Shape::Terminated(&Shape::Enum(names)) => {
            let before_zero = items(text).take_while(|word| words::number(names, word) != Some(0));
            list(before_zero.map(|word| constant(names, word)))?
        }
        _ if is_versioned_list(param) => versioned(text)?.to_value(),
        _ if param == device::SIMULTANEOUS_INTEROPS_INTEL.param() => interops(text)?,
        _ if param == device::QUEUE_FAMILY_PROPERTIES_INTEL.param() => families(text)?.to_value(),
        _ if param == device::PCI_BUS_INFO_KHR.param() => pci_address(text)?.to_value(),
        _ if param == device::TOPOLOGY_AMD.param() => topology(text)?.to_value(),
        Shape::List(Shape::Integer(_)) => {
            let numbers = text.split([',', 'x', ' ', '\t']);
            let numbers = numbers.filter(|word| !word.is_empty() && !is_remark(word));
            list(numbers.map(|word| digits_in(word, 10).map(Value::Integer)))?
        }
        _ => return None,
    })
}

fn list(items: impl Iterator<Item = Option<Value>>) -> Option<Value> {
    items.collect::<Option<_>>().map(Value::List)
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '|']).map(str::trim).filter(|item| !item.is_empty())
}

fn constant(names: &'static Names, word: &str) -> Option<Value> {
    Some(Value::Enum(Symbol::new(words::number(names, word)?, names)))
}

fn bits(names: &Names, text: &str) -> Option<i128> {
    items(text).try_fold(0, |bits, word| Some(bits | words::number(names, word)?))
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "Yes" | "CL_TRUE" | "true" | "1" | "Little" | "Little-Endian" => Some(true),
        "No" | "CL_FALSE" | "false" | "0" | "Big" | "Big-Endian" => Some(false),
        _ => None,
    }
}

fn is_remark(word: &str) -> bool {
    word.starts_with('(') && word.ends_with(')')
}

/// `text` less a closing remark in brackets, such as a size rounded for reading.
pub(super) fn without_remark(text: &str) -> &str {
    match text.split_once('(') {
        Some((value, _)) if text.ends_with(')') && value.ends_with(char::is_whitespace) => {
            value.trim_end()
        }
        _ => text,
    }
}

fn integer(text: &str, unit: Option<Unit>) -> Option<i128> {
    let text = without_remark(text);
    if unit == Some(Unit::Hex)
        && let Some(digits) = text.strip_suffix('h')
    {
        return digits_in(digits, 16);
    }
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let fits = match suffix.trim_start() {
        "" | "images" => true,
        "bits" => unit == Some(Unit::Bits),
        // clinfo calls image alignments bytes, though it prints the driver's number.
        "bytes" | "pixels" => matches!(unit, Some(Unit::Bytes | Unit::Pixels)),
        "MHz" | "Mhz" => unit == Some(Unit::Megahertz),
        "ns" => unit == Some(Unit::Nanoseconds),
        "C" => unit == Some(Unit::Celsius),
        _ => return hex(text),
    };
    digits_in(digits, 10).filter(|_| fits)
}

fn version(text: &str) -> Option<Version> {
    Some(Version::from_packed(hex(text)?.try_into().ok()?))
}

/// Items such as `OpenCL C  0x402000 (1.2.0)` or `OpenCL C:0x402000`.
pub(super) fn versioned(text: &str) -> Option<Vec<NameVersion>> {
    let (mut items, mut name) = (Vec::new(), Vec::new());
    for word in text.split_whitespace() {
        let (last, digits) = word.rsplit_once(':').unwrap_or(("", word));
        match version(digits) {
            Some(version) => {
                name.extend((!last.is_empty()).then_some(last));
                items.push(NameVersion { name: std::mem::take(&mut name).join(" "), version });
            }
            None if name.is_empty() && is_remark(word) => {}
            None => name.push(word),
        }
    }
    name.is_empty().then_some(items)
}

/// Sets of context properties, each ended by a zero.
fn interops(text: &str) -> Option<Value> {
    let text = text.replace(" (", "(");
    let keys =
        items(&text).flat_map(|set| set.split_whitespace().map(words::interop).chain([Some(0)]));
    list(keys.map(|key| key.map(Value::Integer)))
}

/// `name:count:properties:capabilities`, for each family.
fn families(text: &str) -> Option<Vec<QueueFamilyIntel>> {
    let Shape::Flags(names) = QueueFlags::SHAPE else { return None };
    let parts: Vec<&str> = text.split(':').collect();
    let family = |parts: &[&str]| {
        let &[name, count, properties] = parts else { return None };
        // The capabilities of the family before run into this one's name.
        let is_name = |word: &&str| !word.starts_with("CL_") && *word != "|" && hex(word).is_none();
        Some(QueueFamilyIntel {
            properties: QueueFlags::from_bits_retain(bits(names, properties)?.try_into().ok()?),
            capabilities: QueueCapabilitiesIntel::empty(),
            count: count.parse().ok()?,
            name: name.split_whitespace().filter(is_name).collect::<Vec<_>>().join(" "),
        })
    };
    parts.split_last()?.1.chunks(3).map(family).collect()
}

/// `PCI-E, 0000:03:00.0`. Older reports have no domain.
pub(super) fn pci_address(text: &str) -> Option<PciAddress> {
    let parts = text.strip_prefix("PCI-E,")?.trim_start().split([':', '.']);
    let numbers: Option<Vec<u32>> =
        parts.map(|part| digits_in(part, 16)?.try_into().ok()).collect();
    match *numbers? {
        [domain, bus, device, function] => Some(PciAddress { domain, bus, device, function }),
        [bus, device, function] => Some(PciAddress { domain: 0, bus, device, function }),
        _ => None,
    }
}

/// As a PCI address, or `PCI[ B#3, D#0, F#0 ]`. Both programs print these bytes as signed.
fn topology(text: &str) -> Option<TopologyAmd> {
    let [bus, device, function] = match text.strip_prefix("PCI[") {
        Some(rest) => {
            let number = |part: &str| Some(part.split_once('#')?.1.parse::<i16>().ok()? as u8);
            items(rest.strip_suffix(']')?)
                .map(number)
                .collect::<Option<Vec<_>>>()?
                .try_into()
                .ok()?
        }
        None => pci_address(text).map(|at| [at.bus as u8, at.device as u8, at.function as u8])?,
    };
    Some(TopologyAmd { kind: TopologyTypeAmd::PCIE_AMD, bus, device, function })
}

/// The mask with the bits in ranges such as `0-3, 16`.
pub(super) fn mask(text: &str) -> Option<u64> {
    items(text).try_fold(0, |mask, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let bit = |digits: &str| digits.parse::<u32>().ok().filter(|&bit| bit < 64);
        Some((bit(first)?..=bit(last)?).fold(mask, |mask, bit| mask | 1 << bit))
    })
}
