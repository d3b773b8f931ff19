//! The text of locations.

use super::aliases::Aliased;
use crate::{Loc, LocKind, Writer};

impl Writer {
    /// Writes the `loc(...)` after an op. Its alias may be defined at the end of the file.
    pub fn loc(&mut self, loc: Loc) -> &mut Self {
        if self.pretty_locations && !self.is_collecting_aliases() {
            return self.loc_in_place(loc);
        }
        self.deferring_aliases(|w| _ = w.str("loc(").inner_loc(loc).str(")"))
    }

    /// Writes the `loc(...)` after a block argument, which is never an alias itself.
    pub fn argument_loc(&mut self, loc: Loc) -> &mut Self {
        if self.is_collecting_aliases() {
            self.inner_loc(loc)
        } else {
            self.loc_in_place(loc)
        }
    }

    pub(super) fn loc_in_place(&mut self, loc: Loc) -> &mut Self {
        self.depends_on_context = true;
        self.spelled("loc(", "").loc_body(loc).spelled(")", "")
    }

    #[inline(always)]
    fn spelled(&mut self, parsable: &str, pretty: &str) -> &mut Self {
        if self.pretty_locations {
            self.str(pretty)
        } else {
            self.str(parsable)
        }
    }

    fn file_name(&mut self, name: &[u8]) -> &mut Self {
        if self.pretty_locations {
            self.str(&String::from_utf8_lossy(name))
        } else {
            self.quoted(name)
        }
    }

    fn line_and_column(&mut self, line: u32, column: u32) -> &mut Self {
        self.str(":").decimal(line).str(":").decimal(column)
    }

    fn inner_loc(&mut self, loc: Loc) -> &mut Self {
        self.alias_or(Aliased::Loc(loc), |w| _ = w.loc_body(loc));
        self
    }

    fn loc_body(&mut self, loc: Loc) -> &mut Self {
        match loc.kind() {
            // Only the aliases within matter then, and these have none.
            LocKind::Offset(_) | LocKind::File { .. } if self.is_collecting_aliases() => self,
            LocKind::Unknown => self.spelled("unknown", "[unknown]"),
            LocKind::Offset(offset) => {
                let Some(source) = self.source.clone() else {
                    return self.str("unknown");
                };
                let (line, column) = source.line_and_column(offset);
                self.file_name(source.name.as_bytes())
                    .line_and_column(line, column)
            }
            LocKind::File {
                name,
                line,
                column,
                end,
            } => {
                if self.pretty_locations {
                    self.file_name(name.as_bytes().unwrap_or_default());
                } else {
                    self.attr(name);
                }
                self.line_and_column(line, column);
                match end.filter(|&end| end != (line, column)) {
                    None => self,
                    Some((end_line, end_column)) if end_line == line => {
                        self.str(" to :").int(end_column)
                    }
                    Some((end_line, end_column)) => {
                        self.str(" to ").int(end_line).str(":").int(end_column)
                    }
                }
            }
            LocKind::Name {
                name,
                child: Loc::UNKNOWN,
            } => self.attr(name),
            LocKind::Name { name, child } => self.attr(name).str("(").inner_loc(child).str(")"),
            LocKind::CallSite { callee, caller } => {
                // A name and its position are one frame of the stack, and each frame has a line.
                let is_one_frame = matches!(
                    (callee.kind(), caller.kind()),
                    (
                        LocKind::Name { .. },
                        LocKind::File { .. } | LocKind::Offset(_)
                    )
                );
                self.spelled("callsite(", "")
                    .inner_loc(callee)
                    .spelled("", if is_one_frame { "" } else { "\n" });
                self.str(" at ").inner_loc(caller).spelled(")", "")
            }
            LocKind::Fused {
                locations,
                metadata,
            } => {
                self.spelled("fused", "");
                if let Some(metadata) = metadata {
                    self.str("<").attr(metadata).str(">");
                }
                self.str("[")
                    .list(locations, |w, &loc| w.inner_loc(loc))
                    .str("]")
            }
        }
    }
}
