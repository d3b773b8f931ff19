//! The text of `--pass-pipeline`.

use spv_ir::did_you_mean;
use spv_ir::limits::MAX_NESTING;

use super::{Pipeline, Step};
use crate::options::outside_brackets;
use crate::{Pass, Registry};

impl Pipeline {
    /// Reads `anchor(pass{options}, anchor(...), ...)`.
    pub fn parse(text: &str, registry: Registry) -> Result<Self, String> {
        let mut pipeline = Self::parse_steps(text, registry)?;
        match (pipeline.steps.pop(), pipeline.steps.is_empty()) {
            (Some(Step::Nested(outermost)), true) => Ok(outermost),
            _ => Err("expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'"
                .into()),
        }
    }

    /// Reads what stands inside an anchor's parentheses.
    pub fn parse_steps(text: &str, registry: Registry) -> Result<Self, String> {
        let mut rest = text;
        let pipeline = steps(&mut rest, registry, 0)?;
        match rest.is_empty() {
            true => Ok(pipeline),
            false => Err("encountered extra closing ')' creating unbalanced parentheses while parsing pipeline".into()),
        }
    }
}

fn eat(rest: &mut &str, punctuation: char) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(punctuation)
        .map(|after| *rest = after)
        .is_some()
}

/// Reads up to a closing parenthesis, or to the end.
fn steps(rest: &mut &str, registry: Registry, depth: usize) -> Result<Pipeline, String> {
    if depth > MAX_NESTING {
        return Err(format!(
            "the pipeline nests deeper than the limit of {MAX_NESTING} levels"
        ));
    }
    let mut pipeline = Pipeline::default();
    loop {
        let name;
        (name, *rest) = rest.split_at(rest.find([',', '(', ')', '{']).unwrap_or(rest.len()));
        let name = name.trim();
        if eat(rest, '(') {
            let anchor = (name != "any").then(|| name.to_owned());
            pipeline.steps.push(Step::Nested(Pipeline {
                anchor,
                ..steps(rest, registry, depth + 1)?
            }));
            if !eat(rest, ')') {
                return Err("encountered unbalanced parentheses while parsing pipeline".into());
            }
        } else if !name.is_empty() {
            pipeline.push(pass(name, rest, registry)?);
        }
        if !eat(rest, ',') {
            let is_done = rest.is_empty() || rest.starts_with(')');
            return if is_done {
                Ok(pipeline)
            } else {
                Err("expected ',' after parsing pipeline".into())
            };
        }
    }
}

fn pass(name: &str, rest: &mut &str, registry: Registry) -> Result<Pass, String> {
    let Some(def) = registry.find(name) else {
        let near = did_you_mean(name, registry.all().map(|def| def.name))
            .map(|near| format!("; did you mean '{near}'?"));
        return Err(format!(
            "'{name}' does not refer to a registered pass or pass pipeline{}",
            near.unwrap_or_default()
        ));
    };
    if !rest.starts_with('{') {
        return Pass::new(def, "");
    }
    let close = rest
        .find(outside_brackets())
        .ok_or("missing closing '}' while processing pass options")?;
    let options = &rest[1..close];
    *rest = &rest[close + 1..];
    Pass::new(def, options)
}
