//! What an op is: its parts, traits and hooks. A family of ops is a shared `const` [`OpDef`].

use std::any::Any;
use std::ops::Range;

use smallvec::SmallVec;

use super::interface::Interfaces;
use crate::{
    Arity, Attr, Ir, Op, OpKind, OpRef, Prop, Result, Slot, SymbolTables, Type, Value, verify,
};

/// The property that holds the size of each group of operands.
pub const SEGMENT_SIZES: &str = "operandSegmentSizes";

/// One of an op's verifiers.
pub type Check = fn(OpRef) -> Result;

/// A rewrite pattern. It is called with the insertion point before the op and with the op's location, and it
/// returns `None`, having changed nothing, if it does not apply.
pub type Rewrite = fn(&mut Ir, Op) -> Option<()>;

/// What one result folds to.
#[derive(Clone, Copy)]
pub enum Folded {
    /// A value that exists already.
    Value(Value),
    /// A constant, which the op's dialect materializes.
    Attr(Attr),
}

/// The outcome of a fold. For one result, write `Some(value.into())` or `Some(attr.into())`.
pub enum Fold {
    /// What replaces each result.
    Results(SmallVec<[Folded; 2]>),
    /// The op stays, with other operands or attributes. The edit creates no op.
    InPlace(Box<dyn FnOnce(&mut Ir)>),
}

impl Fold {
    /// A fold that keeps the op, and makes `edit` to it.
    pub fn in_place(edit: impl FnOnce(&mut Ir) + 'static) -> Self {
        Self::InPlace(Box::new(edit))
    }

    /// A fold of an op with several results.
    pub fn results(results: impl IntoIterator<Item = Folded>) -> Self {
        Self::Results(results.into_iter().collect())
    }
}

impl From<Value> for Fold {
    fn from(value: Value) -> Self {
        Self::results([Folded::Value(value)])
    }
}

impl From<Attr> for Fold {
    fn from(attr: Attr) -> Self {
        Self::results([Folded::Attr(attr)])
    }
}

macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bit:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name(u32);

        impl $name {
            /// No flag.
            pub const NONE: Self = Self(0);
            $($(#[$flag_doc])* pub const $flag: Self = Self(1 << $bit);)*

            /// These flags, and those of `other`.
            pub const fn with(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            /// These flags, but none of `other`.
            pub const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            /// Whether one of the flags of `other` is set.
            #[inline]
            pub const fn has_any(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
        }
    };
}

flags! {
    /// Facts about an op that shared code acts on.
    Traits {
        /// It ends a block.
        TERMINATOR = 0,
        /// Its regions use no value from outside.
        ISOLATED = 1,
        /// Its blocks need no terminator.
        NO_TERMINATOR = 2,
        /// Each region has at most one block.
        SINGLE_BLOCK = 3,
        /// Its entry blocks take no arguments.
        NO_REGION_ARGUMENTS = 4,
        /// Within its regions a value may be used before it is defined.
        GRAPH_REGIONS = 5,
        /// It defines the symbol `sym_name`, if it has that property.
        SYMBOL = 6,
        /// The symbols directly in it have different names, and references within it are looked up there.
        SYMBOL_TABLE = 7,
        /// It has `function_type`, `arg_attrs` and `res_attrs`, and its first region is its body.
        FUNCTION = 8,
        /// Its one result is its first property.
        CONSTANT = 9,
        /// Its two operands may be swapped.
        COMMUTATIVE = 10,
        /// All its operands and results have one type.
        SAME_TYPES = 11,
        /// All its operands have one type.
        SAME_OPERAND_TYPES = 12,
        /// It applies to each element of a vector or a tensor on its own.
        ELEMENTWISE = 13,
        /// It calls the symbol `callee` with its operands.
        CALL = 14,
        /// It hands its operands back to the op around it.
        RETURN = 15,
        /// Its results print under their declared names.
        NAMED_RESULTS = 16,
        /// It takes any number of regions after the declared ones.
        VARIADIC_REGIONS = 17,
        /// It takes any number of successors after the declared ones.
        VARIADIC_SUCCESSORS = 18,
        /// Its regions bound the life of stack allocations.
        ALLOCATION_SCOPE = 19,
        /// The values defined directly in its regions are affine symbols.
        AFFINE_SCOPE = 20,
        /// No dialect declares it, so nothing is known of it.
        UNREGISTERED = 21,
        /// The ops in its regions are part of its meaning, so general passes neither rewrite, merge nor move them.
        SEALED = 24,
        /// Its one region runs exactly once, like code in line, and it may be given more results: they are the operands
        /// of the terminator that leaves it. `--mem2reg` works through such an op.
        INLINE_REGION = 25,
        /// A block's place in its regions has meaning, as a loop's exit has, so even an unreachable one stays.
        FIXED_BLOCKS = 30,
    }
}

flags! {
    /// What an op does besides computing its results.
    Effects {
        /// It reads memory.
        READ = 0,
        /// It writes memory.
        WRITE = 1,
        /// It allocates its results.
        ALLOCATE = 2,
        /// It frees memory.
        FREE = 3,
        /// Whatever the ops in its regions do.
        NESTED = 4,
        /// It may do anything.
        UNKNOWN = 5,
        /// It reads and writes nothing unless one of its operands is a memref.
        NOT_ON_TENSORS = 6,
    }
}

impl Effects {
    /// It reads and writes if one of its operands is a memref.
    pub const ON_MEMREFS: Self = Self::READ.with(Self::WRITE).with(Self::NOT_ON_TENSORS);
}

/// A declared group of operands or of results, by its index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// A group of operands.
    Operands(u8),
    /// A group of results.
    Results(u8),
}

/// A relation between types, which the verifier checks and from which the parser infers types.
#[derive(Clone, Copy)]
pub enum TypeRule {
    /// The named groups have one type.
    Same {
        /// The groups, as the error names them.
        names: &'static [&'static str],
        /// The same groups, by index.
        groups: [Option<Group>; 4],
    },
    /// The types of `target` follow from the type of `source`.
    Derived {
        /// The group whose types follow.
        target: Group,
        /// The group that they follow from.
        source: Group,
        /// How they follow; `None` if no type fits.
        derive: fn(Type) -> Option<Type>,
        /// Completes "failed to verify that ...".
        phrase: &'static str,
    },
}

/// An op's definition, built from [`OP`] with the `const` methods below.
#[derive(Clone, Copy)]
pub struct OpDef {
    /// What shared code may count on.
    pub traits: Traits,
    /// What it may do to memory. [`OpRef::own_effects`] says what one op does.
    pub effects: Effects,
    /// Its groups of operands, in order.
    pub operands: &'static [Slot],
    /// Its groups of results, in order.
    pub results: &'static [Slot],
    /// The attributes that it declares.
    pub props: &'static [Prop],
    /// The names of its regions.
    pub regions: &'static [&'static str],
    /// The names of its successors.
    pub successors: &'static [&'static str],
    /// The ops that it may stand directly in; none for any.
    pub parents: &'static [OpKind],
    /// The op that ends each of its regions.
    pub implicit_terminator: Option<OpKind>,
    /// The relations between its types.
    pub rules: [Option<TypeRule>; 3],
    /// Its own verifiers, in order.
    pub checks: [Option<Check>; 4],
    /// See [`Self::verify_regions`].
    pub region_check: Option<Check>,
    /// See [`Self::verify_symbols`].
    pub symbol_check: Option<fn(OpRef, &mut SymbolTables) -> Result>,
    /// What it simplifies to without any new op but constants.
    pub fold: Option<fn(OpRef) -> Option<Fold>>,
    /// See [`Self::canonicalize`].
    pub patterns: &'static [Rewrite],
    /// Which operands a branch passes to the successor with a given index.
    pub successor_operands: Option<fn(OpRef, usize) -> Range<usize>>,
    /// See [`Self::name_results`].
    pub result_name: Option<fn(OpRef, usize, &mut String)>,
    /// See [`Self::name_arguments`].
    pub argument_name: Option<fn(OpRef, usize) -> &'static str>,
    /// The dialect whose prefix ops directly in its regions leave out.
    pub default_dialect: &'static str,
    /// Its custom form, if that is a template.
    pub format: Option<&'static str>,
    /// Its custom form, if that is code.
    pub syntax: Option<&'static (dyn Any + Sync)>,
    /// The dialect's own facts about it.
    pub data: Option<&'static (dyn Any + Sync)>,
    pub(crate) interfaces: Interfaces,
    /// A bit for each group of operands whose memory it reads, and writes. With none, an effect is on any memory.
    pub(crate) read_groups: u16,
    pub(crate) written_groups: u16,
    /// Whether each group of operands and of results has exactly one member.
    pub(crate) fixed_arity: bool,
    /// A bit for each group of operands, and of results, whose size varies.
    pub(crate) varying: [u16; 2],
    /// The index of the property [`SEGMENT_SIZES`].
    pub(crate) segments: Option<u8>,
    /// A bit for each of `checks` that may look beyond the op's signature.
    pub(crate) wider_checks: u8,
}

