//! `--expand-strided-metadata`: each view becomes arithmetic on the offset, the sizes and the strides of its source,
//! and a `memref.reinterpret_cast`.

use spv_ir::{
    AffineExpr, AffineOp, DYNAMIC, Ir, Op, OpKind, OpRef, Rewrite, Type, Value, Values,
    strides_and_offset,
};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::affine::apply_folded;
use spv_source::arith::{self, CmpIPredicate};
use spv_source::memref::{self, Slice};
use spv_source::mixed::{Mixed, MixedList};

pub static PASS: PassDef = PassDef::new(
    "expand-strided-metadata",
    "Turn views of memrefs into arithmetic on offsets, sizes and strides",
    |cx, root| {
        Greedy::with(PATTERNS).run(cx.ir, root);
        Ok(())
    },
)
.function_by_function();

const PATTERNS: &[(OpKind, Rewrite)] = &[
    (memref::SubView, expand_view),
    (memref::ExpandShape, expand_view),
    (memref::CollapseShape, expand_view),
    (memref::ExtractStridedMetadata, memref::use_static_metadata),
    (memref::ExtractStridedMetadata, resolve_metadata),
    (memref::ExtractAlignedPointerAsIndex, point_at_source),
];

/// What `memref.extract_strided_metadata` gives.
struct Metadata {
    base: Value,
    offset: Mixed,
    sizes: MixedList,
    strides: MixedList,
}

impl Metadata {
    /// Builds the op that asks a strided memref.
    fn extract(ir: &mut Ir, source: Value) -> Option<Self> {
        let ty = ir.ty(source);
        strides_and_offset(ty)?;
        let rank = ty.rank()?;
        let mut types = vec![Type::INDEX; 2 + 2 * rank];
        types[0] = base_type(ty);
        let op = ir.create_op(memref::ExtractStridedMetadata, &[source], &types, &[]);
        let mut numbers = ir.op(op).results().skip(1).map(Mixed::Dynamic);
        let metadata = Self {
            base: ir.op(op).result(0),
            offset: numbers.next()?,
            sizes: numbers.by_ref().take(rank).collect(),
            strides: numbers.collect(),
        };
        Some(metadata.refined(ty))
    }

    /// These, with the numbers that `ty` states.
    fn refined(mut self, ty: Type) -> Self {
        let (strides, offset) = strides_and_offset(ty).unwrap_or_default();
        let stated = [offset]
            .into_iter()
            .chain(ty.shape().unwrap_or_default().iter().copied())
            .chain(strides);
        let entries = [&mut self.offset]
            .into_iter()
            .chain(&mut self.sizes)
            .chain(&mut self.strides);
        for (entry, number) in entries.zip(stated).filter(|&(_, number)| number != DYNAMIC) {
            *entry = Mixed::Static(number);
        }
        self
    }
}

fn base_type(ty: Type) -> Type {
    Type::memref(&[], ty.element_or_self(), None, ty.memory_space())
}

fn product(ir: &mut Ir, factors: &[Mixed]) -> Mixed {
    apply_folded(ir, factors, |factors| {
        factors
            .iter()
            .fold(1.into(), |product: AffineExpr, &factor| product * factor)
    })
}

fn of_subview(ir: &mut Ir, op: Op, source: Metadata) -> Option<Metadata> {
    let slice = Slice::of(ir.op(op));
    let keeps = slice.kept_dimensions(ir.op(op))?;
    let kept = || (0..keeps.len()).filter(|&at| keeps[at]);
    let strides = kept()
        .map(|at| product(ir, &[slice.strides[at], source.strides[at]]))
        .collect();
    let steps = slice
        .offsets
        .iter()
        .zip(&source.strides)
        .flat_map(|(&index, &stride)| [index, stride]);
    let terms = MixedList::from_iter([source.offset].into_iter().chain(steps));
    let offset = apply_folded(ir, &terms, |terms| {
        terms[1..]
            .chunks(2)
            .fold(terms[0], |sum, pair| sum + pair[0] * pair[1])
    });
    Some(Metadata {
        offset,
        sizes: kept().map(|at| slice.sizes[at]).collect(),
        strides,
        ..source
    })
}

