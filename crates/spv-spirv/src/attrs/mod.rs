//! The dialect's attributes, other than enums, and the rules for the ones that stand on other ops.

mod records;

pub use records::*;
use spv_grammar::{
    Capability, ClientAPI, Decoration, DeviceType, Enumerant, Extension, StorageClass, Vendor,
    Version,
};
use spv_ir::{Attr, Custom, NamedAttr, OpRef, Part, Result, Type, Writer};
use spv_syntax::{Parser, Token};

use crate::EnumAttr;
use crate::enums::{name_of, parse_case};

/// The name of a [`TargetEnvAttr`] on a module.
pub const TARGET_ENV: &str = "spirv.target_env";
/// The name of an [`EntryPointAbi`] on a function.
pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
/// The name of an [`InterfaceVarAbi`] on an argument.
pub const INTERFACE_VAR_ABI: &str = "spirv.interface_var_abi";
/// The name under which [`ResourceLimits`] that were written as a dictionary are brought up to date.
pub const RESOURCE_LIMITS: &str = "spirv.resource_limits";
/// The name of a [`Decoration`] on an argument.
pub const DECORATION: &str = "spirv.decoration";
/// The name of a dictionary of further decorations on an argument. MLIR 22 lacks it.
pub const DECORATIONS: &str = "spirv.decorations";

/// `#spirv.vce<v1.0, [Shader], [SPV_KHR_8bit_storage]>`. The lists keep the order in which they were written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Vce {
    /// The version of SPIR-V.
    pub version: Version,
    /// In the order written.
    pub capabilities: Vec<Capability>,
    /// In the order written.
    pub extensions: Vec<Extension>,
}

/// `#spirv.target_env<#spirv.vce<...>, api=Vulkan, AMD:DiscreteGPU:7, #spirv.resource_limits<>>`.
/// Passes ask a [`TargetEnv`](crate::TargetEnv) instead.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TargetEnvAttr {
    /// What the target allows.
    pub vce: Vce,
    /// The API that runs the module.
    pub client_api: ClientAPI,
    /// Who makes the device.
    pub vendor: Vendor,
    /// What sort of device it is.
    pub device_type: DeviceType,
    /// The vendor's number for the device.
    pub device_id: Option<u32>,
    /// The device's limits.
    pub limits: ResourceLimits,
}

/// `#spirv.interface_var_abi<(0, 1), StorageBuffer>`. Only a scalar argument has a storage class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InterfaceVarAbi {
    /// The descriptor set of the variable.
    pub descriptor_set: u32,
    /// Its binding within that.
    pub binding: u32,
    /// Its storage class, for a scalar.
    pub storage: Option<StorageClass>,
}

impl TargetEnvAttr {
    /// An unknown device with the default limits.
    pub fn new(vce: Vce) -> Self {
        Self {
            vce,
            client_api: ClientAPI::Unknown,
            vendor: Vendor::Unknown,
            device_type: DeviceType::Unknown,
            device_id: None,
            limits: ResourceLimits::default(),
        }
    }
}

impl Custom for Vce {
    fn write(&self, w: &mut Writer) {
        w.str("#spirv.vce<").str(name_of(self.version));
        w.str(", [").list(&self.capabilities, |w, &capability| {
            w.str(name_of(capability))
        });
        w.str("], [")
            .list(&self.extensions, |w, &extension| w.str(name_of(extension)))
            .str("]>");
    }
}

impl Custom for TargetEnvAttr {
    fn write(&self, w: &mut Writer) {
        self.vce.write(w.str("#spirv.target_env<"));
        if self.client_api != ClientAPI::Unknown {
            w.str(", api=").str(name_of(self.client_api));
        }
        if self.vendor != Vendor::Unknown {
            w.str(", ").str(name_of(self.vendor));
            if self.device_type != DeviceType::Unknown {
                w.str(":").str(name_of(self.device_type));
                if let Some(id) = self.device_id {
                    w.str(":").int(id);
                }
            }
        }
        self.limits.write(w.str(", "));
        w.str(">");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        self.limits.parts(visit);
    }
}

impl Custom for InterfaceVarAbi {
    fn write(&self, w: &mut Writer) {
        w.str("#spirv.interface_var_abi<(")
            .int(self.descriptor_set)
            .str(", ")
            .int(self.binding)
            .str(")");
        if let Some(storage) = self.storage {
            w.str(", ").str(name_of(storage));
        }
        w.str(">");
    }
}

pub(crate) fn parse_attr(p: &mut Parser, mnemonic: &str) -> Result<Option<Attr>> {
    let parse_body = match mnemonic {
        "vce" => parse_vce,
        "target_env" => parse_target_env,
        "interface_var_abi" => parse_interface_var_abi,
        _ => return parse_record(p, mnemonic).map(Some),
    };
    p.expect(Token::Less)?;
    let attr = parse_body(p)?;
    p.expect(Token::Greater)?;
    Ok(Some(attr))
}

