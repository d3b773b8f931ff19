//! Arithmetic that a driver may simplify as if no float were NaN, infinite or -0, even when told not to contract.

use spv_ir::expr::{Val, Word};
use spv_ir::{Attr, Type};

use super::bits::{flip_sign, is_finite, is_nan, is_zero, negate, sign_word};

/// The sum, difference, product or quotient of `a` and `b` from their bits, if one is a constant zero or it is `a - a`.
pub fn without_shortcut<'a>(word: Word, a: Val<'a>, b: Val<'a>) -> Option<Val<'a>> {
    let [is_a_zero, is_b_zero] = [a, b].map(|x| x.known().and_then(Attr::as_f64) == Some(0.0));
    let cancels = word == Word::Sub && a.value == b.value;
    if !(is_a_zero || is_b_zero || cancels) {
        return None;
    }
    let element = a.element();
    let wide = if element == Type::F16 {
        Type::F32
    } else {
        element
    };
    let a = a.reformat(wide);
    let b = b.reformat(wide);
    let b = if word == Word::Sub { negate(b) } else { b };
    let other = if is_a_zero { b } else { a };
    let zero = a.float(0.0);

    let result = match word {
        _ if cancels => is_finite(a).select(zero, f64::NAN),
        // A sum of two zeros is negative only if both are.
        Word::Add | Word::Sub => {
            other.unless(is_zero(other), flip_sign(zero, sign_word(a) & sign_word(b)))
        }
        Word::Mul => {
            is_finite(other).select(flip_sign(zero, sign_word(a) ^ sign_word(b)), f64::NAN)
        }
        _ => {
            let magnitude = if is_a_zero {
                zero
            } else {
                a.float(f64::INFINITY)
            };
            flip_sign(magnitude, sign_word(a) ^ sign_word(b))
                .unless(is_nan(other) | is_zero(other), f64::NAN)
        }
    };
    Some(result.reformat(element))
}
