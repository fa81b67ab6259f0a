//! What the language model is asked. Whatever changes comes last, so the rest stays in its cache.

use serde::Deserialize;

use super::lines::{Cited, Lines, fill};
use super::llm::{Message, Role};
use crate::language::Language;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Prompts {
    correct: String,
    request: String,
    example_claim: String,
    example_title: String,
    example_quote: String,
    example_answer: String,
    pub attributions: Vec<String>,
    answer_in: String,
}

/// A direct question and the reply to it.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub question: String,
    pub reply: String,
}

fn message(role: Role, text: impl Into<String>) -> Message {
    Message { role, text: text.into() }
}

pub fn correction_prompt(claim: &str, source: Cited, language: Language) -> Vec<Message> {
    let prompts = &Lines::of(language).prompts;
    let request = |claim, title, quote| fill(&prompts.request, &[("claim", claim), ("title", title), ("quote", quote)]);
    vec![
        message(Role::System, &prompts.correct),
        message(Role::User, request(&prompts.example_claim, &prompts.example_title, &prompts.example_quote)),
        message(Role::Assistant, &prompts.example_answer),
        message(Role::User, request(claim, source.title, source.quote)),
    ]
}

pub fn reply_prompt(rules: &str, character: &str, earlier: &[Exchange], question: &str, language: Language) -> Vec<Message> {
    let system = format!("{}\n{}\n{}", rules.trim(), character.trim(), Lines::of(language).prompts.answer_in);
    let earlier = earlier.iter().flat_map(|past| [message(Role::User, &past.question), message(Role::Assistant, &past.reply)]);
    [message(Role::System, system)].into_iter().chain(earlier).chain([message(Role::User, question)]).collect()
}
