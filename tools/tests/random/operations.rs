//! The ops that work lane by lane, each with a guard that keeps it from undefined behaviour.

use std::cmp::Ordering;

use crate::types::{I1, I16, I32, INDEX, ROUNDING_MODES, SCALARS, Scalar};
use crate::writer::{Value, Writer, list};

#[derive(Clone, Copy, PartialEq)]
enum Guard {
    None,
    Divisor,
    SignedDivisor,
    Shift,
    Base,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Cast,
    /// A cast with this rounding mode.
    Rounded(&'static str),
    /// The types of the first operand and of the last end the op.
    TwoOperandTypes,
    Carry,
    /// An op of the index dialect, on operands that this cast extends.
    Index(&'static str),
}

pub struct Operation {
    pub name: String,
    pub operands: Vec<Scalar>,
    pub results: Vec<Scalar>,
    /// Whether every device must give the nearest result.
    pub is_exact: bool,
    guard: Guard,
    form: Form,
}

const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
const APPROXIMATE: &str = "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 \
                           rsqrt sin sinh tan tanh";

/// Ops that differ only in their names.
#[derive(Clone, Copy)]
struct Family<'a> {
    operands: &'a [Scalar],
    results: &'a [Scalar],
    is_exact: bool,
    guard: Guard,
    form: Form,
}

impl<'a> Family<'a> {
    fn new(operands: &'a [Scalar], results: &'a [Scalar]) -> Self {
        Family {
            operands,
            results,
            is_exact: true,
            guard: Guard::None,
            form: Form::Plain,
        }
    }

    fn guard(self, guard: Guard) -> Self {
        Family { guard, ..self }
    }

    fn form(self, form: Form) -> Self {
        Family { form, ..self }
    }

    fn exact_if(self, is_exact: bool) -> Self {
        Family { is_exact, ..self }
    }

    /// An op for each of `names`, which take the place of the `*` in `pattern`.
    fn named(self, pattern: &str, names: &str) -> Vec<Operation> {
        let operation = |name| Operation {
            name: pattern.replace('*', name),
            operands: self.operands.into(),
            results: self.results.into(),
            is_exact: self.is_exact,
            guard: self.guard,
            form: self.form,
        };
        names.split(' ').map(operation).collect()
    }
}

fn on_floats(t: Scalar) -> Vec<Vec<Operation>> {
    let same = [t; 3];
    let [unary, binary, ternary] = [1, 2, 3].map(|count| Family::new(&same[..count], &same[..1]));
    let is_narrow = t.bits < 32;
    vec![
        binary.named(
            "arith.*",
            "addf subf mulf remf maximumf minimumf maxnumf minnumf",
        ),
        unary.named("arith.*", "negf"),
        binary.exact_if(is_narrow).named("arith.*", "divf"),
        Family::new(&[t, t], &[I1]).named("arith.cmpf *,", FLOAT_PREDICATES),
        unary.named("math.*", "absf ceil floor round roundeven trunc"),
        Family::new(&[t], &[I1]).named("math.*", "isnan isinf isfinite isnormal"),
        binary.named("math.*", "copysign"),
        ternary.named("math.*", "fma"),
        unary.exact_if(is_narrow).named("math.*", "sqrt"),
        unary.exact_if(false).named("math.*", APPROXIMATE),
        binary.exact_if(false).named("math.*", "atan2 powf"),
    ]
}

fn on_integers(t: Scalar) -> Vec<Vec<Operation>> {
    let same = [t; 2];
    let [unary, binary] = [1, 2].map(|count| Family::new(&same[..count], &same[..1]));
    vec![
        binary.named(
            "arith.*",
            "addi subi muli andi ori xori maxsi maxui minsi minui",
        ),
        binary
            .guard(Guard::Divisor)
            .named("arith.*", "divui remui ceildivui"),
        binary
            .guard(Guard::SignedDivisor)
            .named("arith.*", "divsi remsi ceildivsi floordivsi"),
        binary
            .guard(Guard::Shift)
            .named("arith.*", "shli shrui shrsi"),
        Family::new(&same, &same).named("arith.*", "mulsi_extended mului_extended"),
        Family::new(&same, &[I1]).named("arith.cmpi *,", INTEGER_PREDICATES),
        unary.named("math.*", "absi ctlz cttz ctpop"),
        binary.guard(Guard::Base).named("math.*", "ipowi"),
        Family::new(&same, &[t, I1])
            .form(Form::Carry)
            .named("arith.*", "addui_extended"),
    ]
}

fn casts(from: Scalar, to: Scalar) -> Vec<Vec<Operation>> {
    let cast = |names, guard| {
        Family::new(&[from], &[to])
            .guard(guard)
            .form(Form::Cast)
            .named("arith.*", names)
    };
    let mut casts = match (from.is_float(), to.is_float(), from.bits.cmp(&to.bits)) {
        (false, true, _) => vec![cast("sitofp uitofp", Guard::None)],
        (true, false, _) => vec![
            cast("fptosi", Guard::Signed),
            cast("fptoui", Guard::Unsigned),
        ],
        (_, _, Ordering::Equal) => Vec::new(),
        (false, _, Ordering::Less) => vec![cast("extsi extui", Guard::None)],
        (false, _, Ordering::Greater) => vec![cast("trunci", Guard::None)],
        (true, _, Ordering::Less) => vec![cast("extf", Guard::None)],
        (true, _, Ordering::Greater) => {
            let rounded = |mode| {
                Family::new(&[from], &[to])
                    .form(Form::Rounded(mode))
                    .named("arith.*", "truncf")
            };
            [cast("truncf", Guard::None)]
                .into_iter()
                .chain(ROUNDING_MODES.map(rounded))
                .collect()
        }
    };
    if from.bits == to.bits && from != to {
        casts.push(cast("bitcast", Guard::None));
    }
    casts
}

fn on_indices() -> Vec<Vec<Operation>> {
    let [signed, unsigned] = ["index_cast", "index_castui"]
        .map(|extension| Family::new(&[I16, I16], &[I32]).form(Form::Index(extension)));
    vec![
        signed.named("index.*", "add sub mul and or xor maxs mins maxu minu"),
        signed
            .guard(Guard::SignedDivisor)
            .named("index.*", "divs rems ceildivs floordivs"),
        unsigned
            .guard(Guard::Divisor)
            .named("index.*", "divu remu ceildivu"),
        signed.guard(Guard::Shift).named("index.*", "shl shrs"),
        unsigned.guard(Guard::Shift).named("index.*", "shru"),
    ]
}

pub fn all() -> Vec<Operation> {
    let mut families = on_indices();
    for t in SCALARS {
        families.push(
            Family::new(&[I1, t, t], &[t])
                .form(Form::TwoOperandTypes)
                .named("arith.*", "select"),
        );
        families.extend(if t.is_float() {
            on_floats(t)
        } else {
            on_integers(t)
        });
        families.extend(SCALARS.into_iter().flat_map(|to| casts(t, to)));
    }
    families.into_iter().flatten().collect()
}

impl Operation {
    pub fn takes_vectors(&self) -> bool {
        !matches!(self.form, Form::Index(_))
    }

