//! Triage: what kind of line is this? One linear head per kind, on the sentence embedding and the words.
//!
//! `training/README.md` says what the weights were trained on and how to train them again.

pub mod features;
pub mod weights;

use weights::Weights;

const WITH_EMBEDDING: &[u8] = include_bytes!("with_embedding.weights");
const WORDS_ONLY: &[u8] = include_bytes!("words_only.weights");

/// The heads, in the order of their weights. The names are also the labels in `training/`.
pub const HEADS: [&str; 10] = [
    "claim",
    "not_asserted",
    "factual_question",
    "personal_question",
    "distress",
    "decision",
    "comfort",
    "settles",
    "objection",
    "shrug",
];

/// One value for each of [`HEADS`].
pub type PerHead<T> = [T; HEADS.len()];

/// Independent probabilities: one line may be several things.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// Holds a checkable statement about the world, however hedged or wrapped in chatter.
    pub claim: f32,
    /// A joke, a hypothetical, a plot, or a belief that the speaker does not share.
    pub not_asserted: f32,
    /// Asks for a fact about the world.
    pub factual_question: f32,
    /// Asks about the people present or the meal, or expects no answer.
    pub personal_question: f32,
    /// The speaker's own real sadness or frustration.
    pub distress: f32,
    /// Asks the group to settle a choice that it is stuck on.
    pub decision: f32,
    /// Meets someone's trouble with sympathy.
    pub comfort: f32,
    /// Makes a choice or agrees to one.
    pub settles: f32,
    /// Corrects or disputes what was just said.
    pub objection: f32,
    /// Admits to not knowing the answer.
    pub shrug: f32,
}

impl Reading {
    /// The probability that the line is none of the other kinds.
    pub fn small_talk(&self) -> f32 {
        self.per_head().iter().map(|probability| 1.0 - probability).product()
    }

    pub fn per_head(&self) -> PerHead<f32> {
        [
            self.claim,
            self.not_asserted,
            self.factual_question,
            self.personal_question,
            self.distress,
            self.decision,
            self.comfort,
            self.settles,
            self.objection,
            self.shrug,
        ]
    }
}

impl From<PerHead<f32>> for Reading {
    fn from(heads: PerHead<f32>) -> Self {
        Self {
            claim: heads[0],
            not_asserted: heads[1],
            factual_question: heads[2],
            personal_question: heads[3],
            distress: heads[4],
            decision: heads[5],
            comfort: heads[6],
            settles: heads[7],
            objection: heads[8],
            shrug: heads[9],
        }
    }
}

pub struct Triage {
    with_embedding: Option<Weights>,
    words_only: Weights,
}

impl Triage {
    /// Weights on an embedding fit only the model they were trained with: under any other name, words alone are read.
    pub fn new(embedder_name: &str) -> Self {
        let decode = |bytes| Weights::decode(bytes).expect("the embedded weights are the trainer's output");
        Self {
            with_embedding: Some(decode(WITH_EMBEDDING)).filter(|weights| weights.embedder == embedder_name),
            words_only: decode(WORDS_ONLY),
        }
    }

    pub fn uses_embedding(&self) -> bool {
        self.with_embedding.is_some()
    }

    /// `embedding` is that of `text`; without one (an empty slice), words alone are read.
    pub fn read(&self, text: &str, embedding: &[f32]) -> Reading {
        let mut features = features::of_words(text);
        if features.is_empty() {
            return Reading::default();
        }
        let usable = !embedding.is_empty() && embedding.iter().all(|value| value.is_finite());
        let weights = match &self.with_embedding {
            Some(weights) if usable => {
                features.extend(features::of_embedding(embedding));
                weights
            }
            _ => &self.words_only,
        };
        weights.probabilities(&features).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Reading {
        Triage::new("another model").read(text, &[0.5; 4])
    }

    #[test]
    fn words_alone_tell_the_plain_cases_apart() {
        assert!(read("The Danube flows through ten countries.").claim > 0.5);
        assert!(read("Wann wurde eigentlich der Suezkanal gebaut?").factual_question > 0.5);
        assert!(read("Where did you put my scarf?").personal_question > 0.5);
        assert!(read("Puh, keine Ahnung, echt nicht.").shrug > 0.5);
        assert!(read("Mm, lovely soup.").small_talk() > 0.5);
    }

    #[test]
    fn a_line_without_words_is_small_talk() {
        assert_eq!(read(" … ?").small_talk(), 1.0);
    }

    #[test]
    fn a_missing_or_broken_embedding_leaves_the_words() {
        let triage = Triage::new(&Weights::decode(WITH_EMBEDDING).unwrap().embedder);
        let text = "Mozart was born in Linz.";
        assert!(triage.uses_embedding());
        assert_eq!(triage.read(text, &[]), read(text));
        assert_eq!(triage.read(text, &[f32::NAN; 384]), read(text));
    }

    #[test]
    fn heads_keep_their_order() {
        let heads = std::array::from_fn(|head| head as f32);
        assert_eq!(Reading::from(heads).per_head(), heads);
    }
}
