//! Packs a Llama-architecture chat model as one GGUF file: Q4_0 matrices, with Q8_0 embeddings and output.
//!
//! Blocks are written straight from the safetensors, one tensor at a time, so no 16-bit copy is ever on disk.

mod blocks;
mod header;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::blocks::Encoding;
use self::header::{Header, padding};
use super::weights::Weights;
use crate::BoxError;

/// Far above any published model; a damaged config must not ask for endless tensors or tokens.
const MOST_LAYERS: u32 = 1_000;
const MOST_TOKENS: u32 = 2_000_000;

#[derive(Deserialize)]
struct Config {
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    num_key_value_heads: u32,
    max_position_embeddings: u32,
    vocab_size: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    rope_scaling: Option<serde_json::Value>,
    #[serde(default)]
    tie_word_embeddings: bool,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
    bos_token_id: u32,
    eos_token_id: u32,
}

#[derive(Deserialize)]
struct Tokenizer {
    model: Bpe,
    added_tokens: Vec<AddedToken>,
    pre_tokenizer: serde_json::Value,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, usize>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct TokenizerConfig {
    chat_template: String,
    #[serde(default)]
    add_bos_token: bool,
}

/// llama.cpp's token types.
#[derive(Clone, Copy)]
enum TokenKind {
    Normal = 1,
    Control = 3,
    UserDefined = 4,
    Unused = 5,
}

/// One tensor to write.
struct Part {
    source: String,
    name: String,
    shape: Vec<usize>,
    encoding: Encoding,
    /// The size of a head, for the projections whose rows are reordered for rotary positions.
    rotary_head: Option<usize>,
}

pub fn pack(source: &Path, out: &Path) -> Result<(), BoxError> {
    let config: Config = read(source, "config.json")?;
    config.validate()?;
    let mut header = Header::default();
    describe_model(&mut header, &config);
    describe_tokenizer(&mut header, &config, read(source, "tokenizer.json")?, &read(source, "tokenizer_config.json")?)?;
    let parts = parts(&config);
    for part in &parts {
        header.tensor(&part.name, &part.shape, part.encoding)?;
    }

    let weights = Weights::open(&source.join("model.safetensors"))?;
    let mut file = BufWriter::new(File::create(out.join("model.gguf"))?);
    file.write_all(&header.finish())?;
    let mut bytes = Vec::new();
    for part in &parts {
        let tensor = weights.shaped(&part.source, &part.shape)?;
        bytes.clear();
        let row_len = part.shape[part.shape.len() - 1];
        for row in 0..tensor.data.len() / row_len {
            let row = part.rotary_head.map_or(row, |head| rotary_source_row(row, head));
            part.encoding.encode(&tensor.data[row * row_len..][..row_len], &mut bytes);
        }
        bytes.resize(bytes.len() + padding(bytes.len() as u64), 0);
        file.write_all(&bytes)?;
    }
    Ok(file.flush()?)
}

fn read<T: DeserializeOwned>(dir: &Path, name: &str) -> Result<T, BoxError> {
    let parse = || Ok::<_, BoxError>(serde_json::from_slice(&fs::read(dir.join(name))?)?);
    parse().map_err(|error| format!("{name}: {error}").into())
}

impl Config {
    fn validate(&self) -> Result<(), BoxError> {
        if self.rope_scaling.is_some() || self.attention_bias || self.mlp_bias {
            return Err("rope scaling and biases are not supported; convert it to model.gguf with llama.cpp".into());
        }
        let sizes = [self.hidden_size, self.intermediate_size, self.num_attention_heads, self.num_key_value_heads];
        let sound = !sizes.contains(&0)
            && u64::from(self.hidden_size).is_multiple_of(2 * u64::from(self.num_attention_heads))
            && self.num_hidden_layers <= MOST_LAYERS
            && self.vocab_size <= MOST_TOKENS;
        if sound { Ok(()) } else { Err("config.json has impossible sizes".into()) }
    }

