//! Finding symbols by name, and the references to them.

use rustc_hash::FxHashMap;

use crate::{Attr, AttrKind, Ir, Op, OpRef, Part, Traits, Walk};

/// The symbols directly in one op, by their names, which are string attributes. It is a snapshot.
#[derive(Default)]
pub struct SymbolTable(FxHashMap<Attr, Op>);

impl SymbolTable {
    /// The symbols that `table` holds now. Of two with one name, the first counts.
    pub fn new(table: OpRef) -> Self {
        let mut symbols = Self::default();
        for op in table.children() {
            if let Some(name) = op.symbol_name() {
                symbols.0.entry(name).or_insert(op.id);
            }
        }
        symbols
    }

    /// The symbol called `name`.
    pub fn get(&self, name: Attr) -> Option<Op> {
        self.0.get(&name).copied()
    }

    /// Notes a new symbol. The IR does not change.
    pub fn insert(&mut self, name: Attr, op: Op) {
        self.0.insert(name, op);
    }

    /// Forgets a symbol. The IR does not change.
    pub fn remove(&mut self, name: Attr) {
        self.0.remove(&name);
    }
}

/// Symbol tables, each built when it is first asked.
#[derive(Default)]
pub struct SymbolTables {
    tables: FxHashMap<Op, SymbolTable>,
    /// An op and the nearest symbol table around it, which spares [`Self::lookup`] the search.
    pub(crate) known_user: Option<(Op, Op)>,
}

impl SymbolTables {
    /// The symbols of `table`.
    pub fn of(&mut self, table: OpRef) -> &mut SymbolTable {
        self.tables
            .entry(table.id)
            .or_insert_with(|| SymbolTable::new(table))
    }

    /// Resolves `reference`, a symbol reference or a plain name, in the symbol table `table`.
    pub fn lookup_in<'a>(&mut self, table: OpRef<'a>, reference: Attr) -> Option<OpRef<'a>> {
        let plain = [reference];
        reference
            .as_symbol_path()
            .unwrap_or(&plain)
            .iter()
            .try_fold(table, |table, &name| {
                table
                    .has(Traits::SYMBOL_TABLE)
                    .then(|| self.of(table).get(name))?
                    .map(|op| table.ir.op(op))
            })
    }

    /// Resolves `reference` in the nearest symbol table around `user`.
    pub fn lookup<'a>(&mut self, user: OpRef<'a>, reference: Attr) -> Option<OpRef<'a>> {
        let known = self
            .known_user
            .filter(|known| known.0 == user.id)
            .map(|(_, table)| user.ir.op(table));
        let search = || user.enclosing(Traits::SYMBOL_TABLE);
        debug_assert!(known.is_none_or(|known| search().is_some_and(|found| found.id == known.id)));
        self.lookup_in(known.or_else(search)?, reference)
    }
}

fn visit_references(attr: Attr, visit: &mut dyn FnMut(Attr)) {
    match *attr.kind() {
        AttrKind::SymbolRef(_) => visit(attr),
        kind => kind.parts(&mut |part| {
            if let Part::Attr(inner) = part {
                visit_references(inner, visit);
            }
        }),
    }
}

fn map_references(attr: Attr, map: &mut impl FnMut(Attr) -> Attr) -> Attr {
    match *attr.kind() {
        AttrKind::SymbolRef(_) => map(attr),
        AttrKind::Array(items) => Attr::array(&Vec::from_iter(
            items.iter().map(|&item| map_references(item, map)),
        )),
        AttrKind::Dictionary(entries) => Attr::dictionary(&Vec::from_iter(
            entries
                .iter()
                .map(|&(name, value)| (name, map_references(value, map))),
        )),
        _ => attr,
    }
}

impl<'a> OpRef<'a> {
    /// Whether a symbol may be referred to from outside the IR.
    pub fn is_public(self) -> bool {
        self.attr("sym_visibility")
            .and_then(Attr::as_str)
            .is_none_or(|visibility| visibility == "public")
    }

    /// Whether a symbol may be referred to only from within its symbol table.
    pub fn is_private(self) -> bool {
        self.attr("sym_visibility").and_then(Attr::as_str) == Some("private")
    }

    /// Visits each symbol reference in this op's own attributes.
    pub fn symbol_references(self, mut visit: impl FnMut(Attr)) {
        for attr in self
            .props()
            .iter()
            .copied()
            .flatten()
            .chain(self.dictionary())
        {
            visit_references(attr, &mut visit);
        }
    }

    /// Visits each symbol reference in the ops within this one, but not within nested symbol tables.
    pub fn symbol_uses(self, mut visit: impl FnMut(OpRef<'a>, Attr)) {
        self.walk_within(&mut |op| {
            op.symbol_references(|reference| visit(op, reference));
            if op.has(Traits::SYMBOL_TABLE) {
                Walk::Skip
            } else {
                Walk::Descend
            }
        });
    }
}

impl Ir {
    /// Renames the first name of the references that [`OpRef::symbol_uses`] finds in `scope`, in one walk.
    pub fn rename_symbol_uses(&mut self, scope: Op, new_name: impl Fn(Attr) -> Option<Attr>) {
        let mut rename = |reference: Attr| {
            let mut path = reference.as_symbol_path().unwrap_or_default().to_vec();
            path[0] = new_name(path[0]).unwrap_or(path[0]);
            Attr::new(AttrKind::SymbolRef(&path))
        };
        let mut users = Vec::new();
        self.op(scope).symbol_uses(|op, reference| {
            users.extend((rename(reference) != reference).then_some(op.id))
        });
        users.dedup();
        for op in users {
            for (name, value) in self.op(op).attrs() {
                self.set_attr(op, name, map_references(value, &mut rename));
            }
        }
    }
}
