//! Typed views of `tensor` ops.

use spv_ir::{Attr, Block, Type, Value, view};

use super::ops::*;
use super::shape;
use crate::memref::Slice;
use crate::memref::views::match_dimensions;
use crate::mixed::{Mixed, MixedList};

view! {
    /// The reading of one element.
    pub ExtractOp for Extract { tensor: Value, tensor_type "tensor": Type, indices: [Value] }
    /// The replacing of one element.
    pub InsertOp for Insert { scalar: Value, dest: Value, ty "dest": Type, indices: [Value] }
    /// The question for one size.
    pub DimOp for Dim { source: Value, source_type "source": Type, index: Value }
    /// A tensor of one repeated element, or of none.
    pub FilledOp for Empty | Splat { input: Option<Value>, dynamic_sizes: [Value] }
    /// The extraction or the insertion of a slice.
    pub SliceOp for ExtractSlice | InsertSlice | ParallelInsertSlice { source: Value, dest: Option<Value> }
    /// A tensor whose body computes each element.
    pub GenerateOp for Generate { dynamic_extents: [Value], body: Block }
    /// A tensor with a border, whose elements its body computes.
    pub PadOp for Pad { source: Value, source_type "source": Type, nofold: bool, low: [Value], high: [Value], static_low: Attr, static_high: Attr, body: Block }
    /// Tensors that are joined along one dimension.
    pub ConcatOp for Concat { inputs: [Value], dim: u64 }
    /// The reading or the replacing of the slices at a list of coordinates.
    pub IndexedOp for Gather | Scatter {
        source: Value, dest: Option<Value>, indices: Value, unique: bool, gather_dims: Option<Attr>, scatter_dims: Option<Attr>,
    }
    /// The same elements in the shape that another tensor holds.
    pub ReshapeOp for Reshape { source: Value, from "source": Type, shape: Value, shape_type "shape": Type }
    /// The same elements under another type.
    pub RetypeOp for Cast | Bitcast { source: Value, from "source": Type, to "dest": Type }
    /// The joining or the splitting of dimensions.
    pub RegroupOp for CollapseShape | ExpandShape { source "src": Value, from "src": Type, to "result": Type, reassociation: Attr }
    /// The splitting of dimensions.
    pub ExpandShapeOp for ExpandShape { src: Value, output_shape: [Value], static_output_shape: Attr }
}

impl SliceOp<'_, '_> {
    /// The type of the slice, and then that of the whole tensor.
    pub fn types(self) -> (Type, Type) {
        let source = self.ir.ty(self.source());
        match self.dest() {
            Some(dest) => (source, self.ir.ty(dest)),
            None => (self.result_type(0), source),
        }
    }

    /// For each dimension of the whole tensor, whether the slice has it. `None` if the op is invalid.
    pub fn kept_dimensions(self) -> Option<Vec<bool>> {
        let sizes = Vec::from_iter(Slice::of(*self).sizes.iter().map(|size| size.number()));
        match_dimensions(&sizes, shape(self.types().0), |&size| size == 1)
    }
}

impl PadOp<'_, '_> {
    /// How much it adds before each dimension, and how much after.
    pub fn widths(self) -> [MixedList; 2] {
        [
            Mixed::list(self.static_low(), self.low()),
            Mixed::list(self.static_high(), self.high()),
        ]
    }
}

impl ExpandShapeOp<'_, '_> {
    /// The sizes of its result.
    pub fn sizes(self) -> MixedList {
        Mixed::list(self.static_output_shape(), self.output_shape())
    }
}

impl IndexedOp<'_, '_> {
    /// The dimensions that its coordinates select in.
    pub fn dimensions(self) -> Vec<usize> {
        let list = self.gather_dims().or(self.scatter_dims());
        list.into_iter()
            .flat_map(Attr::ints)
            .map(|dimension| dimension as usize)
            .collect()
    }
}