    fn head_size(&self) -> u32 {
        self.hidden_size / self.num_attention_heads
    }
}

fn describe_model(header: &mut Header, config: &Config) {
    const MOSTLY_Q4_0: u32 = 2;
    header.put("general.architecture", "llama");
    header.put("general.file_type", MOSTLY_Q4_0);
    header.put("general.quantization_version", 2_u32);
    header.put("llama.context_length", config.max_position_embeddings);
    header.put("llama.embedding_length", config.hidden_size);
    header.put("llama.block_count", config.num_hidden_layers);
    header.put("llama.feed_forward_length", config.intermediate_size);
    header.put("llama.attention.head_count", config.num_attention_heads);
    header.put("llama.attention.head_count_kv", config.num_key_value_heads);
    header.put("llama.attention.layer_norm_rms_epsilon", config.rms_norm_eps);
    header.put("llama.rope.freq_base", config.rope_theta);
    header.put("llama.rope.dimension_count", config.head_size());
}

fn describe_tokenizer(
    header: &mut Header,
    config: &Config,
    tokenizer: Tokenizer,
    settings: &TokenizerConfig,
) -> Result<(), BoxError> {
    let mut tokens: Vec<_> = (0..config.vocab_size).map(|id| (format!("[PAD{id}]"), TokenKind::Unused)).collect();
    let plain = tokenizer.model.vocab.into_iter().map(|(text, id)| (id, text, TokenKind::Normal));
    let added = tokenizer.added_tokens.into_iter().map(|AddedToken { id, content, special }| {
        (id, content, if special { TokenKind::Control } else { TokenKind::UserDefined })
    });
    for (id, text, kind) in plain.chain(added) {
        *tokens.get_mut(id).ok_or("tokenizer.json has more tokens than config.json")? = (text, kind);
    }
    let merges: Vec<_> = (tokenizer.model.merges.into_iter())
        .map(|merge| match merge {
            Merge::Joined(pair) => pair,
            Merge::Pair(pair) => pair.join(" "),
        })
        .collect();

    header.put("tokenizer.ggml.model", "gpt2");
    header.put("tokenizer.ggml.pre", splitter_name(&tokenizer.pre_tokenizer)?);
    header.put("tokenizer.ggml.tokens", tokens.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>());
    header.put("tokenizer.ggml.token_type", tokens.iter().map(|(_, kind)| *kind as i32).collect::<Vec<_>>());
    header.put("tokenizer.ggml.merges", merges.iter().map(String::as_str).collect::<Vec<_>>());
    header.put("tokenizer.ggml.bos_token_id", config.bos_token_id);
    header.put("tokenizer.ggml.eos_token_id", config.eos_token_id);
    header.put("tokenizer.ggml.add_bos_token", settings.add_bos_token);
    header.put("tokenizer.chat_template", settings.chat_template.as_str());
    Ok(())
}

/// llama.cpp does not read a tokenizer's splitting rules: it knows them by name.
fn splitter_name(pre_tokenizer: &serde_json::Value) -> Result<&'static str, BoxError> {
    let steps = pre_tokenizer["pretokenizers"].as_array().map_or(std::slice::from_ref(pre_tokenizer), Vec::as_slice);
    match steps.iter().filter_map(|step| step["type"].as_str()).collect::<Vec<_>>()[..] {
        ["Digits", "ByteLevel"] => Ok("smollm"),
        ["ByteLevel"] => Ok("gpt-2"),
        _ => Err("its way of splitting words is not supported; convert it to model.gguf with llama.cpp".into()),
    }
}

fn parts(config: &Config) -> Vec<Part> {
    let [width, inner, vocabulary, head] =
        [config.hidden_size, config.intermediate_size, config.vocab_size, config.head_size()].map(|n| n as usize);
    let key_width = head * config.num_key_value_heads as usize;
    let part = |source: &str, name: &str, shape: &[usize], encoding, rotary_head| Part {
        source: format!("{source}.weight"),
        name: format!("{name}.weight"),
        shape: shape.to_vec(),
        encoding,
        rotary_head,
    };

    let mut parts = vec![
        part("model.embed_tokens", "token_embd", &[vocabulary, width], Encoding::Q8_0, None),
        part("model.norm", "output_norm", &[width], Encoding::F32, None),
    ];
    if !config.tie_word_embeddings {
        parts.push(part("lm_head", "output", &[vocabulary, width], Encoding::Q8_0, None));
    }
    let in_layer: [(&str, &str, &[usize], Option<usize>); 9] = [
        ("input_layernorm", "attn_norm", &[width], None),
        ("self_attn.q_proj", "attn_q", &[width, width], Some(head)),
        ("self_attn.k_proj", "attn_k", &[key_width, width], Some(head)),
        ("self_attn.v_proj", "attn_v", &[key_width, width], None),
        ("self_attn.o_proj", "attn_output", &[width, width], None),
        ("post_attention_layernorm", "ffn_norm", &[width], None),
        ("mlp.gate_proj", "ffn_gate", &[inner, width], None),
        ("mlp.up_proj", "ffn_up", &[inner, width], None),
        ("mlp.down_proj", "ffn_down", &[width, inner], None),
    ];
    for layer in 0..config.num_hidden_layers {
        parts.extend(in_layer.map(|(source, name, shape, rotary_head)| {
            let encoding = if shape.len() == 1 { Encoding::F32 } else { Encoding::Q4_0 };
            let (source, name) = (format!("model.layers.{layer}.{source}"), format!("blk.{layer}.{name}"));
            part(&source, &name, shape, encoding, rotary_head)
        }));
    }
    parts
}

