//! Puts things into words: from templates, or with a language model whose wording is checked.

mod lines;
pub mod llm;
mod prompts;
mod reply;
mod wording;

pub use lines::{Cited, Lines, MAX_WORDS, Value};
pub use prompts::{Exchange, correction_opening, correction_prompt, reply_opening, reply_prompt};
pub use reply::ReplyBudget;
pub use wording::stated_fact;
