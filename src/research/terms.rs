//! Decides which few words of a sentence may leave as search terms. When in doubt, none do.

use std::cmp::Reverse;

use super::mentions::{Mentions, Term, TermKind};
use crate::language::Language;
use crate::sense::NOT_ASSERTED;
use crate::sense::triage::Reading;

const MAX_WORDS: usize = 4;
/// More words without a comma run several sentences together, which cannot be told into personal and other talk.
const RUN_ON: usize = 22;
/// How many sentences back a pronoun may reach.
const REACH: usize = 4;
/// Health right after a personal sentence is that person's health.
const PERSONAL_REACH: usize = 3;
/// "They" means people who were mentioned within this many sentences.
const THEY_REACH: usize = 2;

// How surely triage must read a sentence as being about the world. The less it has to go by, the surer.
const WITH_A_LENT_NAME: f32 = 0.5;
const WITH_A_NAME_AND_MORE: f32 = 0.75;
const WITH_A_NAME: f32 = 0.9;
const WITH_A_TELLING_WORD: f32 = 0.95;
const CERTAIN: f32 = 0.98;
const DISTRESSED: f32 = 0.88;

#[derive(Clone, Copy, Debug)]
pub struct Said<'a> {
    pub text: &'a str,
    /// `None` for what triage has not read.
    pub reading: Option<Reading>,
    /// Whether a later sentence may take its subject from this one.
    pub lends: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// Nothing waits for it, so only its names are followed.
    Mention,
    /// An overheard claim or question that has no evidence.
    Doubt,
    /// A question to Kibitz.
    Request,
}

/// The queries for `said`, the most telling first. `before` is the talk of the last minutes, oldest first.
pub fn queries(said: Said, occasion: Occasion, before: &[Said], language: Language) -> Vec<String> {
    let (whole, is_request) = (Mentions::of(said.text, language), occasion == Occasion::Request);
    let sure = if is_request { 1.0 } else { worldliness(&said) };
    let is_run_on = !is_request && said.text.split(", ").any(|part| part.split_whitespace().count() > RUN_ON);
    let is_private =
        whole.acquaintance.or(whole.first_name).is_some() || !is_request && is_of_private_life(&said, &whole);
    // "There's a film about Marie Curie" claims little, and still says what the talk is about.
    let is_announced = |term: &Term| term.is_long_name() && term.is_subject;
    let announces = occasion == Occasion::Mention && !whole.is_personal() && whole.terms.iter().any(is_announced);
    if sure < WITH_A_LENT_NAME && !announces || is_run_on || is_private {
        return Vec::new();
    }
    let mentions = Mentions::of(without_aside(said.text, language), language);
    let is_worldly = |term: &&Term| mentions.speakers_from.is_none_or(|from| term.at.end <= from);
    let terms: Vec<&Term> = mentions.terms.iter().filter(is_worldly).collect();
    let long_names = || terms.iter().filter(|term| term.is_long_name()).map(|term| term.text.clone());

    let mut talk = with_mentions(before, language);
    talk.push((&said, whole));
    let earlier = &talk[..before.len()];
    let follows_people = earlier.iter().rev().take(THEY_REACH).any(|(_, it)| it.has_people());
    let is_about_them = mentions.opens_with_pronoun && follows_people && (sure < CERTAIN || long_names().count() == 0);
    if mentions.speakers_from == Some(0) || is_about_them || is_intimate(&talk, is_request) {
        return Vec::new();
    }
    if has_intimate(earlier) {
        // Somebody who asks Kibitz about a full name has changed the subject.
        let has_moved_on =
            is_request && !mentions.is_intimate && mentions.person_pronoun.is_none() && !mentions.is_personal();
        return long_names().filter(|_| has_moved_on).take(1).collect();
    }

    let is_named_before = |at: usize| terms.iter().any(|term| term.may_be_name() && term.at.end <= at);
    let opens = |term: &&Term| term.kind == TermKind::Telling && term.may_be_name() && term.at.start <= 1;
    let has_subject = terms.iter().any(|term| term.is_name() || opens(term));
    let says_something =
        mentions.has_figure || sure >= CERTAIN || terms.iter().any(|term| term.kind >= TermKind::Telling);
    let referent = match mentions.person_pronoun.filter(|at| !is_named_before(*at)) {
        Some(_) => match person_meant(earlier) {
            None => return Vec::new(),
            person => person,
        },
        None if has_subject || !says_something => None,
        None => thing_meant(earlier),
    };
    let own_bar = terms.iter().map(|term| bar(term, &mentions, said.text)).fold(f32::INFINITY, f32::min);
    let lent_bar = |term: &Term| if term.is_long_name() { WITH_A_LENT_NAME } else { bar(term, &mentions, said.text) };
    match occasion {
        Occasion::Mention => {
            long_names().filter(|_| sure >= WITH_A_NAME_AND_MORE || announces && !follows_people).take(2).collect()
        }
        Occasion::Request => compose(referent, &terms, true),
        // From a sentence that may be chatter, no more than a name leaves.
        Occasion::Doubt if sure >= own_bar => compose(referent, &terms, sure >= WITH_A_NAME),
        Occasion::Doubt => match referent.filter(|term| sure >= lent_bar(term)) {
            Some(_) if sure >= WITH_A_NAME => compose(referent, &terms, true),
            lent => Vec::from_iter(lent.map(|term| term.text.clone())),
        },
    }
}

