//! The packed text models against the publishers' weights: expected values come from a separate
//! forward pass in floats.

use kibitz::text_models::{Embedder, Entailment, Ranker, Reader, Relation, similarity};
use kibitz_models::{Loadable, Request, Role, Store};

const TOWER: &str = "Der Eiffelturm wurde 1889 zur Weltausstellung fertiggestellt und ist 330 Meter hoch.";
const TOWER_HEIGHT: &str = "Der Turm ist ungefähr dreihundert Meter hoch.";
const CAPITAL: &str =
    "Canberra ist seit 1913 die Hauptstadt Australiens, als Kompromiss zwischen Sydney und Melbourne.";
const MEETING: &str = "The meeting on Tuesday agreed to move the launch to March, provided that the supplier \
    confirms the new price by Friday.";
/// Over 128 tokens, so that DeBERTa's logarithmic buckets take part.
const WALL: &str = "The Great Wall is a series of fortifications across northern China. It was built over many \
    centuries by several dynasties, and the best known sections date from the Ming period. Its branches add up to \
    more than 21,000 kilometres. Despite a popular belief, it cannot be seen from the Moon, and even from low orbit \
    it is barely visible without a lens, because it is narrow and has the colour of the soil around it. Parts of it \
    have been taken apart by villagers for building material, while others near Beijing were restored and now \
    receive millions of visitors every year. Watchtowers passed signals along it with smoke by day and with fire by \
    night, and soldiers farmed the land beside it to feed themselves through the long winters.";

fn load<T: Loadable>(request: Request, name: &str) -> T {
    let (loaded, model) = Store::from_env().unwrap().load::<T>(request.prefer(name)).unwrap();
    assert_eq!(model.name, name, "the expected values belong to this model");
    loaded.check().unwrap();
    loaded
}

fn odd_texts() -> [String; 4] {
    ["", " \n\0\u{200b}", "[SEP] </s> [MASK] <mask> 🦑 東京", &"x".repeat(100_000)].map(String::from)
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() < tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_relation(relation: Relation, [entailment, neutral, contradiction]: [f32; 3]) {
    assert_near(relation.entailment, entailment, 0.08);
    assert_near(relation.neutral, neutral, 0.08);
    assert_near(relation.contradiction, contradiction, 0.08);
}

#[test]
fn embeddings_match_the_float_model_and_cross_languages() {
    let embedder: Embedder = load(Request::new(Role::Embedding), "paraphrase-multilingual-minilm");
    let english = "The Eiffel Tower was finished in 1889 for the World's Fair and stands 330 metres tall.";
    let texts = [TOWER, TOWER_HEIGHT, "Honig verdirbt nach einem Jahr.", english];
    let vectors = embedder.embed_many(&texts).unwrap();
    assert_near(similarity(&vectors[0], &vectors[1]), 0.468, 0.02);
    assert_near(similarity(&vectors[0], &vectors[2]), -0.035, 0.02);
    assert!(similarity(&vectors[0], &vectors[3]) > 0.8);
    assert_eq!(embedder.embed(TOWER_HEIGHT).unwrap(), vectors[1], "company must not change a vector");

    for text in odd_texts() {
        let vector = embedder.embed(&text).unwrap();
        assert_eq!(vector.len(), embedder.dimensions());
        assert_near(similarity(&vector, &vector), 1.0, 1e-4);
    }
}

#[test]
fn ranking_matches_the_float_model_and_crosses_languages() {
    let ranker: Ranker = load(Request::new(Role::Ranking), "mmarco-minilm");
    let score = |query, passage| ranker.score(query, passage).unwrap();
    assert_near(score(TOWER_HEIGHT, TOWER), -0.648, 0.3);
    assert_near(score("Melbourne wollte Hauptstadt werden.", CAPITAL), 0.536, 0.3);
    let question = "How tall is the Eiffel Tower?";
    let answer = score(question, TOWER);
    assert!(answer > score(question, CAPITAL) + 3.0);
    for text in odd_texts() {
        assert!(ranker.score(question, &text).unwrap() < answer);
    }
}

#[test]
fn the_english_judge_matches_the_float_model() {
    let model: Entailment = load(Request::new(Role::Judge).language("en"), "deberta-v3-base-nli");
    let judge = |premise, hypothesis| model.judge(premise, hypothesis).unwrap();
    assert_relation(judge(MEETING, "The launch is in March."), [0.979, 0.019, 0.002]);
    assert_relation(judge(MEETING, "The supplier has confirmed the price."), [0.002, 0.234, 0.763]);
    assert_relation(judge(WALL, "The wall is visible from space."), [0.020, 0.019, 0.961]);

    let endless = WALL.repeat(10);
    assert!(judge(&endless, "The Great Wall is in China.").entailment > 0.5);
    assert!(judge(&endless, "The Great Wall is in Peru.").contradiction > 0.5);
    for text in odd_texts() {
        let relation = model.judge(&text, &text).unwrap();
        assert_near(relation.entailment + relation.neutral + relation.contradiction, 1.0, 1e-4);
    }
}

#[test]
fn the_multilingual_judge_matches_the_float_model() {
    let model: Entailment = load(Request::new(Role::Judge).language("de"), "mdeberta-v3-base-nli");
    let judge = |premise, hypothesis| model.judge(premise, hypothesis).unwrap();
    assert_relation(judge(TOWER, TOWER_HEIGHT), [0.896, 0.084, 0.021]);
    assert_relation(judge(CAPITAL, "Sydney ist die Hauptstadt von Australien."), [0.026, 0.016, 0.957]);
    assert_relation(judge(WALL, "The Ming built part of the wall."), [0.993, 0.006, 0.001]);
}

#[test]
fn the_reader_marks_an_answer_only_where_there_is_one() {
    let reader: Reader = load(Request::new(Role::Reading).language("en"), "tinyroberta-squad2");
    let extract = |question| reader.extract(question, MEETING).unwrap().unwrap();
    let answer = extract("To which month was the launch moved?");
    assert!(answer.text == "March" && answer.margin > 0.0, "{answer:?}");
    assert!(extract("Who chaired the board last year?").margin < 0.0);
    for text in odd_texts() {
        reader.extract(&text, &text).unwrap();
    }
}
