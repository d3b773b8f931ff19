//! The parts that the custom forms of functions share.

use spv_ir::{Attr, OpRef, Type};

use super::{Printer, RegionStyle};

impl Printer<'_> {
    /// The attributes that [`Self::function_name`] and [`Self::function_signature`] show.
    pub const FUNCTION_ATTRS: [&'static str; 5] = [
        "sym_name",
        "sym_visibility",
        "function_type",
        "arg_attrs",
        "res_attrs",
    ];

    /// Prints ` private @name`, or ` @name`.
    pub fn function_name(&mut self, op: OpRef) -> &mut Self {
        if let Some(visibility) = op.attr("sym_visibility").and_then(Attr::as_str) {
            self.str(" ").str(visibility);
        }
        self.str(" ").symbol(op.required("sym_name"))
    }

    /// Prints `(%arg0: t {attrs}, ...) -> results`; without a body, the arguments have no names.
    pub fn function_signature(
        &mut self,
        op: OpRef,
        inputs: &[Type],
        results: &[Type],
        is_variadic: bool,
    ) -> &mut Self {
        let args = op
            .entry(0)
            .map(|entry| op.ir.args(entry))
            .unwrap_or_default();
        self.str("(")
            .list(inputs.iter().enumerate(), |p, (index, &ty)| {
                match args.get(index) {
                    Some(&arg) => p.argument(arg, op.arg_attrs(index)),
                    None => p.ty(ty).attr_dict(op.arg_attrs(index)),
                }
            });
        if is_variadic {
            self.str(if inputs.is_empty() { "..." } else { ", ..." });
        }
        self.str(")");
        let all_attrs = op
            .attr("res_attrs")
            .and_then(Attr::as_array)
            .unwrap_or_default();
        let attrs = |index: usize| {
            all_attrs
                .get(index)
                .and_then(|attrs| attrs.as_dictionary())
                .unwrap_or_default()
        };
        match results {
            [] => self,
            [_] if attrs(0).is_empty() => self.str(" -> ").result_types(results.iter().copied()),
            _ => self
                .str(" -> (")
                .list(results.iter().enumerate(), |p, (index, &ty)| {
                    p.ty(ty).attr_dict(attrs(index))
                })
                .str(")"),
        }
    }

    /// Prints ` { ... }`, if the function has a body.
    pub fn function_body(&mut self, op: OpRef) -> &mut Self {
        if op.entry(0).is_some() {
            self.str(" ").region(op.region(0), RegionStyle::BODY)
        } else {
            self
        }
    }
}
