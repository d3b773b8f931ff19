//! The types of slices and reshapes, and the checks that rest on them.

use spv_ir::{
    Attr, DYNAMIC, Ir, OpKind, OpRef, Result, StridedLayout, Type, Value, ensure, ensure_plain,
    strides_and_offset,
};

use super::ExpandOp;
use super::ReinterpretCast;
use crate::family::Family;
use crate::mixed::{Mixed, MixedList, dynamic_count};

/// The attribute and the group of operands of each list of a slice.
pub(crate) const SLICE_LISTS: [(&str, &str); 3] = [
    ("static_offsets", "offsets"),
    ("static_sizes", "sizes"),
    ("static_strides", "strides"),
];

/// The product of two numbers that may be [`DYNAMIC`].
pub(crate) fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC {
        DYNAMIC
    } else {
        a.checked_add(b).unwrap_or(DYNAMIC)
    }
}

fn shape(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// A memref with the elements and the memory space of `source`.
pub(crate) fn view_of(source: Type, shape: &[i64], layout: Option<StridedLayout>) -> Type {
    Type::memref(
        shape,
        source.element_or_self(),
        layout.map(Attr::of),
        source.memory_space(),
    )
}

pub(crate) fn has_identity_layout(ty: Type) -> bool {
    ty.layout().is_none_or(|layout| {
        layout
            .get()
            .is_some_and(|it: &StridedLayout| it.offset == 0 && it.strides == [1])
    })
}

/// The lists of a `memref.subview` or a `memref.reinterpret_cast`.
#[derive(Clone, PartialEq)]
pub struct Slice {
    /// Where it starts in each dimension. A reinterpretation has one offset, in elements.
    pub offsets: MixedList,
    /// How many elements it has in each dimension.
    pub sizes: MixedList,
    /// How far it steps in each dimension.
    pub strides: MixedList,
}

impl Slice {
    /// The lists of a verified op.
    pub fn of(op: OpRef) -> Self {
        let [offsets, sizes, strides] =
            SLICE_LISTS.map(|(numbers, group)| Mixed::list(op.required(numbers), op.group(group)));
        Self {
            offsets,
            sizes,
            strides,
        }
    }

    /// Builds an op of `kind` that takes this slice of `source`.
    pub fn create(&self, ir: &mut Ir, kind: OpKind, source: Value, ty: Type) -> Value {
        let [offsets, sizes, strides] =
            [&self.offsets, &self.sizes, &self.strides].map(|list| Mixed::split(list));
        let attrs = [
            ("static_offsets", offsets.0),
            ("static_sizes", sizes.0),
            ("static_strides", strides.0),
        ];
        let op = ir.create_grouped(
            kind,
            &[&[source], &offsets.1, &sizes.1, &strides.1],
            &[ty],
            &attrs,
        );
        ir.op(op).result(0)
    }

    /// The type of this subview of `source`, with only the dimensions that `keeps` accepts.
    pub fn subview_type(&self, source: Type, keeps: impl Fn(usize) -> bool) -> Option<Type> {
        let (steps, start) = strides_and_offset(source)?;
        let offset = self
            .offsets
            .iter()
            .zip(&steps)
            .fold(start, |sum, (at, &step)| {
                plus(sum, times(at.number(), step))
            });
        let kept = (0..steps.len()).filter(|&dimension| keeps(dimension));
        let (sizes, strides): (Vec<_>, _) = kept
            .map(|at| {
                (
                    self.sizes[at].number(),
                    times(self.strides[at].number(), steps[at]),
                )
            })
            .unzip();
        Some(view_of(
            source,
            &sizes,
            Some(StridedLayout { strides, offset }),
        ))
    }

    /// The type of this reinterpretation of `source`.
    pub(crate) fn reinterpreted_type(&self, source: Type) -> Type {
        let numbers = |list: &[Mixed]| Vec::from_iter(list.iter().map(|entry| entry.number()));
        let layout = StridedLayout {
            strides: numbers(&self.strides),
            offset: self.offsets[0].number(),
        };
        view_of(source, &numbers(&self.sizes), Some(layout))
    }

    /// For each dimension of the source of `subview`, whether the result keeps it.
    pub fn kept_dimensions(&self, subview: OpRef) -> Option<Vec<bool>> {
        let dimensions = |ty| {
            Some(Vec::from_iter(
                shape(ty).iter().copied().zip(strides_and_offset(ty)?.0),
            ))
        };
        let whole = self.subview_type(subview.source_type(), |_| true)?;
        match_dimensions(
            &dimensions(whole)?,
            &dimensions(subview.result_type(0))?,
            |&(size, _)| size == 1,
        )
    }

    /// Why this subview leaves a source of this shape, if it surely does.
    pub(crate) fn bounds_problem(&self, shape: &[i64]) -> Option<String> {
        shape
            .iter()
            .enumerate()
            .filter(|(_, size)| **size != DYNAMIC)
            .find_map(|(at, &limit)| {
                let [offset, size, stride] =
                    [&self.offsets, &self.sizes, &self.strides].map(|list| list[at].number());
                if offset >= limit {
                    return Some(format!("offset {at} is out-of-bounds: {offset} >= {limit}"));
                }
                let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
                (![offset, size, stride].contains(&DYNAMIC) && last >= limit.into()).then(|| {
                    format!("slice along dimension {at} runs out-of-bounds: {last} >= {limit}")
                })
            })
    }
}

/// Which of `all` make up `kept`, when only unit dimensions may be left out.
pub(crate) fn match_dimensions<T: PartialEq>(
    all: &[T],
    kept: &[T],
    is_unit: impl Fn(&T) -> bool,
) -> Option<Vec<bool>> {
    let mut kept = kept.iter().peekable();
    let keeps = |dimension| {
        kept.next_if_eq(&dimension)
            .map(|_| true)
            .or_else(|| is_unit(dimension).then_some(false))
    };
    let mask = all.iter().map(keeps).collect();
    if kept.next().is_none() { mask } else { None }
}

pub(crate) fn verify_slice_lists(op: OpRef) -> Result {
    for (numbers, group) in SLICE_LISTS {
        let given = op.group(group).len();
        let needed = dynamic_count(op.required(numbers));
        ensure_plain!(
            op,
            given == needed,
            "expected the number of '{group}' to match the number of dynamic entries in '{numbers}' \
             ({given} vs {needed})"
        );
    }
    let lists = SLICE_LISTS.map(|(numbers, group)| (group, op.required(numbers).ints()));
    let rank = shape(if op.is(ReinterpretCast) {
        op.result_type(0)
    } else {
        op.source_type()
    })
    .len();
    let needed = [if op.is(ReinterpretCast) { 1 } else { rank }, rank, rank];
    let has_single_offset = lists[0].1.len() == 1 && needed[0] == 1;
    for pair in lists.windows(2).skip(has_single_offset.into()) {
        let [(first, a), (second, b)] = [0, 1].map(|at| (pair[at].0, pair[at].1.len()));
        ensure_plain!(
            op,
            a == b,
            "expected mixed {first} rank to match mixed {second} rank ({a} vs {b}) \
             so the rank of the result type is well-formed."
        );
    }
    for ((name, list), needed) in lists.iter().zip(needed) {
        ensure_plain!(
            op,
            list.len() == needed,
            "expected {needed} {} values, got {}",
            name.trim_end_matches('s'),
            list.len()
        );
    }
    for (name, list) in &lists[..2] {
        if let Some(negative) = list.clone().find(|&number| number < 0 && number != DYNAMIC) {
            return Err(op.plain_error(format!(
                "expected {name} to be non-negative, but got {negative}"
            )));
        }
    }
    Ok(())
}

/// Checks that a view has the elements and the memory space of its source, which messages call `noun`.
pub(super) fn verify_same_memory(op: OpRef, noun: &str) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    let what = if source.memory_space() != result.memory_space() {
        "memory spaces"
    } else if source.element() != result.element() {
        "element types"
    } else {
        return Ok(());
    };
    Err(op.plain_error(format!(
        "different {what} specified for {noun} '{source}' and result memref type '{result}'"
    )))
}