/// Whether somebody's health, money, love or grief comes up anywhere in `talk`.
pub fn calls_for_discretion(talk: &[Said], language: Language) -> bool {
    has_intimate(&with_mentions(talk, language))
}

fn with_mentions<'a>(talk: &'a [Said<'a>], language: Language) -> Vec<(&'a Said<'a>, Mentions)> {
    talk.iter().map(|said| (said, Mentions::of(said.text, language))).collect()
}

fn has_intimate(talk: &[(&Said, Mentions)]) -> bool {
    (1..=talk.len()).any(|end| is_intimate(&talk[..end], false))
}

fn worldliness(said: &Said) -> f32 {
    let meant = said.reading.filter(|reading| reading.not_asserted < NOT_ASSERTED);
    meant.map_or(0.0, |reading| reading.claim.max(reading.factual_question) * (1.0 - reading.personal_question))
}

fn is_of_private_life(said: &Said, mentions: &Mentions) -> bool {
    mentions.touches_private_life && worldliness(said) < CERTAIN
}

fn bar(term: &Term, mentions: &Mentions, sentence: &str) -> f32 {
    let opens_with_another = mentions.terms.iter().any(|it| it != term && it.may_be_name() && it.at.start == 0);
    match term.kind {
        TermKind::Name if term.is_long_name() || mentions.has_figure || opens_with_another => WITH_A_NAME_AND_MORE,
        TermKind::Name => WITH_A_NAME,
        TermKind::Telling => WITH_A_TELLING_WORD,
        TermKind::Common if sentence.ends_with('?') => WITH_A_TELLING_WORD,
        TermKind::Common if mentions.has_figure => CERTAIN,
        TermKind::Common | TermKind::Everyday => f32::INFINITY,
    }
}

/// Of "You'll be fine, octopuses don't bite", the part with a subject of its own.
fn without_aside(sentence: &str, language: Language) -> &str {
    let is_aside = |(opening, rest): &(&str, &str)| {
        let (opening, rest) = (Mentions::of(opening, language), Mentions::of(rest, language));
        opening.terms.is_empty()
            && opening.speakers_from.or(opening.person_pronoun).is_some()
            && rest.terms.first().is_some_and(|subject| subject.at.start == 0 && subject.kind >= TermKind::Telling)
    };
    sentence.split_once(", ").filter(is_aside).map_or(sentence, |(_, rest)| rest)
}

/// Whether the last of `talk` is about somebody's health, money, love or grief.
fn is_intimate(talk: &[(&Said, Mentions)], is_request: bool) -> bool {
    let Some((said, mentions)) = talk.last() else { return false };
    let follows_personal = talk.iter().rev().take(1 + PERSONAL_REACH).any(|(_, mentions)| mentions.is_personal());
    let is_about_somebody = mentions.person_pronoun.is_some() && !mentions.terms.iter().any(Term::is_name);
    let is_chatter = !is_request && said.reading.is_some() && worldliness(said) < WITH_A_NAME;
    mentions.is_intimate && (follows_personal || is_about_somebody || is_chatter)
        || mentions.is_personal() && said.reading.is_some_and(|reading| reading.distress >= DISTRESSED)
}

