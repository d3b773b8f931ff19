//! The capabilities that declaring a capability also declares.

use rspirv::dr::Operand;

use crate::memo::Memo;
use crate::requirement::by_preference;
use crate::{Capabilities, Capability, Enumerant};

/// The capabilities that `capability` implies in one step.
pub fn directly_implied(capability: Capability) -> &'static [Capability] {
    static DIRECT: Memo<&[Capability]> = Memo::new();
    match capability {
        // The dialect adds these two to the specification's, and its graph modules rely on them.
        Capability::TensorsARM => &[Capability::Int8],
        Capability::GraphARM => &[Capability::TensorsARM],
        _ => DIRECT.get(capability.word(), || {
            by_preference(Operand::from(capability).required_capabilities())
        }),
    }
}

/// All the capabilities that `capability` implies, nearest first, without itself.
pub fn implied(capability: Capability) -> &'static [Capability] {
    static CLOSURE: Memo<Vec<Capability>> = Memo::new();
    CLOSURE.get(capability.word(), || {
        let mut found = directly_implied(capability).to_vec();
        let mut visited = 0;
        while let Some(&next) = found.get(visited) {
            for further in directly_implied(next) {
                if !found.contains(further) {
                    found.push(*further);
                }
            }
            visited += 1;
        }
        found
    })
}

impl Capabilities {
    /// These capabilities and all that they imply.
    pub fn with_implied(mut self) -> Self {
        self.extend(self.iter().flat_map(implied).copied());
        self
    }
}
