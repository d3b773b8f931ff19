//! Seeded damage to MLIR text that keeps most of its syntax, so that it reaches verifiers and passes.

use std::ops::Range;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound.max(1) as u64) as usize
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    fn word(&mut self, words: &'static str) -> Option<&'static str> {
        self.pick(words.split(' '))
    }
}

const NUMBERS: &str = "0 0 1 1 2 3 5 7 8 16 31 32 33 63 64 65 255 256 65536 2147483647 2147483648 4294967295 \
    4294967296 4611686018427387904 9223372036854775807 -1 -2 -2147483648 -9223372036854775807 -9223372036854775808";
const INTEGERS: &str = "i0 i1 i2 i4 i7 i8 i16 i32 i33 i48 i64 i65 i128 si32 ui8 ui64 si1 index";
const FLOATS: &str = "f16 bf16 f32 f64 f80 f128 tf32 f8E4M3FN f4E2M1FN f8E8M0FNU";
const SIZES: &str =
    "? 0 1 1x1 2x3 [4] 3 5 8 16 65536x65536 4294967297 9223372036854775807 4294967296x4294967296";
const TYPES: &str = "none i1 index f32 vector<f32> vector<i32> vector<1xi32> vector<1xi1> vector<[4]xf32> \
    vector<2x3xi32> vector<4xindex> vector<4294967296xi32> vector<4294967296xf32> tensor<i32> tensor<0xi32> tensor<?xf32> \
    tensor<*xf32> tensor<4xi32> memref<f32> memref<*xf32> memref<0xi8> memref<?x?xi1> memref<4xvector<2x2xf32>> \
    memref<4xmemref<f32>> complex<f32> complex<i8> tuple<> ()->() !spirv.struct<()> !spirv.rtarray<f32> \
    !spirv.array<4294967295xf32> !spirv.ptr<f32,Function> !spirv.coopmatrix<8x8xf32,Subgroup,MatrixA> !unknown.type";
const ATTRIBUTES: &str = "unit [] [[]] [0] [-1:i32] [0:i32,0:i32] [\"\"] [@missing] {} [{}] \"\" \"\\00\\22\" @missing \
    @a::@b true 0:i32 -1:i32 -1:i64 -1:index 1:i128 1.0:f32 f32 ()->() array<i32> array<i32:0,0> array<i32:-1,2,0> \
    array<i64> array<i64:-1> array<i64:0,0,0> array<i1:true> dense<1>:vector<3xi32> dense<>:tensor<0xi32> \
    affine_map<()->()> affine_map<(a,b)[c]->(b)> affine_set<():()> #ub.poison";

type Span = Range<usize>;

/// The names, numbers and keywords, outside comments.
fn words(text: &str) -> Vec<Span> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.%@^#!".contains(byte);
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let length = bytes[at..].iter().take_while(|byte| is_part(byte)).count();
        found.extend((length > 0).then_some(at..at + length));
        at += if bytes[at..].starts_with(b"//") {
            text[at..].find('\n').unwrap_or(text.len())
        } else {
            length.max(1)
        };
    }
    found
}

/// The items between commas in each pair of brackets, with the offset of the opening one.
fn lists(text: &str) -> Vec<(usize, Vec<Span>)> {
    let mut open = Vec::<(usize, usize, Vec<Span>)>::new();
    let mut closed = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        match (byte, open.last_mut()) {
            (b'(' | b'[' | b'{' | b'<', _) => open.push((at, at + 1, Vec::new())),
            (b'>', _) if text[..at].ends_with('-') => {}
            (b',' | b')' | b']' | b'}' | b'>', Some((_, start, items))) => {
                items.push(std::mem::replace(start, at + 1)..at);
                closed.extend(
                    open.pop_if(|_| byte != b',')
                        .map(|(opening, _, items)| (opening, items)),
                );
            }
            _ => {}
        }
    }
    closed
}

fn replace(text: &str, span: Span, new: &str) -> String {
    [&text[..span.start], new, &text[span.end..]].concat()
}

/// Drops or repeats item `index`.
fn resize(text: &str, items: &[Span], index: usize, repeat: bool) -> Option<String> {
    let item = items.get(index)?.clone();
    Some(match items.len() {
        _ if repeat => replace(text, item.end..item.end, &format!(",{}", &text[item])),
        1 => replace(text, item, ""),
        _ if index == 0 => replace(text, item.start..item.end + 1, ""),
        _ => replace(text, item.start - 1..item.end, ""),
    })
}

/// A word's sigil or dialect.
fn family(word: &str) -> &str {
    word.split_once('.').map_or(
        &word[..usize::from(word.starts_with(['%', '@', '^', '#', '!']))],
        |parts| parts.0,
    )
}

