//! `vector.print`, and the utility functions that host programs declare, with the output of mlir-runner's.

use spv_ir::{Attr, OpRef, Sign, Type};
use spv_reflect::View;
use spv_source::vector::{PrintOp, Punctuation, shape};

use super::Translator;
use super::views::address;
use crate::code::Reg;
use crate::memory::{Element, Heap, points, positions};
use crate::text;
use crate::value::{Fallible, Lane};

/// How many lists open before the element at `point`, and how many close after it.
fn brackets(point: &[i64], shape: &[i64]) -> (usize, usize) {
    let backward = || point.iter().zip(shape).rev();
    (
        backward().take_while(|(index, _)| **index == 0).count(),
        backward()
            .take_while(|(index, size)| **index + 1 == **size)
            .count(),
    )
}

fn memref_text(
    heap: &mut Heap,
    view: &View,
    element: Element,
    with_data: bool,
) -> Fallible<Vec<u8>> {
    let View {
        offset,
        shape,
        strides,
        ..
    } = view;
    let rank = view.shape.len();
    let base = address(view);
    let format = element.format;
    let header = format!(
        "Unranked Memref base@ = {base:#x} rank = {rank} offset = {offset} sizes = {shape:?} strides = {strides:?}"
    );
    if !with_data {
        return Ok(format!("{header}\n").into());
    }
    let mut out = Vec::from(format!("{header} data = \n{}", "[".repeat(rank.max(1))));
    let mut lanes = vec![Lane::default(); element.lanes];
    for (at, (point, position)) in points(shape).zip(positions(view)).enumerate() {
        out.extend(
            match brackets(&point, shape).0 {
                _ if at == 0 => String::new(),
                0 => format!(", {:rank$}", ""),
                depth => format!(
                    "{}, \n{:indent$}{}",
                    "]".repeat(depth),
                    "",
                    "[".repeat(depth),
                    indent = rank - depth
                ),
            }
            .bytes(),
        );
        heap.read((view.memory, position), element, &mut lanes)?;
        let number = |lane: &Lane| text::number(format, lane.bits, format.width > 1);
        match &lanes[..] {
            [lane] if format.width == 8 => out.push(lane.bits as u8),
            [lane] => out.extend(number(lane).bytes()),
            lanes => out.extend(
                format!("({})", Vec::from_iter(lanes.iter().map(number)).join(",")).bytes(),
            ),
        }
    }
    out.extend(format!("{}\n", "]".repeat(rank.max(1))).bytes());
    Ok(out)
}

impl Translator<'_, '_> {
    fn print_text(&mut self, text: &'static [u8]) -> Fallible {
        self.act(move |cx| {
            cx.shared.output.extend_from_slice(text);
            Ok(())
        })
    }

    fn print_value(&mut self, value: Reg, ty: Type, signed: bool) -> Fallible {
        let format = self.format(ty)?;
        let sizes = if ty.rank() == Some(0) {
            &[1]
        } else {
            shape(ty)
        };
        self.act(move |cx| {
            for (at, point) in points(sizes).enumerate() {
                let (opened, closed) = brackets(&point, sizes);
                let separator = if at == 0 { "" } else { ", " };
                let number = text::number(format, cx[value.lane(at)].defined("prints")?, signed);
                cx.shared.output.extend(
                    format!(
                        "{separator}{}{number}{}",
                        "( ".repeat(opened),
                        " )".repeat(closed)
                    )
                    .bytes(),
                );
            }
            Ok(())
        })
    }

    pub(super) fn print_vector(&mut self) -> Fallible {
        let print = PrintOp::new(self.op);
        if let Some(literal) = print.string() {
            return self.print_text(literal);
        }
        if let Some(source) = print.source() {
            let value = self.operand(source);
            let ty = self.op.ir.ty(source);
            let scalar = ty.element_or_self();
            self.print_value(
                value,
                ty,
                scalar != Type::INDEX
                    && scalar != Type::I1
                    && scalar.sign() != Some(Sign::Unsigned),
            )?;
        }
        self.print_text(match print.punctuation() {
            Punctuation::Nothing => b"",
            Punctuation::Comma => b", ",
            Punctuation::Open => b"( ",
            Punctuation::Close => b" )",
            Punctuation::NewLine => b"\n",
        })
    }

    /// Translates a call to a function without a body, by its name and the types of its arguments.
    pub(super) fn call_utility(&mut self, callee: OpRef, operands: &[Reg]) -> Fallible {
        let name = callee
            .symbol_name()
            .and_then(Attr::as_str)
            .unwrap_or_default();
        let unknown = format!("calls @{name}, which has no body and is no known utility");
        let name = name.trim_start_matches("_mlir_ciface_");
        let types = Vec::from_iter(self.op.operand_types());
        match (name, &types[..]) {
            _ if self.op.results().len() > 0 => self.act(move |_| Err(unknown.as_str().into())),
            ("printNewline", []) => self.print_text(b"\n"),
            ("printComma", []) => self.print_text(b", "),
            ("printOpen", []) => self.print_text(b"( "),
            ("printClose", []) => self.print_text(b" )"),
            (
                "printF16" | "printBF16" | "printF32" | "printF64" | "printI32" | "printI64"
                | "printU64",
                &[ty],
            ) if ty.is_scalar() => self.print_value(operands[0], ty, name != "printU64"),
            (_, &[ty]) if name.starts_with("printMemref") && ty.is_memref() => {
                let memref = operands[0];
                let element = self.element(ty)?;
                let with_data = !name.starts_with("printMemrefShape");
                self.act(move |cx| {
                    let view = cx.memref(memref).view()?;
                    cx.shared.output = memref_text(&mut cx.shared.heap, &view, element, with_data)?;
                    Ok(())
                })
            }
            (_, &[ty, value])
                if name.starts_with("fillResource")
                    && ty.is_memref()
                    && ty.element() == Some(value) =>
            {
                let memref = operands[0];
                let value = operands[1];
                let element = self.element(ty)?;
                self.act(move |cx| {
                    let view = cx.memref(memref).view()?;
                    positions(&view).try_for_each(|position| {
                        cx.move_lanes(true, (view.memory, position), element, value)
                    })
                })
            }
            // A launch copies its memories to the device and back, so none needs registering.
            _ if name.starts_with("mgpuMemHostRegister")
                || name.starts_with("mgpuMemHostUnregister") =>
            {
                Ok(())
            }
            _ => self.act(move |_| Err(unknown.as_str().into())),
        }
    }
}
