//! The reflection format: what a host needs to launch a compiled kernel. `docs/kernel-abi.md` describes it.
//!
//! A compiler calls [`EntryPoint::lay_out`] to learn where each argument goes, and writes a [`Reflection`].
//! A host reads that, and calls [`Reflection::pack`] to turn argument values into what its driver takes.

#![warn(missing_docs)]

mod header;
mod layout;
mod pack;
pub mod plan;
mod types;
pub mod vulkan;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use header::write_c_header;
pub use pack::{Arguments, Packed, Parameter, Value, View};
pub use types::{ArgumentType, BufferType, Element, ScalarType, SmallFloat};

/// The version of the format that this crate reads and writes.
pub const FORMAT_VERSION: u32 = 1;

/// Why a reflection cannot be read, or why arguments do not fit it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// How a host talks to a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Vulkan's compute shaders.
    Vulkan,
    /// OpenCL's kernels.
    OpenCl,
}

impl Api {
    /// The bits of an `index` in the kernels that are compiled for it, unless its addresses are narrower.
    pub fn index_width(self) -> u32 {
        if self == Api::Vulkan { 32 } else { 64 }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Api::Vulkan => "Vulkan",
            Api::OpenCl => "OpenCL",
        })
    }
}

/// A major and a minor version, written `"1.3"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version(pub u32, pub u32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl std::str::FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split_once('.')
            .and_then(|(major, minor)| Some(Version(major.parse().ok()?, minor.parse().ok()?)))
            .ok_or_else(|| Error(format!("'{text}' is not a version such as 1.3")))
    }
}

impl TryFrom<String> for Version {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> String {
        version.to_string()
    }
}

/// Describes one SPIR-V binary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    /// Always [`FORMAT_VERSION`].
    pub version: u32,
    /// What the binary runs on.
    pub api: Api,
    /// What the binary was compiled for, such as `vulkan1.1`.
    pub target: String,
    /// The version in the binary's header.
    pub spirv_version: Version,
    /// The capabilities that the binary declares, by their names in the SPIR-V specification.
    pub capabilities: Vec<String>,
    /// The SPIR-V extensions that it declares.
    pub extensions: Vec<String>,
    /// The Vulkan features that it needs, and the float controls, by their names in the Vulkan specification.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// The bits of an `index`: 32 or 64.
    pub index_width: u32,
    /// One for each kernel.
    pub entry_points: Vec<EntryPoint>,
    /// One for each function of a tensor program.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<plan::Plan>,
}

/// Describes one kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryPoint {
    /// Its name in the binary.
    pub name: String,
    /// The threads of a block along x, y and z.
    pub block_size: [u32; 3],
    /// The lanes of a subgroup, if the kernel can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subgroup_size: Option<u32>,
    /// Whether those are the device's subgroups. The host must then ask for that size, and for full subgroups.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub native_subgroups: bool,
    /// The bytes of workgroup memory that the kernel declares.
    #[serde(default)]
    pub workgroup_memory: u64,
    /// What [`Self::vulkan_limits`] gives, for hosts that read only the JSON.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, u64>,
    /// Present on Vulkan if any piece of an argument is a scalar.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scalar_block: Option<ScalarBlock>,
    /// One for each argument of the source kernel, and then those with a [`Role`].
    pub arguments: Vec<Argument>,
    /// What a Vulkan kernel can print. A record in the buffer of [`Role::Messages`] names one, counting from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Message>,
}

/// Why a Vulkan kernel has an argument that its source has not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Zeroed words. The kernel counts in the first how many it wants, and writes a record after it for each print.
    Messages,
    /// The ids of the first block of this dispatch, which may be one part of a grid.
    FirstBlock,
    /// The size of the whole grid.
    GridSize,
}

/// The format of a `gpu.printf`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// As for C's `printf`.
    pub format: String,
    /// The types of the values in a record. Each takes one word or two.
    pub arguments: Vec<ScalarType>,
}

/// The block that holds a Vulkan kernel's scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScalarBlock {
    /// In bytes; a multiple of 4.
    pub size: u32,
    /// The storage buffer that holds the block. Without one, it is the push constants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binding: Option<Binding>,
}

/// Where a Vulkan storage buffer is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The number within that set.
    pub binding: u32,
}

