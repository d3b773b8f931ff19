//! SPIR-V enums, their spellings and what each one requires.
