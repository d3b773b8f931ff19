//! Prepares IR to be written for a release from 16 on.
//!
//! It works on a copy. Hints that the release lacks are dropped. An op whose generic form differs there becomes an
//! unregistered op with that release's name and properties, which the printer and the bytecode writer take as it is.

mod ops;

use rustc_hash::FxHashMap;
use spv_ir::{
    Attr, AttrKind, Error, Ir, NamedAttr, Op, OpKind, OpRef, Position, Result, SEGMENT_SIZES,
    Traits, Type, Value,
};
use spv_syntax::format::Format;

use crate::Era::{self, *};
use crate::forms::CustomForm;
use crate::history::tables::{ADDED_NAMES, NUMBER_LISTS, RENAMED_OPS};
use crate::history::{self, Elsewhere, History};
use crate::spellings::case_name;
use crate::syntax::is_misprinted;

const MAX_ERRORS: usize = 100;

/// Which forms ops are going to be written in.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Text in custom form, where an op has one.
    Custom,
    /// Text in generic form, or bytecode.
    Generic,
}

/// An op as the release has it. Its attributes, properties included, still have today's names.
struct Draft {
    name: &'static str,
    operands: Vec<Value>,
    results: Vec<Type>,
    attrs: Vec<NamedAttr<'static>>,
    /// The op whose row says which attributes are properties.
    kind: OpKind,
    /// Whether today's custom form would say something else.
    is_reshaped: bool,
    /// Whether it takes the regions of the op.
    has_regions: bool,
}

impl Draft {
    fn attr(&self, name: &str) -> Option<Attr> {
        self.attrs
            .iter()
            .find(|attr| attr.0 == name)
            .map(|attr| attr.1)
    }

    fn take(&mut self, name: &str) -> Option<Attr> {
        let index = self.attrs.iter().position(|attr| attr.0 == name)?;
        Some(self.attrs.swap_remove(index).1)
    }

    fn set(&mut self, name: &'static str, value: Attr) {
        self.take(name);
        self.attrs.push((name, value));
    }
}

struct Translator {
    era: Era,
    form: Form,
    ir: Ir,
    /// The compiled templates of ops, if they have one.
    formats: FxHashMap<OpKind, Option<Format>>,
    lacking_attrs: FxHashMap<Attr, Option<&'static str>>,
    lacking_types: FxHashMap<Type, Option<&'static str>>,
}

impl Era {
    /// A copy of `top` that this era's [syntax](Self::syntax) writes as its release would. Unless `is_strict`, ops
    /// that no release has are left as they are.
    pub fn translate(self, top: OpRef, form: Form, is_strict: bool) -> Result<(Ir, Op)> {
        let mut ir = top.ir.scratch();
        ir.external_resources = top.ir.external_resources.clone();
        ir.set_position(Position::Detached);
        let mut top = ir.import(top.ir, top.id);
        let mut ops = Vec::new();
        ir.op(top).for_each_post_order(&mut |op| ops.push(op.id));

        let mut translator = Translator {
            era: self,
            form,
            ir,
            formats: FxHashMap::default(),
            lacking_attrs: FxHashMap::default(),
            lacking_types: FxHashMap::default(),
        };
        let mut errors = Vec::new();
        for op in ops {
            match translator.op(op, is_strict) {
                // The last is the top-level op.
                Ok(translated) => top = translated,
                Err(error) => errors.push(Err(error)),
            }
            if errors.len() == MAX_ERRORS {
                break;
            }
        }
        Error::collect(errors)?;
        Ok((translator.ir, top))
    }
}

/// The name of a type or an attribute in `text` that `era` lacks.
fn lacking_name(era: Era, text: &str) -> Option<&'static str> {
    // A name may follow the `x` of a shape.
    let has = |name: &str| {
        text.match_indices(name)
            .any(|(at, _)| !text[at + name.len()..].starts_with(char::is_alphanumeric))
    };
    // LLVM 22's syntax is also that of the SPIR-V types that only spv-opt has.
    let later = ADDED_NAMES.iter().filter(|row| row.0 > era && era != V22);
    later
        .flat_map(|row| row.1.split(' '))
        .find(|name| has(name))
}

impl Translator {
    fn refuse(&self, op: Op, what: &str) -> Error {
        let op = self.ir.op(op);
        op.plain_error(format!("'{}'{what} has no form in {}", op.kind(), self.era))
    }