fn is_scalar(word: &str) -> bool {
    word == "index"
        || word
            .strip_prefix(['i', 'f'])
            .is_some_and(|bits| bits.parse::<u8>().is_ok())
}

/// `text` with one change, which may take a piece of `donor`.
pub fn mutate(random: &mut Random, text: &str, donor: &str) -> String {
    (0..20)
        .find_map(|_| attempt(random, text, donor))
        .unwrap_or_else(|| text.into())
}

fn attempt(random: &mut Random, text: &str, donor: &str) -> Option<String> {
    let word = |random: &mut Random, wanted: &dyn Fn(&str) -> bool| {
        random.pick(
            words(text)
                .into_iter()
                .filter(|span| wanted(&text[span.clone()])),
        )
    };
    // A type or an op that changes everywhere at once often leaves the text valid.
    let change = |random: &mut Random, span: Span, new: &str| match random.below(4) {
        0 => replace(text, span, new),
        _ => text.replace(&text[span], new),
    };
    Some(match random.below(14) {
        0 | 1 => replace(
            text,
            word(random, &|word| word.parse::<u64>().is_ok())?,
            random.word(NUMBERS)?,
        ),
        2 | 3 => {
            let span = word(random, &is_scalar)?;
            let similar = if text[span.clone()].starts_with('f') {
                FLOATS
            } else {
                INTEGERS
            };
            let kinds = random.pick([similar, similar, similar, INTEGERS, TYPES])?;
            let new = random.word(kinds)?;
            change(random, span, new)
        }
        4 => {
            let span = word(random, &|word| {
                word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('x')
            })?;
            let size = span.start.checked_sub(1)?..span.start + text[span.clone()].find('x')? + 1;
            let new = format!(
                "{}{}x",
                text.get(size.start..span.start)?,
                random.word(SIZES)?
            );
            change(random, size, &new)
        }
        5 => {
            let name = word(random, &|word| {
                word.starts_with('!') || ["vector", "memref", "tensor"].contains(&word)
            })?;
            let (_, items) = lists(text).into_iter().find(|list| list.0 == name.end)?;
            let new = random.word(TYPES)?;
            change(random, name.start..items.last()?.end + 1, new)
        }
        6 | 7 => {
            let span = word(random, &|word| {
                !family(word).is_empty() || word.starts_with(char::is_uppercase)
            })?;
            let old = &text[span.clone()];
            let source = if old.starts_with(['%', '@', '^']) {
                text
            } else {
                donor
            };
            let others = words(source).into_iter().map(|span| &source[span]);
            replace(
                text,
                span,
                random.pick(others.filter(|&new| new != old && family(new) == family(old)))?,
            )
        }
        8 => {
            let mut lines = Vec::from_iter(text.split('\n'));
            let line = random.below(lines.len());
            let other = random.below(lines.len());
            match random.below(4) {
                0 => lines.swap(line, other),
                1 => lines.insert(line, random.pick(donor.lines())?),
                _ => _ = lines.remove(line),
            }
            lines.join("\n")
        }
        9 | 10 => {
            let (_, items) = random.pick(lists(text))?;
            resize(
                text,
                &items,
                random.below(items.len()),
                random.below(3) == 0,
            )?
        }
        // In generic form: an operand together with its type.
        11 => {
            let lists = lists(text);
            let (opening, operands) =
                random.pick(lists.iter().filter(|list| text[..list.0].ends_with('"')))?;
            let (_, types) = lists
                .iter()
                .find(|list| list.0 > *opening && text[..list.0].ends_with(" : "))?;
            let index = random.below(operands.len());
            let repeat = random.below(3) == 0;
            let is_after = types.first()?.start > operands.last()?.end;
            resize(
                &resize(text, types, index, repeat).filter(|_| is_after)?,
                operands,
                index,
                repeat,
            )?
        }
        12 => {
            let is_entry = |item: &Span| {
                text[item.clone()].contains(" = ") && !text[item.clone()].contains('\n')
            };
            let item = random.pick(
                lists(text)
                    .into_iter()
                    .flat_map(|list| list.1)
                    .filter(is_entry),
            )?;
            replace(
                text,
                item.start + text[item.clone()].find(" = ")? + 3..item.end,
                random.word(ATTRIBUTES)?,
            )
        }
        _ => {
            let (opening, items) = random.pick(lists(text))?;
            let similar = lists(donor)
                .into_iter()
                .filter(|list| donor.as_bytes()[list.0] == text.as_bytes()[opening]);
            let new = random.pick(similar.flat_map(|list| list.1))?;
            replace(text, random.pick(items)?, &donor[new])
        }
    })
}
