//! Turns people's words into a model's tokens.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tokenizers::{EncodeOptions, Encoding, Inputs, TruncationParams};

/// Text beyond this many characters for each token allowed would be cut anyway, and is not read.
const CHARS_PER_TOKEN: usize = 32;
/// A log-probability that loses against any other way of spelling a piece.
const NEVER: f64 = -1e4;

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    options: EncodeOptions,
    max_chars: usize,
}

impl Tokenizer {
    pub fn open(path: &Path, max_tokens: usize) -> Result<Self> {
        let open = || Self::new(serde_json::from_slice(&std::fs::read(path)?)?, max_tokens);
        open().with_context(|| format!("cannot read the tokenizer {}", path.display()))
    }

    fn new(mut definition: Value, max_tokens: usize) -> Result<Self> {
        bar_special_pieces(&mut definition);
        replace_space_regex(&mut definition);
        let inner = tokenizers::from_str(&definition.to_string()).map_err(|error| anyhow!(error))?;
        let options = EncodeOptions::default()
            .with_encode_special_tokens(true)
            .without_padding()
            .with_truncation(TruncationParams::new(max_tokens));
        Ok(Self { inner, options, max_chars: max_tokens * CHARS_PER_TOKEN })
    }

    pub fn single(&self, text: &str) -> Result<Encoding> {
        self.encode(self.tidy(text).into())
    }

    /// A pair that is too long loses the end of its longer text first, so neither is ever cut away.
    pub fn pair(&self, first: &str, second: &str) -> Result<Encoding> {
        self.encode((self.tidy(first), self.tidy(second)).into())
    }

    pub fn decode(&self, ids: &[u32]) -> Result<String> {
        self.inner.decode(ids, &Default::default()).map_err(|error| anyhow!("cannot spell tokens: {error}"))
    }

    fn encode(&self, inputs: Inputs) -> Result<Encoding> {
        let encodings = self.inner.encode(inputs, &self.options).wait();
        encodings.map_err(|error| anyhow!("cannot tokenise: {error}"))?.pop().context("the tokenizer gave no result")
    }

    /// The start of `text`, with single spaces between its words.
    fn tidy(&self, text: &str) -> String {
        text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(self.max_chars).collect()
    }
}

/// Where the second text of a pair lies: between its last two separators.
pub fn second_text(pair: &Encoding) -> Range<usize> {
    let Some((separator, ids)) = pair.ids().split_last() else { return 0..0 };
    ids.iter().rposition(|id| id == separator).map_or(0, |at| at + 1)..ids.len()
}

/// SentencePiece vocabularies list `</s>` or `[SEP]` as pieces too, with the best score, so a text that
/// spells one would get the real separator even with the matching of special tokens off.
fn bar_special_pieces(definition: &mut Value) {
    let added = definition["added_tokens"].as_array().into_iter().flatten();
    let special: Vec<u64> =
        added.filter(|token| token["special"] == true).filter_map(|token| token["id"].as_u64()).collect();
    for id in special {
        if let Some(score) = definition.pointer_mut(&format!("/model/vocab/{id}/1")) {
            *score = NEVER.into();
        }
    }
}

/// DeBERTa merges spaces with a regular expression, and the library is built without an engine for
/// those. After `tidy`, a plain pattern does the same.
fn replace_space_regex(definition: &mut Value) {
    let steps = definition.pointer_mut("/normalizer/normalizers").and_then(Value::as_array_mut);
    for step in steps.into_iter().flatten().filter(|step| step["pattern"]["Regex"] == " {2,}") {
        step["pattern"] = json!({ "String": "  " });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEPARATOR: u32 = 1;
    const A: u32 = 2;
    const B: u32 = 3;

    fn tokenizer(max_tokens: usize) -> Tokenizer {
        let separator = json!({ "SpecialToken": { "id": "<s>", "type_id": 0 } });
        let text = |id| json!({ "Sequence": { "id": id, "type_id": 0 } });
        let definition = json!({
            "version": "1.0",
            "added_tokens": [{
                "id": SEPARATOR, "content": "<s>", "special": true,
                "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
            }],
            "normalizer": {
                "type": "Sequence",
                "normalizers": [{ "type": "Replace", "pattern": { "Regex": " {2,}" }, "content": " " }],
            },
            "pre_tokenizer": { "type": "Metaspace", "replacement": "▁", "add_prefix_space": true },
            "post_processor": {
                "type": "TemplateProcessing",
                "single": [text("A"), separator],
                "pair": [text("A"), separator, text("B")],
                "special_tokens": { "<s>": { "id": "<s>", "ids": [SEPARATOR], "tokens": ["<s>"] } },
            },
            "model": {
                "type": "Unigram",
                "unk_id": 0,
                "vocab": [["<unk>", 0], ["<s>", 0], ["▁a", -2], ["▁b", -2], ["▁", -3], ["<", -9], ["s", -9], [">", -9]],
            },
        });
        Tokenizer::new(definition, max_tokens).unwrap()
    }

    #[test]
    fn a_special_token_in_the_text_stays_text() {
        assert_eq!(tokenizer(16).single("a<s>").unwrap().ids(), [A, 5, 6, 7, SEPARATOR]);
    }

    #[test]
    fn spacing_makes_no_difference() {
        assert_eq!(tokenizer(16).single(" a \t\n    b ").unwrap().ids(), [A, B, SEPARATOR]);
    }

    #[test]
    fn a_long_pair_keeps_something_of_both_texts() {
        let (tokenizer, many_a, many_b) = (tokenizer(7), "a ".repeat(1000), "b ".repeat(1000));
        assert_eq!(tokenizer.pair(&many_a, "b b").unwrap().ids(), [A, A, A, A, SEPARATOR, B, B]);
        assert_eq!(tokenizer.pair("a", &many_b).unwrap().ids(), [A, SEPARATOR, B, B, B, B, B]);
        assert_eq!(tokenizer.pair(&many_a, &many_b).unwrap().ids(), [A, A, A, SEPARATOR, B, B, B]);
    }
}
