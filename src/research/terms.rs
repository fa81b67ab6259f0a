//! Decides which few words of a sentence may leave as search terms. When in doubt, none do.

use std::cmp::Reverse;

use super::lexicon;
use super::mentions::{Mentions, Term, TermKind};
use crate::language::Language;
use crate::sense::triage::Reading;

pub const MAX_WORDS: usize = 4;
const MAX_QUERIES: usize = 3;
/// How many sentences back a pronoun may reach.
const REACH: usize = 4;
/// Health right after a personal sentence is that person's health.
const PERSONAL_REACH: usize = 3;

// How surely triage must read a sentence as being about the world: with a name, with a borrowed one, and with none.
const WITH_A_NAME: f32 = 0.3;
const WITH_A_REFERENT: f32 = 0.5;
const WITHOUT_A_NAME: f32 = 0.7;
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
    let mentions = Mentions::of(said.text, language);
    let worldliness = if occasion == Occasion::Request { 1.0 } else { worldliness(&said) };
    if worldliness < WITH_A_NAME || mentions.acquaintance.or(mentions.first_name).is_some() {
        return Vec::new();
    }
    let earlier: Vec<_> = before.iter().map(|said| (said, Mentions::of(said.text, language))).collect();
    let is_worldly = |term: &&Term| mentions.speakers_from.is_none_or(|from| term.at.end <= from);
    let mut terms: Vec<&Term> = mentions.terms.iter().filter(is_worldly).collect();
    let all: Vec<_> = earlier.iter().map(|(said, mentions)| (*said, mentions)).chain([(&said, &mentions)]).collect();
    if mentions.speakers_from == Some(0) || is_intimate(&all, occasion == Occasion::Request) {
        return Vec::new();
    }
    if (1..all.len()).any(|end| is_intimate(&all[..end], false)) {
        // Somebody who asks about a full name has changed the subject.
        terms.retain(|term| occasion == Occasion::Request && term.kind == TermKind::Name && term.at.len() > 1);
        let has_moved_on = !mentions.is_intimate && mentions.person_pronoun.is_none() && !mentions.is_personal();
        return terms.iter().filter(|_| has_moved_on).take(1).map(|term| term.text.clone()).collect();
    }

    let is_named_before = |at: usize| terms.iter().any(|term| term.kind >= TermKind::MaybeName && term.at.end <= at);
    let has_name = terms.iter().any(|term| term.kind == TermKind::Name);
    let referent = match mentions.person_pronoun.filter(|at| !is_named_before(*at)) {
        Some(_) => match person_meant(&earlier, language) {
            None => return Vec::new(),
            person => person,
        },
        None if has_name || worldliness < WITH_A_REFERENT => None,
        None => thing_meant(&earlier, language),
    };
    if occasion == Occasion::Mention {
        terms.retain(|term| term.kind == TermKind::Name && term.at.len() > 1);
        return terms.iter().take(MAX_QUERIES).map(|term| term.text.clone()).collect();
    }
    let is_named = has_name || referent.is_some_and(|term| term.kind == TermKind::Name);
    let has_subject = occasion == Occasion::Request || terms.iter().copied().chain(referent).any(|term| term.kind > TermKind::Everyday);
    if !(is_named || has_subject && worldliness >= WITHOUT_A_NAME) {
        return Vec::new();
    }
    compose(referent, &terms)
}

fn worldliness(said: &Said) -> f32 {
    said.reading.map_or(0.0, |it| it.claim.max(it.factual_question) * (1.0 - it.not_asserted.max(it.personal_question)))
}

/// Whether the last of `talk` is about somebody's health, money, love or grief.
fn is_intimate(talk: &[(&Said, &Mentions)], is_request: bool) -> bool {
    let Some((said, mentions)) = talk.last() else { return false };
    let follows_personal = talk.iter().rev().take(1 + PERSONAL_REACH).any(|(_, mentions)| mentions.is_personal());
    let is_about_somebody = mentions.person_pronoun.is_some() && !mentions.terms.iter().any(|it| it.kind == TermKind::Name);
    let is_chatter = !is_request && said.reading.is_some() && worldliness(said) < WITHOUT_A_NAME;
    mentions.is_intimate && (follows_personal || is_about_somebody || is_chatter)
        || mentions.is_personal() && said.reading.is_some_and(|reading| reading.distress >= DISTRESSED)
}

