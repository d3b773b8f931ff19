//! Works around old versions of lavapipe, which wait for the whole block at each fence and each ordered atomic. In a
//! loop that some threads leave early, that puts them out of step or ends them.
//!
//! Its atomics are a CPU's sequentially consistent ones whatever they ask for, so they can ask for nothing.

use ash::vk;
use spirv::Op;

const MESA_VENDOR: u32 = 0x10005;

/// Whether the device is such a lavapipe.
pub fn mistakes_fences_for_barriers(device: &vk::PhysicalDeviceProperties) -> bool {
    device.vendor_id == MESA_VENDOR
        && device.device_type == vk::PhysicalDeviceType::CPU
        && device.driver_version < vk::make_api_version(0, 24, 0, 0)
}

/// The valid binary `words` without its fences, and with each atomic update relaxed.
pub fn without_ordering(words: &[u32]) -> Vec<u32> {
    const BOUND: usize = 3;
    const SEMANTICS: usize = 5;
    let (header, mut rest) = words.split_at(5);
    let mut result = header.to_vec();
    let relaxed = header[BOUND];
    while let Some(instruction) = rest
        .first()
        .and_then(|first| rest.get(..(first >> 16).max(1) as usize))
    {
        rest = &rest[instruction.len()..];
        let start = result.len();
        result.extend(instruction);
        let opcode = instruction[0] & 0xffff;
        let is_update = (Op::AtomicExchange as u32..=Op::AtomicXor as u32).contains(&opcode);
        match (Op::from_u32(opcode), instruction) {
            (Some(Op::TypeInt), &[_, word, 32, _]) if result[BOUND] == relaxed => {
                result.extend([4 << 16 | Op::Constant as u32, word, relaxed, 0]);
                result[BOUND] += 1;
            }
            (Some(Op::MemoryBarrier), _) => result.truncate(start),
            (Some(Op::AtomicCompareExchange), [_, _, _, _, _, _, _, ..]) => {
                result[start + SEMANTICS..][..2].fill(relaxed);
            }
            (op, _)
                if (is_update || op == Some(Op::AtomicFAddEXT))
                    && instruction.len() > SEMANTICS =>
            {
                result[start + SEMANTICS] = relaxed;
            }
            _ => {}
        }
    }
    result
}
