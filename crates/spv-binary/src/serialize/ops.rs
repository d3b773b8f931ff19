//! Writes the ops that are not control flow.

use spv_grammar::{Decoration, Enumerant, GLSL_STD_450, MemoryAccess, OPENCL_STD, Op};
use spv_ir::{Attr, NamedAttr, OpRef, Result, Type, Value};
use spv_spirv::{self as spirv, EnumAttr, Instruction, Opcode, SampledImageType};

use super::{Section, Serializer, array_words, enum_word};
use crate::carried;
use crate::fields::{ACCESS_SCOPES, ALIAS_SCOPES, Field, fields, takes_only_ids};
use crate::words::Words;

fn opcode(op: OpRef) -> Opcode {
    Instruction::of(op.kind()).map_or(Opcode::None, |instruction| instruction.opcode)
}

/// The attributes of `op` that are no operands of its instruction.
fn decorations(op: OpRef) -> impl Iterator<Item = NamedAttr<'static>> {
    let declared = op.kind().def().props.iter().zip(op.props());
    let declared = declared
        .filter(|(prop, _)| prop.looks_discardable)
        .filter_map(|(prop, &value)| Some((prop.name, value?)));
    declared.chain(op.discardable_attrs().iter().copied())
}

fn has_only_ids(op: OpRef) -> bool {
    let mut props = op.kind().def().props.iter().zip(op.props());
    takes_only_ids(op.kind())
        && props.all(|(prop, value)| prop.looks_discardable || value.is_none())
}

fn changes_only_sign(op: OpRef) -> bool {
    let shape = |ty: Type| {
        (
            ty.element_or_self().is_int(),
            ty.element_or_self().bits(),
            ty.shape(),
        )
    };
    op.is(spirv::Bitcast)
        && shape(op.operand_type(0)).0
        && shape(op.operand_type(0)) == shape(op.result_type(0))
}

/// Whether the reader added `op`, and its users' instructions can do without. Other casts stay, since some consumers,
/// such as naga, take an instruction's sign from its operands' types.
fn is_needless_cast(op: OpRef) -> bool {
    use spv_grammar::GlslStd450Op::{SAbs, SClamp, SMax, SMin, SSign, UClamp, UMax, UMin};
    let ignores_sign = |user: OpRef| match opcode(user) {
        Opcode::Core(
            Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::SRem | Op::SMod,
        ) => true,
        Opcode::Core(Op::ConvertSToF | Op::ConvertUToF | Op::SConvert | Op::UConvert) => true,
        Opcode::Core(code) => {
            (Op::IEqual..=Op::SLessThanEqual).contains(&code)
                || (Op::ShiftRightLogical..=Op::Not).contains(&code)
        }
        Opcode::Glsl(code) => matches!(
            code,
            SAbs | SSign | SMin | SMax | SClamp | UMin | UMax | UClamp
        ),
        _ => false,
    };
    changes_only_sign(op)
        && op.attr(crate::carried::IMPLICIT).is_some()
        && !op.is_unused()
        && op.ir.users(op.result(0)).all(ignores_sign)
}

/// An op that has a signature has no more.
const MAX_PLAIN_OPERANDS: usize = 4;

/// How to write the ops with one signature, now that its checks have passed.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Plain {
    /// They are no instructions, and their result has this id.
    Constant(u32),
    /// The first `length` words of their instruction, after which come the ids of their operands. The third is the
    /// place of the result's id, if there is a result.
    Instruction {
        start: [u32; 5],
        length: u8,
        no_contraction: bool,
    },
}

