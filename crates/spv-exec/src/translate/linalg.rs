//! The ops of linalg, which run their loops in order as their maps and their bodies say.

use spv_ir::AffineMap;
use spv_reflect::View;
use spv_source::linalg::{IndexOp, Pack, SoftmaxOp, Structured, Tiling, TilingOp};

use super::tensor::{contains, element_of};
use super::{Translator, cannot_run};
use crate::code::Reg;
use crate::memory::points;
use crate::value::{Fallible, Lane, require};

impl Translator<'_, '_> {
    pub(super) fn linalg(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        match name {
            // The op around it has set its register.
            "index" => Ok(()),
            "softmax" => self.softmax(results),
            "pack" | "unpack" => self.tiling(results[0]),
            _ => self.structured(
                &Structured::of(self.op).map_or_else(cannot_run, Ok)?,
                operands,
                results,
            ),
        }
    }

    fn structured(&mut self, form: &Structured, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        let inputs = form.inputs.len();
        let mut arrays = operands.to_vec();
        for ((array, &result), ty) in arrays[inputs..]
            .iter_mut()
            .zip(results)
            .zip(op.result_types())
        {
            self.copy_tensor(*array, result, ty)?;
            *array = result;
        }
        let ranges = self.ranges(form, &arrays)?;
        let body = form.body(op.ir);
        let elements = self.regs(op.ir.args(body))?;
        self.each_point(&ranges, &mut |this, counters| {
            for index in op.ir.ops(body).filter_map(IndexOp::of) {
                let reg = this.reg(index.result(0))?;
                this.assign(&[reg], &[counters[index.dim() as usize]])?;
            }
            for at in (0..arrays.len()).filter(|&at| form.reads(op.ir, at)) {
                let ty = op.operand_type(at);
                if ty.is_tensor() || ty.is_memref() {
                    this.move_at(
                        false,
                        at,
                        arrays[at],
                        &form.maps[at],
                        counters,
                        elements[at],
                    )?;
                } else {
                    this.assign(&[elements[at]], &[arrays[at]])?;
                }
            }
            let yielded = Vec::from_iter(
                elements[inputs..]
                    .iter()
                    .map(|element| this.temporary(element.len)),
            );
            this.yielding(op.region(0), &yielded)?;
            for (at, value) in (inputs..).zip(yielded) {
                this.move_at(true, at, arrays[at], &form.maps[at], counters, value)?;
            }
            Ok(())
        })
    }

    /// The range of each loop, on which all dimensions that it indexes must agree.
    fn ranges(&mut self, form: &Structured, arrays: &[Reg]) -> Fallible<Vec<Reg>> {
        let mut ranges = Vec::new();
        for counter in 0..form.iterators.len() {
            let dimensions = form.maps.iter().zip(arrays).flat_map(|(map, &array)| {
                let indices = map.results.iter().enumerate();
                indices
                    .filter(|(_, index)| index.as_dim() == Some(counter))
                    .map(move |(at, _)| (array, at))
            });
            let dimensions = Vec::from_iter(dimensions);
            let range = self.temporary(1);
            ranges.push(range);
            self.act(move |cx| {
                let sizes = dimensions
                    .iter()
                    .map(|&(array, at)| Ok(cx.memref(array).view()?.shape[at]));
                let sizes = sizes.collect::<Fallible<Vec<_>>>()?;
                require!(
                    sizes.iter().all(|&size| size == sizes[0]),
                    "has operands of the sizes {sizes:?} along loop {counter}"
                );
                cx.set_index(range, sizes[0]);
                Ok(())
            })?;
        }
        Ok(ranges)
    }

    /// Loads or stores the element of operand `number` that `map` gives for `counters`.
    fn move_at(
        &mut self,
        stores: bool,
        number: usize,
        array: Reg,
        map: &AffineMap,
        counters: &[Reg],
        value: Reg,
    ) -> Fallible {
        let element = self.element(self.op.operand_type(number))?;
        let mut indices = Vec::new();
        for &expr in &map.results {
            if let Some(at) = expr.as_dim() {
                indices.push(counters[at]);
                continue;
            }
            let index = self.temporary(1);
            let counters = counters.to_vec();
            indices.push(index);
            self.act(move |cx| {
                cx.set_index(
                    index,
                    expr.evaluate(&cx.indices(&counters)?, &[])
                        .ok_or("has a map whose value is undefined")?,
                );
                Ok(())
            })?;
        }
        self.move_element(stores, array, element, indices, value)
    }

