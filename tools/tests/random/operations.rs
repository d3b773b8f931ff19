//! The ops that work lane by lane, each with a guard that keeps it from undefined behaviour.

use crate::types::{I1, I16, I32, INDEX, SCALARS, Scalar};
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
                           rsqrt sin sinh sqrt tan tanh";

pub fn all() -> Vec<Operation> {
    let mut all = Vec::new();
    let mut add = |prefix: &str,
                   names: &str,
                   operands: &[Scalar],
                   results: &[Scalar],
                   guard,
                   form,
                   is_exact| {
        for name in names.split(' ') {
            let name = format!(
                "{prefix}{name}{}",
                if prefix.starts_with("arith.cmp") {
                    ","
                } else {
                    ""
                }
            );
            all.push(Operation {
                name,
                operands: operands.into(),
                results: results.into(),
                is_exact,
                guard,
                form,
            });
        }
    };
    for t in SCALARS {
        add(
            "arith.",
            "select",
            &[I1, t, t],
            &[t],
            Guard::None,
            Form::TwoOperandTypes,
            true,
        );
        let mut plain = |prefix, names, arity, results: &[Scalar], guard, is_exact| {
            add(
                prefix,
                names,
                &vec![t; arity],
                results,
                guard,
                Form::Plain,
                is_exact,
            )
        };
        if t.is_float() {
            plain(
                "arith.",
                "addf subf mulf maximumf minimumf maxnumf minnumf",
                2,
                &[t],
                Guard::None,
                true,
            );
            plain("arith.", "negf", 1, &[t], Guard::None, true);
            plain("arith.", "divf remf", 2, &[t], Guard::None, false);
            plain("arith.cmpf ", FLOAT_PREDICATES, 2, &[I1], Guard::None, true);
            plain(
                "math.",
                "absf ceil floor round roundeven trunc",
                1,
                &[t],
                Guard::None,
                true,
            );
            plain(
                "math.",
                "isnan isinf isfinite isnormal",
                1,
                &[I1],
                Guard::None,
                true,
            );
            plain("math.", "copysign", 2, &[t], Guard::None, true);
            plain("math.", APPROXIMATE, 1, &[t], Guard::None, false);
            plain("math.", "atan2 powf", 2, &[t], Guard::None, false);
        } else {
            plain(
                "arith.",
                "addi subi muli andi ori xori maxsi maxui minsi minui",
                2,
                &[t],
                Guard::None,
                true,
            );
            plain(
                "arith.",
                "divui remui ceildivui",
                2,
                &[t],
                Guard::Divisor,
                true,
            );
            plain(
                "arith.",
                "divsi remsi ceildivsi floordivsi",
                2,
                &[t],
                Guard::SignedDivisor,
                true,
            );
            plain("arith.", "shli shrui shrsi", 2, &[t], Guard::Shift, true);
            plain(
                "arith.",
                "mulsi_extended mului_extended",
                2,
                &[t, t],
                Guard::None,
                true,
            );
            plain(
                "arith.cmpi ",
                INTEGER_PREDICATES,
                2,
                &[I1],
                Guard::None,
                true,
            );
            plain("math.", "absi ctlz cttz ctpop", 1, &[t], Guard::None, true);
            plain("math.", "ipowi", 2, &[t], Guard::Base, true);
            add(
                "arith.",
                "addui_extended",
                &[t, t],
                &[t, I1],
                Guard::None,
                Form::Carry,
                true,
            );
        }
        for to in SCALARS.into_iter().filter(|&to| to != t) {
            let mut cast =
                |names, guard| add("arith.", names, &[t], &[to], guard, Form::Cast, true);
            match (t.is_float(), to.is_float()) {
                (false, false) => cast(
                    if t.bits < to.bits {
                        "extsi extui"
                    } else {
                        "trunci"
                    },
                    Guard::None,
                ),
                (false, true) => cast("sitofp uitofp", Guard::None),
                (true, false) => [("fptosi", Guard::Signed), ("fptoui", Guard::Unsigned)]
                    .into_iter()
                    .for_each(|(name, guard)| cast(name, guard)),
                (true, true) if t.bits != to.bits => cast(
                    if t.bits < to.bits { "extf" } else { "truncf" },
                    Guard::None,
                ),
                (true, true) => {}
            }
            if t.bits == to.bits {
                cast("bitcast", Guard::None);
            }
        }
    }
    for (names, guard, extension) in [
        (
            "add sub mul and or xor maxs mins maxu minu",
            Guard::None,
            "index_cast",
        ),
        (
            "divs rems ceildivs floordivs",
            Guard::SignedDivisor,
            "index_cast",
        ),
        ("divu remu ceildivu", Guard::Divisor, "index_castui"),
        ("shl shrs", Guard::Shift, "index_cast"),
        ("shru", Guard::Shift, "index_castui"),
    ] {
        add(
            "index.",
            names,
            &[I16, I16],
            &[I32],
            guard,
            Form::Index(extension),
            true,
        );
    }
    all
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
            Form::Cast => format!("{first} to {}", results[0].ty),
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
        w.line(format_args!(
            "{} = {name} {} : {types}",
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
