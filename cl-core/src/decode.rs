//! From a driver's bytes to a [`Value`].

use crate::shape::placed;
use crate::{Layout, Object, Shape, Symbol, Uuid, Value, Version, Width, to_hex};

/// Reads `bytes` as `shape`. An error says what was expected and what came.
pub fn decode(shape: &Shape, bytes: &[u8], layout: Layout) -> Result<Value, String> {
    let wrong_size = || unexpected(&format!("{} bytes", shape.size(layout)), shape, bytes);
    let symbol = |names: &'static crate::Names| {
        integer(names.width, bytes, layout).map(|number| Symbol { number, names })
    };
    Ok(match *shape {
        Shape::Bool => Value::Bool(any_integer(Width::U32, bytes, layout)? != 0),
        Shape::Integer(width) => Value::Integer(integer(width, bytes, layout)?),
        Shape::Version => {
            Value::Version(Version::from_packed(integer(Width::U32, bytes, layout)? as u32))
        }
        Shape::Flags(names) => Value::Flags(symbol(names)?),
        Shape::Enum(names) => Value::Enum(symbol(names)?),
        Shape::Handle | Shape::Luid | Shape::Record(_) if bytes.len() != shape.size(layout) => {
            return Err(wrong_size());
        }
        Shape::Handle => match integer(Width::Usize, bytes, layout)? {
            0 => Value::None,
            address => Value::Object(Object::Address(address as usize)),
        },
        Shape::Text | Shape::Name => Value::Text(text(bytes).trim().to_owned()),
        Shape::Verbatim => Value::Text(text(bytes).into_owned()),
        Shape::Words(separator) => {
            let (text, mut words) = (text(bytes), Vec::new());
            for word in
                text.split(|c: char| c == separator || (separator == ' ' && c.is_whitespace()))
            {
                if !word.trim().is_empty() {
                    words.push(Value::Text(word.trim().to_owned()));
                }
            }
            Value::List(words)
        }
        Shape::Strings => Value::List(
            bytes
                .split_inclusive(|&byte| byte == 0)
                .map(|string| Value::Text(text(string).into_owned()))
                .collect(),
        ),
        Shape::Bytes | Shape::Luid => Value::Bytes(bytes.to_vec()),
        Shape::Uuid => Value::Uuid(Uuid::from_bytes(bytes.try_into().map_err(|_| wrong_size())?)),
        Shape::List(element) | Shape::Terminated(element) => {
            let mut items = Vec::new();
            for item in elements(element, bytes, layout)? {
                if matches!(shape, Shape::Terminated(_)) && is_zero(item) {
                    break;
                }
                items.push(decode(element, item, layout)?);
            }
            Value::List(items)
        }
        Shape::Pairs(key) => pairs(key, bytes, layout)?,
        Shape::Partition(scheme) => partition(scheme, bytes, layout)?,
        Shape::Record(fields) => {
            let mut values = Vec::new();
            for (field, at) in placed(fields, layout) {
                values.push((field.name, decode(&field.shape, &bytes[at], layout)?));
            }
            Value::Record(values)
        }
    })
}

/// Zeroes the bytes that carry no meaning, where drivers leave whatever memory held before.
pub fn scrub(shape: &Shape, bytes: &mut [u8], layout: Layout) {
    match *shape {
        Shape::Text | Shape::Verbatim | Shape::Name | Shape::Words(_) => {
            bytes.iter_mut().skip_while(|byte| **byte != 0).for_each(|byte| *byte = 0);
        }
        Shape::List(element) => bytes
            .chunks_exact_mut(element.size(layout))
            .for_each(|item| scrub(element, item, layout)),
        Shape::Record(fields) if bytes.len() == shape.size(layout) => {
            let mut end = 0;
            for (field, at) in placed(fields, layout) {
                bytes[end..at.start].fill(0);
                end = at.end;
                scrub(&field.shape, &mut bytes[at], layout);
            }
            bytes[end..].fill(0);
        }
        _ => {}
    }
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end])
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

/// Drivers answer in the wrong width, so every integer size is read for what it says.
fn any_integer(width: Width, bytes: &[u8], layout: Layout) -> Result<i128, String> {
    if !matches!(bytes.len(), 1 | 2 | 4 | 8) {
        let expected = format!("an integer of {} bytes", width.size(layout));
        return Err(unexpected(&expected, &Shape::Bytes, bytes));
    }
    let push = |number: i128, byte: &u8| number << 8 | i128::from(*byte);
    let number = match layout.big_endian {
        true => bytes.iter().fold(0, push),
        false => bytes.iter().rev().fold(0, push),
    };
    let spare_bits = 128 - 8 * bytes.len();
    Ok(if width.is_signed() { number << spare_bits >> spare_bits } else { number })
}

fn integer(width: Width, bytes: &[u8], layout: Layout) -> Result<i128, String> {
    let number = any_integer(width, bytes, layout)?;
    if width.range(layout).contains(&number) {
        return Ok(number);
    }
    let (expected, size) = (width.size(layout), bytes.len());
    Err(format!("expected an integer that fits {expected} bytes, got {number} in {size} bytes"))
}

fn elements<'a>(
    element: &Shape,
    bytes: &'a [u8],
    layout: Layout,
) -> Result<std::slice::ChunksExact<'a, u8>, String> {
    let size = element.size(layout);
    if bytes.len().is_multiple_of(size) {
        return Ok(bytes.chunks_exact(size));
    }
    Err(unexpected(&format!("a multiple of {size} bytes"), element, bytes))
}

fn pairs(key: &Shape, bytes: &[u8], layout: Layout) -> Result<Value, String> {
    let mut words = elements(key, bytes, layout)?;
    let mut pairs = Vec::new();
    while let Some(word) = words.next().filter(|word| !is_zero(word)) {
        let name = decode(key, word, layout)?;
        let value =
            words.next().ok_or_else(|| format!("expected a value after {name}, got none"))?;
        let value = Value::Integer(any_integer(Width::U64, value, layout)?);
        pairs.push(Value::Record(vec![("key", name), ("value", value)]));
    }
    Ok(Value::List(pairs))
}

fn partition(scheme: &Shape, bytes: &[u8], layout: Layout) -> Result<Value, String> {
    let mut words = elements(scheme, bytes, layout)?;
    let Some(first) = words.next().filter(|word| !is_zero(word)) else {
        return Ok(Value::None);
    };
    let mut arguments = words
        .map(|word| any_integer(Width::Isize, word, layout).map(Value::Integer))
        .collect::<Result<Vec<_>, _>>()?;
    arguments.pop_if(|last| *last == Value::Integer(0));
    let scheme = decode(scheme, first, layout)?;
    Ok(Value::Record(vec![("scheme", scheme), ("arguments", Value::List(arguments))]))
}

fn unexpected(expected: &str, shape: &Shape, bytes: &[u8]) -> String {
    const SHOWN: usize = 16;
    let size = bytes.len();
    // Messages are stored in profiles, which never hold an address.
    if size == 0 || size > SHOWN || shape.holds_addresses() {
        format!("expected {expected}, got {size} bytes")
    } else {
        format!("expected {expected}, got {size} bytes ({})", to_hex(bytes))
    }
}
