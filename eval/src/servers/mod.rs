//! Servers on loopback for the product to research on.

mod article;
pub mod kiwix;
pub mod loopback;
pub mod program;
mod search;
pub mod wikipedia;

pub use self::article::Article;
