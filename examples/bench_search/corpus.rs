//! Makes a large library from a small one, without the minutes that embedding it would take.
//!
//! A spliced sentence is the first half of one real sentence and the second half of another, and its vector is the
//! mean of theirs. So no two vectors are alike, and each word is as common as in real text.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use kibitz::knowledge::Embed;
use kibitz::text_models::{Embedder, similarity};
use parking_lot::Mutex;

const PER_PARAGRAPH: usize = 5;
const PER_FILE: usize = 50;
/// The title of each spliced file. It has no word that a search would find.
const TITLE: &str = "It";

/// Embeds with the real model, and remembers the results, except for the sentences that it has spliced.
pub struct Corpus {
    embedder: Embedder,
    /// Texts without their titles, with their vectors.
    real: Mutex<Vec<(String, Vec<f32>)>>,
    /// The places of the two real sentences.
    spliced: Mutex<HashMap<String, [usize; 2]>>,
}

impl Corpus {
    pub fn new(embedder: Embedder) -> Self {
        Self { embedder, real: Mutex::default(), spliced: Mutex::default() }
    }

    pub fn write_spliced(&self, folder: &Path, sentences: usize) -> Result<()> {
        let (real, mut spliced) = (self.real.lock(), self.spliced.lock());
        let (mut random, wanted) = (fastrand::Rng::with_seed(sentences as u64), spliced.len() + sentences);
        while spliced.len() < wanted {
            // Sentences that follow each other share a topic, and so do those spliced from two such runs.
            let starts = [(); 2].map(|()| random.usize(..real.len()));
            let mut text = format!("# {TITLE}");
            for line in 0..PER_FILE.min(wanted - spliced.len()) {
                let places = starts.map(|start| (start + line) % real.len());
                let sentence = splice(places.map(|place| real[place].0.as_str()));
                if spliced.insert(format!("{TITLE}: {sentence}"), places).is_none() {
                    text += if line % PER_PARAGRAPH == 0 { "\n\n" } else { " " };
                    text += &sentence;
                }
            }
            fs::write(folder.join(format!("spliced-{}-{}-{}.md", spliced.len(), starts[0], starts[1])), text)?;
        }
        Ok(())
    }
}

/// It has no marks inside and no full stop, so that the library takes it as exactly one sentence.
fn splice(texts: [&str; 2]) -> String {
    let [first, second] = texts.map(|text| text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    let (first_half, second_half) = (first.clone().count() / 2, second.clone().count() / 2);
    format!("And {}!", Vec::from_iter(first.take(first_half).chain(second.skip(second_half))).join(" "))
}

impl Embed for Corpus {
    fn dimensions(&self) -> usize {
        self.embedder.dimensions()
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let mut real = self.real.lock();
        let Some(&[first, second]) = self.spliced.lock().get(text) else {
            let vector = self.embedder.embed(text)?;
            real.push((text.split_once(": ").map_or(text, |(_, own)| own).to_owned(), vector.clone()));
            return Ok(vector);
        };
        let sum: Vec<f32> = real[first].1.iter().zip(&real[second].1).map(|(a, b)| a + b).collect();
        let length = similarity(&sum, &sum).sqrt();
        Ok(sum.iter().map(|value| value / length).collect())
    }
}