    /// Returns the op that stands for `op`.
    fn op(&mut self, op: Op, is_strict: bool) -> Result<Op> {
        let era = self.era;
        let kind = self.ir.op(op).kind();
        self.check_types_and_attrs(op)?;
        if kind.has(Traits::UNREGISTERED) {
            return Ok(op);
        }
        if era < Main && history::is_of_main(kind) {
            let what = if history::plain(kind).is_some() {
                " with a rounding mode or a scope"
            } else {
                ""
            };
            return Err(self
                .refuse(op, what)
                .help("--expand-newer-ops rewrites it with the ops of LLVM 22"));
        }
        // LLVM 22's syntax is also that of the SPIR-V ops that only spv-opt has.
        if is_strict && era != V22 && !era.has_op(kind) {
            return Err(self.refuse(op, ""));
        }
        self.drop_hints(op)?;

        let before = self.ir.now();
        let mut draft = self.draft(op)?;
        for new in Vec::from_iter(self.ir.created_since(before)) {
            self.op(new, is_strict)?;
        }
        if self.form == Form::Custom && !draft.is_reshaped && self.has_custom_form(op) {
            self.rename_in_place(op);
            return Ok(op);
        }
        ops::finish_body(era, &mut self.ir, op);
        self.convert_values(op, &mut draft)?;
        Ok(self.replace(op, draft))
    }

    fn check_types_and_attrs(&mut self, op: Op) -> Result {
        let source = self.ir.op(op);
        let blocks = source
            .regions()
            .iter()
            .flat_map(|&region| source.ir.blocks(region));
        let arguments = blocks.flat_map(|block| source.ir.types(source.ir.args(block)));
        let declared = source.named_props().filter_map(|prop| prop.1.as_type());
        for ty in source.result_types().chain(arguments).chain(declared) {
            if let Some(name) = *self
                .lacking_types
                .entry(ty)
                .or_insert_with(|| lacking_name(self.era, &ty.to_string()))
            {
                return Err(self.refuse(op, &format!(" with the type '{name}'")));
            }
        }
        for (_, attr) in source.attrs() {
            let items = attr.as_array().unwrap_or(std::slice::from_ref(&attr));
            for &item in items
                .iter()
                .filter(|item| matches!(item.kind(), AttrKind::Custom(_)))
            {
                let find = || lacking_name(self.era, &item.to_string());
                if let Some(name) = *self.lacking_attrs.entry(item).or_insert_with(find) {
                    return Err(self.refuse(op, &format!(" with '{name}'")));
                }
            }
        }
        Ok(())
    }

    /// Removes the properties that the era lacks and that the op is right without.
    fn drop_hints(&mut self, op: Op) -> Result {
        let kind = self.ir.op(op).kind();
        for property in History::of(kind)
            .properties
            .iter()
            .filter(|property| !property.eras.contains(&self.era))
        {
            let name = property.name;
            let is_set = match kind.find_prop(name) {
                Some(index) => self.ir.op(op).non_default_prop(index).is_some(),
                None => self.ir.op(op).attr(name).is_some(),
            };
            match property.elsewhere {
                Elsewhere::Refused if is_set => {
                    return Err(self.refuse(op, &format!(" with '{name}'")));
                }
                Elsewhere::Refused | Elsewhere::Hint
                    if ops::is_kept(self.era, self.ir.op(op), name) => {}
                Elsewhere::Refused | Elsewhere::Hint => self.ir.remove_attr(op, name),
                _ => {}
            }
        }
        Ok(())
    }

    fn draft(&mut self, op: Op) -> Result<Draft> {
        let era = self.era;
        let source = self.ir.op(op);
        let kind = source.kind();
        let renamed = RENAMED_OPS
            .iter()
            .find(|row| row.0 == kind.name() && era <= row.2);
        let mut draft = Draft {
            name: renamed.map_or(kind.name(), |row| row.1),
            operands: source.operands().to_vec(),
            results: source.result_types().collect(),
            attrs: source.attrs(),
            kind,
            is_reshaped: renamed.is_some(),
            has_regions: true,
        };
        for &(_, value) in &draft.attrs {
            let AttrKind::Enum(def, case) = *value.kind() else {
                continue;
            };
            let modern = (def.name)(case).unwrap_or_default();
            let name = case_name(era, def, case)
                .ok_or_else(|| self.refuse(op, &format!(" with '{modern}'")))?;
            draft.is_reshaped |= name != modern;
        }
        ops::reshape(era, &mut self.ir, op, &mut draft)
            .map_err(|what| self.refuse(op, &format!(" with {what}")))?;
        Ok(draft)
    }

