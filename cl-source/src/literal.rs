//! The values of numbers and characters.

use crate::Scalar;
use crate::expression::Value;

/// `None` if it is no number.
pub(crate) fn number(text: &str) -> Option<Value> {
    let text = text.to_ascii_lowercase();
    integer(&text, false).or_else(|| float(&text))
}

/// In `#if`, every integer has 128 bits.
pub(crate) fn wide_integer(text: &str) -> Option<Value> {
    integer(&text.to_ascii_lowercase(), true)
}

fn integer(text: &str, is_wide: bool) -> Option<Value> {
    use Scalar::*;
    let digits = text.trim_end_matches(['u', 'l']);
    let (is_unsigned, longs) = match &text[digits.len()..] {
        suffix @ ("" | "l" | "ll") => (false, suffix.len()),
        suffix @ ("u" | "ul" | "lu" | "ull" | "llu") => (true, suffix.len() - 1),
        _ => return None,
    };
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let bits = u128::from_str_radix(digits, radix).ok()?;
    let sizes = [Int, UInt, Long, ULong, LongLong, ULongLong].into_iter();
    let scalar = sizes.skip(if is_wide { 4 } else { 2 * longs }).find(|scalar| {
        let allowed = if scalar.is_unsigned() { is_unsigned || radix != 10 } else { !is_unsigned };
        allowed && i128::try_from(bits).is_ok_and(|value| scalar.holds(value))
    });
    Some(Value::integer(bits as i128, scalar.unwrap_or(ULongLong)))
}

fn float(text: &str) -> Option<Value> {
    let (text, scalar) = match text.as_bytes().last()? {
        b'f' => (&text[..text.len() - 1], Scalar::Float),
        b'h' => (&text[..text.len() - 1], Scalar::Half),
        _ => (text, Scalar::Double),
    };
    let value = match text.strip_prefix("0x") {
        Some(hex) => {
            let (digits, exponent) = hex.split_once('p')?;
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let bits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
            let shift = i32::try_from(fraction.len()).ok()?.checked_mul(4)?;
            bits as f64 * 2_f64.powi(exponent.parse::<i32>().ok()?.checked_sub(shift)?)
        }
        None if text.contains(['.', 'e']) => text.parse().ok()?,
        None => return None,
    };
    Some(Value::float(value, scalar))
}

/// The `int` that a character constant stands for.
pub(crate) fn character(text: &str) -> Option<i128> {
    match (text.starts_with('L'), &unescaped(text)?[..]) {
        (_, []) => None,
        (true, [.., last]) => Some((*last).into()),
        (false, [only]) => Some((*only as i8).into()),
        (false, many) => {
            Some(many.iter().fold(0_i32, |all, code| all << 8 | *code as i32 & 0xFF).into())
        }
    }
}

/// The codes between the quotes of a string or a character.
pub(crate) fn unescaped(text: &str) -> Option<Vec<u32>> {
    let text = text.trim_start_matches('L').as_bytes();
    let (mut rest, mut codes) = (text.get(1..text.len().checked_sub(1)?)?, Vec::new());
    let digits = |bytes: &[u8], radix: u32, most: usize| {
        let digits = bytes.iter().take(most).map_while(|byte| char::from(*byte).to_digit(radix));
        digits.fold((0_u32, 0), |(all, len), digit| (all.wrapping_mul(radix) | digit, len + 1))
    };
    loop {
        let (code, len) = match rest {
            [] => return Some(codes),
            [b'\\', b'x', hex @ ..] => {
                let (code, len) = digits(hex, 16, usize::MAX);
                (code, len + 2)
            }
            [b'\\', b'0'..=b'7', ..] => {
                let (code, len) = digits(&rest[1..], 8, 3);
                (code, len + 1)
            }
            [b'\\', b'u' | b'U', ..] => return None,
            [b'\\', letter, ..] => match b"abtnvfre".iter().position(|known| known == letter) {
                Some(index) => ([7, 8, 9, 10, 11, 12, 13, 27][index], 2),
                None => ((*letter).into(), 2),
            },
            [byte, ..] => ((*byte).into(), 1),
        };
        codes.push(code);
        rest = &rest[len..];
    }
}
