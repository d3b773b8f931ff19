//! Finds and declares the variables of built-ins.

use rustc_hash::FxHashMap;
use spv_grammar::{BuiltIn, Enumerant, StorageClass};
use spv_ir::{Attr, Ir, Op, OpRef, Traits, Type, Value};

use crate::enums::name_of;
use crate::*;

/// The built-in that a `spirv.GlobalVariable` stands for.
pub fn built_in_of(global: OpRef) -> Option<BuiltIn> {
    BuiltIn::from_spelling(global.attr("built_in")?.as_str()?)
}

/// The variables of built-ins. Each module is searched once.
#[derive(Default)]
pub struct BuiltInVariables(FxHashMap<Op, Vec<(BuiltIn, Op)>>);

impl BuiltInVariables {
    /// Loads `built_in`. If the module around the insertion point has no variable for it, it gets one that holds an
    /// `integer`, or three for a built-in that has dimensions. `None` outside a module.
    pub fn load(&mut self, ir: &mut Ir, built_in: BuiltIn, integer: Type) -> Option<Value> {
        let parent = ir.block_parent(ir.block_at(ir.position())?)?;
        let module = std::iter::once(parent)
            .chain(parent.ancestors())
            .find(|op| op.has(Traits::SYMBOL_TABLE))?;
        let known = self.0.entry(module.id).or_insert_with(|| {
            let globals = module.children().filter(|op| op.is(GlobalVariable));
            globals
                .filter_map(|global| Some((built_in_of(global)?, global.id)))
                .collect()
        });
        let found = known
            .iter()
            .find(|&&(other, global)| other == built_in && !ir.op(global).is_erased());
        let global = match found {
            Some(&(_, global)) => global,
            None => {
                let start = ir.start_of(module.entry(0)?);
                let global = ir.at(start, |ir| built_in_variable(ir, built_in, integer));
                known.push((built_in, global));
                global
            }
        };
        let pointer = address_of(ir, global);
        Some(load(ir, pointer))
    }
}

fn built_in_variable(ir: &mut Ir, built_in: BuiltIn, integer: Type) -> Op {
    use BuiltIn::*;
    let has_dimensions = matches!(
        built_in,
        NumWorkgroups
            | WorkgroupSize
            | WorkgroupId
            | LocalInvocationId
            | GlobalInvocationId
            | GlobalSize
            | GlobalOffset
    );
    let ty = pointer_type(
        if has_dimensions {
            Type::vector(&[3], integer)
        } else {
            integer
        },
        StorageClass::Input,
    );
    let name = name_of(built_in);
    global_variable(
        ir,
        &format!("__builtin__{name}__"),
        ty,
        &[("built_in", Attr::string(name))],
    )
}
