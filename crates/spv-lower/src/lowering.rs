//! What is legal in a conversion to SPIR-V, and the state that its patterns share.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::BuiltIn;
use spv_ir::builtin::UnrealizedConversionCast;
use spv_ir::{
    Attr, Block, Dialect, Ir, Op, OpKind, OpRef, Remedy, Result, Sign, SignatureCache, Type, Value,
};
use spv_pass::PassContext;
use spv_pass::conversion::{
    Conversion, Converted, Decline, Legality, Mode, Pattern, Target, convert,
};
use spv_spirv::{self as spirv, TargetEnv};

use crate::LowerOptions;

/// What a pattern works with: `cx.ir` builds ops, and `cx.target` is the [`Lowering`].
pub type Cx<'a> = Conversion<'a, Lowering>;

/// A table of patterns: `pub static PATTERNS: Patterns = &[Pattern::new(arith::AddI, |cx, op, operands| ...)];`.
pub type Patterns = &'static [Pattern<Lowering>];

pub struct Lowering {
    pub env: TargetEnv,
    pub options: LowerOptions,
    /// Dialects that have to go even in a partial conversion.
    pub illegal_dialects: Vec<&'static Dialect>,
    /// Ops that stay as they are, though the target does not have them.
    pub legal_ops: Vec<OpKind>,
    spared_dialects: Vec<&'static Dialect>,
    /// The memref types that are held in integer words, whatever their elements.
    pub(crate) word_buffers: FxHashSet<Type>,
    pub(crate) built_ins: spirv::BuiltInVariables,
    /// The value of each built-in that is loaded only once, by the entry block of its function.
    pub(crate) loaded_built_ins: FxHashMap<(Block, BuiltIn), Value>,
    pub(crate) names: crate::names::Names,
    /// The variable of each constant table, by the entry block of its kernel and its contents.
    pub(crate) tables: FxHashMap<(Block, Attr), Value>,
    converted_types: FxHashMap<Type, Type>,
    available_types: FxHashMap<Type, bool>,
    kinds: FxHashMap<OpKind, Availability>,
    legal_signatures: SignatureCache<()>,
}

/// Whether the target has the ops of one kind.
#[derive(Clone, Copy)]
enum Availability {
    Always,
    Never,
    /// It depends on each op's attributes.
    Varies,
    /// It depends on each op's enum attributes, if it has any.
    WithoutEnums,
}

impl Lowering {
    pub fn new(env: TargetEnv, options: LowerOptions) -> Self {
        Self {
            env,
            options,
            illegal_dialects: Vec::new(),
            legal_ops: vec![UnrealizedConversionCast],
            spared_dialects: Vec::new(),
            word_buffers: FxHashSet::default(),
            built_ins: Default::default(),
            loaded_built_ins: FxHashMap::default(),
            names: Default::default(),
            tables: FxHashMap::default(),
            converted_types: FxHashMap::default(),
            available_types: FxHashMap::default(),
            kinds: FxHashMap::default(),
            legal_signatures: SignatureCache::default(),
        }
    }

    /// The lowering for a pass that runs on `root`.
    pub fn for_pass(pass: &PassContext, root: Op) -> Self {
        Self::new(
            TargetEnv::lookup(pass.ir.op(root)),
            LowerOptions::of(pass.options),
        )
    }

    /// As [`Self::for_pass`]. Memory spaces that need no client API are mapped first.
    pub(crate) fn for_memrefs(pass: &mut PassContext, root: Op) -> Result<Self> {
        let lowering = Self::for_pass(pass, root);
        if lowering.options.common_spaces {
            crate::memref::map_storage_classes(
                pass.ir,
                root,
                spirv::Flavour::Shader,
                lowering.options,
            )?;
        }
        Ok(lowering)
    }

    /// Takes over the answers of an earlier lowering with the same options, as far as they still hold.
    pub(crate) fn learn_from(&mut self, earlier: Option<Self>) {
        let Some(earlier) = earlier.filter(|earlier| earlier.env.attr() == self.env.attr()) else {
            return;
        };
        (self.kinds, self.available_types) = (earlier.kinds, earlier.available_types);
        self.legal_signatures = earlier.legal_signatures;
        if earlier.word_buffers == self.word_buffers {
            self.converted_types = earlier.converted_types;
        }
    }

    /// Makes an op of `dialect` that cannot be converted an error.
    pub fn forbidding(mut self, dialect: &'static Dialect) -> Self {
        self.illegal_dialects.push(dialect);
        self
    }

    /// Applies the patterns of `dialect` only to the ops that other patterns build.
    pub fn sparing(mut self, dialect: &'static Dialect) -> Self {
        self.spared_dialects.push(dialect);
        self
    }

    /// Converts what it can within `root`, and leaves the rest.
    pub fn run_partial(
        mut self,
        pass: &mut PassContext,
        root: Op,
        patterns: &[Patterns],
    ) -> Result {
        convert(
            pass.ir,
            root,
            &mut self,
            patterns,
            Mode::Partial,
            pass.diagnostics,
        )?;
        if self.options.literal_access {
            reverse_argument_casts(pass.ir, root);
        }
        Ok(())
    }

    #[inline]
    pub fn index_type(&self) -> Type {
        if self.options.wide_index {
            Type::I64
        } else {
            Type::I32
        }
    }

    /// Whether the target can compute with values of `ty`, which is then a SPIR-V type.
    #[inline]
    pub fn has_type(&mut self, ty: Type) -> bool {
        let env = self.env;
        ty == Type::I32
            || ty == Type::F32
            || *self.available_types.entry(ty).or_insert_with(|| {
                spirv::is_spirv_type(ty) && env.unmet_by_type(ty, None).is_none()
            })
    }

