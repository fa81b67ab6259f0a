//! Packs BERT and XLM-RoBERTa models. A classifier or reader yields `logits`, a bare encoder `last_hidden_state`.

use std::path::Path;

use serde::Deserialize;

use super::encoder::{Attention, Encoder, Keep, read_config, require};
use super::graph::{ANY, Element, Value};
use crate::BoxError;

#[derive(Deserialize)]
struct Config {
    model_type: Family,
    #[serde(default)]
    architectures: Vec<String>,
    #[serde(default)]
    pad_token_id: usize,
    position_embedding_type: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Family {
    Bert,
    #[serde(alias = "xlm-roberta")]
    Roberta,
}

struct Plain;

impl Attention for Plain {
    const PROJECTIONS: [&str; 3] = ["query", "key", "value"];
    const TERMS: usize = 1;
}

pub fn pack(source: &Path, out: &Path) -> Result<(), BoxError> {
    let config: Config = read_config(source)?;
    require(config.position_embedding_type.is_none_or(|kind| kind == "absolute"), "absolute positions")?;
    let (prefix, first_position) = match config.model_type {
        Family::Bert => ("bert", 0),
        Family::Roberta => ("roberta", config.pad_token_id + 1),
    };
    let encoder = Encoder::open(source, prefix)?;
    let embeddings = embeddings(&encoder, first_position)?;

    let is_for = |task: &str| config.architectures.iter().any(|name| name.ends_with(task));
    if is_for("ForSequenceClassification") {
        let first = encoder.layers(embeddings, &Plain, Keep::FirstToken)?;
        match config.model_type {
            Family::Bert => encoder.classify(first, &encoder.name("pooler.dense"), "Tanh", "classifier")?,
            Family::Roberta => encoder.classify(first, "classifier.dense", "Tanh", "classifier.out_proj")?,
        }
    } else if is_for("ForQuestionAnswering") {
        encoder.mark_spans(encoder.layers(embeddings, &Plain, Keep::AllTokens)?)?;
    } else {
        let tokens = encoder.layers(embeddings, &Plain, Keep::AllTokens)?;
        encoder.graph.output("last_hidden_state", tokens, &[1, ANY, encoder.config.hidden_size as i64]);
    }
    encoder.save(source, out)
}

/// Each token's word, position and segment, summed.
fn embeddings(encoder: &Encoder, first_position: usize) -> Result<Value, BoxError> {
    let (g, config) = (&encoder.graph, &encoder.config);
    let positions = encoder.table("embeddings.position_embeddings", config.max_position_embeddings)?;
    let start = g.ints(&[first_position as i64]);
    let positions = g.slice(g.constant(&positions), 0, start, g.add(start, g.size(encoder.ids, 1)));

    let mut segments = g.constant(&encoder.table("embeddings.token_type_embeddings", config.type_vocab_size)?);
    if config.type_vocab_size > 1 {
        segments = g.op("Gather", &[segments, g.input("token_type_ids", Element::I64, &[1, ANY])]);
    }
    Ok(g.add(g.add(encoder.words()?, positions), segments))
}