/// Publishers rotate a head's first half against its second; llama.cpp rotates neighbours.
fn rotary_source_row(row: usize, head: usize) -> usize {
    let within = row % head;
    row - within + within / 2 + within % 2 * (head / 2)
}

#[cfg(test)]
mod tests {
    use llama_cpp_2::llama_backend::LlamaBackend;
    use llama_cpp_2::model::LlamaModel;
    use llama_cpp_2::model::params::LlamaModelParams;
    use safetensors::tensor::{Dtype, TensorView};
    use serde_json::json;

    use super::*;

    fn tiny_config() -> serde_json::Value {
        json!({
            "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2,
            "num_key_value_heads": 1, "max_position_embeddings": 64, "vocab_size": 7, "rms_norm_eps": 1e-5,
            "rope_theta": 10_000, "bos_token_id": 4, "eos_token_id": 4,
        })
    }

    fn tiny_model(config: &serde_json::Value) -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        let tokenizer = json!({
            "model": { "vocab": { "a": 0, "b": 1, "ab": 2, "Ċ": 3 }, "merges": [["a", "b"]] },
            "added_tokens": [{ "id": 4, "content": "<end>", "special": true }],
            "pre_tokenizer": { "type": "ByteLevel" },
        });
        let settings = json!({ "chat_template": "chatml" });
        for (name, value) in [("config", config), ("tokenizer", &tokenizer), ("tokenizer_config", &settings)] {
            fs::write(dir.path().join(format!("{name}.json")), value.to_string()).unwrap();
        }
        let parts = parts(&serde_json::from_value(tiny_config()).unwrap());
        let values = vec![0.25_f32; 96 * 64];
        let views = parts.iter().map(|part| {
            let bytes = bytemuck::cast_slice(&values[..part.shape.iter().product()]);
            (&part.source, TensorView::new(Dtype::F32, part.shape.clone(), bytes).unwrap())
        });
        safetensors::serialize_to_file(views, None, &dir.path().join("model.safetensors")).unwrap();
        dir
    }

    #[test]
    fn llama_cpp_loads_what_is_packed() {
        let dir = tiny_model(&tiny_config());
        pack(dir.path(), dir.path()).unwrap();
        let mut backend = LlamaBackend::init().unwrap();
        backend.void_logs();
        let path = dir.path().join("model.gguf");
        let model = LlamaModel::load_from_file(&backend, path, &LlamaModelParams::default()).unwrap();
        assert_eq!((model.n_layer(), model.n_head_kv(), model.n_vocab()), (2, 1, 7));
        let tokens = model.vocab().tokenize(b"abb<end>", false, true);
        assert_eq!(tokens.iter().map(|token| token.0).collect::<Vec<_>>(), [2, 1, 4]);
    }

    #[test]
    fn a_config_that_does_not_fit_is_an_error() {
        let faults = [
            ("num_attention_heads", json!(0)),
            ("hidden_size", json!(128)),
            ("intermediate_size", json!(33)),
            ("vocab_size", json!(2)),
            ("rope_scaling", json!({ "factor": 8 })),
        ];
        for (key, value) in faults {
            let mut config = tiny_config();
            config[key] = value;
            let dir = tiny_model(&config);
            assert!(pack(dir.path(), dir.path()).is_err(), "{key}");
        }
    }

    #[test]
    fn the_halves_of_each_head_are_interleaved() {
        let rows: Vec<_> = (0..8).map(|row| rotary_source_row(row, 4)).collect();
        assert_eq!(rows, [0, 2, 1, 3, 4, 6, 5, 7]);
    }
}
