//! The part of the evaluation that the product's tests share.

pub mod servers;
