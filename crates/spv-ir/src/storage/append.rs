//! Taking over all of a scratch IR. Adding a number to each id is quicker than copying op by op.

use super::{Ir, PackedOwner, UseLink, ValueData};
use crate::id::Operand;
use crate::{Block, Id, Op, Owner, Region, Value};

/// How long each table was before another IR's was put after it.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    pub ops: u32,
    pub values: u32,
    pub operands: u32,
    pub props: u32,
    pub extras: u32,
    pub blocks: u32,
    pub regions: u32,
}

macro_rules! shifts {
    ($($method:ident: $id:ident by $table:ident,)*) => {
        impl Shift {$(
            #[inline(always)]
            pub fn $method(self, id: $id) -> $id {
                $id::new(id.index() + self.$table as usize)
            }
        )*}
    };
}
shifts! {
    op: Op by ops,
    value: Value by values,
    operand: Operand by operands,
    block: Block by blocks,
    region: Region by regions,
}

impl Ir {
    /// Moves `ops` of `scratch`, which must be a [scratch](Self::scratch) of this IR, to the insertion point. All else
    /// in it is kept too, out of reach, so [`Self::import`] is better if that is much.
    pub fn append(&mut self, scratch: Ir, ops: &[Op]) {
        assert_eq!(
            self.identity(),
            scratch.identity(),
            "signatures have other numbers in an unrelated IR"
        );
        let shift = Shift {
            ops: self.ops.len() as u32,
            values: self.values.len() as u32,
            operands: self.operands.len() as u32,
            props: self.props.len() as u32,
            extras: self.extras.len() as u32,
            blocks: self.blocks.len() as u32,
            regions: self.regions.len() as u32,
        };
        let op = |id: Option<Op>| id.map(|id| shift.op(id));
        let block = |id: Option<Block>| id.map(|id| shift.block(id));
        let operand = |id: Option<Operand>| id.map(|id| shift.operand(id));
        let mut branches = Vec::new();
        self.ops
            .extend(scratch.ops.into_iter().enumerate().map(|(index, data)| {
                branches.extend(
                    (data.has_extra() && !data.is_erased()).then(|| shift.op(Op::new(index))),
                );
                data.shifted(shift)
            }));
        self.values.extend(scratch.values.into_iter().map(
            |ValueData {
                 ty,
                 owner,
                 first_use,
             }| {
                let owner = match owner.unpack() {
                    Owner::Op(op) => PackedOwner::op(shift.op(op)),
                    Owner::Block(block) => PackedOwner::block(shift.block(block)),
                };
                ValueData {
                    ty,
                    owner,
                    first_use: operand(first_use),
                }
            },
        ));
        self.operands
            .extend(scratch.operands.into_iter().map(|value| shift.value(value)));
        let link = |UseLink { user, prev, next }| UseLink {
            user: shift.op(user),
            prev: operand(prev),
            next: operand(next),
        };
        self.links.extend(scratch.links.into_iter().map(link));
        self.props.extend(scratch.props);
        self.extras
            .extend(scratch.extras.into_iter().map(|extra| extra.shifted(shift)));
        self.blocks
            .extend(scratch.blocks.into_iter().map(|mut data| {
                (data.parent, data.incoming) = (
                    data.parent.map(|parent| shift.region(parent)),
                    Default::default(),
                );
                (data.prev, data.next, data.first, data.last) = (
                    block(data.prev),
                    block(data.next),
                    op(data.first),
                    op(data.last),
                );
                data.args
                    .iter_mut()
                    .for_each(|arg| *arg = shift.value(*arg));
                data
            }));
        self.regions
            .extend(scratch.regions.into_iter().map(|data| super::RegionData {
                parent: op(data.parent),
                first: block(data.first),
                last: block(data.last),
                ..Default::default()
            }));
        branches
            .into_iter()
            .for_each(|branch| self.count_edges(branch, 1));
        ops.iter()
            .for_each(|&moved| self.move_op(shift.op(moved), self.position));
    }
}
