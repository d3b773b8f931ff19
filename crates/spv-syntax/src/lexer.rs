//! Tokens. Keywords are plain identifiers, which the parser tells apart by their text.

use logos::Logos;
use wide::u8x16;

/// A kind of token.
#[derive(Logos, Clone, Copy, PartialEq, Eq, Debug)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x00]+")]
#[logos(skip(br"//[^\n\r]*", allow_greedy = true))]
#[expect(missing_docs, reason = "a token is named after its spelling")]
pub enum Token {
    #[regex(br"[a-zA-Z_][a-zA-Z0-9_$.]*")]
    Identifier,
    /// `%name`
    #[regex(br"%([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)")]
    ValueName,
    /// `^name`
    #[regex(br"\^([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)")]
    BlockName,
    /// `#name`
    #[regex(br"#([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)")]
    HashName,
    /// `!name`
    #[regex(br"!([0-9]+|[a-zA-Z$._-][a-zA-Z0-9$._-]*)")]
    BangName,
    /// `@name` or `@"name"`
    #[regex(br"@[a-zA-Z_][a-zA-Z0-9_$.]*")]
    #[token(b"@\"", close_string)]
    SymbolName,
    #[regex(br"[0-9]+|0x[0-9a-fA-F]+")]
    Integer,
    #[regex(br"[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    Float,
    #[token(b"\"", close_string)]
    String,
    #[token(b"->")]
    Arrow,
    #[token(b":")]
    Colon,
    #[token(b",")]
    Comma,
    #[token(b"...")]
    Ellipsis,
    #[token(b"=")]
    Equal,
    #[token(b">")]
    Greater,
    #[token(b"<")]
    Less,
    #[token(b"{")]
    LeftBrace,
    #[token(b"}")]
    RightBrace,
    #[token(b"(")]
    LeftParen,
    #[token(b")")]
    RightParen,
    #[token(b"[")]
    LeftSquare,
    #[token(b"]")]
    RightSquare,
    #[token(b"-")]
    Minus,
    #[token(b"+")]
    Plus,
    #[token(b"?")]
    Question,
    #[token(b"/")]
    Slash,
    #[token(b"*")]
    Star,
    #[token(b"|")]
    Bar,
    #[token(b"{-#")]
    MetadataStart,
    #[token(b"#-}")]
    MetadataEnd,
    End,
    /// Text that is no token. `fault` says why.
    Invalid,
}

/// The token that `text` starts with and its length, if it is of the few kinds that make up most of a file.
/// It agrees with the generated lexer, whose call costs as much as reading such a token does.
#[inline(always)]
pub(crate) fn common_token(text: &[u8]) -> Option<(Token, usize)> {
    Some(match text {
        [b'%', rest @ ..] => match leading_digits(rest) {
            (_, 0) => (Token::ValueName, 1 + word_length::<true>(rest)?),
            (_, count @ 1..8) => (Token::ValueName, 1 + count),
            _ => return None,
        },
        [b'a'..=b'z', ..] => (Token::Identifier, word_length::<false>(text)?),
        [b'(', ..] => (Token::LeftParen, 1),
        [b')', ..] => (Token::RightParen, 1),
        [b'}', ..] => (Token::RightBrace, 1),
        [b',', ..] => (Token::Comma, 1),
        [b':', ..] => (Token::Colon, 1),
        [b'=', ..] => (Token::Equal, 1),
        _ => return None,
    })
}

/// How many of the first bytes of `text` may stand in an identifier, or in a name, which may also hold a minus.
/// `None` if there are none, or the text ends soon after.
#[inline(always)]
fn word_length<const IS_NAME: bool>(text: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        let chunk = u8x16::from(*text[length..].first_chunk()?);
        let is = |byte| chunk.simd_eq(u8x16::splat(byte));
        let within = |bytes: u8x16, first: u8, last: u8| {
            bytes
                .max(u8x16::splat(first))
                .min(u8x16::splat(last))
                .simd_eq(bytes)
        };
        let letters = within(chunk | u8x16::splat(b'a' ^ b'A'), b'a', b'z');
        let signs = within(chunk, if IS_NAME { b'-' } else { b'.' }, b'.') | is(b'_') | is(b'$');
        let members = letters | within(chunk, b'0', b'9') | signs;
        let run = members.to_bitmask().trailing_ones() as usize;
        length += run;
        if run < size_of::<u8x16>() {
            return (length > 0).then_some(length);
        }
    }
}