    pub fn write(&self, w: &mut Writer, operands: &[Value]) -> Vec<Value> {
        let mut operands = operands.to_vec();
        self.guard(w, &mut operands);
        let name = &self.name;
        let first = operands[0].ty;
        let last = operands[operands.len() - 1].ty;
        let results = Vec::from_iter(
            self.results
                .iter()
                .map(|&scalar| w.fresh(first.with(scalar))),
        );
        let types = match self.form {
            Form::Plain => first.to_string(),
            Form::Cast | Form::Rounded(_) => format!("{first} to {}", results[0].ty),
            Form::TwoOperandTypes => format!("{first}, {last}"),
            Form::Carry => format!("{first}, {}", results[1].ty),
            Form::Index(extension) => {
                let operands = list(
                    operands
                        .iter()
                        .map(|&operand| w.cast(extension, operand, INDEX.lanes(0))),
                );
                let result = w.define(INDEX.lanes(0), format_args!("{name} {operands}"));
                return vec![w.cast("index_cast", result, results[0].ty)];
            }
        };
        let mode = match self.form {
            Form::Rounded(mode) => mode,
            _ => "",
        };
        w.line(format_args!(
            "{} = {name} {} {mode} : {types}",
            list(&results),
            list(&operands)
        ));
        results
    }

    /// A constant operand stays one, so that folds still see it.
    fn guard(&self, w: &mut Writer, operands: &mut [Value]) {
        let scalar = self.operands[0];
        let nonzero = |w: &mut Writer, value| {
            let is_zero = w.compare("eq", value, 0);
            w.replace_if(is_zero, 1, value)
        };
        match self.guard {
            Guard::None => {}
            Guard::Base => operands[0] = nonzero(w, operands[0]),
            Guard::Shift => {
                operands[1] = w.with_constant("andi", operands[1], u64::from(scalar.bits - 1))
            }
            Guard::Divisor => operands[1] = nonzero(w, operands[1]),
            Guard::SignedDivisor => {
                operands[1] = nonzero(w, operands[1]);
                let is_least = w.compare("eq", operands[0], scalar.sign());
                let negates = w.compare("eq", operands[1], scalar.ones());
                let overflows = w.binary("andi", is_least, negates);
                operands[0] = w.replace_if(overflows, 0, operands[0]);
            }
            Guard::Signed | Guard::Unsigned => {
                let ty = operands[0].ty;
                let is_signed = self.guard == Guard::Signed;
                if !is_signed {
                    operands[0] = w.define(ty, format_args!("math.absf {} : {ty}", operands[0]));
                }
                operands[0] = w.below(
                    operands[0],
                    scalar.power_of_two(self.results[0].bits - u32::from(is_signed)),
                );
            }
        }
    }
}