pub(crate) fn verify_reinterpret_cast(op: OpRef) -> Result {
    let result = op.result_type(0);
    let slice = Slice::of(op);
    verify_same_memory(op, "source type")?;
    let (strides, offset) = strides_and_offset(result).unwrap_or_default();
    for (what, found, given) in [
        ("size", shape(result), &slice.sizes),
        ("offset", &[offset], &slice.offsets),
        ("stride", &strides, &slice.strides),
    ] {
        for (dimension, (&found, given)) in found.iter().zip(given).enumerate() {
            if found != DYNAMIC && found != given.number() {
                let given = if let Mixed::Static(number) = given {
                    number.to_string()
                } else {
                    "dynamic".into()
                };
                let place = if what == "offset" {
                    String::new()
                } else {
                    format!(" in dim = {dimension}")
                };
                return Err(op.plain_error(format!(
                    "expected result type with {what} = {given} instead of {found}{place}"
                )));
            }
        }
    }
    Ok(())
}

pub(crate) fn verify_subview(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    let slice = Slice::of(op);
    ensure_plain!(
        op,
        source.memory_space() == result.memory_space(),
        "different memory spaces specified for base memref type '{source}' and subview memref type '{result}'"
    );
    let Some(whole) = slice.subview_type(source, |_| true) else {
        return Err(op.plain_error(format!("base type '{source}' is not strided")));
    };
    let mismatch = |what| {
        format!(
            "expected result type to be '{whole}' or a rank-reduced version. \
             (mismatch of result {what}), but got '{result}'"
        )
    };
    ensure_plain!(
        op,
        result.rank() <= whole.rank(),
        "expected result rank to be smaller or equal to the source rank, but got '{result}'"
    );
    ensure_plain!(
        op,
        match_dimensions(shape(whole), shape(result), |&size| size == 1).is_some(),
        "{}",
        mismatch("sizes")
    );
    let element = source.element_or_self();
    ensure_plain!(
        op,
        result.element() == Some(element),
        "expected result element type to be '{element}', but got '{result}'"
    );
    let offset = |ty| strides_and_offset(ty).map(|(_, offset)| offset);
    ensure_plain!(
        op,
        offset(whole) == offset(result) && slice.kept_dimensions(op).is_some(),
        "{}",
        mismatch("layout")
    );
    slice
        .bounds_problem(shape(source))
        .map_or(Ok(()), |problem| Err(op.plain_error(problem)))
}

