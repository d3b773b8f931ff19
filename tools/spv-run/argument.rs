//! The values of `--arg`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use spv_reflect::{ArgumentType, BufferType, ScalarType};
use spv_runner::{Argument, Array, Parameter, count, number};

use super::npy;

pub fn parse_all(signature: &[Parameter], texts: &[String], seed: u64) -> Result<Vec<Argument>> {
    let types = || {
        signature
            .iter()
            .map(|parameter| parameter.ty.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let expected = signature.len();
    let given = texts.len();
    ensure!(
        expected == given,
        "the kernel takes {expected} arguments ({}), but --arg gives {given}",
        types()
    );
    let parse = |(index, (Parameter { ty, .. }, text)): (usize, (&Parameter, &String))| {
        let argument = match ty {
            ArgumentType::Scalar(element) => Argument::parse_scalar(*element, text),
            ArgumentType::Buffer(buffer) => {
                parse_array(buffer, text, seed, index).map(Argument::Array)
            }
        };
        argument.with_context(|| format!("argument {index}, of type {ty}, cannot be '{text}'"))
    };
    signature.iter().zip(texts).enumerate().map(parse).collect()
}

/// An array of the values that `text` lists in row-major order. One open size follows from their number.
fn listed_array(ty: &BufferType, text: &str) -> Result<Array> {
    let scalars = number::parse_list(ty.element.scalar, text)?;
    let lanes = u64::from(ty.element.lanes);
    ensure!(
        ty.shape.iter().filter(|size| size.is_none()).count() <= 1,
        "a list can fill only one open size"
    );
    let sizes = ty
        .shape
        .iter()
        .map(|size| size.map(|size| size as u64))
        .chain((lanes > 1).then_some(Some(lanes)));
    let known = count(&Vec::from_iter(sizes.clone().flatten()))?;
    let open = scalars.len().div_ceil(known.max(1)) as u64;
    let shape = Vec::from_iter(sizes.map(|size| size.unwrap_or(open)));
    let needed = count(&shape)?;
    ensure!(
        scalars.len() == needed,
        "it has {} values, not {needed}",
        scalars.len()
    );
    Ok(Array::new(ty, shape, scalars.into_iter()))
}

/// Reads or generates the array for argument number `index`.
pub fn parse_array(ty: &BufferType, text: &str, seed: u64, index: usize) -> Result<Array> {
    let (name, sizes) = text
        .split_once(':')
        .map_or((text, None), |(name, sizes)| (name, Some(sizes)));
    let scalar = ty.element.scalar;
    let stream = mix(mix(seed).wrapping_add(index as u64));
    let generate: &dyn Fn(u64) -> u64 = match name {
        "zeros" => &|_| 0,
        "iota" => &|at| number::from_f64(scalar, at as f64),
        "random" => &|at| random(scalar, mix(stream.wrapping_add(at))),
        _ if Path::new(text).exists() || text.ends_with(".npy") => {
            return npy::read(Path::new(text), ty);
        }
        _ if text.contains([',', '[']) || ty.shape.is_empty() => return listed_array(ty, text),
        _ => bail!("expected a .npy file, a list such as [1,2,3], zeros, iota or random"),
    };
    let mut shape: Vec<u64> = match sizes {
        Some(sizes) => (sizes
            .split('x')
            .map(|size| size.parse().ok())
            .collect::<Option<_>>())
        .context("expected a shape such as 4x8 after ':'")?,
        None => (ty
            .shape
            .iter()
            .map(|size| size.map(|size| size as u64))
            .collect::<Option<_>>())
        .with_context(|| format!("it needs a shape, as in {name}:{}", example_shape(ty)))?,
    };
    if ty.element.lanes > 1 {
        shape.push(ty.element.lanes.into());
    }
    Array::check_shape(ty, &shape)?;
    let scalars = (0..count(&shape)? as u64).map(generate);
    Ok(Array::new(ty, shape, scalars))
}

fn example_shape(ty: &BufferType) -> String {
    ty.shape
        .iter()
        .map(|size| size.unwrap_or(8).to_string())
        .collect::<Vec<_>>()
        .join("x")
}

/// The SplitMix64 hash, which makes consecutive numbers look random.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// A float takes only as many bits as it holds exactly, so that it never rounds up to 1.
fn random(ty: ScalarType, noise: u64) -> u64 {
    let Some(precision) = number::float_kind(ty).map(|kind| kind.precision()) else {
        let number = if ty == ScalarType::I1 {
            noise
        } else {
            noise % 100
        };
        return spv_ir::truncate(number, ty.bits(number::HOST_INDEX_WIDTH));
    };
    number::from_f64(
        ty,
        (noise >> (64 - precision)) as f64 / (1u64 << precision) as f64,
    )
}