fn of_expansion(ir: &mut Ir, op: Op, source: Metadata) -> Metadata {
    let mut sizes = memref::output_shape(ir.op(op));
    let mut strides = MixedList::from_elem(Mixed::Static(1), sizes.len());
    for (at, group) in memref::reassociation(ir.op(op)).into_iter().enumerate() {
        // The one dynamic size of a group follows from the others.
        let (dynamic, fixed): (Vec<usize>, Vec<usize>) = group
            .iter()
            .partition(|&&part| sizes[part].number() == DYNAMIC);
        let divisor = |parts: &[usize]| {
            parts.iter().fold(1i64, |product, &part| {
                product.saturating_mul(sizes[part].number())
            })
        };
        let quotient = |whole: AffineExpr, parts: &[usize]| {
            whole.combine(AffineOp::FloorDiv, divisor(parts).into())
        };
        let only_dynamic = match dynamic[..] {
            [only] if divisor(&fixed) > 0 => Some(only),
            _ => None,
        };
        let size = only_dynamic
            .map(|_| apply_folded(ir, &[source.sizes[at]], |whole| quotient(whole[0], &fixed)));
        for (position, &part) in group.iter().enumerate() {
            let (outer, inner) = group.split_at(position + 1);
            strides[part] = if only_dynamic > Some(part) {
                apply_folded(ir, &[source.sizes[at], source.strides[at]], |it| {
                    quotient(it[0], outer) * it[1]
                })
            } else {
                product(
                    ir,
                    &MixedList::from_iter(
                        inner
                            .iter()
                            .map(|&part| sizes[part])
                            .chain([source.strides[at]]),
                    ),
                )
            };
        }
        if let Some((part, size)) = only_dynamic.zip(size) {
            sizes[part] = size;
        }
    }
    Metadata {
        sizes,
        strides,
        ..source
    }
}

fn of_collapse(ir: &mut Ir, op: Op, source: Metadata) -> Metadata {
    let is_contiguous = ir.op(op).operand_type(0).layout().is_none();
    let stated = strides_and_offset(ir.op(op).result_type(0))
        .unwrap_or_default()
        .0;
    let mut sizes = MixedList::new();
    let mut strides = MixedList::new();
    for (group, stated) in memref::reassociation(ir.op(op)).into_iter().zip(stated) {
        sizes.push(product(
            ir,
            &MixedList::from_iter(group.iter().map(|&part| source.sizes[part])),
        ));

        // The innermost dimension that is longer than 1 sets the stride. The stride of any other means nothing.
        let mut long = group
            .iter()
            .copied()
            .filter(|&part| source.sizes[part] != Mixed::Static(1));
        let mut stride = source.strides[long.next().unwrap_or(group[0])];
        for part in long {
            stride = match source.sizes[part] {
                Mixed::Dynamic(size) if !is_contiguous && stated == DYNAMIC => {
                    let [one, outer, inner] = [Mixed::Static(1), stride, source.strides[part]]
                        .map(|entry| entry.value(ir));
                    let is_unit = arith::compare(ir, CmpIPredicate::Eq, size, one);
                    Mixed::Dynamic(ir.create(arith::Select, &[is_unit, outer, inner], Type::INDEX))
                }
                _ => source.strides[part],
            };
        }
        strides.push(stride);
    }
    Metadata {
        sizes,
        strides,
        ..source
    }
}

/// The metadata of a slice or of a reshape.
fn of_view(ir: &mut Ir, op: Op) -> Option<Metadata> {
    let source = Metadata::extract(ir, ir.op(op).operand(0))?;
    let metadata = match ir.op(op).kind() {
        kind if kind == memref::SubView => of_subview(ir, op, source)?,
        kind if kind == memref::ExpandShape => of_expansion(ir, op, source),
        _ => of_collapse(ir, op, source),
    };
    Some(metadata.refined(ir.op(op).result_type(0)))
}