    /// Whether the era has a custom form that says all of `op`.
    fn has_custom_form(&mut self, op: Op) -> bool {
        let op = self.ir.op(op);
        let kind = op.kind();
        let form = CustomForm::of(self.era, kind);
        let has_form = form.map_or(
            kind.format.is_some() || kind.syntax.is_some() || kind == spv_ir::builtin::Module,
            CustomForm::is_printed,
        );
        // The op that it wraps is printed in generic form.
        let is_wrapped = op
            .parent()
            .is_some_and(|parent| parent.is(spv_spirv::SpecConstantOperation))
            && op.next().is_some();
        if !has_form || is_wrapped || is_misprinted(op) {
            return false;
        }
        if self.era != Main {
            return true;
        }

        // The main branch refuses a property among the discardable attributes of a template.
        let today = || kind.format.map(|template| Format::new(kind, template));
        let format = match form {
            Some(form) => form.format(kind),
            None => self.formats.entry(kind).or_insert_with(today).as_ref(),
        };
        match format {
            Some(format) => !format
                .other_attrs(op)
                .iter()
                .any(|attr| Main.has_property(kind, attr.0)),
            None if kind == spv_ir::builtin::Module => op.attr("sym_visibility").is_none(),
            None => op.attr("cooperative").is_none() && op.attr("memory_space").is_none(),
        }
    }

    /// Gives the attributes that a custom form has in its dictionary their names in the era.
    fn rename_in_place(&mut self, op: Op) {
        let kind = self.ir.op(op).kind();
        for (name, other, eras) in History::of(kind).renamings(kind) {
            if eras.contains(&self.era)
                && other.contains('.')
                && let Some(value) = self.ir.op(op).attr(name)
            {
                self.ir.remove_attr(op, name);
                self.ir.set_attr(op, other, value);
            }
        }
    }

    /// Stores the values of properties as the era does.
    fn convert_values(&self, op: Op, draft: &mut Draft) -> Result {
        let era = self.era;
        let op_name = draft.name;
        for &(_, name, _) in NUMBER_LISTS
            .iter()
            .filter(|row| row.0 == op_name && era <= row.2)
        {
            if let Some(list) = draft.attr(name) {
                draft.set(
                    name,
                    Attr::array(&Vec::from_iter(list.ints().map(Attr::i64))),
                );
            }
        }
        if let Some(sizes) = draft.attr(SEGMENT_SIZES) {
            let missing = era.missing_groups(draft.kind);
            let kept = sizes
                .ints()
                .enumerate()
                .filter(|(index, _)| !missing.contains(index));
            let mut sizes = Vec::from_iter(kept.map(|(_, size)| size));
            sizes.resize(era.group_count(draft.kind), 0);
            draft.set(SEGMENT_SIZES, Attr::dense_array(Type::I32, sizes));
        }
        ops::convert_values(era, draft).map_err(|what| self.refuse(op, &format!(" with {what}")))
    }

    /// Puts an unregistered op in the place of `op`, unless their generic forms are the same.
    fn replace(&mut self, op: Op, draft: Draft) -> Op {
        let era = self.era;
        let mut properties = Vec::new();
        let mut discardable = Vec::new();
        for (name, value) in draft.attrs {
            let entry = (era.property_name(draft.kind, name), value);
            let is_property = era.has_property(draft.kind, name);
            let is_implied = History::of(draft.kind)
                .property(name)
                .is_some_and(|property| property.elsewhere == Elsewhere::Implied);
            if is_property && era > V16 {
                properties.push(entry);
            } else if is_property || !is_implied {
                discardable.push(entry);
            }
        }
        let ir = &mut self.ir;
        let properties = (!properties.is_empty()).then(|| Attr::dictionary(&properties));
        let today = Vec::from_iter(ir.op(op).named_props());
        let is_same = self.form == Form::Generic
            && !draft.is_reshaped
            && properties == (!today.is_empty()).then(|| Attr::dictionary(&today))
            && discardable.len() == ir.op(op).discardable_attrs().len();
        if is_same {
            return op;
        }

        match ir.op(op).block() {
            Some(_) => ir.build_at(op),
            None => {
                ir.set_position(Position::Detached);
                ir.set_current_loc(ir.op(op).loc());
            }
        }
        let new = ir.create_bare(
            OpKind::unregistered(draft.name),
            &draft.operands,
            &draft.results,
        );
        ir.set_prop(new, 0, properties);
        ir.set_discardable_attrs(new, &discardable);
        let successors = ir.op(op).successors().to_vec();
        if !successors.is_empty() {
            ir.set_successors(new, &successors);
        }
        let regions = if draft.has_regions {
            ir.op(op).regions().to_vec()
        } else {
            Vec::new()
        };
        for region in regions {
            let moved = ir.add_region(new);
            ir.move_blocks(region, moved, None);
        }
        for index in 0..draft.results.len() {
            ir.replace_uses(ir.op(op).result(index), ir.op(new).result(index));
        }
        ir.erase(op);
        new
    }
}