fn known<E: Enumerant>(p: &mut Parser, what: &str) -> Result<E> {
    parse_case(p, |name| format!("unknown {what}: {name}"))
}

fn next_list<E: Enumerant>(p: &mut Parser, what: &str) -> Result<Vec<E>> {
    p.expect(Token::Comma)?;
    p.list(Token::LeftSquare, |p| known(p, what))
}

/// Reads an attribute that must be a `T`.
pub(crate) fn parse_attr_of<T: Custom>(p: &mut Parser) -> Result<(Attr, &'static T)> {
    let loc = p.loc();
    let attr = p.attr()?;
    Ok((
        attr,
        attr.get()
            .ok_or_else(|| p.op_error(loc, "invalid kind of attribute specified"))?,
    ))
}

fn parse_vce(p: &mut Parser) -> Result<Attr> {
    Ok(Attr::of(Vce {
        version: known(p, "version")?,
        capabilities: next_list(p, "capability")?,
        extensions: next_list(p, "extension")?,
    }))
}

fn parse_target_env(p: &mut Parser) -> Result<Attr> {
    let mut env = TargetEnvAttr::new(parse_attr_of::<Vce>(p)?.1.clone());
    p.expect(Token::Comma)?;
    if p.eat_keyword("api") {
        p.expect(Token::Equal)?;
        env.client_api = known(p, "client API")?;
        p.expect(Token::Comma)?;
    }
    if p.at(Token::Identifier) {
        env.vendor = known(p, "vendor")?;
        if p.eat(Token::Colon) {
            env.device_type = known(p, "device type")?;
            env.device_id = if p.eat(Token::Colon) {
                Some(p.integer()?)
            } else {
                None
            };
        }
        p.expect(Token::Comma)?;
    }
    let loc = p.loc();
    let limits = p.attr()?;
    let limits = p.modern_entry((RESOURCE_LIMITS, limits)).1.get().cloned();
    env.limits = limits.ok_or_else(|| p.op_error(loc, "invalid kind of attribute specified"))?;
    Ok(Attr::of(env))
}

fn parse_interface_var_abi(p: &mut Parser) -> Result<Attr> {
    p.expect(Token::LeftParen)?;
    let descriptor_set = p
        .optional_integer()?
        .ok_or_else(|| p.error("missing descriptor set"))?;
    p.expect(Token::Comma)?;
    let binding = p
        .optional_integer()?
        .ok_or_else(|| p.error("missing binding"))?;
    p.expect(Token::RightParen)?;
    let storage = if p.eat(Token::Comma) {
        Some(known(p, "storage class")?)
    } else {
        None
    };
    Ok(Attr::of(InterfaceVarAbi {
        descriptor_set,
        binding,
        storage,
    }))
}

pub(crate) fn verify_op_attr(op: OpRef, (name, value): NamedAttr) -> Result {
    Err(op.plain_error(match name {
        ENTRY_POINT_ABI if !value.is::<EntryPointAbi>() => {
            format!("'{name}' attribute must be an entry point ABI attribute")
        }
        TARGET_ENV if !value.is::<TargetEnvAttr>() => {
            format!("'{name}' must be a spirv::TargetEnvAttr")
        }
        ENTRY_POINT_ABI | TARGET_ENV => return Ok(()),
        _ => format!("found unsupported '{name}' attribute on operation"),
    }))
}

pub(crate) fn verify_arg_attr(op: OpRef, index: usize, attr: NamedAttr) -> Result {
    let ty = op
        .function_type()
        .and_then(|ty| ty.signature()?.0.get(index).copied());
    verify_value_attr(op, ty, attr)
}

pub(crate) fn verify_result_attr(op: OpRef, index: usize, attr: NamedAttr) -> Result {
    if !op.is(crate::ArmGraph) {
        let message = "cannot attach SPIR-V attributes to region result which is not part of a spirv::GraphARMOp type";
        return Err(op.plain_error(message));
    }
    let ty = op
        .function_type()
        .and_then(|ty| ty.signature()?.1.get(index).copied());
    verify_value_attr(op, ty, attr)
}

fn verify_value_attr(op: OpRef, ty: Option<Type>, (name, value): NamedAttr) -> Result {
    Err(op.plain_error(match (name, value.get::<InterfaceVarAbi>()) {
        (INTERFACE_VAR_ABI, None) => format!("'{name}' must be a spirv::InterfaceVarABIAttr"),
        (INTERFACE_VAR_ABI, Some(abi)) if abi.storage.is_some() && !ty.is_some_and(Type::is_scalar) => {
            format!("'{name}' attribute cannot specify storage class when attaching to a non-scalar value")
        }
        (DECORATION, _) if Decoration::from_attr(value).is_none() => {
            format!("'{name}' must be a spirv::DecorationAttr")
        }
        (DECORATIONS, _) if value.as_dictionary().is_none() => format!("'{name}' must be a dictionary"),
        (INTERFACE_VAR_ABI | DECORATION | DECORATIONS, _) => return Ok(()),
        _ => format!("found unsupported '{name}' attribute on region argument"),
    }))
}
