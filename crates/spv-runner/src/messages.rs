//! Prints what a Vulkan kernel has recorded for its `gpu.printf` ops.

use anyhow::{Context, Result};
use spv_reflect::{Arguments, EntryPoint, Value, View};

use crate::{Host, number};

/// The words that one launch can record.
const WORDS: usize = 1 << 20;

/// Calls `launch` with a buffer for the messages of `entry` after the other `arguments`, if it has any, and prints them.
pub fn with_messages<T>(
    entry: &EntryPoint,
    arguments: &mut Arguments,
    host: &dyn Host,
    launch: impl FnOnce(&mut Arguments) -> Result<T>,
) -> Result<T> {
    if entry.messages.is_empty() {
        return launch(arguments);
    }
    arguments.values.push(Value::Buffer(View {
        memory: arguments.memories.len(),
        offset: 0,
        shape: vec![WORDS as i64],
        strides: vec![1],
    }));
    arguments.memories.push(vec![0; 4 * WORDS]);
    let outcome = launch(arguments);
    arguments.values.pop();
    let buffer = arguments.memories.pop().unwrap_or_default();
    let outcome = outcome?;
    print(entry, &buffer, host)
        .with_context(|| format!("cannot print the messages of kernel '{}'", entry.name))?;
    Ok(outcome)
}

fn print(entry: &EntryPoint, buffer: &[u8], host: &dyn Host) -> Result<()> {
    let (claimed, mut rest) = buffer.split_at(4);
    let mut text = Vec::new();
    while let Some(number @ 1..) = rest.split_off(..4).map(number::from_bytes) {
        let message = entry
            .messages
            .get(number as usize - 1)
            .context("a record names no format")?;
        let mut arguments = Vec::new();
        for &ty in &message.arguments {
            let bytes = rest
                .split_off(..ty.size(32) as usize)
                .context("a record is cut short")?;
            arguments.push((number::ir_type(ty), number::from_bytes(bytes)));
        }
        spv_exec::printf(message.format.as_bytes(), &arguments, &mut text)
            .map_err(anyhow::Error::msg)?;
    }
    host.print(&text)?;
    anyhow::ensure!(
        number::from_bytes(claimed) < WORDS as u64,
        "they take more than {WORDS} words in one launch, so the later ones are lost"
    );
    Ok(())
}
