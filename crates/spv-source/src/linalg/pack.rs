//! `linalg.pack` and `linalg.unpack`, which cut dimensions into tiles and join them again.

use spv_ir::constraint::{DENSE_I64_ARRAY_ATTR, prop};
use spv_ir::verify::compatible_shapes;
use spv_ir::{Attr, DYNAMIC, OpRef, Prop, Result, Type, ensure_plain};
use spv_syntax::{OpState, Parser, Printer, Token};

use super::{Pack, TilingOp};
use crate::mixed::{self, Mixed, MixedList, dynamic_count};
use crate::tensor::{RANKED, shape};

pub(super) const OUTER_ORDER: Prop = prop("outer_dims_perm", DENSE_I64_ARRAY_ATTR).optional();
pub(super) const TILED: Prop = prop("inner_dims_pos", DENSE_I64_ARRAY_ATTR);
pub(super) const TILES: Prop = prop("static_inner_tiles", DENSE_I64_ARRAY_ATTR);

/// How the dimensions of a packed tensor, the outer ones and then those within a tile, map to the plain tensor's.
pub struct Tiling {
    /// For each outer dimension, the plain one that it steps along.
    pub outer: Vec<usize>,
    /// The same for each dimension of a tile.
    pub tiled: Vec<usize>,
    /// The sizes of a tile.
    pub tiles: MixedList,
}

/// The plain type of `op`, and the packed one.
fn types(op: OpRef) -> (Type, Type) {
    let source = TilingOp::new(op).from();
    let dest = TilingOp::new(op).to();
    if op.is(Pack) {
        (source, dest)
    } else {
        (dest, source)
    }
}

impl Tiling {
    /// That of a `linalg.pack` or a `linalg.unpack`.
    pub fn of(op: OpRef) -> Self {
        let list = |name| {
            Vec::from_iter(
                op.attr(name)
                    .into_iter()
                    .flat_map(Attr::ints)
                    .map(|at| at as usize),
            )
        };
        let mut outer = list(OUTER_ORDER.name);
        if outer.is_empty() {
            outer.extend(0..shape(types(op).0).len());
        }
        Self {
            outer,
            tiled: list(TILED.name),
            tiles: Mixed::list(op.required(TILES.name), TilingOp::new(op).inner_tiles()),
        }
    }

    /// Which dimension of a tile lies along this plain one, if any does.
    pub fn tile_along(&self, dimension: usize) -> Option<usize> {
        self.tiled.iter().position(|&tiled| tiled == dimension)
    }
}

pub(super) fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let mut padding = spv_ir::Values::new();
    if state.kind == Pack && p.eat_keyword("padding_value") {
        p.expect(Token::LeftParen)?;
        p.typed_operands(&mut padding)?;
        p.expect(Token::RightParen)?;
    }
    for list in [OUTER_ORDER, TILED] {
        if list.required || p.at_keyword(list.name) {
            p.expect_keyword(list.name)?;
            p.expect(Token::Equal)?;
            let numbers = p.list(Token::LeftSquare, |p| p.integer::<i64>())?;
            state.set_attr(list.name, Attr::dense_array(Type::I64, numbers));
        }
    }
    p.expect_keyword("inner_tiles")?;
    p.expect(Token::Equal)?;
    let tiles = mixed::parse(p, state, TILES.name)?;
    p.expect_keyword("into")?;
    let dest = p.operand()?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let from = p.constrained_type(&RANKED)?;
    p.expect(Token::Arrow)?;
    let to = p.constrained_type(&RANKED)?;
    state.results.push(to);
    if state.kind == Pack {
        state.set_segments([1, 1, padding.len(), tiles.len()]);
    }
    state
        .operands
        .extend([p.resolve(source, from)?, p.resolve(dest, to)?]);
    state.operands.extend(padding);
    p.resolve_all(&tiles, Type::INDEX, &mut state.operands)
}

