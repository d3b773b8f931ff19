//! Deduces the least version, capabilities and extensions that a module needs.
//!
//! Ops and types are asked first, in mlir-opt's order, which shows in the lists. Decorations and built-ins come
//! after them, and add only what is still missing. Last come the needs of the chosen capabilities themselves.

use rustc_hash::FxHashSet;
use spv_grammar::{
    BuiltIn, Capabilities, Capability, Decoration, Enumerant, Extension, MemoryModel, Requirement,
    Scope, Version, implied,
};
use spv_ir::{Attr, Error, Op, OpKind, OpRef, Part, Result, SignatureCache, Traits, Type};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{
    self as spirv, EnumAttr, Lack, Linkage, StructType, Subject, TargetEnv, Unmet, Vce, get_enum,
};

use crate::interface::Interfaces;

pub static UPDATE_VCE: PassDef = PassDef::new(
    "spirv-update-vce",
    "Deduce the version, capabilities and extensions that a module needs",
    run,
)
.on(spirv::Module);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let op = cx.ir.op(module);
    let env = TargetEnv::find(op)
        .ok_or_else(|| op.plain_error("missing 'spirv.target_env' attribute"))?;
    let mut deduction = Deduction {
        env,
        vce: Vce {
            version: Version::V1_0,
            capabilities: Vec::new(),
            extensions: Vec::new(),
        },
        has_vulkan_memory: get_enum(op, "memory_model") == Some(MemoryModel::Vulkan),
        seen_signatures: SignatureCache::default(),
        settled_kinds: FxHashSet::with_capacity_and_hasher(64, Default::default()),
        seen_types: FxHashSet::default(),
        last_type: Type::I32,
        seen_attrs: FxHashSet::default(),
        postponed: Vec::new(),
        failure: None,
    };
    op.for_each_post_order(&mut |op| deduction.visit(op));
    let vce = deduction.finish(op)?;
    let interfaces = changed_interfaces(op, vce.version);
    let vce = Attr::of(vce);
    for (entry_point, interface) in interfaces {
        cx.ir.set_attr(entry_point, "interface", interface);
    }
    cx.ir.set_attr(module, "vce_triple", vce);
    Ok(())
}

/// What an entry point lists depends on the version, which is known only now.
fn changed_interfaces(module: OpRef, version: Version) -> Vec<(Op, Attr)> {
    let mut interfaces = Interfaces::new(module, version);
    let change = |entry_point: OpRef| {
        let listed = entry_point.required("interface");
        let function = interfaces
            .symbols
            .lookup(entry_point, spirv::EntryOp::new(entry_point).function())?;
        let interface = interfaces.of(function, listed.as_array().unwrap_or_default());
        (interface != listed).then_some((entry_point.id, interface))
    };
    module
        .children()
        .filter(|op| op.is(spirv::EntryPoint))
        .filter_map(change)
        .collect()
}

struct Deduction<'a> {
    env: TargetEnv,
    vce: Vce,
    has_vulkan_memory: bool,
    seen_signatures: SignatureCache<()>,
    /// The kinds seen so far whose ops all need the same: those without any property set, or the others.
    settled_kinds: FxHashSet<(OpKind, bool)>,
    seen_types: FxHashSet<Type>,
    /// One of `seen_types`, or one that needs nothing. Neighbouring values mostly share their type.
    last_type: Type,
    seen_attrs: FxHashSet<Attr>,
    postponed: Vec<(OpRef<'a>, Requirement)>,
    failure: Option<Error>,
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: Option<T>) {
    list.extend(item.filter(|item| !list.contains(item)));
}

fn names<E: Enumerant>(values: &[E]) -> String {
    Vec::from_iter(values.iter().filter_map(|value| value.name())).join(", ")
}

impl<'a> Deduction<'a> {
    #[inline(always)]
    fn visit(&mut self, op: OpRef<'a>) {
        if op
            .signature()
            .is_none_or(|signature| self.seen_signatures.get(&signature).is_none())
        {
            self.visit_new(op);
        } else if cfg!(debug_assertions) {
            self.recheck(op);
        }
    }

