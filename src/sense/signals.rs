//! What the models and the code notice about one sentence and one passage, as named numbers.

use super::evidence::Evidence;
use super::vocabulary::Vocabulary;
use super::{Claim, grammar, referents};
use crate::language::Language;
use crate::text_models::{Extract, Relation, Study};

/// Probabilities below this are noise.
const FLOOR: f32 = 1e-4;
/// In log-odds. A model's last bit of certainty is worth another amount than its first.
const BEYOND_DOUBT: f32 = 4.0;
/// In log-odds too.
const WIDEST_MARGIN: f32 = 12.0;

const SIMILAR: f32 = 0.25;
const RELEVANT: f32 = -2.0;
const BARELY_RELEVANT: f32 = -5.0;
const FAR_FETCHED: f32 = 0.7;

/// A signal that is absent counts as zero.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    pub named: Vec<(String, f32)>,
    /// The second judge's inner states.
    pub states: Vec<f32>,
}

impl Signals {
    pub(super) fn set(&mut self, name: &str, value: impl Into<f32>) {
        self.named.push((name.to_owned(), value.into()));
    }

    pub(super) fn get(&self, wanted: &str) -> f32 {
        self.named.iter().find(|(name, _)| name == wanted).map_or(0.0, |(_, value)| *value)
    }

    /// Whether more than one stray word ties the sentence to the passage.
    pub(super) fn is_anchored(&self) -> bool {
        self.get("known_names") + self.get("title_was_said") > 0.0 || self.get("only_one_shared_word") == 0.0
    }

    /// What a score is worth, given that nearly all talk is about nothing in the library.
    ///
    /// The weights are fitted on sentences near its subjects. Far from them, a judge finds contradictions everywhere.
    pub(super) fn trust(&self) -> f32 {
        let relevance_needed = if self.get("only_one_shared_word") > 0.0 { RELEVANT } else { BARELY_RELEVANT };
        let is_close = self.get("similarity") >= SIMILAR && self.get("relevance") >= relevance_needed;
        let is_bare_denial = self.get("only_one_shared_word") > 0.0
            && (self.get("unrepaired_contradiction") > 0.0 || self.get("repaired_contradicts") > 0.5);
        if !is_bare_denial && (is_close || self.get("title_was_said") > 0.0) { 1.0 } else { FAR_FETCHED }
    }

    /// The odds say more than the probabilities, which crowd near 0 and 1.
    pub(super) fn set_relation(&mut self, name: &str, Relation { entailment, neutral, contradiction }: Relation) {
        let odds = |probability: f32| (probability.max(FLOOR) / neutral.max(FLOOR)).ln();
        self.set(&format!("{name}_follows"), entailment);
        self.set(&format!("{name}_contradicts"), contradiction);
        self.set(&format!("{name}_follows_odds"), odds(entailment));
        self.set(&format!("{name}_contradicts_odds"), odds(contradiction));
        self.set(&format!("{name}_contradicts_beyond_doubt"), (odds(contradiction) - BEYOND_DOUBT).max(0.0));
    }

    pub(super) fn set_study(&mut self, name: &str, Study { relation, states }: Study) {
        self.set_relation(name, relation);
        self.states = states;
    }

    pub(super) fn set_extract(&mut self, Extract { margin, .. }: &Extract) {
        self.set("reader_asked", true);
        self.set("reader_margin", margin.clamp(-WIDEST_MARGIN, WIDEST_MARGIN));
        self.set("reader_finds_answer", *margin > 0.0);
    }

    /// Whether the passage is about the same thing as what was `said`. `rivals` are all passages found for it.
    pub(super) fn of_aboutness(evidence: &Evidence, said: &Claim, rivals: &[Evidence], language: Language) -> Self {
        let Evidence { hit, vocabulary, focus, whole, relevance, shared_with_context, title_was_said, .. } = evidence;
        let best = |measure: fn(&Evidence) -> f32| rivals.iter().map(measure).fold(measure(evidence), f32::max);
        let count = |count: usize| (count as f32).ln_1p();
        let (shared, all) = evidence.overlap;
        let own = Vocabulary::of(&format!("{} {}", hit.passage.title, hit.passage.text), language).overlap(focus).0;
        let names = grammar::terms(focus, language).into_iter().map(|term| &focus[term]);
        let (known, unknown): (Vec<_>, Vec<_>) = names.partition(|name| vocabulary.has_name(name));
        let most_shared = best(|it| it.overlap.0 as f32);

        let mut signals = Self::default();
        signals.set("relevance", *relevance);
        signals.set("relevance_behind_best", best(|it| it.relevance) - relevance);
        signals.set("similarity", hit.similarity);
        signals.set("search_behind_best", best(|it| it.hit.score) - hit.score);
        signals.set("coverage", shared as f32 / all.max(1) as f32);
        signals.set("shared_words", count(shared));
        signals.set("shared_words_behind_best", most_shared - shared as f32);
        signals.set("other_words", count(all - shared));
        signals.set("shared_only_with_sentence_before", count(shared.saturating_sub(own)));
        signals
            .set("has_sentence_before", evidence.premise.len() > hit.passage.title.len() + hit.passage.text.len() + 2);
        signals.set("title_was_said", *title_was_said);
        signals.set("another_title_was_said", !title_was_said && rivals.iter().any(|it| it.title_was_said));
        signals.set("shared_with_context", count(*shared_with_context));
        signals.set("context_behind_best", best(|it| it.shared_with_context as f32) - *shared_with_context as f32);
        signals.set("known_names", count(known.len()));
        signals.set("other_names", count(unknown.len()));
        let (shared_by_whole, all_of_whole) = vocabulary.overlap(whole);
        signals.set("coverage_of_whole", shared_by_whole as f32 / all_of_whole.max(1) as f32);
        signals.set("only_one_shared_word", shared <= 1);
        let is_other_name = |text: &str| {
            grammar::terms(text, language).into_iter().any(|term| term.start > 0 && !vocabulary.has_name(&text[term]))
        };
        let leans_on_context = referents::has_pronoun(&said.text, language);
        let last_turn = said.before.last().filter(|_| leans_on_context);
        signals.set("pronoun_after_other_name", last_turn.is_some_and(|turn| is_other_name(turn)));
        signals.set(
            "pronoun_after_acquaintance",
            last_turn.is_some_and(|turn| grammar::is_about_acquaintances(turn, language)),
        );
        signals.set("nothing_in_common_but_the_focus", *shared_with_context == 0 && known.is_empty());
        signals.set("is_short", all <= 2);
        signals.set("open_pronoun", referents::has_pronoun(focus, language));
        signals.set("about_speakers", grammar::is_about_speakers(focus, language));
        signals.set("about_acquaintances", grammar::is_about_acquaintances(focus, language));
        signals.set("passage_length", count(hit.passage.text.split_whitespace().count()));
        signals
    }
}
