//! The crate through its public interface.

#![cfg(test)]

mod generation;
mod shrinking;
