//! Finding, reading and printing the custom form that an era gives an op.

mod earlier;
mod later;
mod table;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use spv_ir::{Attr, OpKind, OpRef, Result};
use spv_syntax::format::Format;
use spv_syntax::{OpState, Parser, Printer, Token};

use crate::Era::{self, *};
use crate::history::tables::Eras;
use crate::history::{self, History, op_names};
use crate::spellings::untyped_extremum;
use crate::upgrade;
pub use earlier::print_element;
use table::{Spec, UNDECLARED};

pub struct CustomForm {
    eras: Eras,
    spec: Spec,
    compiled: OnceLock<Option<Format>>,
}

/// Built when another release is first met.
static FORMS: LazyLock<FxHashMap<String, Vec<CustomForm>>> = LazyLock::new(|| {
    let mut forms = FxHashMap::<_, Vec<_>>::default();
    for (ops, eras, spec) in table::FORMS {
        for op in op_names(ops) {
            let form = CustomForm {
                eras: eras.clone(),
                spec: *spec,
                compiled: OnceLock::new(),
            };
            forms.entry(op).or_default().push(form);
        }
    }
    forms
});

impl CustomForm {
    fn all(kind: OpKind) -> &'static [Self] {
        match FORMS.get(kind.name()) {
            Some(forms) if history::plain(kind).is_none() => forms,
            _ => &[],
        }
    }

    /// The form that `era` gives `kind`, if that is not LLVM 22's.
    pub fn of(era: Era, kind: OpKind) -> Option<&'static Self> {
        Self::all(kind).iter().find(|form| form.eras.contains(&era))
    }

    pub fn is_printed(&self) -> bool {
        !matches!(self.spec, Spec::Read(_) | Spec::Generic)
    }

    /// The template of `kind`, whose form this is.
    pub fn format(&self, kind: OpKind) -> Option<&Format> {
        let compile = || {
            let template = match self.spec {
                Spec::Template(template) => template,
                Spec::Clauses(clauses) => kind
                    .format?
                    .replace("{attrs}", &format!("{clauses}{{attrs}}"))
                    .leak(),
                _ => return None,
            };
            Some(Format::with_attrs(kind, template, UNDECLARED))
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    fn parse(&self, p: &mut Parser, state: &mut OpState) -> Result {
        match (self.spec, self.format(state.kind)) {
            (_, Some(format)) => format.parse(p, state),
            (Spec::Code(parse, _) | Spec::Read(parse), _) => parse(p, state),
            _ => p.custom_form(state),
        }
    }

    /// Prints what follows the name of `op` in `era`.
    pub fn print(era: Era, p: &mut Printer, op: OpRef) {
        let form = Self::of(era, op.kind());
        match form.map(|form| (form.spec, form.format(op.kind()))) {
            Some((_, Some(format))) => format.print(p, op),
            Some((Spec::Code(_, print), _)) => print(p, op),
            _ => p.custom_form(op),
        }
    }
}

/// Reads what follows `name`, for a reader of `era`.
pub fn parse(era: Era, name: &str, p: &mut Parser, state: &mut OpState) -> Result {
    match name {
        "splat" | "std.splat" | "vector.splat" => return earlier::parse_splat(p, state),
        "vector.extractelement" | "vector.insertelement" => {
            return earlier::parse_element(p, state);
        }
        "func" if era.is_old() => return earlier::parse_function(p, state),
        // The form builds a body by it.
        "linalg.matmul_unsigned" => state.set_attr("cast", unsigned_cast(state.kind)),
        _ => {}
    }
    if era == Main
        && History::of(state.kind).property("sym_visibility").is_some()
        && !state.kind.belongs_to(&spv_llvm::DIALECT)
    {
        later::parse_visibility(p, state);
    }
    let extremum = match name {
        "gpu.all_reduce" | "gpu.subgroup_reduce" => untyped_extremum(p),
        _ => None,
    };
    if extremum.is_some() {
        p.bump();
    }
    parse_any_form(era, p, state)?;
    if let Some(extremum) = extremum {
        state.replace_attr("op", extremum);
    }
    upgrade::specialize(state, name);
    Ok(())
}

/// The `cast` of `linalg.matmul` that extends with zeros.
pub fn unsigned_cast(matmul: OpKind) -> Attr {
    let def = matmul
        .find_prop("cast")
        .and_then(|index| matmul.props[index].constraint.enumeration);
    let case = def.and_then(|def| Some(def.attr((def.from_name)("cast_unsigned")?)));
    case.expect("a matrix product has a cast")
}

/// Reads an op in the first form that fits: those of the eras that `era` reads, and then LLVM 22's. If none fits, the
/// error is that of the form which got furthest.
fn parse_any_form(era: Era, p: &mut Parser, state: &mut OpState) -> Result {
    let read_eras = match era {
        Main => Main..=Main,
        _ if era.is_old() => V11..=V21,
        _ => V16..=V21,
    };
    let is_read = |form: &&CustomForm| {
        form.eras.start() <= read_eras.end() && read_eras.start() <= form.eras.end()
    };
    let start = p.offset();
    let mut furthest = None;
    for form in CustomForm::all(state.kind).iter().filter(is_read) {
        let mut attempt = OpState::new(state.kind, state.loc);
        attempt.is_named = state.is_named;
        match form.parse(p, &mut attempt) {
            Ok(()) if !goes_on(p) => {
                *state = attempt;
                return Ok(());
            }
            Ok(()) => {}
            // Reading a region twice would double the time with each level.
            Err(error) if !attempt.regions.is_empty() => return Err(error),
            Err(error) => _ = furthest.get_or_insert((p.offset(), error)),
        }
        p.seek(start);
    }
    p.custom_form(state).map_err(|error| match furthest {
        Some((reached, earlier)) if reached >= p.offset() => earlier,
        _ => error,
    })
}

/// Several of today's forms only go on where the old ones end.
fn goes_on(p: &Parser) -> bool {
    p.at(Token::Arrow) || p.at(Token::Comma) || p.at_keyword("from") || p.at_keyword("to")
}
