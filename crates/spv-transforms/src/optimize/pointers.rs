//! What a pointer points into.
//!
//! [`Ir::may_alias`] tells only fresh allocations apart. Forwarding a load needs more: two globals or two constant
//! indices are different places, and the storage class and the decorations say who else can write there.

use smallvec::SmallVec;
use spv_grammar::{Decoration, MemoryAccess, StorageClass};
use spv_ir::{Ir, Op, OpRef, SymbolTables, Type, Value};
use spv_spirv::{self as spirv, AccessOp, ChainOp, StructType};

pub fn is_chain(op: OpRef) -> bool {
    ChainOp::of(op).is_some()
}

/// `op`, if it is a load or a store that asks for nothing but, perhaps, an alignment.
pub fn plain_access(op: OpRef<'_>) -> Option<AccessOp<'_, '_>> {
    AccessOp::of(op).filter(|access| MemoryAccess::ALIGNED.contains(access.flags()))
}

/// The pointer that the access chains which lead to `pointer` start from.
pub fn base_of(ir: &Ir, mut pointer: Value) -> Value {
    while let Some(chain) = ir.def(pointer).and_then(ChainOp::of) {
        pointer = chain.base();
    }
    pointer
}

/// Whether a struct in `ty`, or one of its members, has the decoration `wanted`.
fn mentions(ty: Type, wanted: Decoration) -> bool {
    let Some(fields) = ty.get::<StructType>() else {
        return spirv::array_parts(ty).is_some_and(|(element, _)| mentions(element, wanted));
    };
    let has = |decorations: &[spirv::Decorated]| decorations.iter().any(|found| found.0 == wanted);
    has(fields.decorations())
        || fields
            .members()
            .iter()
            .any(|member| has(&member.decorations) || mentions(member.ty, wanted))
}

/// Who can change some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Nobody.
    ReadOnly,
    /// Only a store through its own variable.
    Exclusive,
    /// Also a store through another pointer, or another invocation behind a barrier.
    Aliased,
    /// Another invocation at any time, though a load that nothing uses may go.
    Coherent,
    /// Anyone, and each load counts.
    Volatile,
}

/// A part of a variable, or of whatever an unknown pointer points into.
#[derive(Clone)]
pub struct Place {
    /// The `spirv.Variable` or the `spirv.GlobalVariable`.
    pub variable: Option<Op>,
    pub sharing: Sharing,
    /// The indices from the variable on, where they are constant.
    path: SmallVec<[Option<i64>; 4]>,
}

impl Place {
    /// Whether a store to one can change the other.
    pub fn may_overlap(&self, other: &Self) -> bool {
        match (self.variable, other.variable) {
            (Some(a), Some(b)) if a == b => !self
                .path
                .iter()
                .zip(&other.path)
                .any(|pair| matches!(pair, (Some(a), Some(b)) if a != b)),
            (Some(_), Some(_)) => {
                self.sharing != Sharing::Exclusive && other.sharing != Sharing::Exclusive
            }
            _ => true,
        }
    }
}

/// Finds places, and remembers what it learns of each variable.
#[derive(Default)]
pub struct Places {
    symbols: SymbolTables,
    sharings: rustc_hash::FxHashMap<(Option<Op>, Type), Sharing>,
}

impl Places {
    pub fn of(&mut self, ir: &Ir, mut pointer: Value) -> Place {
        let mut path = SmallVec::new();
        while let Some(chain) = ir.def(pointer).and_then(ChainOp::of) {
            let indices = chain.indices().iter();
            path.insert_many(0, indices.map(|&index| ir.constant_int(index)));
            pointer = chain.base();
        }
        let variable = match ir.def(pointer) {
            Some(def) if def.is(spirv::AddressOf) => self
                .symbols
                .lookup(def, spirv::AddressOfOp::new(def).variable()),
            def => def.filter(|def| def.is(spirv::Variable)),
        };
        let ty = ir.ty(pointer);
        let id = variable.map(|variable| variable.id);
        let sharing = *self
            .sharings
            .entry((id, ty))
            .or_insert_with(|| sharing(variable, ty));
        Place {
            variable: id,
            sharing,
            path,
        }
    }
}

fn sharing(variable: Option<OpRef>, pointer: Type) -> Sharing {
    use StorageClass::*;
    let (Some(storage), Some(held)) = (spirv::storage_class(pointer), spirv::pointee(pointer))
    else {
        return Sharing::Volatile;
    };
    let has = |name| variable.is_some_and(|variable| variable.attr(name).is_some());
    // Demoting an invocation changes this built-in.
    let is_helper =
        variable.and_then(spirv::built_in_of) == Some(spv_grammar::BuiltIn::HelperInvocation);
    match storage {
        _ if has("volatile") || is_helper || mentions(held, Decoration::Volatile) => {
            Sharing::Volatile
        }
        _ if has("coherent") || mentions(held, Decoration::Coherent) => Sharing::Coherent,
        Input | UniformConstant | PushConstant | ShaderRecordBufferKHR => Sharing::ReadOnly,
        Uniform
            if variable.is_some()
                && !mentions(held, Decoration::BufferBlock)
                && held != spirv::HandleType::untyped() =>
        {
            Sharing::ReadOnly
        }
        Function | Private | Output => Sharing::Exclusive,
        Workgroup if !has("aliased") && !mentions(held, Decoration::Block) => Sharing::Exclusive,
        CrossWorkgroup | Generic => Sharing::Aliased,
        // A parameter or a variable may have said more than the type of an unknown pointer does.
        _ if variable.is_none() => Sharing::Coherent,
        _ => Sharing::Aliased,
    }
}