    /// Asks `op` again, and insists that it adds nothing to what the first op of its signature needed.
    fn recheck(&mut self, op: OpRef<'a>) {
        let before = (self.vce.clone(), self.failure.is_some());
        spirv::op_requirements(op, &mut |requirement| {
            self.require(op, Subject::Op(op.kind()), requirement)
        });
        assert!(
            (self.vce.clone(), self.failure.is_some()) == before,
            "the requirements of {} look beyond its signature",
            op.kind()
        );
    }

    #[inline(never)]
    fn visit_new(&mut self, op: OpRef<'a>) {
        op.signature()
            .inspect(|&signature| self.seen_signatures.insert(signature, ()));
        let is_plain = op.props().iter().all(Option::is_none);
        if !self.settled_kinds.contains(&(op.kind(), is_plain)) {
            self.visit_op(op, is_plain);
        }
        for ty in op.operand_types() {
            self.visit_type(op, ty);
        }
        for ty in op.result_types() {
            self.visit_type(op, ty);
        }
        if op.has(Traits::SYMBOL) {
            self.visit_symbol(op);
        } else if self.has_vulkan_memory && get_enum(op, "memory_scope") == Some(Scope::Device) {
            // The grammar says nothing of what a scope needs under Vulkan's memory model.
            self.postponed.push((
                op,
                Requirement::NONE.any_capability(&[Capability::VulkanMemoryModelDeviceScope]),
            ));
        }
        if op.attr(spirv::NO_CONTRACTION).is_some() {
            self.postpone(op, Some(Decoration::NoContraction));
        }
        if op
            .dictionary()
            .is_some_and(|attrs| self.seen_attrs.insert(attrs))
        {
            for &(name, value) in op.discardable_attrs().iter() {
                self.visit_decoration(op, spirv::decoration_named(name), value)
            }
        }
    }

    #[inline(never)]
    fn visit_op(&mut self, op: OpRef<'a>, is_plain: bool) {
        spirv::op_requirements(op, &mut |requirement| {
            self.require(op, Subject::Op(op.kind()), requirement)
        });
        let varies = if is_plain {
            spirv::has_own_requirements
        } else {
            spirv::has_varying_requirements
        };
        if !varies(op.kind()) {
            self.settled_kinds.insert((op.kind(), is_plain));
        }
    }

    fn visit_symbol(&mut self, op: OpRef<'a>) {
        let (inputs, results) = op
            .function_type()
            .and_then(Type::signature)
            .unwrap_or_default();
        let own = if op.is(spirv::GlobalVariable) {
            Some(spirv::global_type(op))
        } else {
            spirv::spec_constant_type(op)
        };
        for &ty in inputs.iter().chain(results).chain(&own) {
            self.visit_type(op, ty);
        }
        for (name, decoration) in [
            ("binding", Decoration::Binding),
            ("location", Decoration::Location),
            ("linkage_attributes", Decoration::LinkageAttributes),
        ] {
            if let Some(value) = op.attr(name) {
                self.visit_decoration(op, Some(decoration), value);
            }
        }
        self.postpone(op, spirv::built_in_of(op));
        for attr in (0..inputs.len()).flat_map(|index| op.arg_attrs(index)) {
            self.postpone(op, Decoration::from_attr(attr.1));
        }
    }

    fn visit_decoration(&mut self, op: OpRef<'a>, decoration: Option<Decoration>, value: Attr) {
        let Some(decoration) = decoration else { return };
        self.postpone(op, Some(decoration));
        self.postpone(
            op,
            value.get::<Linkage>().map(|linkage| linkage.linkage_type),
        );
        spirv::enum_requirements(value, &mut |requirement| {
            self.postponed.push((op, requirement))
        });
    }

    #[inline]
    fn visit_type(&mut self, op: OpRef<'a>, ty: Type) {
        if ty != Type::I32
            && ty != Type::F32
            && ty != std::mem::replace(&mut self.last_type, ty)
            && self.seen_types.insert(ty)
        {
            spirv::type_requirements(ty, None, &mut |part, requirement| {
                self.require(op, Subject::Type(part), requirement)
            });
            self.visit_structs(op, ty, &mut FxHashSet::default());
        }
    }