/// An op with no parts and unknown effects, which prints in generic form.
pub const OP: OpDef = OpDef {
    traits: Traits::NONE,
    effects: Effects::UNKNOWN,
    operands: &[],
    results: &[],
    props: &[],
    regions: &[],
    successors: &[],
    parents: &[],
    implicit_terminator: None,
    rules: [None; 3],
    checks: [None; 4],
    region_check: None,
    symbol_check: None,
    fold: None,
    patterns: &[],
    successor_operands: None,
    result_name: None,
    argument_name: None,
    interfaces: Interfaces::NONE,
    read_groups: 0,
    written_groups: 0,
    default_dialect: "",
    format: None,
    syntax: None,
    data: None,
    fixed_arity: true,
    varying: [0; 2],
    segments: None,
    wider_checks: 0,
};

const fn same_text(a: &str, b: &str) -> bool {
    let a = a.as_bytes();
    let b = b.as_bytes();
    let mut index = 0;
    while index < a.len() && index < b.len() && a[index] == b[index] {
        index += 1;
    }
    index == a.len() && index == b.len()
}

const fn find_slot(slots: &[Slot], name: &str) -> Option<u8> {
    let mut index = 0;
    while index < slots.len() {
        if same_text(slots[index].name, name) {
            return Some(index as u8);
        }
        index += 1;
    }
    None
}

const fn varying_groups(slots: &[Slot]) -> u16 {
    match slots {
        [] => 0,
        [first, rest @ ..] => varying_groups(rest) << 1 | !matches!(first.arity, Arity::One) as u16,
    }
}

const fn find_segments(props: &[Prop]) -> Option<u8> {
    match props {
        [] => None,
        [before @ .., last] if same_text(last.name, SEGMENT_SIZES) => Some(before.len() as u8),
        [before @ .., _] => find_segments(before),
    }
}

const fn append<T: Copy, const N: usize>(mut list: [Option<T>; N], item: T) -> [Option<T>; N] {
    let mut index = 0;
    while list[index].is_some() {
        index += 1;
    }
    list[index] = Some(item);
    list
}

impl OpDef {
    /// Declares its groups of operands.
    pub const fn operands(self, operands: &'static [Slot]) -> Self {
        Self { operands, ..self }.with_arity()
    }

    /// Declares its groups of results.
    pub const fn results(self, results: &'static [Slot]) -> Self {
        Self { results, ..self }.with_arity()
    }

    const fn with_arity(self) -> Self {
        let varying = [varying_groups(self.operands), varying_groups(self.results)];
        Self {
            varying,
            fixed_arity: varying[0] | varying[1] == 0,
            ..self
        }
    }

