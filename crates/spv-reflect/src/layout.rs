//! Gives each piece of each argument its place.

use crate::{Api, Argument, ArgumentType, Binding, EntryPoint, Place, ScalarBlock, ScalarType};

/// The bytes of push constants that every Vulkan device has.
const PUSH_CONSTANT_LIMIT: u32 = 128;

/// The places handed out so far.
struct Places {
    api: Api,
    index_width: u32,
    parameters: u32,
    bindings: u32,
    block_size: u32,
}

impl Places {
    fn parameter(&mut self) -> Place {
        self.parameters += 1;
        Place::Parameter {
            parameter: self.parameters - 1,
        }
    }

    fn binding(&mut self) -> Binding {
        self.bindings += 1;
        Binding {
            set: 0,
            binding: self.bindings - 1,
        }
    }

    fn memory(&mut self) -> Place {
        match self.api {
            Api::Vulkan => Place::Descriptor(self.binding()),
            Api::OpenCl => self.parameter(),
        }
    }

    fn scalar(&mut self, ty: ScalarType) -> Place {
        if self.api == Api::OpenCl {
            return self.parameter();
        }
        let size = ty.size(self.index_width).max(4);
        let offset = self.block_size.next_multiple_of(size);
        self.block_size = offset + size;
        Place::Slot { offset }
    }

    fn argument(&mut self, ty: ArgumentType) -> Argument {
        let places = match &ty {
            ArgumentType::Scalar(element) => (0..element.lanes)
                .map(|_| self.scalar(element.scalar))
                .collect(),
            ArgumentType::Buffer(buffer) => std::iter::once(self.memory())
                .chain((0..buffer.dynamic_count()).map(|_| self.scalar(ScalarType::Index)))
                .collect(),
        };
        let element_size = u32::try_from(ty.element().size(self.index_width)).unwrap_or(u32::MAX);
        Argument {
            ty,
            element_size,
            places,
            unused: false,
            role: None,
        }
    }
}

impl EntryPoint {
    /// Lays out a kernel's arguments by the kernel ABI. The caller fills in what depends on the kernel's body.
    pub fn lay_out(
        name: &str,
        block_size: [u32; 3],
        api: Api,
        index_width: u32,
        signature: impl IntoIterator<Item = ArgumentType>,
    ) -> Self {
        let mut places = Places {
            api,
            index_width,
            parameters: 0,
            bindings: 0,
            block_size: 0,
        };
        let arguments = signature
            .into_iter()
            .map(|ty| places.argument(ty))
            .collect();
        let size = places.block_size;
        let binding = None;
        let mut entry = EntryPoint {
            name: name.into(),
            block_size,
            subgroup_size: None,
            native_subgroups: false,
            workgroup_memory: 0,
            limits: Default::default(),
            scalar_block: (size > 0).then_some(ScalarBlock { size, binding }),
            arguments,
            messages: Vec::new(),
        };
        if size > PUSH_CONSTANT_LIMIT {
            entry.bind_scalars();
        }
        entry
    }

    /// Makes the scalar block a storage buffer, at the binding after the last memory's.
    pub fn bind_scalars(&mut self) {
        let binding = self.arguments.iter().filter_map(Argument::binding).count() as u32;
        if let Some(block) = &mut self.scalar_block {
            block.binding = Some(Binding { set: 0, binding });
        }
    }
}
