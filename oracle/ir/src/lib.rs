//! Parses and interprets AMDGPU LLVM IR.
