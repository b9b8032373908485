//! The crate through its public interface.

#![cfg(test)]

mod evaluate;
mod generated;
