//! The `#map` and `#loc` names that stand for attributes in printed IR.

#[derive(Default)]
pub struct Aliases;
