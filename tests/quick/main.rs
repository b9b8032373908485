//! The tests that span several crates and need no compiler.

#![cfg(test)]

mod properties;