impl Serializer<'_> {
    #[inline]
    pub(super) fn define_value(&mut self, value: Value) -> u32 {
        let id = self.fresh_id();
        self.values.set(value, id);
        id
    }

    /// Blocks are written after their dominators, so only code that never runs can use a value that has no id.
    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Result<u32> {
        match self.values.get(value) {
            0 => self.undef(self.ir.ty(value)),
            id => Ok(id),
        }
    }

    #[inline]
    pub(super) fn push_values(&mut self, words: &mut Words, values: &[Value]) -> Result {
        for &value in values {
            words.push(self.value(value)?);
        }
        Ok(())
    }

    /// Writes an op whose value is declared outside any function. Returns false for any other op.
    #[inline]
    pub(super) fn global_value(&mut self, op: OpRef) -> Result<bool> {
        let id = match op.kind() {
            kind if kind == spirv::Constant => {
                self.constant(op.result_type(0), op.required("value"))?
            }
            kind if kind == spirv::AddressOf => {
                self.symbol(spirv::AddressOfOp::new(op).variable())?
            }
            kind if kind == spirv::ReferenceOf => {
                self.symbol(spirv::ReferenceOfOp::new(op).spec_const())?
            }
            kind if kind == spirv::Undef => self.undef(op.result_type(0))?,
            kind if kind == spirv::ExtConstantCompositeReplicate => {
                self.replicated(op.result_type(0), op.required("value"))?
            }
            kind if kind == spirv::SpecConstantOperation => self.spec_constant_operation(op)?,
            kind if kind == spirv::ConstantSampler => {
                let mut operands = self.type_ids(op.result_types())?;
                operands.extend(
                    op.props()
                        .iter()
                        .filter_map(|prop| prop.and_then(Attr::as_enum)),
                );
                self.declare(Op::ConstantSampler, &operands)?
            }
            kind if kind == spirv::ArmGraphConstant => {
                let ty = self.type_id(op.result_type(0))?;
                self.declare(
                    Op::GraphConstantARM,
                    &[ty, enum_word(op, "graph_constant_id")],
                )?
            }
            _ => return Ok(false),
        };
        self.values.set(op.result(0), id);
        Ok(true)
    }

    fn spec_constant_operation(&mut self, op: OpRef) -> Result<u32> {
        let Some((inner, Opcode::Core(code))) =
            op.children().next().map(|inner| (inner, opcode(inner)))
        else {
            return Err(op.error("must wrap a core instruction"));
        };
        let mut operands = Words::from_slice(&[self.type_id(op.result_type(0))?, code as u32]);
        self.push_fields(&mut operands, inner, Opcode::Core(code))?;
        self.declare(Op::SpecConstantOp, &operands)
    }

    #[inline]
    pub(super) fn op(&mut self, op: OpRef) -> Result {
        let known = op
            .signature()
            .and_then(|signature| *self.plain_signatures.get(&signature)?);
        if cfg!(debug_assertions) && known.is_some() {
            self.recheck(op, known)?;
        }
        match known {
            Some(Plain::Constant(id)) => _ = self.values.set(op.result(0), id),
            Some(Plain::Instruction {
                start,
                length,
                no_contraction,
            }) => {
                self.plain_op(op, start, length.into())?;
                if no_contraction {
                    let operands = [
                        self.values.get(op.result(0)),
                        Decoration::NoContraction.word(),
                    ];
                    self.emit(Section::Decorations, Op::Decorate, &[&operands])?;
                }
            }
            None => self.any_op(op)?,
        }
        Ok(())
    }

    /// Writes `op` the long way, insists that this teaches what is `known`, and takes it back.
    fn recheck(&mut self, op: OpRef, known: Option<Plain>) -> Result {
        let Some(signature) = op.signature() else {
            return Ok(());
        };
        let bound = self.bound;
        let lengths = self.sections.each_ref().map(Vec::len);
        // An operand that has no id yet would declare an `OpUndef`, which cannot be taken back.
        if op
            .operands()
            .iter()
            .any(|&operand| self.values.get(operand) == 0)
        {
            return Ok(());
        }
        self.plain_signatures.insert(signature, None);
        self.any_op(op)?;
        let learnt = self.plain_signatures.get(&signature).copied().flatten();
        assert_eq!(
            learnt,
            known,
            "{} is written by more than its signature",
            op.kind()
        );
        self.bound = bound;
        for (section, length) in self.sections.iter_mut().zip(lengths) {
            section.truncate(length);
        }
        Ok(())
    }

    #[inline(always)]
    fn plain_op(&mut self, op: OpRef, start: [u32; 5], mut length: usize) -> Result {
        let mut words = [0; 5 + MAX_PLAIN_OPERANDS];
        words[..5].copy_from_slice(&start);
        if let Some(result) = op.results().next() {
            words[2] = self.define_value(result);
        }
        for &operand in op.operands() {
            words[length] = self.value(operand)?;
            length += 1;
        }
        let body = &mut self.sections[Section::Body as usize];
        let end = body.len() + length;
        // A copy of a fixed size is a move or two instead of a call.
        body.extend_from_slice(&words);
        body.truncate(end);
        Ok(())
    }

    fn learn(&mut self, op: OpRef, plain: Plain) {
        // Discardable attributes are decorations, which each op needs of its own.
        if let (Some(signature), None) = (op.signature(), op.dictionary()) {
            self.plain_signatures.insert(signature, Some(plain));
        }
    }

    /// Gives `op` an id with its decorations, even if its result is void.
    pub(super) fn define_result(&mut self, op: OpRef) -> Result<u32> {
        let id = self.fresh_id();
        for result in op.results() {
            self.values.set(result, id);
        }
        for attr in decorations(op) {
            self.decorate_by_name(id, attr)?;
        }
        Ok(id)
    }

    /// Gives the result of `op` the id of its operand, if a binary needs no instruction for it.
    fn is_implied(&mut self, op: OpRef) -> Result<bool> {
        let &[operand] = op.operands() else {
            return Ok(false);
        };
        let id = self.values.get(operand);
        if op.is(spirv::CopyObject)
            && op.attr(carried::PHI).is_some()
            && self.function.undecorated_phis.remove(&id)
        {
            for attr in decorations(op) {
                self.decorate_by_name(id, attr)?;
            }
        } else if !is_needless_cast(op) || id == 0 {
            return Ok(false);
        }
        self.values.set(op.result(0), id);
        Ok(true)
    }

    /// An `OpSampledImage` must stand in the block of its user.
    fn repeat_sampled_images(&mut self, op: OpRef) -> Result {
        for &operand in op.operands() {
            if let Some(def) = self.ir.def_of_kind(operand, spirv::SampledImage)
                && self.function.sampled_in.get(def.id) != self.function.label
            {
                self.any_op(def)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn any_op(&mut self, op: OpRef) -> Result {
        if self.global_value(op)? {
            // Each use of a symbol has to be noted.
            if op.is(spirv::Constant) {
                self.learn(op, Plain::Constant(self.values.get(op.result(0))));
            }
            return Ok(());
        }
        if self.is_implied(op)? {
            return Ok(());
        }
        self.repeat_sampled_images(op)?;
        if op.is(spirv::General) || op.is(spirv::GeneralExit) {
            return self.general_op(op);
        }
        let opcode = opcode(op);
        let is_call = opcode == Opcode::Core(Op::FunctionCall);
        // A call and an extended instruction have a result even if it is void.
        let has_result = op.results().len() > 0
            || is_call
            || matches!(opcode, Opcode::Glsl(_) | Opcode::OpenCl(_));
        let mut words = Words::new();
        if has_result {
            let ty = self.type_id(op.result_types().next().unwrap_or(Type::NONE))?;
            let callee = is_call
                .then(|| self.symbol(spirv::CallOp::new(op).callee()))
                .transpose()?;
            words.extend([ty, self.define_result(op)?]);
            words.extend(callee);
        }
        if op.is(spirv::SampledImage) {
            self.function.sampled_in.set(op.id, self.function.label);
        }
        let code = match opcode {
            Opcode::None => return Err(op.error("has no SPIR-V instruction")),
            Opcode::Core(Op::Variable) => return self.variable(op, words),
            Opcode::Core(code) => code,
            Opcode::Glsl(number) => self.push_extended(&mut words, GLSL_STD_450, number as u32)?,
            Opcode::OpenCl(number) => self.push_extended(&mut words, OPENCL_STD, number as u32)?,
        };

        let is_plain = has_only_ids(op) && op.results().len() == usize::from(has_result);
        // How these are written depends on where they stand, and on their users.
        let is_special = changes_only_sign(op)
            || op
                .operand_types()
                .chain(op.result_types())
                .any(Type::is::<SampledImageType>);
        if is_plain && !is_special && !self.writes_lines() {
            let mut start = [0; 5];
            let length = 1 + words.len();
            start[0] = ((length + op.operands().len()) as u32) << 16 | code as u32;
            start[1..length].copy_from_slice(&words);
            start[2] = 0;
            self.learn(
                op,
                Plain::Instruction {
                    start,
                    length: length as u8,
                    no_contraction: op.attr(spirv::NO_CONTRACTION).is_some(),
                },
            );
        }
        if is_call {
            self.push_values(&mut words, op.operands())?
        } else {
            self.push_fields(&mut words, op, opcode)?
        }
        self.line(Section::Body, op.loc())?;
        self.emit(Section::Body, code, &[&words])
    }

    fn push_extended(&mut self, words: &mut Words, set: &'static str, number: u32) -> Result<Op> {
        words.extend([self.import(set.as_bytes())?, number]);
        Ok(Op::ExtInst)
    }

    fn push_fields(&mut self, words: &mut Words, op: OpRef, opcode: Opcode) -> Result {
        let mut operands = op.operands();
        let mut props = op.props();
        if has_only_ids(op) {
            return self.push_values(words, operands);
        }
        let next = |props: &mut &[Option<Attr>]| props.split_off_first().copied().flatten();
        for field in fields(opcode) {
            match field {
                Field::Value | Field::OptionalValue => {
                    self.push_values(words, operands.split_off(..1).unwrap_or_default())?
                }
                Field::Values => self.push_values(words, std::mem::take(&mut operands))?,
                Field::Constant => {
                    words.push(self.word_constant(
                        next(&mut props).and_then(Attr::as_enum).unwrap_or_default(),
                    )?);
                }
                Field::Literal => words.extend(next(&mut props).and_then(Attr::as_enum)),
                Field::Literals => words.extend(array_words(next(&mut props))),
                Field::Type => {
                    words.extend(self.type_ids(next(&mut props).and_then(Attr::as_type))?)
                }
                Field::ResultStorage => {
                    words.extend(spirv::storage_class(op.result_type(0)).map(Enumerant::word))
                }
                Field::Access => {
                    let access = next(&mut props).and_then(MemoryAccess::from_attr);
                    let alignment = next(&mut props);
                    // A source's access comes second, so it needs one for the target before it.
                    if let Some(access) = access.or(props
                        .iter()
                        .any(Option::is_some)
                        .then_some(MemoryAccess::NONE))
                    {
                        self.push_access(words, op, access, alignment)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn push_access(
        &mut self,
        words: &mut Words,
        op: OpRef,
        access: MemoryAccess,
        alignment: Option<Attr>,
    ) -> Result {
        let access = access - ALIAS_SCOPES;
        words.push(access.word());
        if access.contains(MemoryAccess::ALIGNED) {
            words.push(
                alignment
                    .and_then(Attr::as_enum)
                    .ok_or_else(|| op.error("missing alignment value"))?,
            );
        }
        for (bit, name) in ACCESS_SCOPES
            .into_iter()
            .filter(|scope| access.contains(scope.0))
        {
            let missing = || {
                op.error(format_args!(
                    "needs the attribute '{name}', a #spirv.scope, for {}",
                    bit.spelled()
                ))
            };
            words.push(
                self.word_constant(op.attr(name).and_then(Attr::as_enum).ok_or_else(missing)?)?,
            );
        }
        Ok(())
    }

    /// All variables open their function. `words` holds the result type and id.
    fn variable(&mut self, op: OpRef, mut words: Words) -> Result {
        words.push(enum_word(op, "storage_class"));
        self.push_values(&mut words, op.operands())?;
        self.line(Section::Variables, op.loc())?;
        self.emit(Section::Variables, Op::Variable, &[&words])?;
        match words[..] {
            // It starts afresh each time that control reaches the op.
            [_, id, _, initializer] if self.function.may_repeat => {
                self.emit(Section::Body, Op::Store, &[&[id, initializer]])
            }
            _ => Ok(()),
        }
    }
}