/// For each dimension of a reshape's collapsed type, the dimensions of the expanded type that make it up.
pub fn reassociation(op: OpRef) -> Vec<Vec<usize>> {
    let items = |list: Attr| list.as_array().unwrap_or_default().iter().copied();
    let group = |group| {
        items(group)
            .filter_map(Attr::as_u64)
            .map(|dimension| dimension as usize)
            .collect()
    };
    // By name, since the reshapes of tensors have the same property.
    items(op.required("reassociation")).map(group).collect()
}

fn verify_groups(op: OpRef, collapsed: &[i64], expanded: &[i64], groups: &[Vec<usize>]) -> Result {
    let found = groups.len();
    let rank = collapsed.len();
    ensure!(
        op,
        found == rank,
        "invalid number of reassociation groups: found {found}, expected {rank}"
    );
    let mut next = 0;
    for (at, (group, &size)) in groups.iter().zip(collapsed).enumerate() {
        for &dimension in group {
            ensure!(
                op,
                dimension == next,
                "reassociation indices must be contiguous"
            );
            ensure!(
                op,
                dimension < expanded.len(),
                "reassociation index {dimension} is out of bounds"
            );
            next += 1;
        }
        let sizes = &expanded[next - group.len()..next];
        ensure!(
            op,
            sizes.contains(&DYNAMIC) == (size == DYNAMIC),
            "collapsed dim ({at}) must be dynamic if and only if reassociation group is dynamic"
        );
        let product = sizes.iter().copied().fold(1, i64::saturating_mul);
        ensure!(
            op,
            size == DYNAMIC || size == product,
            "collapsed dim size ({size}) must equal reassociation group size ({product})"
        );
    }
    if collapsed.is_empty() {
        ensure!(
            op,
            expanded.iter().all(|&size| size == 1),
            "rank 0 memrefs can only be extended/collapsed with/from ones"
        );
    } else {
        let rank = expanded.len();
        ensure!(
            op,
            next == rank,
            "expanded rank ({rank}) inconsistent with number of reassociation indices ({next})"
        );
    }
    Ok(())
}

fn expanded_layout(source: Type, sizes: &[i64], groups: &[Vec<usize>]) -> Option<StridedLayout> {
    let (steps, offset) = strides_and_offset(source)?;
    let mut strides = vec![1; sizes.len()];
    for (group, mut stride) in groups.iter().zip(steps) {
        for &dimension in group.iter().rev() {
            strides[dimension] = stride;
            stride = times(stride, sizes[dimension]);
        }
    }
    Some(StridedLayout { strides, offset })
}

