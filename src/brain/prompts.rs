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

fn request(claim: &str, source: Cited, language: Language) -> Message {
    let slots = [("claim", claim), ("title", source.title), ("quote", source.quote)];
    message(Role::User, fill(&Lines::of(language).prompts.request, &slots))
}

/// The part that all prompts for a correction share.
pub fn correction_opening(language: Language) -> Vec<Message> {
    let prompts = &Lines::of(language).prompts;
    let example = Cited { title: &prompts.example_title, quote: &prompts.example_quote };
    vec![
        message(Role::System, &prompts.correct),
        request(&prompts.example_claim, example, language),
        message(Role::Assistant, &prompts.example_answer),
    ]
}

pub fn correction_prompt(claim: &str, source: Cited, language: Language) -> Vec<Message> {
    [correction_opening(language), vec![request(claim, source, language)]].concat()
}

/// The part that all prompts for one persona's replies share.
pub fn reply_opening(rules: &str, character: &str, language: Language) -> Vec<Message> {
    vec![message(Role::System, format!("{rules}\n{character}\n{}", Lines::of(language).prompts.answer_in))]
}

pub fn reply_prompt(
    rules: &str,
    character: &str,
    earlier: &[Exchange],
    question: &str,
    language: Language,
) -> Vec<Message> {
    let earlier =
        earlier.iter().flat_map(|past| [message(Role::User, &past.question), message(Role::Assistant, &past.reply)]);
    reply_opening(rules, character, language)
        .into_iter()
        .chain(earlier)
        .chain([message(Role::User, question)])
        .collect()
}
