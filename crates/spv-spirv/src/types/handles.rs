//! The opaque types that have no parameters, such as `!spirv.sampler`. MLIR 22 has none of them.

use spv_grammar::Op;
use spv_ir::{Custom, Type, Writer};

/// Each type's instruction and mnemonic.
const HANDLES: &[(Op, &str)] = &[
    (Op::TypeSampler, "sampler"),
    (Op::TypeEvent, "event"),
    (Op::TypeDeviceEvent, "device_event"),
    (Op::TypeReserveId, "reserve_id"),
    (Op::TypeQueue, "queue"),
    (Op::TypeNamedBarrier, "named_barrier"),
    (Op::TypeAccelerationStructureKHR, "acceleration_structure"),
    (Op::TypeRayQueryKHR, "ray_query"),
    (Op::TypeUntypedPointerKHR, "untyped"),
];

/// An opaque type without parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct HandleType(&'static (Op, &'static str));

impl HandleType {
    /// `!spirv.untyped`, which is what an untyped pointer points to, and no type of a value.
    pub fn untyped() -> Type {
        Type::of(Self::from_opcode(Op::TypeUntypedPointerKHR).expect("it is listed"))
    }

    /// The type that `opcode` declares, if it is one of these.
    pub fn from_opcode(opcode: Op) -> Option<Self> {
        HANDLES.iter().find(|handle| handle.0 == opcode).map(Self)
    }

    pub(super) fn from_mnemonic(mnemonic: &str) -> Option<Self> {
        HANDLES.iter().find(|handle| handle.1 == mnemonic).map(Self)
    }

    /// The instruction that declares it.
    pub fn opcode(self) -> Op {
        self.0.0
    }
}

impl Custom for HandleType {
    fn write(&self, w: &mut Writer) {
        w.str("!spirv.").str(self.0.1);
    }
}