/// `None` if a group surely has gaps.
fn collapsed_layout(source: Type, groups: &[Vec<usize>]) -> Option<StridedLayout> {
    let (steps, offset) = strides_and_offset(source)?;
    let sizes = shape(source);
    let stride_of = |group: &Vec<usize>| {
        let innermost = group
            .iter()
            .copied()
            .rfind(|&dimension| sizes[dimension] != 1)
            .or(group.first().copied())?;
        // A dynamic size may turn out to be 1, and then a dimension further out sets the stride.
        let stride = if sizes[innermost] == DYNAMIC && innermost != group[0] {
            DYNAMIC
        } else {
            steps[innermost]
        };
        let mut expected = stride;
        let is_gapless = group[1..].iter().rev().all(|&inner| {
            expected = times(expected, sizes[inner]);
            sizes[inner - 1] == 1
                || [expected, DYNAMIC].contains(&steps[inner - 1])
                || expected == DYNAMIC
        });
        is_gapless.then_some(stride)
    };
    Some(StridedLayout {
        strides: groups.iter().map(stride_of).collect::<Option<_>>()?,
        offset,
    })
}

/// The type of `source` expanded to `sizes`.
pub(crate) fn expanded_type(source: Type, sizes: &[i64], groups: &[Vec<usize>]) -> Option<Type> {
    let layout = if has_identity_layout(source) {
        None
    } else {
        Some(expanded_layout(source, sizes, groups)?)
    };
    Some(view_of(source, sizes, layout))
}

/// The type of `source` collapsed, unless a group surely has gaps.
pub(crate) fn collapsed_type(source: Type, groups: &[Vec<usize>]) -> Option<Type> {
    let size = |group: &Vec<usize>| {
        let sizes = group.iter().map(|&at| shape(source)[at]);
        if sizes.clone().any(|size| size == DYNAMIC) {
            DYNAMIC
        } else {
            sizes.fold(1, times)
        }
    };
    let layout = if has_identity_layout(source) {
        None
    } else {
        Some(collapsed_layout(source, groups)?)
    };
    Some(view_of(
        source,
        &Vec::from_iter(groups.iter().map(size)),
        layout,
    ))
}

pub(crate) fn verify_expand(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    let groups = reassociation(op);
    let from = shape(source).len();
    let to = shape(result).len();
    ensure!(
        op,
        from <= to,
        "has source rank {from} and result rank {to}. This is not an expansion ({from} > {to})."
    );
    verify_groups(op, shape(source), shape(result), &groups)?;
    let expected = expanded_type(source, shape(result), &groups)
        .ok_or_else(|| op.error("invalid source layout map"))?;
    ensure!(
        op,
        expected == result,
        "expected expanded type to be '{expected}' but found '{result}'"
    );

    let sizes = ExpandOp::new(op).static_sizes();
    let found = sizes.ints().len();
    ensure!(
        op,
        found == to,
        "expected number of static shape bounds to be equal to the output rank ({to}) but found {found} inputs instead"
    );
    let needed = dynamic_count(sizes);
    let given = op.operands().len() - 1;
    ensure!(
        op,
        needed == given,
        "mismatch in dynamic dims in output_shape and static_output_shape: \
         static_output_shape has {needed} dynamic dims while output_shape has {given} values"
    );
    for (at, (given, &size)) in sizes.ints().zip(shape(result)).enumerate() {
        ensure!(
            op,
            size == DYNAMIC || size == given,
            "invalid output shape provided at pos {at}"
        );
    }
    Ok(())
}

pub(crate) fn verify_collapse(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    let groups = reassociation(op);
    let from = shape(source).len();
    let to = shape(result).len();
    ensure!(
        op,
        from >= to,
        "has source rank {from} and result rank {to}. This is not a collapse ({from} < {to})."
    );
    verify_groups(op, shape(result), shape(source), &groups)?;
    let gaps = || op.error("invalid source layout map or collapsing non-contiguous dims");
    let expected = collapsed_type(source, &groups).ok_or_else(gaps)?;
    ensure!(
        op,
        expected == result,
        "expected collapsed type to be '{expected}' but found '{result}'"
    );
    Ok(())
}