/// The number that `text` starts with and its length, if it has at most seven digits and no leading zero.
#[inline(always)]
pub(crate) fn small_number(text: &[u8]) -> Option<(u32, usize)> {
    let (digits, count) = leading_digits(text);
    if count != 1 && (!(2..8).contains(&count) || digits as u8 == 0) {
        return None;
    }
    // Each step joins neighbours: digits into pairs, those into fours, and those into the number.
    let digits = digits << (64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, count))
}

/// The first eight bytes of `text`, with digits as their values, and how many of them are digits before any other.
/// It has no loop, whose end the processor would guess wrong for every other name.
#[inline(always)]
fn leading_digits(text: &[u8]) -> (u64, usize) {
    const ONES: u64 = u64::MAX / 0xFF;
    let word = match text.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => text
            .iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let digits = word ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * (0x80 - 10)) | digits) & (ONES * 0x80);
    (digits, others.trailing_zeros() as usize / 8)
}

/// The first token of `text` from `offset` on, with its start and its end.
#[inline(never)]
pub(crate) fn any_token(text: &[u8], mut offset: usize) -> (Token, usize, usize) {
    // The generated lexer would take a comment byte by byte.
    while let [b'/', b'/', comment @ ..] = &text[offset..] {
        let end = memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len());
        let blanks = comment[end..]
            .iter()
            .take_while(|byte| b" \r\n".contains(byte));
        offset += "//".len() + end + blanks.count();
    }
    let mut lexer = Token::lexer(&text[offset..]);
    let token = lexer
        .next()
        .map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
    (
        token,
        offset + lexer.span().start,
        offset + lexer.span().end,
    )
}

/// The length of the rest of a string literal, or the offset and the description of its fault.
pub(crate) fn string_rest(rest: &[u8]) -> Result<usize, (usize, &'static str)> {
    let mut at = 0;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', &rest[at..]).unwrap_or(rest.len() - at);
        match rest[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => at += 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                at += 3
            }
            [b'\\', ..] => return Err((at, "unknown escape in string literal")),
            _ => return Err((at, "expected '\"' in string literal")),
        }
    }
}

fn close_string(lexer: &mut logos::Lexer<Token>) -> bool {
    string_rest(lexer.remainder())
        .map(|length| lexer.bump(length))
        .is_ok()
}

/// Why `text` starts with no token, and at which offset.
pub(crate) fn fault(text: &[u8]) -> (usize, &'static str) {
    match text {
        [b'"', rest @ ..] | [b'@', b'"', rest @ ..] => {
            let (at, message) = string_rest(rest).err().unwrap_or_default();
            (text.len() - rest.len() + at, message)
        }
        [b'@', ..] => (1, "@ identifier expected to start with letter or '_'"),
        [b'%', ..] => (0, "invalid SSA name"),
        [b'^', ..] => (0, "invalid block name"),
        [b'#', ..] => (0, "invalid attribute name"),
        [b'!', ..] => (0, "invalid type identifier"),
        [b'.', ..] => (1, "expected three consecutive dots for an ellipsis"),
        _ => (0, "unexpected character"),
    }
}

/// The bytes that a string literal, with its quotes, stands for.
pub(crate) fn unescape(literal: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let mut rest = &literal[1..literal.len() - 1];
    if memchr::memchr(b'\\', rest).is_none() {
        return rest.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped @ (b'"' | b'\\'), ..] => (escaped, 2),
            [b'\\', high, low, ..] => (digit(high) << 4 | digit(low), 3),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

impl Token {
    /// How errors name a punctuation token.
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Arrow => "->",
            Self::Colon => ":",
            Self::Comma => ",",
            Self::Ellipsis => "...",
            Self::Equal => "=",
            Self::Greater => ">",
            Self::Less => "<",
            Self::LeftBrace => "{",
            Self::RightBrace => "}",
            Self::LeftParen => "(",
            Self::RightParen => ")",
            Self::LeftSquare => "[",
            Self::RightSquare => "]",
            Self::Minus => "-",
            Self::Plus => "+",
            Self::Question => "?",
            Self::Slash => "/",
            Self::Star => "*",
            Self::Bar => "|",
            _ => "token",
        }
    }
}
