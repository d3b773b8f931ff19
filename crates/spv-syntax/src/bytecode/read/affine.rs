//! The encodings of affine maps and integer sets, which the main branch has.

use spv_ir::limits::MAX_NESTING;
use spv_ir::{AffineExpr, AffineMap, AffineOp, Attr, IntegerSet, Result};

use super::Cursor;

/// The inputs of a map take no room in the file, though they do in its text.
const MAX_INPUTS: u64 = 1 << 16;

const OPS: [AffineOp; 5] = [
    AffineOp::Add,
    AffineOp::Mul,
    AffineOp::Mod,
    AffineOp::FloorDiv,
    AffineOp::CeilDiv,
];

fn input_count(data: &Cursor, count: u64) -> Result<usize> {
    data.require(
        count <= MAX_INPUTS,
        format_args!("a map has more than {MAX_INPUTS} inputs"),
    )?;
    Ok(count as usize)
}

fn position(data: &mut Cursor, count: usize) -> Result<usize> {
    let position = data.number()?;
    data.require(
        position < count as u64,
        format_args!("a map has no input number {position}"),
    )?;
    Ok(position as usize)
}

fn expression(data: &mut Cursor, map: &AffineMap, depth: usize) -> Result<AffineExpr> {
    data.require(
        depth < MAX_NESTING,
        format_args!("input nests deeper than the limit of {MAX_NESTING} levels"),
    )?;
    let op = match data.number()? {
        0 => return position(data, map.dims).map(AffineExpr::dim),
        1 => return position(data, map.symbols).map(AffineExpr::symbol),
        2 => return data.signed().map(AffineExpr::constant),
        code => *data.pick(&OPS, code - 3, "affine operator")?,
    };
    let left = expression(data, map, depth + 1)?;
    let right = expression(data, map, depth + 1)?;
    let is_affine =
        op == AffineOp::Add || right.is_symbolic() || op == AffineOp::Mul && left.is_symbolic();
    data.require(is_affine, "non-affine expression")?;
    Ok(left.combine(op, right))
}

/// Reads the symbols and the results of a map that has `dims` dimensions.
fn general_map(data: &mut Cursor, dims: usize) -> Result<AffineMap> {
    let symbols = data.number()?;
    let mut map = AffineMap {
        dims,
        symbols: input_count(data, symbols)?,
        results: Vec::new(),
    };
    map.results = data.list(|data| expression(data, &map, 0))?;
    Ok(map)
}

pub fn map(data: &mut Cursor) -> Result<Attr> {
    const IDENTITY: u64 = 0;
    const PERMUTATION: u64 = 1;
    const PROJECTION: u64 = 2;
    let header = data.number()?;
    let dims = input_count(data, header >> 2)?;
    let count = match header & 3 {
        IDENTITY => return Ok(AffineMap::identity(dims).attr()),
        PERMUTATION => dims,
        PROJECTION => data.count()?,
        _ => return general_map(data, dims).map(AffineMap::attr),
    };
    let results = (0..count).map(|_| position(data, dims).map(AffineExpr::dim));
    Ok(AffineMap {
        dims,
        symbols: 0,
        results: results.collect::<Result<_>>()?,
    }
    .attr())
}

pub fn set(data: &mut Cursor) -> Result<Attr> {
    let dims = data.number()?;
    let dims = input_count(data, dims)?;
    let sides = general_map(data, dims)?;
    data.require(
        !sides.results.is_empty(),
        "an integer set has no constraint",
    )?;
    let flags = data.bytes(sides.results.len() as u64)?;
    let is_equality = flags.iter().map(|&flag| flag != 0).collect();
    Ok(Attr::of(IntegerSet { sides, is_equality }))
}
