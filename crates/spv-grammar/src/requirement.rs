//! What a module must declare in order to use something.

use crate::{Capabilities, Capability, Enumerant, Extension, Extensions, Version};

/// A version, a capability and an extension, all three of which are needed.
///
/// Something that a version took over from an extension names only the extension, since
/// [`Version::implied_extensions`] supplies it. Alternatives are in the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    /// The oldest version that will do.
    pub version: Version,
    /// Any one of these; empty if none is needed.
    pub capabilities: &'static [Capability],
    /// Any one of these; empty if none is needed.
    pub extensions: &'static [Extension],
}

impl Requirement {
    /// Met by every module.
    pub const NONE: Self = Self {
        version: Version::V1_0,
        capabilities: &[],
        extensions: &[],
    };

    /// Replaces the version.
    pub const fn since(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// Replaces the capabilities.
    pub const fn any_capability(self, capabilities: &'static [Capability]) -> Self {
        Self {
            capabilities,
            ..self
        }
    }

    /// Replaces the extensions.
    pub const fn any_extension(self, extensions: &'static [Extension]) -> Self {
        Self { extensions, ..self }
    }

    /// The sets must already hold what they imply.
    pub fn is_met_by(
        &self,
        version: Version,
        capabilities: &Capabilities,
        extensions: &Extensions,
    ) -> bool {
        self.version <= version
            && capabilities.satisfies(self.capabilities)
            && extensions.satisfies(self.extensions)
    }

    /// Keeps the lists for the rest of the run, so callers memoize the result.
    pub(crate) fn from_grammar(capabilities: &[Capability], extensions: &[&str]) -> Self {
        let mut extensions: Vec<_> = extensions
            .iter()
            .copied()
            .filter_map(Extension::from_spelling)
            .collect();
        // The grammar often leaves it to the capabilities to name the extension.
        let inherited = capabilities
            .iter()
            .map(|capability| capability.requirement().extensions);
        if extensions.is_empty()
            && inherited
                .clone()
                .all(|alternatives| !alternatives.is_empty())
        {
            extensions.extend(inherited.flatten());
        }
        Self::NONE
            .any_capability(by_preference(capabilities.to_vec()))
            .any_extension(by_preference(extensions))
    }
}

/// Among alternatives, mlir-opt prefers the first in alphabetical order.
pub(crate) fn by_preference<E: Enumerant>(mut alternatives: Vec<E>) -> &'static [E] {
    alternatives.sort_by_key(|alternative| alternative.name());
    alternatives.dedup();
    alternatives.leak()
}
