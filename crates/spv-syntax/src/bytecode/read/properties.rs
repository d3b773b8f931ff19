//! The records of properties. A record has no names, only values in an order that the writer's release fixes.

use spv_ir::{Attr, NamedAttr, OpKind, Result, SEGMENT_SIZES, Traits, Type};

use super::{Cursor, Reader};
use crate::bytecode::PropertySlot;
use crate::bytecode::codes::version;

/// Reads a list that leaves out its last zeros, or else has only the other values, each with its index.
fn segment_sizes(record: &mut Cursor, length: usize) -> Result<Attr> {
    let mut sizes = vec![0; length];
    let (count, is_sparse) = record.flagged()?;
    let index_bits = if is_sparse && count > 0 {
        record.small()?
    } else {
        0
    };
    record.require(index_bits <= 8, "the index of a group has too many bits")?;
    for next in 0..record.bounded(count)? {
        let number = record.number()?;
        let index = if is_sparse {
            (number % (1 << index_bits)) as usize
        } else {
            next
        };
        let size = i32::try_from(number >> index_bits)
            .map_err(|_| record.error("a group is too large"))?;
        *sizes
            .get_mut(index)
            .ok_or_else(|| record.error("there are too many groups"))? = size.into();
    }
    Ok(Attr::dense_array(Type::I32, sizes))
}

impl<'b> Reader<'_, 'b> {
    /// Reads the number of a record of an op that the writer did not know, which holds one attribute.
    pub(super) fn opaque_record(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let mut record = data.item(&self.records, "record of properties")?;
        self.attr(&mut record)
    }

    /// Reads the number of a record, and returns the dictionary that it gives for the op name `name`.
    pub(super) fn record(
        &mut self,
        data: &mut Cursor<'b>,
        name: u64,
        kind: OpKind,
    ) -> Result<Attr> {
        let number = data.number()?;
        if let Some(&properties) = self.decoded_records.get(&(name, number)) {
            return Ok(properties);
        }
        let record = *data.pick(&self.records, number, "record of properties")?;
        record.require(
            !kind.has(Traits::UNREGISTERED),
            format_args!("only its own dialect can read the properties of '{kind}'; have the writer print generic text"),
        )?;
        // A snapshot between two releases has some layouts of each.
        let mut first_error = None;
        for layout in self.release.property_layouts(kind) {
            match self.entries_by(&layout, record) {
                Ok(entries) => {
                    let properties = Attr::dictionary(&entries);
                    self.decoded_records.insert((name, number), properties);
                    return Ok(properties);
                }
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let error = record.error(format_args!(
            "the properties of '{kind}' are not those of any known release"
        ));
        Err(match first_error {
            Some(cause) => error.help(&cause.first().message),
            None => error,
        })
    }

    fn entries_by(
        &mut self,
        layout: &[PropertySlot],
        mut record: Cursor<'b>,
    ) -> Result<Vec<NamedAttr<'static>>> {
        let record = &mut record;
        let mut entries = Vec::new();
        let mut groups = None;
        for &slot in layout {
            match slot {
                PropertySlot::Required(name) => entries.push((name, self.attr(record)?)),
                PropertySlot::Optional(name) => match record.flagged()? {
                    (number, true) => entries.push((name, self.numbered_attr(record, number)?)),
                    (number, false) => {
                        record.require(number == 0, "expected an optional attribute")?
                    }
                },
                PropertySlot::Integer(name) => {
                    entries.push((name, Attr::int(Type::I32, record.small()?.into())))
                }
                PropertySlot::Flag(name) => {
                    entries.extend((record.byte()? != 0).then(|| (name, Attr::unit())))
                }
                PropertySlot::Segments(count) if self.version >= version::PACKED_SEGMENTS => {
                    groups = Some(count)
                }
                PropertySlot::Segments(_) => entries.push((SEGMENT_SIZES, self.attr(record)?)),
            }
        }
        if let Some(count) = groups {
            entries.push((SEGMENT_SIZES, segment_sizes(record, count)?));
        }
        record.expect_end("the properties")?;
        Ok(entries)
    }
}
