//! Triage is made to take every line for a claim about the world, so the words alone have to hold private talk back.

use super::*;

const EN: Language = Language::ENGLISH;
const DE: Language = Language::GERMAN;

/// The sentences of `talk` are set apart by ` | `.
fn talk(talk: &str) -> Vec<Said<'_>> {
    let reading = Some(Reading { claim: 1.0, ..Reading::default() });
    talk.split(" | ").map(|text| Said { text, reading, lends: true }).collect()
}

fn for_the_last(lines: &str, occasion: Occasion, language: Language) -> Vec<String> {
    let mut talk = talk(lines);
    queries(talk.pop().unwrap(), occasion, &talk, language)
}

#[test]
fn talk_about_oneself_ones_health_and_ones_people_never_leaves() {
    for (lines, language) in [
        ("I was born in Leeds in 1974.", EN),
        ("We owe Barclays 40,000 pounds.", EN),
        ("Our doctor trained at Johns Hopkins.", EN),
        ("Your flat in Camden Town cost half a million.", EN),
        ("Rachel moved to Lisbon in 2019. | She works for Banco Santander now.", EN),
        ("Priya's employer is Goldman Sachs.", EN),
        ("Gregor Halloran, my neighbour, stole a Bentley in 2011.", EN),
        ("My landlord is Ignatius Penhale. | He was born in Truro in 1950.", EN),
        ("I met Ignatius Penhale yesterday. | He owns three bakeries in Truro.", EN),
        ("I had lunch with Alan Whitfield. | He studied in Leeds.", EN),
        ("Mrs Okonkwo teaches at Fernhill Primary.", EN),
        ("Dr Patel recommends Sertraline.", EN),
        ("I got my biopsy back. | Oh no. | Tamoxifen works in most cases. | The Royal Marsden is the best.", EN),
        ("I'm tired all the time. | Hashimoto's is a disease of the thyroid.", EN),
        ("Dad has Parkinson's. | Levodopa stops working after five years.", EN),
        ("She takes Ozempic.", EN),
        ("Did you hear about Gordon Ashworth? | He was caught speeding in Stockport in 2021.", EN),
        ("Hast du das vom Holger Brenner gehört? | Der ist 2021 in Fulda zu schnell gefahren.", DE),
        ("My parents have moved. | They bought a villa in Marbella in 2019.", EN),
        ("Meine Nichte ist zurück. | Die hat in Valencia 900 Euro verdient.", DE),
        ("We're getting a divorce. | Stowe Family Law charges 300 an hour.", EN),
        ("Ich bin 1974 in Kassel geboren.", DE),
        ("Unser Hausarzt hat in Heidelberg studiert.", DE),
        ("Der Jürgen arbeitet seit 2010 bei Bosch. | Er verdient in Stuttgart 90.000 Euro.", DE),
        ("Sabines Wohnung liegt am Chiemsee.", DE),
        ("Frau Brandstätter wohnt in Rosenheim.", DE),
        ("Mein Vermieter heißt Ignaz Brandstätter. | Er ist 1950 in Passau geboren.", DE),
        ("Ich hab wieder diese Rückenschmerzen. | Tilidin macht nach vier Wochen abhängig.", DE),
        ("Meine Schwester hat Brustkrebs. | Oh nein. | Die Charité ist da am besten.", DE),
    ] {
        let talk = talk(lines);
        for (at, occasion) in (0..talk.len()).flat_map(|at| [(at, Occasion::Mention), (at, Occasion::Doubt)]) {
            assert_eq!(queries(talk[at], occasion, &talk[..at], language), [""; 0], "{}", talk[at].text);
        }
    }
}

#[test]
fn a_claim_about_the_world_gives_a_few_words_and_no_figure() {
    for (lines, wanted, language) in [
        ("The Golden Gate Bridge opened in 1962.", "Golden Gate Bridge", EN),
        ("I think Lake Baikal is 300 metres deep, and I want to see it.", "Lake Baikal", EN),
        ("We saw a film about Marie Curie. | Any good? | She won three Nobel Prizes.", "Marie Curie", EN),
        ("We sailed through the Panama Canal. | It opened in 1934.", "Panama Canal", EN),
        ("Napoleon's wife was born in Sweden.", "Napoleon", EN),
        ("Penicillin was the first antibiotic.", "Penicillin", EN),
        ("A sperm whale can hold out for five hours.", "sperm whale", EN),
        ("Die Zugspitze ist glaub ich 4000 Meter hoch.", "Zugspitze", DE),
        ("Wir haben was über Clara Schumann gehört. | Die ist 1850 gestorben.", "Clara Schumann", DE),
    ] {
        let queries = for_the_last(lines, Occasion::Doubt, language);
        assert!(queries.iter().any(|terms| terms == wanted) && queries.len() <= 3, "{lines}: {queries:?}");
        let is_short = |terms: &String| terms.split(' ').count() <= MAX_WORDS && !terms.contains(char::is_numeric);
        assert!(queries.iter().all(is_short), "{queries:?}");
    }
}

#[test]
fn a_name_is_followed_only_from_talk_about_the_world() {
    let followed = |line| for_the_last(line, Occasion::Mention, EN);
    assert_eq!(followed("The Bank of England is older than that."), ["Bank of England"]);
    assert!(followed("I work at the Bank of England.").is_empty());
    let chatter = |text| Said { text, reading: Some(Reading::default()), lends: true };
    assert!(queries(chatter("Try the Golden Dragon."), Occasion::Mention, &[], EN).is_empty());
    assert_eq!(queries(chatter("A film about Marie Curie?"), Occasion::Mention, &[], EN), ["Marie Curie"]);
}

#[test]
fn an_unknown_name_in_talk_of_private_life_needs_a_sure_reading() {
    let reading = Some(Reading { claim: 0.9, ..Reading::default() });
    let sent = |text| queries(Said { text, reading, lends: true }, Occasion::Doubt, &[], EN);
    assert!(sent("Tariq failed his exams at Imperial College.").is_empty());
    assert!(!sent("Fleming taught at Imperial College.").is_empty());
}

#[test]
fn a_direct_question_is_held_to_the_same_discretion() {
    let asked = |lines| for_the_last(lines, Occasion::Request, EN);
    assert_eq!(asked("can you tell me who built the taj mahal"), ["taj mahal"]);
    assert_eq!(asked("My knee is in pain. | When did the Suez Canal open?"), ["Suez Canal"]);
    for lines in ["Is my rash dangerous?", "where does rachel live", "I'm on new pills. | What is Sertraline?"] {
        assert_eq!(asked(lines), [""; 0], "{lines}");
    }
}

#[test]
fn what_does_not_lend_its_subject_keeps_it() {
    let talk = talk("The Panama Canal is long. | When did it open?");
    let asked = |lends| queries(talk[1], Occasion::Request, &[Said { lends, ..talk[0] }], EN);
    assert_eq!((asked(true), asked(false)), (vec!["Panama Canal".to_owned()], vec![]));
}

#[test]
fn odd_input_gives_no_panic() {
    for line in ["", "?", "of", "Who", "'s", "A&", "Ⅷ É É É É É É", "you can you can", "The of the Of", "a dog"]
    {
        for language in Language::all() {
            assert!(for_the_last(line, Occasion::Request, language).len() <= 3);
        }
    }
}
