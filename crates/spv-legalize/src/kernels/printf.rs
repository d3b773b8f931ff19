//! The arguments of `gpu.printf`, promoted as a device's `printf` expects them.

use spv_ir::{Op, Type, Value, Values};
use spv_source::arith;

use crate::Code;

/// The format and the arguments of the `gpu.printf` `op`, with integers of 32 or 64 bits and floats of type `float`
/// or wider. An argument's type decides how wide it is printed, so the format's length modifiers are replaced by
/// OpenCL's for that type. `index_bits` is the width that an `index` will have.
pub fn promote_printf(
    c: &Code,
    op: Op,
    float: Type,
    index_bits: u32,
) -> Result<(Vec<u8>, Values), &'static str> {
    let mut rest = spv_source::gpu::PrintfOp::new(c.ir().op(op)).format();
    let given = Values::from_slice(c.ir().op(op).operands());
    let mut given = given.into_iter();
    let mut format = Vec::new();
    let mut promoted = Values::new();
    loop {
        format.extend(take_while(&mut rest, |byte| byte != b'%'));
        let Some(percent) = rest.split_off_first() else {
            return Ok((format, promoted));
        };
        format.push(*percent);
        let options = take_while(&mut rest, |byte| b"-+ #0123456789.".contains(&byte));
        format.extend(options);
        take_while(&mut rest, |byte| b"hljztL".contains(&byte));
        let &letter = rest
            .split_off_first()
            .ok_or("its format ends within a conversion")?;
        if letter != b'%' {
            let arg = given
                .next()
                .ok_or("its format has more conversions than it has arguments")?;
            let arg = promote(c, arg, letter, float)?;
            if c.ty(arg).is_int_or_index() && c.ty(arg).bits().unwrap_or(index_bits) == 64 {
                format.push(b'l');
            }
            promoted.push(arg);
        }
        format.push(letter);
    }
}

fn take_while<'a>(text: &mut &'a [u8], accepts: impl Fn(u8) -> bool) -> &'a [u8] {
    let count = text.iter().take_while(|&&byte| accepts(byte)).count();
    text.split_off(..count).unwrap_or_default()
}

fn promote(c: &Code, arg: Value, letter: u8, float: Type) -> Result<Value, &'static str> {
    let ty = c.ty(arg);
    let extension = match (letter.to_ascii_lowercase(), ty.is_float()) {
        (b'a' | b'e' | b'f' | b'g', true) if ty.bits() < float.bits() => {
            return Ok(c.cast(arith::ExtF, arg, float));
        }
        (b'a' | b'e' | b'f' | b'g', true) => return Ok(arg),
        (b'c', false) => return Ok(c.resize(arg, Type::I32)),
        (b'd' | b'i', false) if ty != Type::I1 => arith::ExtSI,
        (b'd' | b'i' | b'o' | b'u' | b'x', false) => arith::ExtUI,
        _ => return Err("a conversion of its format does not suit the type of its argument"),
    };
    Ok(match ty.bits() {
        Some(..=31) => c.cast(extension, arg, Type::I32),
        Some(33..=63) => c.cast(extension, arg, Type::I64),
        _ => arg,
    })
}
