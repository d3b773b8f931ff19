//! Checks of symbols and symbol tables.

use crate::{Attr, Op, OpRef, Result, SymbolTables, Traits, ensure};

pub(super) fn check_symbol(op: OpRef) -> Result {
    if op.symbol_name().is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.attr("sym_visibility") {
        let is_string = visibility.as_bytes().is_some();
        ensure!(
            op,
            is_string,
            "requires visibility attribute 'sym_visibility' to be a string attribute, but got {visibility}"
        );
        ensure!(
            op,
            matches!(
                Attr::as_str(visibility),
                Some("public" | "private" | "nested")
            ),
            "visibility expected to be one of [\"public\", \"private\", \"nested\"], but got {visibility}"
        );
    }
    let in_table = op
        .parent()
        .is_none_or(|parent| parent.has(Traits::SYMBOL_TABLE.with(Traits::UNREGISTERED)));
    ensure!(
        op,
        in_table,
        "symbol's parent must have the SymbolTable trait"
    );
    Ok(())
}

pub(super) fn check_table(table: OpRef, users: &[Op]) -> Result {
    ensure!(
        table,
        table.entry(0).is_some(),
        "Operations with a 'SymbolTable' must have exactly one block"
    );
    let mut tables = SymbolTables::default();
    let symbols = tables.of(table);
    for op in table.children() {
        let Some(name) = op.symbol_name() else {
            continue;
        };
        if let Some(first) = symbols.get(name).filter(|&first| first != op.id) {
            let name = String::from_utf8_lossy(name.as_bytes().unwrap_or_default());
            let error = op.plain_error(format!("redefinition of symbol named '{name}'"));
            return Err(error.note(
                table.ir.op(first).loc(),
                "see existing symbol definition here",
            ));
        }
    }
    users
        .iter()
        .map(|&user| table.ir.op(user))
        .try_for_each(|user| {
            tables.known_user = Some((user.id, table.id));
            user.kind()
                .symbol_check
                .map_or(Ok(()), |check| check(user, &mut tables))
        })
}
