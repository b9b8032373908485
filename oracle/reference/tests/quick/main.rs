//! The crate through its public interface.

#![cfg(test)]

mod generated;
mod meaning;
