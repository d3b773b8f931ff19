//! Turns a control-flow graph into nested loops and selections.
