//! The resources: blobs that `dense_resource` names, and those that other tools keep in the file.

use std::fmt::Write;

use spv_ir::{Resource, ResourceGroup, Result, Writer};

use super::{Cursor, Reader};
use crate::bytecode::codes::resource;

struct Item<'b> {
    key: &'b str,
    kind: u8,
    value: Cursor<'b>,
}

/// The blob as the IR keeps it: four bytes of alignment, then the data.
fn blob(value: &mut Cursor) -> Result<Vec<u8>> {
    let alignment = value.small()?;
    let size = value.number()?;
    value.align(alignment.into())?;
    Ok([&alignment.to_le_bytes(), value.bytes(size)?].concat())
}

impl<'b> Reader<'_, 'b> {
    pub(super) fn read_resources(&mut self, mut sizes: Cursor<'b>, mut data: Cursor<'b>) -> Result {
        if sizes.is_empty() {
            return Ok(());
        }
        for _ in 0..sizes.count()? {
            let owner = sizes.number()?;
            let owner = self.name(&sizes, owner)?.into();
            let items = self.items(&mut sizes, &mut data)?.into_iter();
            let entries = items.map(|item| Ok((item.key.into(), self.literal(item)?)));
            let entries = entries.collect::<Result<Vec<_>>>()?;
            if !entries.is_empty() {
                self.ir
                    .external_resources
                    .push(ResourceGroup { owner, entries });
            }
        }
        while !sizes.is_empty() {
            let dialect = sizes.item(&self.dialects, "dialect")?;
            for mut item in self.items(&mut sizes, &mut data)? {
                item.value.require(
                    dialect == "builtin",
                    format_args!("unexpected resources for dialect '{dialect}'"),
                )?;
                let resource = Resource::new(item.key);
                // Without a value it is only declared.
                if !item.value.is_empty() {
                    item.value.require(
                        item.kind == resource::BLOB,
                        format_args!("expected a blob for key '{}'", item.key),
                    )?;
                    resource.define(blob(&mut item.value)?);
                }
                self.resources.push(resource);
            }
        }
        Ok(())
    }

    fn items(&self, sizes: &mut Cursor<'b>, data: &mut Cursor<'b>) -> Result<Vec<Item<'b>>> {
        sizes.list(|sizes| {
            let key = sizes.number()?;
            let size = sizes.number()?;
            Ok(Item {
                key: self.name(sizes, key)?,
                kind: sizes.byte()?,
                value: data.part(size)?,
            })
        })
    }

    /// The value as text spells it.
    fn literal(
        &self,
        Item {
            kind, mut value, ..
        }: Item<'b>,
    ) -> Result<String> {
        match kind {
            resource::BOOL => Ok((value.byte()? != 0).to_string()),
            resource::STRING => {
                let text = self.string(&mut value)?;
                Ok(Writer::text(|w| w.quoted(text)))
            }
            resource::BLOB => {
                let mut text = String::from("\"0x");
                for byte in blob(&mut value)? {
                    write!(text, "{byte:02X}").expect("a string takes any text");
                }
                Ok(text + "\"")
            }
            _ => Err(value.error(format_args!("resource kind {kind} is unknown"))),
        }
    }
}