/// The public figure whom "he" or "she" means. `None` if it may be somebody whom the speakers know.
fn person_meant<'a>(earlier: &'a [(&Said, Mentions)]) -> Option<&'a Term> {
    for (said, mentions) in earlier.iter().rev().take(REACH) {
        let is_public = |term: &&Term| match mentions.is_personal() {
            true => term.is_name() && term.is_subject || term.is_long_name() && !term.has_first_name,
            false => term.is_long_name() || term.may_be_name() && (term.is_subject || worldliness(said) >= WITH_A_NAME),
        };
        let name = mentions
            .terms
            .iter()
            .filter(is_public)
            .filter(|term| !term.is_thing)
            .min_by_key(|term| Reverse(term.at.len()));
        let is_upstaged = mentions.first_name.is_some_and(|at| name.is_none_or(|name| name.at.start < at));
        if mentions.acquaintance.is_some() || is_upstaged || is_of_private_life(said, mentions) {
            return None;
        }
        if name.is_some() {
            return name.filter(|_| said.lends);
        }
    }
    None
}

/// What a sentence without a name goes on about: the latest name, or else the latest subject.
fn thing_meant<'a>(earlier: &'a [(&Said, Mentions)]) -> Option<&'a Term> {
    let recent = earlier.iter().rev().take(REACH).filter(|(said, it)| said.lends && !is_of_private_life(said, it));
    let lent = recent.flat_map(|(said, mentions)| {
        let may_lend = move |term: &&Term| {
            let Term { is_subject, is_thing, .. } = **term;
            match term.kind {
                TermKind::Everyday | TermKind::Common => false,
                _ if mentions.acquaintance.is_some() => is_thing && term.is_long_name(),
                TermKind::Name if mentions.is_personal() => is_subject || is_thing,
                TermKind::Name => is_subject || !term.has_first_name || worldliness(said) >= WITH_A_NAME_AND_MORE,
                TermKind::Telling if mentions.is_personal() => is_thing && term.at.len() > 1,
                TermKind::Telling => is_thing || is_subject || term.at.len() > 1 || worldliness(said) >= WITH_A_NAME,
            }
        };
        mentions.terms.iter().filter(may_lend)
    });
    lent.min_by_key(|term| Reverse(term.is_name()))
}

/// Any one name of a false claim may be the false part, and a search wants all its words. So each query has one name.
fn compose(referent: Option<&Term>, terms: &[&Term], with_details: bool) -> Vec<String> {
    let mut ranked: Vec<&Term> = terms.to_vec();
    ranked.sort_by_key(|term| Reverse((term.kind, term.is_long_name())));
    let has_own_subject = ranked.first().is_some_and(|term| term.kind >= TermKind::Telling);
    let place = usize::from(has_own_subject && !referent.is_some_and(Term::is_name));
    ranked.splice(place..place, referent);
    let Some((&first, rest)) = ranked.split_first() else { return Vec::new() };
    let details = terms.iter().filter(|term| with_details && !term.is_name() && term.kind > TermKind::Everyday);
    let details = details.filter(|term| term.text != first.text).flat_map(|term| term.text.split([' ', '-']));
    let detail = details.min_by_key(|word| Reverse(word.len()));
    let with_detail = |term: &Term| match detail.filter(|_| term.at.len() < MAX_WORDS) {
        Some(detail) => format!("{} {detail}", term.text),
        None => term.text.clone(),
    };
    let others = rest.iter().filter(|term| term.is_name() || with_details && term.kind == TermKind::Telling);
    let second = others.filter(|term| term.text != first.text).min_by_key(|term| Reverse((term.kind, term.at.len())));
    let mut queries = vec![with_detail(first), first.text.clone()];
    queries.dedup();
    queries.extend(second.map(|term| term.text.clone()));
    queries
}

#[cfg(test)]
mod tests;