/// The public figure whom "he" or "she" means. `None` if it may be somebody whom the speakers know.
fn person_meant<'a>(earlier: &'a [(&Said, Mentions)], language: Language) -> Option<&'a Term> {
    for (said, mentions) in earlier.iter().rev().take(REACH) {
        let is_subject = |term: &Term| lexicon::of(language).before_a_subject.contains(&term.after);
        let is_place = |term: &Term| lexicon::of(language).before_a_thing.contains(&term.after) && term.at.len() == 1;
        let is_public = |term: &&Term| match mentions.is_personal() {
            true => term.kind == TermKind::Name && (is_subject(term) || term.at.len() > 1 && !term.has_first_name),
            false => term.kind == TermKind::Name || term.kind == TermKind::MaybeName && worldliness(said) >= WITHOUT_A_NAME,
        };
        let name = mentions.terms.iter().filter(is_public).filter(|term| !is_place(term)).min_by_key(|term| Reverse(term.at.len()));
        let is_upstaged = mentions.first_name.is_some_and(|at| name.is_none_or(|name| name.at.start < at));
        if mentions.acquaintance.is_some() || is_upstaged {
            return None;
        }
        if name.is_some() {
            return name.filter(|_| said.lends);
        }
    }
    None
}

/// What a sentence without a name goes on about: the latest name, or else the latest subject.
fn thing_meant<'a>(earlier: &'a [(&Said, Mentions)], language: Language) -> Option<&'a Term> {
    let lexicon = lexicon::of(language);
    let recent = earlier.iter().rev().take(REACH).filter(|(said, _)| said.lends);
    let lent = recent.flat_map(|(said, mentions)| {
        let may_lend = move |term: &&Term| {
            let is_subject = lexicon.before_a_subject.contains(&term.after);
            let is_thing = lexicon.before_a_thing.contains(&term.after) && !term.has_first_name;
            match term.kind {
                TermKind::Everyday => false,
                _ if mentions.acquaintance.is_some() => is_thing && term.kind == TermKind::Name,
                TermKind::Name if !mentions.is_personal() => is_subject || !term.has_first_name || worldliness(said) >= WITH_A_NAME,
                TermKind::Name => is_subject || is_thing,
                TermKind::Phrase if term.at.len() > 1 => is_thing || !mentions.is_personal(),
                _ => !mentions.is_personal() && (is_thing || worldliness(said) >= WITHOUT_A_NAME),
            }
        };
        mentions.terms.iter().filter(may_lend)
    });
    lent.min_by_key(|term| Reverse(term.kind == TermKind::Name))
}

/// Any one name of a false claim may be the false part, and a search wants all its words. So each query has one name.
fn compose(referent: Option<&Term>, terms: &[&Term]) -> Vec<String> {
    let mut ranked: Vec<&Term> = terms.to_vec();
    ranked.sort_by_key(|term| Reverse((term.kind.max(TermKind::Phrase), term.kind == TermKind::Name && term.at.len() > 1)));
    let is_name = |term: &Term| term.kind == TermKind::Name;
    let place = if referent.is_some_and(is_name) { 0 } else { ranked.len().min(1) };
    ranked.splice(place..place, referent);
    let Some((&first, rest)) = ranked.split_first() else { return Vec::new() };
    let detail = |but: &Term| {
        let details = terms.iter().filter(|term| !is_name(term) && term.text != first.text && term.text != but.text);
        details.min_by_key(|term| Reverse((term.kind > TermKind::Everyday, term.text.len()))).copied()
    };
    let with_detail = |term: &Term| match detail(term) {
        Some(detail) if term.at.len() + detail.at.len() <= MAX_WORDS => format!("{} {}", term.text, detail.text),
        _ => term.text.clone(),
    };
    let second = rest.iter().find(|term| term.kind > TermKind::Everyday && term.text != first.text);
    let second = second.map(|term| if is_name(term) { with_detail(term) } else { term.text.clone() });
    let mut queries = vec![with_detail(first), first.text.clone()];
    queries.dedup();
    queries.extend(second);
    queries
}

#[cfg(test)]
mod tests;