/// One argument of the source kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// Its type in the source.
    #[serde(flatten)]
    pub ty: ArgumentType,
    /// The bytes that one element, with all its lanes, takes in a buffer.
    pub element_size: u32,
    /// Where each piece goes. A scalar has a piece for each lane. A buffer has its memory, and then the
    /// dynamic ones among its offset, sizes and strides.
    pub places: Vec<Place>,
    /// Whether the kernel never touches this storage buffer, so that the binary need not declare it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unused: bool,
    /// Present if the compiler has added the argument.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

/// Where one piece of an argument goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Place {
    /// A Vulkan storage buffer.
    Descriptor(Binding),
    /// A part of the [`ScalarBlock`].
    Slot {
        /// In bytes.
        offset: u32,
    },
    /// A parameter of an OpenCL kernel.
    Parameter {
        /// Its position.
        parameter: u32,
    },
}

impl Reflection {
    /// Reads the JSON form, ignoring unknown fields.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        // The version is read alone first: another version may lack any of the other fields.
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let malformed = |error| Error(format!("malformed reflection: {error}"));
        let Header { version } = serde_json::from_str(text).map_err(malformed)?;
        if version != u64::from(FORMAT_VERSION) {
            return Err(Error(format!(
                "reflection version {version} is unknown; this tool reads version {FORMAT_VERSION}"
            )));
        }
        let reflection: Self = serde_json::from_str(text).map_err(malformed)?;
        if !matches!(reflection.index_width, 32 | 64) {
            return Err(Error(format!(
                "the index width is {}, but must be 32 or 64",
                reflection.index_width
            )));
        }
        for entry in &reflection.entry_points {
            for (index, argument) in entry.arguments.iter().enumerate() {
                let located =
                    |cause| Error(format!("argument {index} of '{}' {cause}", entry.name));
                argument.validate(reflection.index_width).map_err(located)?;
            }
        }
        Ok(reflection)
    }

    /// Writes the JSON form.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// The entry point called `name`, or without a name the only one.
    pub fn entry_point(&self, name: Option<&str>) -> Result<&EntryPoint, Error> {
        let names = || {
            self.entry_points
                .iter()
                .map(|entry| entry.name.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        match (name, &self.entry_points[..]) {
            (_, []) => Err(Error("there is no kernel".into())),
            (None, [only]) => Ok(only),
            (None, _) => Err(Error(format!(
                "there are several kernels; name one of {}",
                names()
            ))),
            (Some(name), all) => (all.iter().find(|entry| entry.name == name)).ok_or_else(|| {
                Error(format!(
                    "there is no kernel '{name}'; the kernels are {}",
                    names()
                ))
            }),
        }
    }
}

impl EntryPoint {
    /// Whether it can run one part of a grid at a time, so that the grid may be larger than one dispatch.
    pub fn allows_large_grids(&self) -> bool {
        self.arguments
            .iter()
            .any(|argument| argument.role == Some(Role::FirstBlock))
    }

    /// The storage buffers that a Vulkan host binds.
    pub fn bindings(&self) -> impl Iterator<Item = Binding> {
        let scalars = self.scalar_block.and_then(|block| block.binding);
        self.arguments
            .iter()
            .filter_map(Argument::binding)
            .chain(scalars)
    }
}

impl Argument {
    /// The storage buffer that holds its memory, on Vulkan.
    pub fn binding(&self) -> Option<Binding> {
        match self.places.first()? {
            Place::Descriptor(binding) => Some(*binding),
            _ => None,
        }
    }

    fn validate(&self, index_width: u32) -> Result<(), String> {
        let (element, pieces) = match &self.ty {
            ArgumentType::Scalar(element) => (element, element.lanes as usize),
            ArgumentType::Buffer(buffer) if buffer.shape.len() != buffer.strides.len() => {
                return Err(format!(
                    "has {} sizes but {} strides",
                    buffer.shape.len(),
                    buffer.strides.len()
                ));
            }
            ArgumentType::Buffer(buffer) => (&buffer.element, 1 + buffer.dynamic_count()),
        };
        if element.lanes == 0 || u64::from(self.element_size) != element.size(index_width) {
            return Err(format!(
                "has an element size of {}, which does not fit {element}",
                self.element_size
            ));
        }
        if self.places.len() != pieces {
            return Err(format!(
                "has {pieces} pieces but {} places",
                self.places.len()
            ));
        }
        Ok(())
    }
}
