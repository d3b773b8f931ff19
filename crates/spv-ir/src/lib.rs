//! The IR: storage, types, attributes, op definitions, verifier and diagnostics.
