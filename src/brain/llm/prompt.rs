//! Messages to tokens, through the chat template in the model's file.
//!
//! The template is applied to placeholders and tokenised apart from the messages, so that nothing anyone says or
//! any document holds can pass for the end of a turn.

use anyhow::{Context, Result, ensure};
use llama_cpp_2::model::{LlamaChatMessage, LlamaChatTemplate, LlamaModel};
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_2::vocab::LlamaVocab;

use super::{MOST_TOKENS, Message, Role};

/// From the private-use area, so no template has it.
const PLACEHOLDER: char = '\u{E000}';
/// Longer text cannot fit, and is not worth tokenising to find that out.
const MOST_BYTES: usize = 32 * MOST_TOKENS;

pub enum Template {
    /// One of the families that llama.cpp recognises.
    Known(LlamaChatTemplate),
    /// Gemma 4's `<|turn>` format, which llama.cpp's C interface does not know. It thinks only when told to.
    Turns,
}

impl Template {
    pub fn of(model: &LlamaModel) -> Result<Self> {
        let source = model.chat_template(None).context("the file has no chat template")?;
        let template = if source.to_str()?.contains("<|turn>") { Self::Turns } else { Self::Known(source) };
        template.frame(model, &[Role::System, Role::User])?;
        Ok(template)
    }

    /// The prompt for the assistant's next turn.
    pub fn tokens(&self, model: &LlamaModel, messages: &[Message]) -> Result<Vec<LlamaToken>> {
        let bytes: usize = messages.iter().map(|message| message.text.len()).sum();
        ensure!(bytes <= MOST_BYTES, "the prompt is too long: {bytes} bytes; shorten it");
        let frame = self.frame(model, &messages.iter().map(|message| message.role).collect::<Vec<_>>())?;
        let (vocabulary, mut tokens) = (model.vocab(), Vec::new());
        for (index, markup) in frame.split(PLACEHOLDER).enumerate() {
            tokens.extend(vocabulary.tokenize(markup.as_bytes(), false, true));
            if let Some(message) = messages.get(index) {
                tokens.extend(plain_tokens(&vocabulary, message.text.trim()));
            }
        }
        if vocabulary.should_add_bos() && tokens.first() != Some(&vocabulary.bos()) {
            tokens.insert(0, vocabulary.bos());
        }
        Ok(tokens)
    }

    /// The conversation with a placeholder for each message.
    fn frame(&self, model: &LlamaModel, roles: &[Role]) -> Result<String> {
        let frame = match self {
            Self::Known(template) => {
                let message = |role: &Role| LlamaChatMessage::new(name(*role, "assistant").into(), PLACEHOLDER.into());
                let chat = roles.iter().map(message).collect::<Result<Vec<_>, _>>()?;
                model.apply_chat_template(template, &chat, true).context("llama.cpp does not know its chat template")?
            }
            Self::Turns => {
                let turns = roles.iter().map(|role| format!("<|turn>{}\n{PLACEHOLDER}<turn|>\n", name(*role, "model")));
                turns.collect::<String>() + "<|turn>model\n"
            }
        };
        ensure!(frame.matches(PLACEHOLDER).count() == roles.len(), "the model's chat template leaves out a message");
        Ok(frame)
    }
}

fn name(role: Role, assistant: &'static str) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => assistant,
    }
}

fn plain_tokens(vocabulary: &LlamaVocab, text: &str) -> Vec<LlamaToken> {
    let tokenize = |bytes: &[u8]| vocabulary.tokenize(bytes, false, false);
    // llama.cpp finds user-defined tokens, such as thinking and tool tags, even when told not to parse special ones.
    let spell_out = |token: LlamaToken| {
        let piece = vocabulary.token_to_piece(token, true, None);
        let is_tag = piece.starts_with(b"<") && vocabulary.attr(token).contains(LlamaTokenAttr::UserDefined);
        if is_tag { [tokenize(&piece[..1]), tokenize(&piece[1..])].concat() } else { vec![token] }
    };
    tokenize(text.as_bytes()).into_iter().flat_map(spell_out).collect()
}
