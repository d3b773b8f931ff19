//! Numbers as C's `printf` writes them.

use crate::value::{Fallible, Format, require};

/// The greatest width or precision of a conversion.
const MAX_FIELD: usize = 4096;

/// `%e` of a finite number that is not negative: the digits, and the power of ten.
fn scientific(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), power.parse().unwrap_or(0))
}

/// The magnitude of `value` by the conversion `e`, `f` or `g`. `%g` drops zeros at the end unless it `keeps_zeros`.
fn magnitude(value: f64, conversion: u8, precision: usize, keeps_zeros: bool) -> String {
    let value = value.abs();
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let is_general = conversion == b'g';
    let decimals = if is_general {
        precision.max(1) - 1
    } else {
        precision
    };
    let (digits, power) = scientific(value, decimals);
    let (digits, suffix) = match conversion {
        b'f' => (format!("{value:.precision$}"), String::new()),
        b'g' if (-4..=decimals as i32).contains(&power) => (
            format!("{value:.*}", (decimals as i32 - power) as usize),
            String::new(),
        ),
        _ => (digits, format!("e{power:+03}")),
    };
    let trims = is_general && !keeps_zeros && digits.contains('.');
    format!(
        "{}{suffix}",
        if trims {
            digits.trim_end_matches('0').trim_end_matches('.')
        } else {
            &digits
        }
    )
}

/// A float by `%g`, and an integer in decimal.
pub fn number(format: Format, bits: u64, signed: bool) -> String {
    let Some(value) = format.float.map(|float| float.decode(bits)) else {
        return format.number(bits, signed).to_string();
    };
    format!(
        "{}{}",
        if value.is_sign_negative() { "-" } else { "" },
        magnitude(value, b'g', 6, false)
    )
}

fn take<'a>(text: &mut &'a [u8], accepts: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| accepts(byte)).count());
    *text = rest;
    taken
}

fn take_number(text: &mut &[u8]) -> Fallible<usize> {
    let push =
        |number: usize, digit: &u8| (number * 10 + usize::from(digit - b'0')).min(MAX_FIELD + 1);
    let number = take(text, u8::is_ascii_digit).iter().fold(0, push);
    require!(
        number <= MAX_FIELD,
        "has a width or a precision above {MAX_FIELD}"
    );
    Ok(number)
}

/// Appends `template` to `out`, with its conversions filled from `arguments`.
pub fn printf(mut template: &[u8], arguments: &[(Format, u64)], out: &mut Vec<u8>) -> Fallible {
    let mut arguments = arguments.iter();
    loop {
        out.extend_from_slice(take(&mut template, |&byte| byte != b'%' && byte != 0));
        let [b'%', rest @ ..] = template else {
            return Ok(());
        };
        template = rest;
        if template.first() == Some(&b'%') {
            out.extend(template.split_off_first());
            continue;
        }
        let &(format, bits) = arguments
            .next()
            .ok_or("has more conversions than arguments")?;
        convert(&mut template, format, bits, out)?;
    }
}

/// Writes one argument by the conversion that `template` starts with, after its `%`.
fn convert(template: &mut &[u8], format: Format, bits: u64, out: &mut Vec<u8>) -> Fallible {
    let flags = take(template, |byte| b"-+ #0".contains(byte));
    let has = |flag| flags.contains(&flag);
    let width = take_number(template)?;
    let precision = if take(template, |&byte| byte == b'.').is_empty() {
        None
    } else {
        Some(take_number(template)?)
    };
    take(template, |byte| b"hljztL".contains(byte));
    let letter = *template
        .split_off_first()
        .ok_or("has a format that ends within a conversion")?;

    let sign = |negative| {
        [("-", negative), ("+", has(b'+')), (" ", has(b' '))]
            .iter()
            .find(|sign| sign.1)
            .map_or("", |sign| sign.0)
    };
    let radix = |prefix| if has(b'#') && bits != 0 { prefix } else { "" };
    let least = precision.unwrap_or(1);
    let signed = format.number(bits, format.width > 1);
    let (prefix, digits) = match (
        letter.to_ascii_lowercase(),
        format.float.map(|float| float.decode(bits)),
    ) {
        (b'd' | b'i', None) => (sign(signed < 0), format!("{:0least$}", signed.abs())),
        (b'u', None) => ("", format!("{bits:0least$}")),
        (b'o', None) => (radix("0"), format!("{bits:0least$o}")),
        (b'x', None) => (radix("0x"), format!("{bits:0least$x}")),
        (b'c', None) => ("", char::from(bits as u8).into()),
        (conversion @ (b'e' | b'f' | b'g'), Some(value)) => (
            sign(value.is_sign_negative()),
            magnitude(value, conversion, precision.unwrap_or(6), has(b'#')),
        ),
        (_, value) => {
            let kind = if value.is_some() {
                "a float"
            } else {
                "an integer"
            };
            return Err(format!("cannot print {kind} by %{}", letter.escape_ascii()).into());
        }
    };
    let room = width.saturating_sub(prefix.len());
    let pads_with_zeros = has(b'0')
        && format
            .float
            .map_or(precision.is_none(), |float| float.decode(bits).is_finite());
    let text = match (has(b'-'), pads_with_zeros) {
        (true, _) => format!("{prefix}{digits:<room$}"),
        (false, true) => format!("{prefix}{digits:0>room$}"),
        (false, false) => format!("{:>width$}", format!("{prefix}{digits}")),
    };
    out.extend(
        if letter.is_ascii_uppercase() {
            text.to_uppercase()
        } else {
            text
        }
        .bytes(),
    );
    Ok(())
}
