//! The text of the names of values. Each is spelled once, and then copied.

use spv_ir::{Writer, decimal_digits};

use super::room::Room;

/// Up to 15 bytes of text, and their number in the last byte. That is zero for a value without a name, and [`LONG`]
/// if the first eight bytes say where the text lies in [`Spellings`].
#[derive(Clone, Copy, Default)]
pub(super) struct Name([u8; 16]);

const LONG: u8 = u8::MAX;

/// The text of the long names.
#[derive(Default)]
pub(super) struct Spellings(Vec<u8>);

impl Name {
    pub const PERCENT: Self = Self::short(b"%");
    pub const ARGUMENT: Self = Self::short(b"%arg");

    /// `text` must have at most 15 bytes.
    const fn short(text: &[u8]) -> Self {
        let mut bytes = [0; 16];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        bytes[15] = text.len() as u8;
        Self(bytes)
    }

    pub fn if_short(text: &[u8]) -> Option<Self> {
        (text.len() < size_of::<Self>()).then(|| Self::short(text))
    }

    #[inline(always)]
    fn length(self) -> u8 {
        self.0[15]
    }
}

impl Spellings {
    pub fn long(&mut self, text: &[u8]) -> Name {
        let start = self.0.len();
        self.0.extend_from_slice(text);
        self.long_name(start)
    }

    /// The name whose text runs from `start` to the end.
    fn long_name(&self, start: usize) -> Name {
        Name((start as u128 | (self.0.len() as u128) << 48 | u128::from(LONG) << 120).to_le_bytes())
    }

    /// `stem`, then `separator` if there is one, then `number`.
    #[inline(always)]
    pub fn numbered(&mut self, stem: Name, separator: Option<u8>, number: u32) -> Name {
        let Some((digits, mut length @ ..8)) = decimal_digits(number) else {
            return self.long_numbered(stem, separator, number);
        };
        let mut suffix = u64::from_le_bytes(digits);
        if let Some(separator) = separator {
            suffix = suffix << 8 | u64::from(separator);
            length += 1;
        }
        if usize::from(stem.length()) + length >= size_of::<Name>() {
            return self.long_numbered(stem, separator, number);
        }
        let added = u128::from(suffix) << (8 * stem.length()) | (length as u128) << 120;
        Name((u128::from_le_bytes(stem.0) + added).to_le_bytes())
    }

    #[inline(never)]
    fn long_numbered(&mut self, stem: Name, separator: Option<u8>, number: u32) -> Name {
        let start = self.0.len();
        match stem.length() {
            LONG => self.0.extend_from_within(Self::range(stem)),
            length => self.0.extend_from_slice(&stem.0[..length.into()]),
        }
        self.0.extend(separator);
        self.0
            .extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        self.long_name(start)
    }

    fn range(long: Name) -> std::ops::Range<usize> {
        let bound = |shift: u32| (u128::from_le_bytes(long.0) >> shift & 0xFFFF_FFFF_FFFF) as usize;
        bound(0)..bound(48)
    }

    pub fn text<'a>(&'a self, name: &'a Name) -> &'a [u8] {
        match name.length() {
            0 => b"<<UNKNOWN SSA VALUE>>",
            LONG => &self.0[Self::range(*name)],
            length => &name.0[..length.into()],
        }
    }

    #[inline]
    pub fn write(&self, w: &mut Writer, name: Name) {
        match name.length() {
            length @ 1..16 => _ = w.padded(&name.0, length.into()),
            _ => w.bytes.extend_from_slice(self.text(&name)),
        }
    }

    #[inline(always)]
    pub fn put(&self, room: &mut Room, name: &Name) -> Option<()> {
        match name.length() {
            length @ 1..16 => room.padded(&name.0, length.into()),
            LONG => room.padded(&self.0[Self::range(*name)], usize::MAX),
            _ => None,
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
