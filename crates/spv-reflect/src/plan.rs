//! Launch plans: what a host does to run a whole function on tensors. `docs/tensors.md` describes the JSON.
//!
//! A plan for static shapes is a list of launches with all numbers written out. Dynamic shapes and control flow add
//! steps that compute in *registers*, which hold 64-bit integers.

use serde::{Deserialize, Serialize};

use crate::ArgumentType;

/// How to run one function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The function's name.
    pub name: String,
    /// Why the function cannot run without its source, if it cannot. The other fields are then empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs_source: Option<String>,
    /// What it takes. The host sets the registers in these to the values and the extents that it was given.
    pub arguments: Vec<Port>,
    /// What it returns, once all steps have run.
    pub results: Vec<Port>,
    /// The buffers that the steps name by their position.
    pub buffers: Vec<Buffer>,
    /// What to do, in order.
    pub steps: Vec<Step>,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Port {
    /// Its type. A tensor is a buffer with the default layout.
    #[serde(rename = "type")]
    pub ty: ArgumentType,
    /// Whether it is a tensor rather than a memref, and so is never changed.
    #[serde(rename = "tensor", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tensor: bool,
    /// Where it lies.
    pub value: Operand,
}

/// Memory on the device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// What it starts with.
    #[serde(flatten)]
    pub contents: Contents,
    /// Whether no kernel writes it.
    pub read_only: bool,
}

/// What a [`Buffer`] starts with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Contents {
    /// The memory of an argument.
    Argument {
        /// Its position.
        argument: usize,
    },
    /// A part of the file of weights.
    Weights {
        /// In bytes.
        offset: u64,
        /// In bytes.
        size: u64,
    },
    /// Nothing. Values that are not needed at the same time share such a buffer.
    Temporary {
        /// In bytes. Without it, each [`Step::Allocate`] gives the size.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        size: Option<u64>,
    },
}

/// An integer, or the bits of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Number {
    /// One that is written out.
    Known(i64),
    /// What a register holds.
    Register {
        /// Its position.
        register: usize,
    },
}

/// A value that is passed or returned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Operand {
    /// Elements of a buffer.
    View(View),
    /// A scalar.
    Scalar(Number),
}

/// Where elements lie in a buffer, as in [`crate::View`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// An index into [`Plan::buffers`].
    pub buffer: usize,
    /// The position of its first element.
    pub offset: Number,
    /// The size of each dimension.
    pub shape: Vec<Number>,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<Number>,
}

/// One thing that a host does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// Runs a kernel, after all earlier ones.
    Launch {
        /// The name of its entry point.
        kernel: String,
        /// The blocks along x, y and z.
        grid: [Number; 3],
        /// One for each argument of the entry point.
        arguments: Vec<Operand>,
    },
    /// Gives a temporary new memory.
    Allocate {
        /// An index into [`Plan::buffers`].
        buffer: usize,
        /// In bytes.
        size: Number,
    },
    /// Sets a register to the result of an operation on integers of some width, sign-extended.
    Compute {
        /// The one to set.
        register: usize,
        /// What to compute.
        operation: Operation,
        /// The width of the operands.
        bits: u32,
        /// One to three.
        operands: Vec<Number>,
    },
    /// Sets a register to an element of a buffer, sign-extended.
    Load {
        /// The one to set.
        register: usize,
        /// An index into [`Plan::buffers`].
        buffer: usize,
        /// In elements.
        position: Number,
        /// The width of an element, which takes whole bytes.
        bits: u32,
    },
    /// Ends the run with an error if a number is zero.
    Assert {
        /// That number.
        condition: Number,
        /// What is wrong then.
        message: String,
    },
    /// Runs one of two lists of steps.
    If {
        /// What chooses.
        condition: Number,
        /// The steps for a number that is not zero.
        then: Vec<Step>,
        /// The steps for zero.
        otherwise: Vec<Step>,
    },
    /// Runs `before`, and then, for as long as a number is not zero, `body` and `before` again.
    While {
        /// The steps that compute the number.
        before: Vec<Step>,
        /// That number.
        condition: Number,
        /// The steps of one round.
        body: Vec<Step>,
    },
}

/// What [`Step::Compute`] computes. Each means what the arith op or the predicate of its name means; true is -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the variants are MLIR's ops")]
pub enum Operation {
    /// The operand, cut to the width and sign-extended.
    ExtSI,
    /// The operand, cut to the width and zero-extended.
    ExtUI,
    AddI,
    SubI,
    MulI,
    DivSI,
    DivUI,
    RemSI,
    RemUI,
    FloorDivSI,
    CeilDivSI,
    MinSI,
    MaxSI,
    MinUI,
    MaxUI,
    AndI,
    OrI,
    XOrI,
    ShLI,
    ShRSI,
    ShRUI,
    Eq,
    Ne,
    Slt,
    Sle,
    Ult,
    Ule,
    Select,
}

impl Operation {
    /// The result for operands of 1 to 64 `bits`. `None` if it is undefined.
    pub fn apply(self, bits: u32, operands: &[i64]) -> Option<i64> {
        let spare = 64u32.checked_sub(bits).filter(|&spare| spare < 64)?;
        let extend = |number: i64| number << spare >> spare;
        let [a, b] = [0, 1].map(|at| extend(operands.get(at).copied().unwrap_or(0)));
        let [x, y] = [a, b].map(|number| (number as u64) << spare >> spare);
        let shift = u32::try_from(y).unwrap_or(u32::MAX);
        let truth = |holds: bool| -i64::from(holds);
        let rounded = |is_down: bool| {
            let is_inexact = a.checked_rem(b)? != 0 && ((a < 0) != (b < 0)) == is_down;
            Some(
                a / b
                    + if is_down {
                        truth(is_inexact)
                    } else {
                        is_inexact.into()
                    },
            )
        };
        Some(extend(match self {
            Self::ExtUI => return Some(x as i64),
            Self::Select => return operands.get(if a == 0 { 2 } else { 1 }).copied(),
            Self::ExtSI => a,
            Self::AddI => a.wrapping_add(b),
            Self::SubI => a.wrapping_sub(b),
            Self::MulI => a.wrapping_mul(b),
            Self::DivSI => a.checked_div(b)?,
            Self::DivUI => x.checked_div(y)? as i64,
            Self::RemSI => a.checked_rem(b)?,
            Self::RemUI => x.checked_rem(y)? as i64,
            Self::FloorDivSI => rounded(true)?,
            Self::CeilDivSI => rounded(false)?,
            Self::MinSI => a.min(b),
            Self::MaxSI => a.max(b),
            Self::MinUI => x.min(y) as i64,
            Self::MaxUI => x.max(y) as i64,
            Self::AndI => a & b,
            Self::OrI => a | b,
            Self::XOrI => a ^ b,
            Self::ShLI => a.checked_shl(shift).unwrap_or(0),
            Self::ShRSI => a >> shift.min(63),
            Self::ShRUI => x.checked_shr(shift).unwrap_or(0) as i64,
            Self::Eq => truth(a == b),
            Self::Ne => truth(a != b),
            Self::Slt => truth(a < b),
            Self::Sle => truth(a <= b),
            Self::Ult => truth(x < y),
            Self::Ule => truth(x <= y),
        }))
    }
}

/// Writes `plans` alone, on one line.
pub fn to_json(plans: &[Plan]) -> String {
    serde_json::to_string(plans).expect("every key is a string")
}

/// The inverse of [`to_json`].
pub fn from_json(text: &str) -> Result<Vec<Plan>, crate::Error> {
    serde_json::from_str(text).map_err(|error| crate::Error(format!("malformed plans: {error}")))
}