pub(super) fn print(p: &mut Printer, op: OpRef) {
    p.str(" ").value(TilingOp::new(op).source());
    if let Some(padding) = TilingOp::new(op).padding_value() {
        p.str(" padding_value(")
            .value(padding)
            .str(" : ")
            .ty(op.ir.ty(padding))
            .str(")");
    }
    for list in [OUTER_ORDER, TILED] {
        if let Some(numbers) = op
            .attr(list.name)
            .filter(|numbers| list.required || numbers.ints().len() > 0)
        {
            p.str(" ")
                .str(list.name)
                .str(" = [")
                .list(numbers.ints(), Printer::int)
                .str("]");
        }
    }
    mixed::print(
        p.str(" inner_tiles = "),
        op,
        TILES.name,
        TilingOp::new(op).inner_tiles(),
    );
    p.str(" into ")
        .value(TilingOp::new(op).dest())
        .op_attrs(op, &[OUTER_ORDER.name, TILED.name, TILES.name]);
    p.str(" : ")
        .ty(TilingOp::new(op).from())
        .str(" -> ")
        .ty(TilingOp::new(op).to());
}

pub(super) fn verify(op: OpRef) -> Result {
    let (plain, packed) = types(op);
    let rank = shape(plain).len();
    ensure_plain!(
        op,
        op.result_type(0) == TilingOp::new(op).to(),
        "result type must be that of dest"
    );
    ensure_plain!(
        op,
        dynamic_count(op.required(TILES.name)) == TilingOp::new(op).inner_tiles().len(),
        "expected an operand for each dynamic tile size"
    );
    let tiling = Tiling::of(op);
    let tiles = Vec::from_iter(
        tiling
            .tiles
            .iter()
            .map(|tile| tile.folded(op.ir, |_| true).number()),
    );
    ensure_plain!(
        op,
        tiles.iter().all(|&tile| tile > 0 || tile == DYNAMIC),
        "invalid zero tile factor"
    );
    for (name, list) in [
        (TILED.name, &tiling.tiled),
        (OUTER_ORDER.name, &tiling.outer),
    ] {
        let is_valid =
            |(at, dimension): (usize, &usize)| *dimension < rank && !list[..at].contains(dimension);
        ensure_plain!(
            op,
            list.iter().enumerate().all(is_valid),
            "invalid {name} vector"
        );
    }
    ensure_plain!(
        op,
        tiling.outer.len() == rank,
        "outer_dims_perm must be a permutation or empty"
    );
    ensure_plain!(
        op,
        tiles.len() == tiling.tiled.len(),
        "tiling factors must equal the number of dimensions to tile"
    );
    let found = shape(packed).len();
    let needed = rank + tiles.len();
    ensure_plain!(
        op,
        found == needed,
        "packed rank != (unpacked rank + num tiling factors), got {found} != {needed}"
    );
    let (outer_sizes, tile_sizes) = shape(packed).split_at(rank);
    ensure_plain!(
        op,
        tiling
            .tiles
            .iter()
            .map(|tile| tile.number())
            .eq(tile_sizes.iter().copied()),
        "mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type"
    );

    let mut expected = Vec::new();
    let mut has_partial_tiles = false;
    for (&dimension, &count) in tiling.outer.iter().zip(outer_sizes) {
        let size = shape(plain)[dimension];
        let tile = tiling.tile_along(dimension).map_or(1, |at| tiles[at]);
        let divisor = if tile == DYNAMIC { count } else { tile };
        has_partial_tiles |= size != DYNAMIC && divisor > 0 && size % divisor != 0;
        expected.push(if size == DYNAMIC || tile == DYNAMIC {
            DYNAMIC
        } else {
            (size as u64).div_ceil(tile as u64) as i64
        });
    }
    let expected = Type::tensor(&[&expected, tile_sizes].concat(), plain.element_or_self());
    ensure_plain!(
        op,
        compatible_shapes(expected, packed) && plain.element() == packed.element(),
        "expected '{expected}' for the packed domain value, got '{packed}'"
    );
    if !op.is(Pack) {
        return Ok(());
    }
    let element = plain.element_or_self();
    if let Some(padding) = TilingOp::new(op).padding_value() {
        let ty = op.ir.ty(padding);
        ensure_plain!(
            op,
            ty == element,
            "expected padding_value has '{element}' but got: '{ty}'"
        );
        return Ok(());
    }
    ensure_plain!(
        op,
        !has_partial_tiles,
        "invalid tile factor or output size provided. Only full tiles are supported when padding_value is not set"
    );
    Ok(())
}
