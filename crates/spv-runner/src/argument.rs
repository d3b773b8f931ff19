//! Arguments, on their way to the memory of a run and back.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use spv_device::Returned;
use spv_reflect::{ArgumentType, Arguments, Element, Value};

use crate::{Array, Outcome, Signature, number};

/// The value of one argument.
#[derive(Clone)]
pub enum Argument {
    /// The bits of each lane.
    Scalar(Vec<u64>),
    /// The contents of a memref or a tensor.
    Array(Array),
    /// The very memory of the earlier memref at this position, which has the same type.
    Alias(usize),
}

impl Argument {
    /// Reads a scalar or a vector: one literal for each lane, or one for all.
    pub fn parse_scalar(element: Element, text: &str) -> Result<Self> {
        let values = number::parse_list(element.scalar, text)?;
        let lanes = element.lanes as usize;
        ensure!(
            values.len() == lanes || values.len() == 1,
            "it has {} values, not {lanes}",
            values.len()
        );
        Ok(Self::Scalar(
            values.into_iter().cycle().take(lanes).collect(),
        ))
    }
}

/// Arguments that fit a signature.
pub(crate) struct Call<'a> {
    signature: &'a Signature,
    arguments: Vec<Argument>,
}

impl<'a> Call<'a> {
    pub fn new(signature: &'a Signature, arguments: Vec<Argument>) -> Result<Self> {
        let parameters = &signature.parameters;
        ensure!(
            arguments.len() == parameters.len(),
            "the kernel takes {} arguments, but is given {}",
            parameters.len(),
            arguments.len()
        );
        for (index, (parameter, argument)) in parameters.iter().zip(&arguments).enumerate() {
            let original = match *argument {
                Argument::Alias(earlier) => arguments[..index].get(earlier),
                _ => Some(argument),
            };
            let fits = match (&parameter.ty, original) {
                (ArgumentType::Scalar(_), Some(Argument::Scalar(_))) => true,
                (ArgumentType::Buffer(ty), Some(Argument::Array(array))) => array.ty == *ty,
                _ => false,
            };
            ensure!(fits, "argument {index} is no {}", parameter.ty);
        }
        Ok(Call {
            signature,
            arguments,
        })
    }

    /// Lays the arguments out in memory for `run`, and gathers what that leaves there.
    pub fn pass(
        mut self,
        index_width: u32,
        run: impl FnOnce(&mut Arguments) -> Result<Returned>,
    ) -> Result<Outcome> {
        let mut passed = Arguments::default();
        for (index, argument) in self.arguments.iter_mut().enumerate() {
            passed.values.push(match argument {
                Argument::Scalar(lanes) => Value::Scalar(lanes.clone()),
                Argument::Alias(earlier) => passed.values[*earlier].clone(),
                Argument::Array(array) => {
                    let (view, bytes) = array
                        .give_away(passed.memories.len(), index_width)
                        .with_context(|| format!("argument {index}, of type {}", array.ty))?;
                    passed.memories.push(bytes);
                    Value::Buffer(view)
                }
            });
        }
        let Returned { values, time } = run(&mut passed)?;

        // Results may view the arguments' memories, so they are read first.
        let results = self.signature.results.iter().zip(&values);
        let results = results.map(|(ty, value)| result(ty, value, &passed.memories, index_width));
        let results = results.collect();

        let mut memrefs = Vec::new();
        let described = self.signature.parameters.iter().zip(&passed.values);
        for (argument, (parameter, value)) in self.arguments.into_iter().zip(described) {
            memrefs.push(match (argument, value) {
                (Argument::Array(mut array), Value::Buffer(view)) if !parameter.is_tensor => {
                    let bytes = std::mem::take(&mut passed.memories[view.memory]);
                    array.take_back(view, bytes, index_width);
                    Some(array)
                }
                _ => None,
            });
        }
        Ok(Outcome {
            memrefs,
            results,
            time,
            warning: None,
        })
    }
}

/// What a kernel returns.
pub(crate) fn only_time(time: Option<Duration>) -> Returned {
    Returned {
        values: Vec::new(),
        time,
    }
}

fn result(ty: &ArgumentType, value: &Value, memories: &[Vec<u8>], index_width: u32) -> Array {
    match (ty, value) {
        (ArgumentType::Buffer(ty), Value::Buffer(view)) => {
            Array::from_memory(ty, view, &memories[view.memory], index_width)
        }
        (_, Value::Scalar(lanes)) => Array::of_value(ty.element(), lanes),
        (ArgumentType::Scalar(_), Value::Buffer(_)) => {
            unreachable!("a result has its function's type")
        }
    }
}
