//! From a [`Value`] to the bytes that a driver would give.

use crate::shape::{NAME_SIZE, placed};
use crate::{Layout, Object, Shape, Value, Width};

/// The bytes of `value`. An error says why C cannot hold it.
pub fn encode(shape: &Shape, value: &Value, layout: Layout) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    encode_with(shape, value, layout, &mut |piece| bytes.extend_from_slice(piece))?;
    Ok(bytes)
}

/// Hands the bytes of `value` to `sink` piece by piece, without allocating.
pub fn encode_with(
    shape: &Shape,
    value: &Value,
    layout: Layout,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<(), String> {
    Encoder { layout, sink }.value(shape, value)
}

struct Encoder<'a> {
    layout: Layout,
    sink: &'a mut dyn FnMut(&[u8]),
}

impl Encoder<'_> {
    fn value(&mut self, shape: &Shape, value: &Value) -> Result<(), String> {
        match (*shape, value) {
            (Shape::Bool, Value::Bool(flag)) => self.integer(Width::U32, i128::from(*flag))?,
            (Shape::Integer(width), Value::Integer(number)) => self.integer(width, *number)?,
            (Shape::Version, Value::Version(version)) => {
                let packed = version.packed().ok_or_else(|| {
                    format!("version {version} is beyond the largest, 1023.1023.4095")
                })?;
                self.integer(Width::U32, packed.into())?;
            }
            (Shape::Flags(names), Value::Flags(symbol))
            | (Shape::Enum(names), Value::Enum(symbol)) => {
                self.integer(names.width, symbol.number)?
            }
            (Shape::Handle, Value::None) => self.zeros(self.layout.pointer),
            (Shape::Handle, Value::Object(Object::Address(address))) => {
                self.integer(Width::Usize, *address as i128)?;
            }
            (Shape::Text | Shape::Verbatim, Value::Text(text)) => {
                self.text(text)?;
                self.zeros(1);
            }
            (Shape::Name, Value::Text(name)) if name.len() < NAME_SIZE => {
                self.text(name)?;
                self.zeros(NAME_SIZE - name.len());
            }
            (Shape::Name, Value::Text(name)) => {
                return Err(format!("the name {name:?} is longer than {} bytes", NAME_SIZE - 1));
            }
            (Shape::Words(separator), Value::List(words)) => self.words(separator, words)?,
            (Shape::Strings, Value::List(strings)) => self.each(&Shape::Verbatim, strings)?,
            (Shape::Bytes, Value::Bytes(bytes)) => (self.sink)(bytes),
            (Shape::Luid, Value::Bytes(bytes)) if bytes.len() == 8 => (self.sink)(bytes),
            (Shape::Uuid, Value::Uuid(uuid)) => (self.sink)(uuid.as_bytes()),
            (Shape::List(element), Value::List(items)) => self.each(element, items)?,
            (Shape::Terminated(element), Value::List(items)) => {
                items.iter().try_for_each(|item| self.non_zero(element, item))?;
                self.zeros(element.size(self.layout));
            }
            (Shape::Pairs(key), Value::List(pairs)) => {
                pairs.iter().try_for_each(|pair| self.keyed(key, pair, false))?;
                self.zeros(key.size(self.layout));
            }
            (Shape::Partition(scheme), partition) => {
                if *partition != Value::None {
                    self.keyed(scheme, partition, true)?;
                }
                self.zeros(scheme.size(self.layout));
            }
            (Shape::Record(fields), Value::Record(values)) if fields.len() == values.len() => {
                let mut end = 0;
                for ((field, at), (_, value)) in placed(fields, self.layout).zip(values) {
                    self.zeros(at.start - end);
                    self.value(&field.shape, value)?;
                    end = at.end;
                }
                self.zeros(shape.size(self.layout) - end);
            }
            _ => return Err(wrong_type(value)),
        }
        Ok(())
    }

    fn each(&mut self, element: &Shape, items: &[Value]) -> Result<(), String> {
        items.iter().try_for_each(|item| self.value(element, item))
    }

    fn non_zero(&mut self, element: &Shape, item: &Value) -> Result<(), String> {
        match item {
            Value::Integer(0) | Value::Enum(crate::Symbol { number: 0, .. }) => {
                Err("a zero would end this list early".to_owned())
            }
            _ => self.value(element, item),
        }
    }

    /// A key, then the word or words that belong to it.
    fn keyed(&mut self, key: &Shape, record: &Value, signed: bool) -> Result<(), String> {
        let Value::Record(fields) = record else { return Err(wrong_type(record)) };
        let [(_, name), (_, words)] = fields.as_slice() else { return Err(wrong_type(record)) };
        self.non_zero(key, name)?;
        let words = match words {
            Value::List(words) => words.as_slice(),
            word => std::slice::from_ref(word),
        };
        let size = key.size(self.layout);
        let first = if signed { -(1_i128 << (8 * size - 1)) } else { 0 };
        words.iter().try_for_each(|word| match word {
            Value::Integer(number) => {
                self.within(first..=first + (1 << (8 * size)) - 1, size, *number)
            }
            _ => Err(wrong_type(word)),
        })
    }

    fn words(&mut self, separator: char, words: &[Value]) -> Result<(), String> {
        for (index, word) in words.iter().enumerate() {
            let Value::Text(word) = word else { return Err(wrong_type(word)) };
            let splits = |c: char| c == separator || (separator == ' ' && c.is_whitespace());
            if word.is_empty() || word.contains(splits) {
                return Err(format!(
                    "{word:?} is not one item of a list separated by {separator:?}"
                ));
            }
            if index > 0 {
                (self.sink)(separator.encode_utf8(&mut [0; 4]).as_bytes());
            }
            self.text(word)?;
        }
        self.zeros(1);
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), String> {
        if text.contains('\0') {
            return Err(format!("{text:?} holds a NUL, which would end it early"));
        }
        (self.sink)(text.as_bytes());
        Ok(())
    }

    fn integer(&mut self, width: Width, number: i128) -> Result<(), String> {
        self.within(width.range(self.layout), width.size(self.layout), number)
    }

    fn within(
        &mut self,
        range: std::ops::RangeInclusive<i128>,
        size: usize,
        number: i128,
    ) -> Result<(), String> {
        if !range.contains(&number) {
            return Err(format!("{number} is not between {} and {}", range.start(), range.end()));
        }
        match self.layout.big_endian {
            true => (self.sink)(&number.to_be_bytes()[16 - size..]),
            false => (self.sink)(&number.to_le_bytes()[..size]),
        }
        Ok(())
    }

    fn zeros(&mut self, mut count: usize) {
        while count > 0 {
            let piece = count.min(NAME_SIZE);
            (self.sink)(&[0; NAME_SIZE][..piece]);
            count -= piece;
        }
    }
}

fn wrong_type(value: &Value) -> String {
    format!("{value} is not of this parameter's type")
}
