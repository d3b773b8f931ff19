//! `--map-memref-spirv-storage-class`.

use rustc_hash::FxHashMap;
use spv_grammar::StorageClass::{self, Function, Workgroup};
use spv_ir::{Attr, AttrKind, Ir, Op, OpRef, Result, Type, TypeKind, Value};
use spv_pass::{OptionDef, PassDef};
use spv_source::gpu::AddressSpace;
use spv_spirv::{
    COMMON_MEMORY_SPACES, EnumAttr, Flavour, OPENCL_MEMORY_SPACES, TargetEnv, VULKAN_MEMORY_SPACES,
};

use crate::LowerOptions;
use crate::options::MEMORY_SPACES;

pub static MAP_PASS: PassDef = PassDef::new(
    "map-memref-spirv-storage-class",
    "Turn the memory spaces of memrefs into SPIR-V storage classes",
    |pass, root| {
        let chosen = if pass.options.text("client-api") == "opencl" {
            Flavour::Kernel
        } else {
            Flavour::Shader
        };
        let declared = TargetEnv::find(pass.ir.op(root)).and_then(TargetEnv::flavour);
        map_storage_classes(
            pass.ir,
            root,
            declared.unwrap_or(chosen),
            LowerOptions::of(pass.options),
        )
    },
)
.options(&[
    OptionDef::choice(
        "client-api",
        &["vulkan", "opencl"],
        "Whose numbering to use, unless a target says",
    ),
    MEMORY_SPACES,
]);

/// A type or an attribute with storage classes, or the memref within it that has none.
type Mapped<T> = std::result::Result<T, Type>;

struct Mapper {
    numbering: &'static [(u64, StorageClass)],
    types: FxHashMap<Type, Type>,
}

impl Mapper {
    fn storage_class(&self, space: Option<Attr>) -> Option<StorageClass> {
        let numbered = |number| {
            self.numbering
                .iter()
                .find(|row| row.0 == number)
                .map(|row| row.1)
        };
        let Some(space) = space else {
            return numbered(0);
        };
        match AddressSpace::from_attr(space) {
            Some(AddressSpace::Global) => numbered(0),
            Some(AddressSpace::Workgroup) => Some(Workgroup),
            Some(AddressSpace::Private) => Some(Function),
            None => StorageClass::from_attr(space).or_else(|| numbered(space.as_u64()?)),
        }
    }

    fn list(&mut self, types: &[Type]) -> Mapped<Vec<Type>> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> Mapped<Type> {
        if ty.is_scalar() || ty.is_vector() {
            Ok(ty)
        } else {
            self.compound(ty)
        }
    }

    fn compound(&mut self, ty: Type) -> Mapped<Type> {
        if let Some(&mapped) = self.types.get(&ty) {
            return Ok(mapped);
        }
        let mapped = match *ty.kind() {
            TypeKind::MemRef {
                shape,
                element,
                layout,
                space,
            } => {
                let space = Some(self.storage_class(space).ok_or(ty)?.attr());
                Type::new(TypeKind::MemRef {
                    shape,
                    element: self.ty(element)?,
                    layout,
                    space,
                })
            }
            TypeKind::Function { inputs, results } => {
                Type::function(&self.list(inputs)?, &self.list(results)?)
            }
            TypeKind::Tuple(types) => Type::new(TypeKind::Tuple(&self.list(types)?)),
            _ => ty,
        };
        self.types.insert(ty, mapped);
        Ok(mapped)
    }

    fn attr(&mut self, attr: Attr) -> Mapped<Attr> {
        Ok(match *attr.kind() {
            AttrKind::Type(ty) => Attr::from_type(self.ty(ty)?),
            AttrKind::Array(items) => Attr::array(
                &items
                    .iter()
                    .map(|&item| self.attr(item))
                    .collect::<Mapped<Vec<_>>>()?,
            ),
            AttrKind::Dictionary(entries) => {
                let entries = entries
                    .iter()
                    .map(|&(name, value)| Ok((name, self.attr(value)?)));
                Attr::dictionary(&entries.collect::<Mapped<Vec<_>>>()?)
            }
            _ => attr,
        })
    }

    #[inline]
    fn value(&mut self, ir: &Ir, value: Value, changed: &mut Vec<(Value, Type)>) -> Mapped<()> {
        let ty = self.ty(ir.ty(value))?;
        if ty != ir.ty(value) {
            changed.push((value, ty));
        }
        Ok(())
    }

    /// Notes the values and the attributes of `op` that change.
    fn op(
        &mut self,
        op: OpRef,
        values: &mut Vec<(Value, Type)>,
        attrs: &mut Vec<(Op, &'static str, Attr)>,
    ) -> Mapped<()> {
        let ir = op.ir;
        op.results()
            .try_for_each(|result| self.value(ir, result, values))?;
        for &region in op.regions() {
            ir.blocks(region)
                .flat_map(|block| ir.args(block))
                .try_for_each(|&arg| self.value(ir, arg, values))?;
        }
        let may_hold_types = |attr: &Attr| {
            matches!(
                attr.kind(),
                AttrKind::Type(_) | AttrKind::Array(_) | AttrKind::Dictionary(_)
            )
        };
        if op.dictionary().is_none() && !op.props().iter().flatten().any(may_hold_types) {
            return Ok(());
        }
        for (name, old) in op
            .named_props()
            .chain(op.discardable_attrs().iter().copied())
        {
            attrs.extend(Some((op.id, name, self.attr(old)?)).filter(|&(_, _, new)| new != old));
        }
        Ok(())
    }
}

/// Gives every memref within `root` a storage class as its memory space. It changes nothing if it fails.
pub fn map_storage_classes(
    ir: &mut Ir,
    root: Op,
    flavour: Flavour,
    options: LowerOptions,
) -> Result {
    let numbering = match flavour {
        _ if options.common_spaces => COMMON_MEMORY_SPACES,
        Flavour::Kernel => OPENCL_MEMORY_SPACES,
        _ => VULKAN_MEMORY_SPACES,
    };
    let mut mapper = Mapper {
        numbering,
        types: FxHashMap::default(),
    };
    let mut values = Vec::new();
    let mut attrs = Vec::new();
    let mut outcome = Ok(());
    ir.op(root).for_each(|op| {
        if outcome.is_ok() {
            outcome = mapper.op(op, &mut values, &mut attrs).map_err(|memref| {
                let known = Vec::from_iter(
                    numbering
                        .iter()
                        .map(|(number, class)| format!("{number} ({class:?})")),
                )
                .join(", ");
                op.error("failed to legalize memory space")
                    .help(format!("{memref} has no storage class; use one of {known}"))
            });
        }
    });
    outcome?;
    for (value, ty) in values {
        ir.set_type(value, ty);
    }
    for (op, name, attr) in attrs {
        ir.set_attr(op, name, attr);
    }
    Ok(())
}
