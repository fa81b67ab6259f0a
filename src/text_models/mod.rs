//! The small models that read text: they embed it, rank passages, mark answers and judge entailment.
//!
//! Each loads a folder with `model.onnx`, `tokenizer.json` and `config.json`, packed by Kibitz or
//! exported by anyone else. Texts run one at a time and unpadded, so a result depends on its text alone.

mod embedder;
mod encoder;
mod entailment;
mod known_answers;
mod ranker;
mod reader;
mod tokenizer;

pub use embedder::{Embedder, similarity};
pub use entailment::{Entailment, Relation, Study};
pub use ranker::Ranker;
pub use reader::{Extract, Reader};
