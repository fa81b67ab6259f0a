//! The wording model, on llama.cpp: one model and one context for all tables, driven in short steps.
//!
//! A [`Generation`] holds all its own tokens, and the context is only a cache of them. So generations may be
//! interleaved or dropped at any step, and one whose cache was taken meanwhile simply reads again.

mod context;
mod prompt;
mod sequences;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use anyhow::{Result, ensure};
use kibitz_models::{BoxError, Loadable, Model, Store};
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use parking_lot::Mutex;

use self::context::Context;
use self::prompt::Template;
use self::sequences::Owner;

/// The most tokens in a prompt and its reply together.
pub const MOST_TOKENS: usize = 1536;
/// Generations that keep taking each other's cache would otherwise never end.
const MOST_SETBACKS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Message {
    pub role: Role,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// This many tokens of the prompt were read.
    Read {
        tokens: usize,
    },
    /// One token of the reply. Empty if the token ends within a character.
    Text(String),
    Done,
}

/// One reply in the making. Dropping it is all it takes to cancel it.
pub struct Generation {
    owner: Owner,
    /// The prompt, then the reply so far.
    tokens: Vec<LlamaToken>,
    tokens_left: usize,
    /// Chosen at the end of a `Read` step, and not yet handed out.
    chosen: Option<LlamaToken>,
    /// How many tokens the context held after the last step.
    reached: usize,
    setbacks: u32,
    unfinished_character: Vec<u8>,
    done: bool,
}

pub struct Llm {
    model: Arc<LlamaModel>,
    template: Template,
    context: Mutex<Context>,
}

impl Llm {
    /// Prepares a greedy reply; [`step`](Self::step) does the work. `slot` names the cache to use, one per table.
    pub fn start(&self, slot: u64, messages: &[Message], max_tokens: usize) -> Result<Generation> {
        Generation::new(Owner::Slot(slot), self.template.tokens(&self.model, messages)?, max_tokens)
    }

    pub fn step(&self, generation: &mut Generation) -> Result<Step> {
        if generation.done {
            return Ok(Step::Done);
        }
        let token = match generation.chosen.take() {
            Some(token) => token,
            None => {
                let reading = self.context.lock().read(generation.owner, &generation.tokens)?;
                generation.setbacks += u32::from(reading.range.start < generation.reached);
                generation.reached = reading.range.end;
                ensure!(generation.setbacks <= MOST_SETBACKS, "other replies keep crowding this one out of the model");
                match (reading.next, reading.range.len()) {
                    (Some(token), 1) => token,
                    (next, tokens) => {
                        generation.chosen = next;
                        return Ok(Step::Read { tokens });
                    }
                }
            }
        };
        let vocabulary = self.model.vocab();
        if generation.tokens_left == 0 || vocabulary.is_eog(token) {
            generation.done = true;
            return Ok(Step::Done);
        }
        generation.tokens.push(token);
        generation.tokens_left -= 1;
        generation.done = generation.tokens_left == 0;
        generation.unfinished_character.extend(vocabulary.token_to_piece(token, false, None));
        Ok(Step::Text(take_whole_characters(&mut generation.unfinished_character)))
    }

    /// Reads the opening messages of later prompts now, so that no slot has to. Blocks until that is done; to do it
    /// in steps, [`start`](Self::start) a reply of no tokens.
    pub fn warm(&self, messages: &[Message]) -> Result<()> {
        // Some templates write the system's text only as part of the user's first turn.
        let opening = [messages, &[Message { role: Role::User, text: String::new() }]].concat();
        let tokens = self.template.tokens(&self.model, &opening)?;
        let owner = Owner::Prefix(BuildHasherDefault::<DefaultHasher>::default().hash_one(&tokens));
        self.finish(Generation::new(owner, tokens, 0)?).map(drop)
    }

    /// Drops what the model remembers of a table's talk.
    pub fn forget(&self, slot: u64) -> Result<()> {
        self.context.lock().forget(Owner::Slot(slot))
    }

    /// Runs the remaining steps, and returns their text.
    pub fn finish(&self, mut generation: Generation) -> Result<String> {
        let mut reply = String::new();
        loop {
            match self.step(&mut generation)? {
                Step::Read { .. } => {}
                Step::Text(text) => reply.push_str(&text),
                Step::Done => return Ok(reply),
            }
        }
    }
}

impl Generation {
    fn new(owner: Owner, tokens: Vec<LlamaToken>, max_tokens: usize) -> Result<Self> {
        ensure!(
            tokens.len().saturating_add(max_tokens) <= MOST_TOKENS,
            "the prompt is too long: {} tokens and {max_tokens} for the reply, of {MOST_TOKENS}; shorten it",
            tokens.len()
        );
        Ok(Self {
            owner,
            tokens,
            tokens_left: max_tokens,
            chosen: None,
            reached: 0,
            setbacks: 0,
            unfinished_character: Vec::new(),
            done: false,
        })
    }
}

impl Loadable for Llm {
    fn load(model: &Model, _: &Store) -> Result<Self, BoxError> {
        let model = Arc::new(context::load_model(&model.dir.join("model.gguf"))?);
        Ok(Self { template: Template::of(&model)?, context: Mutex::new(Context::new(model.clone())?), model })
    }

    /// Asks for a word from the system's text, which takes sound weights, tokenizer and template to find.
    fn check(&self) -> Result<(), BoxError> {
        const SLOT: u64 = u64::MAX;
        let messages = [
            Message { role: Role::System, text: "The key is in the kitchen. Answer briefly.".to_owned() },
            Message { role: Role::User, text: "Where is the key?".to_owned() },
        ];
        let reply = self.finish(self.start(SLOT, &messages, 12)?)?;
        self.forget(SLOT)?;
        match reply.to_lowercase().contains("kitchen") {
            true => Ok(()),
            false => Err(format!("asked where a key in the kitchen is, it said {reply:?}").into()),
        }
    }
}

/// Takes the text out of `bytes`, leaving a character that is still incomplete. Bytes that are no text are dropped.
fn take_whole_characters(bytes: &mut Vec<u8>) -> String {
    let text = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
    let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let may_continue = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    *bytes = if may_continue { tail.to_vec() } else { Vec::new() };
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_split_across_tokens_come_out_whole() {
        let text = "Größe: 3 € 🦉";
        for token_length in 1..6 {
            let mut bytes = Vec::new();
            let pieces = text.as_bytes().chunks(token_length).map(|token| {
                bytes.extend(token);
                take_whole_characters(&mut bytes)
            });
            assert_eq!(pieces.collect::<String>(), text);
        }
    }

    #[test]
    fn bytes_that_are_no_text_do_not_pile_up() {
        let mut bytes = b"a\xffb\xff".to_vec();
        assert_eq!(take_whole_characters(&mut bytes), "ab");
        assert!(bytes.is_empty());
    }
}