    #[inline]
    fn availability(&mut self, kind: OpKind) -> Availability {
        *self
            .kinds
            .entry(kind)
            .or_insert_with(|| match self.env.unmet_by_kind(kind) {
                Some(_) => Availability::Never,
                None if spirv::has_own_requirements(kind) => Availability::Varies,
                None if spirv::has_varying_requirements(kind) => Availability::WithoutEnums,
                None => Availability::Always,
            })
    }

    /// Whether the target has the SPIR-V op `kind`. Asking is quicker than building one that is taken back.
    #[inline]
    pub fn has_op(&mut self, kind: OpKind) -> bool {
        !matches!(self.availability(kind), Availability::Never)
    }

    /// Whether the target has the SPIR-V op `op`, with its attributes and its types.
    #[inline(never)]
    fn allows(&mut self, op: OpRef) -> bool {
        let is_available = match self.availability(op.kind()) {
            Availability::Always => true,
            Availability::Never => self.legal_ops.contains(&op.kind()),
            Availability::WithoutEnums if op.props().iter().all(Option::is_none) => true,
            Availability::Varies | Availability::WithoutEnums => self.env.unmet_by_op(op).is_none(),
        };
        let is_allowed = is_available && used_types(op).all(|ty| self.has_type(ty));
        if is_allowed && let Some(signature) = op.signature() {
            self.legal_signatures.insert(signature, ());
        }
        is_allowed
    }
}

/// A problem that `--target` removes before it lowers. `by_hand` is the other way.
pub(crate) fn needs_legalization(problem: &str, by_hand: &str) -> Decline {
    Decline::with_remedy(
        problem,
        Remedy::Legalization,
        &format!("{by_hand}, or compile with --target"),
    )
}

/// The types that a SPIR-V op needs the target to have.
#[inline]
fn used_types(op: OpRef<'_>) -> impl Iterator<Item = Type> {
    let variable = op
        .is(spirv::GlobalVariable)
        .then(|| op.attr("type")?.as_type())
        .flatten();
    op.operand_types().chain(op.result_types()).chain(variable)
}

impl Target for Lowering {
    #[inline]
    fn legality(&mut self, op: OpRef) -> Legality {
        let kind = op.kind();
        if kind.belongs_to(&spirv::DIALECT) {
            let is_known = op
                .signature()
                .is_some_and(|signature| self.legal_signatures.get(&signature).is_some());
            debug_assert!(
                !is_known || self.allows(op),
                "what {kind} requires depends on more than its signature"
            );
            if is_known || self.allows(op) {
                Legality::Legal
            } else {
                Legality::Illegal
            }
        } else if self.legal_ops.contains(&kind) {
            Legality::Legal
        } else if self
            .illegal_dialects
            .iter()
            .any(|dialect| kind.belongs_to(dialect))
        {
            Legality::Illegal
        } else {
            Legality::Unknown
        }
    }

    #[inline]
    fn spares(&self, kind: OpKind) -> bool {
        self.spared_dialects
            .iter()
            .any(|dialect| kind.belongs_to(dialect))
    }

    fn objection(&mut self, op: OpRef) -> Decline {
        let kind = op.kind();
        if !kind.belongs_to(&spirv::DIALECT) {
            let problem = format!("this pass has no lowering for {kind}");
            return Decline::with_remedy(
                problem,
                Remedy::Legalization,
                "lower it first, or compile the kernel with --target",
            );
        }
        let type_objection = |ty| match spirv::is_spirv_type(ty) {
            true => self.env.unmet_by_type(ty, None).map(Decline::from),
            false => Some(
                format!("{kind} would have a value of type {ty}, which SPIR-V does not have")
                    .into(),
            ),
        };
        let unmet = self.env.unmet_by_op(op).map(Decline::from);
        unmet
            .or_else(|| used_types(op).find_map(type_objection))
            .unwrap_or_else(|| format!("{kind} was left unconverted").into())
    }

    #[inline]
    fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        if ty == Type::I32 || ty == Type::F32 {
            return Ok(ty);
        }
        if let Some(&converted) = self.converted_types.get(&ty) {
            return Ok(converted);
        }
        let converted = self.lower_type(ty)?;
        self.converted_types.insert(ty, converted);
        Ok(converted)
    }

    /// A wider integer comes back to a boolean, or to a narrow type that the target has, by a real op.
    fn cast_back(&mut self, ir: &mut Ir, value: Value, ty: Type) -> Option<Value> {
        let wide = ir.ty(value);
        if !(ty.is_int() && wide.is_int() && wide.bits() > ty.bits() && self.has_type(ty)) {
            return None;
        }
        if ty == Type::I1 {
            let one = ir.create_with(spirv::Constant, &[], wide, &[("value", Attr::int(wide, 1))]);
            return Some(ir.create(spirv::IEqual, &[value, one], ty));
        }
        Some(ir.create(
            if ty.sign() == Some(Sign::Signed) {
                spirv::SConvert
            } else {
                spirv::UConvert
            },
            &[value],
            ty,
        ))
    }
}

/// The casts of a block's arguments stand newest first, but the releases with literal accesses had them in order of use.
fn reverse_argument_casts(ir: &mut Ir, root: Op) {
    let casts_argument = |op: OpRef| {
        op.is(spv_ir::builtin::UnrealizedConversionCast)
            && matches!(*op.operands(), [input] if op.ir.def(input).is_none() && op.ir.value_block(input) == op.block())
    };
    for cast in ir.op(root).find_all(casts_argument) {
        if let Some(block) = ir.op(cast).block() {
            ir.move_op(cast, ir.start_of(block));
        }
    }
}