fn expand_view(ir: &mut Ir, op: Op) -> Option<()> {
    let Metadata {
        base,
        offset,
        sizes,
        strides,
    } = of_view(ir, op)?;
    let slice = Slice {
        offsets: MixedList::from_iter([offset]),
        sizes,
        strides,
    };
    let view = slice.create(ir, memref::ReinterpretCast, base, ir.op(op).result_type(0));
    ir.replace_op(op, &[view]);
    Some(())
}

/// The metadata of a whole buffer without gaps.
fn of_allocation(ir: &mut Ir, op: Op) -> Option<Metadata> {
    let buffer = ir.op(op).result(0);
    let ty = Some(ir.ty(buffer)).filter(|ty| ty.layout().is_none())?;
    let sizes = Mixed::list(
        spv_ir::Attr::dense_array(Type::I64, ty.shape()?.iter().copied()),
        ir.op(op).operands(),
    );
    let mut strides = MixedList::from_iter(
        (1..=sizes.len())
            .rev()
            .map(|inner| product(ir, &sizes[inner..])),
    );
    strides.reverse();
    let origin = Slice {
        offsets: MixedList::from_iter([Mixed::Static(0)]),
        sizes: MixedList::new(),
        strides: MixedList::new(),
    };
    let base = if sizes.is_empty() {
        buffer
    } else {
        origin.create(ir, memref::ReinterpretCast, buffer, base_type(ty))
    };
    Some(Metadata {
        base,
        offset: Mixed::Static(0),
        sizes,
        strides,
    })
}

/// Answers a `memref.extract_strided_metadata` from the op that makes its source.
fn resolve_metadata(ir: &mut Ir, op: Op) -> Option<()> {
    let ty = ir.op(op).operand_type(0);
    let maker = ir.op(op).operand_def(0)?;
    let inner = maker.operands().first().copied();
    let kind = maker.kind();
    let maker = maker.id;
    let metadata = if [memref::SubView, memref::ExpandShape, memref::CollapseShape].contains(&kind)
    {
        of_view(ir, maker)?
    } else if [memref::Alloc, memref::Alloca, memref::GetGlobal].contains(&kind) {
        of_allocation(ir, maker)?
    } else if kind == memref::Cast || kind == memref::AssumeAlignment {
        Metadata::extract(ir, inner?)?
    } else if kind == memref::MemorySpaceCast {
        let source = Metadata::extract(ir, inner?)?;
        Metadata {
            base: ir.create(kind, &[source.base], base_type(ty)),
            ..source
        }
    } else if kind == memref::ReinterpretCast {
        let Slice {
            offsets,
            sizes,
            strides,
        } = Slice::of(ir.op(maker));
        Metadata {
            base: Metadata::extract(ir, inner?)?.base,
            offset: offsets[0],
            sizes,
            strides,
        }
    } else if kind == memref::ExtractStridedMetadata {
        Metadata {
            base: ir.op(op).operand(0),
            offset: Mixed::Static(0),
            sizes: MixedList::new(),
            strides: MixedList::new(),
        }
    } else {
        return None;
    };
    let Metadata {
        base,
        offset,
        sizes,
        strides,
    } = metadata.refined(ty);
    let numbers = [offset]
        .into_iter()
        .chain(sizes)
        .chain(strides)
        .map(|entry| entry.value(ir));
    let results = Values::from_iter([base].into_iter().chain(numbers));
    ir.replace_op(op, &results);
    Some(())
}

/// A view has the pointer of its source, unless it is a `memref.view`.
fn point_at_source(ir: &mut Ir, op: Op) -> Option<()> {
    use memref::{
        AssumeAlignment, Cast, CollapseShape, ExpandShape, ExtractStridedMetadata, ReinterpretCast,
        Reshape, SubView,
    };
    let keeps_pointer = |view: &OpRef| {
        [
            AssumeAlignment,
            Cast,
            CollapseShape,
            ExpandShape,
            ExtractStridedMetadata,
            ReinterpretCast,
            Reshape,
            SubView,
        ]
        .contains(&view.kind())
    };
    let source = ir.op(op).operand_def(0).filter(keeps_pointer)?.operand(0);
    ir.set_operand(op, 0, source);
    Some(())
}