    fn softmax(&mut self, results: &[Reg]) -> Fallible {
        let along = SoftmaxOp::new(self.op).dimension() as usize;
        let softmax = SoftmaxOp::new(self.op);
        let ty = self.op.ir.ty(softmax.output());
        let init = self.operand(softmax.output());
        let element = self.element(ty)?;
        let float = element.format.float.map_or_else(cannot_run, Ok)?;
        let input = self.operand(softmax.input());
        let output = *results.first().unwrap_or(&init);
        if ty.is_tensor() {
            self.copy_tensor(init, output, ty)?;
        }
        self.act(move |cx| {
            let from = cx.memref(input).view()?;
            let to = cx.memref(output).view()?;
            require!(
                from.shape == to.shape,
                "has operands of the shapes {:?} and {:?}",
                from.shape,
                to.shape
            );
            let mut starts = from.shape.clone();
            starts[along] = starts[along].min(1);
            for start in points(&starts) {
                let row = |view: &View| -> Fallible<Vec<_>> {
                    let first = element_of(view, &start)?.offset;
                    Ok((0..view.shape[along])
                        .map(|at| (view.memory, first + at * view.strides[along]))
                        .collect())
                };
                let mut numbers = Vec::new();
                for place in row(&from)? {
                    let mut lane = [Lane::default()];
                    cx.shared.heap.read(place, element, &mut lane)?;
                    numbers.push(float.decode(lane[0].bits));
                }
                let peak = numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                let sum: f64 = numbers.iter().map(|number| (number - peak).exp()).sum();
                for (place, number) in row(&to)?.into_iter().zip(numbers) {
                    cx.shared.heap.write(
                        place,
                        element,
                        &[float.encode((number - peak).exp() / sum).into()],
                    )?;
                }
            }
            Ok(())
        })
    }

    /// A pack or an unpack.
    fn tiling(&mut self, result: Reg) -> Fallible {
        let op = TilingOp::new(self.op);
        let packs = op.is(Pack);
        let tiling = Tiling::of(*op);
        let tiles = self.mixed(&tiling.tiles)?;
        let padding = op
            .padding_value()
            .map(|padding| self.reg(padding))
            .transpose()?;
        let [source, dest] = [op.source(), op.dest()].map(|value| self.operand(value));
        self.make(result, op.result_type(0), move |cx, maker| {
            let source = cx.memref(source).view()?;
            let made = maker.blank(cx, &cx.memref(dest).view()?.shape)?;
            let [plain, packed] = if packs {
                [&source, &made]
            } else {
                [&made, &source]
            };
            let tiles = cx.indices(&tiles)?;
            let rank = plain.shape.len();
            require!(
                packed.shape[rank..] == *tiles,
                "has tiles of {tiles:?} in a tensor of shape {:?}",
                packed.shape
            );
            for point in points(&packed.shape) {
                let mut place = vec![0; rank];
                for (&at, &index) in tiling.outer.iter().zip(&point) {
                    place[at] = tiling
                        .tile_along(at)
                        .map_or(index, |tile| index * tiles[tile] + point[rank + tile]);
                }
                match padding {
                    Some(padding) if !contains(plain, &place) => {
                        cx.move_lanes(
                            true,
                            (packed.memory, element_of(packed, &point)?.offset),
                            maker.element,
                            padding,
                        )?;
                    }
                    _ if packs => maker.transfer(cx, (plain, &place), (packed, &point))?,
                    _ if contains(plain, &place) => {
                        maker.transfer(cx, (packed, &point), (plain, &place))?
                    }
                    _ => {}
                }
            }
            Ok(made)
        })
    }
}