    /// Finds the decorations of the structs in `ty`.
    fn visit_structs(&mut self, op: OpRef<'a>, ty: Type, seen: &mut FxHashSet<Type>) {
        let Some(fields) = ty.get::<StructType>() else {
            return ty.kind().parts(&mut |part| {
                if let Part::Type(inner) = part {
                    self.visit_structs(op, inner, seen);
                }
            });
        };
        if !seen.insert(ty) {
            return;
        }
        for &(decoration, value) in fields
            .members()
            .iter()
            .flat_map(|member| &member.decorations)
            .chain(fields.decorations())
        {
            self.postpone(op, Some(decoration));
            let built_in = value
                .filter(|_| decoration == Decoration::BuiltIn)
                .and_then(Attr::as_enum);
            self.postpone(op, built_in.and_then(BuiltIn::from_word));
        }
        for member in fields.members().iter() {
            self.visit_structs(op, member.ty, seen);
        }
    }

    fn postpone(&mut self, op: OpRef<'a>, value: Option<impl Enumerant>) {
        self.postponed.extend(
            value
                .map(|value| (op, value.requirement()))
                .filter(|found| found.1 != Requirement::NONE),
        );
    }

    /// Of each list of alternatives, takes the first that the target allows.
    #[inline]
    fn require(&mut self, op: OpRef, subject: Subject, requirement: Requirement) {
        if let Some(lack) = self.env.lack(requirement) {
            return self.fail(op, Unmet { subject, lack });
        }
        self.vce.version = self.vce.version.max(requirement.version);
        add_once(
            &mut self.vce.capabilities,
            self.env.capabilities().first_of(requirement.capabilities),
        );
        add_once(
            &mut self.vce.extensions,
            self.env.extensions().first_of(requirement.extensions),
        );
    }

    #[cold]
    fn fail(&mut self, op: OpRef, unmet: Unmet) {
        let none_of = |what, names| {
            format!("at least one {what} in [{names}] but none allowed in target environment")
        };
        let wanted = match unmet.lack {
            Lack::Capability(alternatives) => none_of("capability", names(alternatives)),
            Lack::Extension(alternatives) => none_of("extension", names(alternatives)),
            Lack::NewerVersion(version) | Lack::OlderVersion(version) => self.too_old_for(version),
        };
        let message = format!("'{}' requires {wanted}", op.kind());
        self.failure
            .get_or_insert_with(|| op.plain_error(message).because(unmet.into()));
    }

    fn too_old_for(&self, version: Version) -> String {
        format!(
            "min version {} but target environment allows up to {}",
            version.spelled(),
            self.env.version().spelled()
        )
    }

    /// Whether the module as deduced so far declares one of `extensions`, or has a version that includes one.
    fn has_any(&self, extensions: &[Extension]) -> bool {
        let is_core = |extension: &Extension| {
            extension
                .core_since()
                .is_some_and(|since| since <= self.vce.version)
        };
        extensions
            .iter()
            .any(|extension| self.vce.extensions.contains(extension) || is_core(extension))
    }

    fn finish(mut self, module: OpRef) -> Result<Vce> {
        for (op, mut requirement) in std::mem::take(&mut self.postponed) {
            let declared =
                Capabilities::from_iter(self.vce.capabilities.iter().copied()).with_implied();
            if declared.satisfies(requirement.capabilities) {
                requirement.capabilities = &[];
            }
            if self.has_any(requirement.extensions) {
                requirement.extensions = &[];
            }
            self.require(op, Subject::Op(op.kind()), requirement);
        }
        self.failure.take().map_or(Ok(()), Err)?;
        for &further in self.vce.capabilities.clone().into_iter().flat_map(implied) {
            add_once(&mut self.vce.capabilities, Some(further));
        }
        for &capability in &self.vce.capabilities {
            let version = capability.requirement().version;
            if version > self.env.version() {
                let message = format!(
                    "Capability '{}' requires {}",
                    capability.spelled(),
                    self.too_old_for(version)
                );
                return Err(module.plain_error(message));
            }
            self.vce.version = self.vce.version.max(version);
        }
        for capability in self.vce.capabilities.clone() {
            // A target that has a capability has the extension that defines it, whether it says so or not.
            let extensions = capability.requirement().extensions;
            if !self.has_any(extensions) {
                self.vce.extensions.extend(
                    self.env
                        .extensions()
                        .first_of(extensions)
                        .or(extensions.first().copied()),
                );
            }
        }
        Ok(self.vce)
    }
}