    /// Declares its properties.
    pub const fn props(self, props: &'static [Prop]) -> Self {
        Self {
            props,
            segments: find_segments(props),
            ..self
        }
    }

    /// Declares its regions, by name.
    pub const fn regions(self, regions: &'static [&'static str]) -> Self {
        Self { regions, ..self }
    }

    /// Makes the op a branch. `operands` says which of its operands it passes to a given successor.
    pub const fn successors(
        self,
        names: &'static [&'static str],
        operands: fn(OpRef, usize) -> Range<usize>,
    ) -> Self {
        Self {
            successors: names,
            successor_operands: Some(operands),
            ..self.terminator()
        }
    }

    /// Adds `traits` to those that it has.
    pub const fn traits(self, traits: Traits) -> Self {
        Self {
            traits: self.traits.with(traits),
            ..self
        }
    }

    /// Replaces its effects.
    pub const fn effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    /// It reads the memory of the operand `name`, and none that is not named so. Its effects are known from then on.
    pub const fn reads(mut self, name: &str) -> Self {
        self.read_groups |= 1 << self.expect_operands(name);
        self.effects(self.effects.without(Effects::UNKNOWN).with(Effects::READ))
    }

    /// As [`Self::reads`], for writing.
    pub const fn writes(mut self, name: &str) -> Self {
        self.written_groups |= 1 << self.expect_operands(name);
        self.effects(self.effects.without(Effects::UNKNOWN).with(Effects::WRITE))
    }

    /// It has no effects.
    pub const fn pure(self) -> Self {
        self.effects(Effects::NONE)
    }

    /// It ends a block.
    pub const fn terminator(self) -> Self {
        self.traits(Traits::TERMINATOR)
    }

    /// Its two operands may be swapped, so folds find a constant on the right.
    pub const fn commutative(self) -> Self {
        self.traits(Traits::COMMUTATIVE)
    }

    /// The ops that this one may stand directly in.
    pub const fn parents(self, parents: &'static [OpKind]) -> Self {
        Self { parents, ..self }
    }

    /// Each region is one block that ends in `terminator`, which custom forms may leave out.
    pub const fn implicit_terminator(self, terminator: OpKind) -> Self {
        Self {
            implicit_terminator: Some(terminator),
            ..self.traits(Traits::SINGLE_BLOCK)
        }
    }

    /// All operands and results have one type: "requires the same type for all operands and results".
    pub const fn same_types(self) -> Self {
        self.traits(Traits::SAME_TYPES)
            .verify_signature(verify::same_types)
    }

    /// All operands have one type: "requires all operands to have the same type".
    pub const fn same_operand_types(self) -> Self {
        self.traits(Traits::SAME_OPERAND_TYPES)
            .verify_signature(verify::same_operand_types)
    }

    /// It applies to each element alone, and its vectors or tensors have one shape.
    pub const fn elementwise(self) -> Self {
        self.traits(Traits::ELEMENTWISE)
            .verify_signature(verify::elementwise)
    }

    /// The named groups have one type: "failed to verify that all of {a, b} have same type".
    pub const fn match_types(self, names: &'static [&'static str]) -> Self {
        let mut groups = [None; 4];
        let mut index = 0;
        while index < names.len() {
            groups[index] = Some(self.expect_group(names[index]));
            index += 1;
        }
        Self {
            rules: append(self.rules, TypeRule::Same { names, groups }),
            ..self
        }
    }

    /// The type of `target` follows from that of `source`: "failed to verify that `phrase`".
    pub const fn derive_type(
        self,
        target: &str,
        source: &str,
        derive: fn(Type) -> Option<Type>,
        phrase: &'static str,
    ) -> Self {
        let target = self.expect_group(target);
        let source = self.expect_group(source);
        Self {
            rules: append(
                self.rules,
                TypeRule::Derived {
                    target,
                    source,
                    derive,
                    phrase,
                },
            ),
            ..self
        }
    }

    /// Adds a check. Checks run in the order added, after the declared constraints and before nested ops.
    pub const fn verify(self, check: Check) -> Self {
        let mut index = 0;
        while self.checks[index].is_some() {
            index += 1;
        }
        Self {
            wider_checks: self.wider_checks | 1 << index,
            ..self.verify_signature(check)
        }
    }

    /// As [`Self::verify`], for a check that reads only the op's attributes and types, and so need not be repeated for
    /// another op with the same [signature](crate::Signature).
    pub const fn verify_signature(self, check: Check) -> Self {
        Self {
            checks: append(self.checks, check),
            ..self
        }
    }

    /// A check that runs after the nested ops are verified.
    pub const fn verify_regions(self, check: Check) -> Self {
        Self {
            region_check: Some(check),
            ..self
        }
    }

    /// A check of the symbols that the op refers to. It runs once the whole symbol table is verified.
    pub const fn verify_symbols(self, check: fn(OpRef, &mut SymbolTables) -> Result) -> Self {
        Self {
            symbol_check: Some(check),
            ..self
        }
    }

    /// Gives it a fold, which both rewrite drivers try first.
    pub const fn fold(self, fold: fn(OpRef) -> Option<Fold>) -> Self {
        Self {
            fold: Some(fold),
            ..self
        }
    }

    /// The patterns of `--canonicalize`, tried in order.
    pub const fn canonicalize(self, patterns: &'static [Rewrite]) -> Self {
        Self { patterns, ..self }
    }

    /// Writes the name of the result with a given index, or nothing to have it numbered. Ops with one
    /// [signature](crate::Signature) must get one name.
    pub const fn name_results(self, name: fn(OpRef, usize, &mut String)) -> Self {
        Self {
            result_name: Some(name),
            ..self
        }
    }

    /// Gives the name of the argument with a given index of an entry block, or `""` to have it numbered.
    pub const fn name_arguments(mut self, name: fn(OpRef, usize) -> &'static str) -> Self {
        self.argument_name = Some(name);
        self
    }

    /// The dialect whose prefix ops directly in its regions leave out.
    pub const fn default_dialect(self, default_dialect: &'static str) -> Self {
        Self {
            default_dialect,
            ..self
        }
    }

    /// The custom form, as a template of what follows the op's name. `spv_syntax::format` describes the language.
    pub const fn format(self, template: &'static str) -> Self {
        Self {
            format: Some(template),
            syntax: None,
            ..self
        }
    }

    /// The custom form, as code: `.syntax(&Syntax::new(parse, print))`. For an op that has a [signature](crate::Signature), the
    /// text must follow from that and the names of the operands.
    pub const fn syntax(self, syntax: &'static (dyn Any + Sync)) -> Self {
        Self {
            syntax: Some(syntax),
            format: None,
            ..self
        }
    }

    /// Attaches the dialect's own facts, such as an opcode. [`OpKind::data`] gives them back.
    pub const fn data(self, data: &'static (dyn Any + Sync)) -> Self {
        Self {
            data: Some(data),
            ..self
        }
    }

    pub(super) const fn expect_operands(&self, name: &str) -> u8 {
        find_slot(self.operands, name).expect("the op has no operand of this name")
    }

    const fn expect_group(&self, name: &str) -> Group {
        self.find_group(name)
            .expect("the op has no operand or result of this name")
    }

    /// The group of operands, or else of results, with this name.
    pub const fn find_group(&self, name: &str) -> Option<Group> {
        match (
            find_slot(self.operands, name),
            find_slot(self.results, name),
        ) {
            (Some(index), _) => Some(Group::Operands(index)),
            (_, Some(index)) => Some(Group::Results(index)),
            _ => None,
        }
    }

    /// With a literal `name` this compiles to a few integer comparisons.
    #[inline(always)]
    pub fn find_prop(&self, name: &str) -> Option<usize> {
        self.props.iter().position(|prop| prop.name == name)
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.has_any(traits)
    }
}
