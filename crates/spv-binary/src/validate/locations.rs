//! Vulkan's rules for the inputs and outputs of a stage.

use rustc_hash::FxHashSet;
use spv_grammar::{Decoration, ExecutionModel, StorageClass};
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::{self as spirv, StructType, array_parts};

use super::shapes::holds;
use super::types::{has, number};
use super::variables::is_built_in;
use super::{Validator, require};

/// No device has as many, and it bounds the work on a huge array.
const MAX_LOCATIONS: u64 = 4096;

/// The components that the variables of one stage have taken, as `4 * location + component`, with the space that
/// each lies in: output or not, per patch or not, and the index.
pub type Taken = FxHashSet<((bool, bool, u32), u64)>;

/// Visits each component that `ty` takes from `location` on, and returns the location after it.
fn visit_components(
    ty: Type,
    mut location: u64,
    component: u64,
    visit: &mut impl FnMut(u64),
) -> u64 {
    if ty.element_or_self().is_scalar() || ty.is::<spirv::PointerType>() {
        let words = ty.element_count().unwrap_or(1)
            * if ty.element_or_self().bits().is_none_or(|bits| bits == 64) {
                2
            } else {
                1
            };
        for word in 0..words {
            visit(4 * location + component + word);
        }
        return location + words.div_ceil(4);
    }
    for member in (0..spirv::member_count(ty)
        .unwrap_or(1)
        .min(MAX_LOCATIONS as u32))
        .map_while(|index| spirv::member_type(ty, index as usize))
    {
        let next = visit_components(member, location, component, visit);
        if next >= MAX_LOCATIONS || next == location && !ty.is::<StructType>() {
            break;
        }
        location = next;
    }
    location
}

impl Validator<'_> {
    /// Checks an input or an output of a stage.
    pub(super) fn check_interface(
        &self,
        global: OpRef,
        model: ExecutionModel,
        taken: &mut Taken,
    ) -> Result {
        use ExecutionModel::*;
        let is_output =
            spirv::storage_class(spirv::global_type(global)) == Some(StorageClass::Output);
        let Some(mut held) = spirv::data_type(global) else {
            return Ok(());
        };
        let is_set = |name| global.attr(name).is_some();
        let number_of = |name| global.attr(name).and_then(Attr::as_enum);
        if let Some(built_in) = spirv::built_in_of(global) {
            let storage = if is_output {
                StorageClass::Output
            } else {
                StorageClass::Input
            };
            self.check_built_in_place(built_in, storage, Some(model))?;
        }
        let is_interpolated = ["flat", "no_perspective", "centroid", "sample"]
            .into_iter()
            .any(is_set);
        require!(
            self,
            !is_interpolated
                || (model, is_output) != (Vertex, false) && (model, is_output) != (Fragment, true),
            "the inputs of vertex shaders and the outputs of fragment shaders are not interpolated"
        );
        if (model, is_output) == (Fragment, false)
            && !held.is::<StructType>()
            && !is_set("per_vertex_khr")
            && !is_set("explicit_interp_amd")
        {
            let is_discrete = |ty: Type| spirv::is_integer(ty) || ty == Type::F64;
            require!(
                self,
                is_set("flat") || !is_discrete(held.element_or_self()),
                "an integer or a double that a fragment shader takes must be flat"
            );
        }
        if is_built_in(global) {
            require!(
                self,
                !is_set("location") && !is_set("component"),
                "a built-in cannot have a location or a component"
            );
            return Ok(());
        }
        if !matches!(
            model,
            Vertex | TessellationControl | TessellationEvaluation | Geometry | Fragment
        ) {
            return Ok(());
        }
        let is_patch = is_set("patch")
            || holds(held, &|ty| {
                ty.get::<StructType>().is_some_and(|fields| {
                    fields
                        .members()
                        .iter()
                        .any(|member| has(&member.decorations, Decoration::Patch))
                })
            });
        let is_per_vertex = match model {
            TessellationControl => !is_patch,
            TessellationEvaluation | Geometry => !is_output && !is_patch,
            _ => is_set("per_vertex_khr"),
        };
        if is_per_vertex && let Some((element, _)) = array_parts(held) {
            held = element;
        }

        // Either the variable has a location, or each member of its block has.
        let members = held
            .get::<StructType>()
            .map_or(&[][..], StructType::members);
        let located = members.iter().filter_map(|member| {
            Some((
                member.ty,
                number(&member.decorations, Decoration::Location)?,
                number(&member.decorations, Decoration::Component),
            ))
        });
        let mut parts = Vec::from_iter(located);
        match number_of("location") {
            Some(location) if parts.is_empty() => {
                parts.push((held, location, number_of("component")))
            }
            Some(_) => {
                return Err(
                    self.error("a variable with a location cannot have members with locations")
                );
            }
            None => require!(
                self,
                !members.is_empty() && parts.len() == members.len(),
                "Vulkan needs a location for each input and output"
            ),
        }
        let space = (is_output, is_patch, number_of("index").unwrap_or(0));
        let mut conflict = None;
        for (ty, location, component) in parts {
            visit_components(
                ty,
                location.into(),
                component.unwrap_or(0).into(),
                &mut |word| {
                    if !taken.insert((space, word)) {
                        conflict.get_or_insert(word);
                    }
                },
            );
        }
        match conflict {
            Some(word) => Err(self.error(format_args!(
                "component {} of location {} is taken twice",
                word % 4,
                word / 4
            ))),
            None => Ok(()),
        }
    }
}
