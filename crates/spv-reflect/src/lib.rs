//! The reflection format: what a host needs to launch a compiled kernel.
