//! Undoes what typesetting does to a text: running heads, page breaks, wide line spacing, hyphens and ligatures.

use std::collections::{HashMap, HashSet};

use deunicode::deunicode_char;

use crate::knowledge::formats::plain;
use crate::language::sentences;

/// How many lines at the top of a page, and at its bottom, may be a running head or its number.
const MARGIN_LINES: usize = 2;

/// The text of all pages, in which only a new paragraph has a blank line before it.
pub fn flowing(pages: &[String]) -> String {
    let pages: Vec<String> = pages.iter().map(|page| without_ligatures(page)).collect();
    let hyphenated: HashSet<String> = pages.iter().flat_map(|page| words(page)).filter(|it| it.contains('-')).collect();
    let (mut text, mut previous, mut after_gap) = (String::new(), "", false);
    let lines = without_margins(&pages);
    let width = full_width(&lines);
    for line in lines {
        if line.is_empty() {
            after_gap = true;
            continue;
        }
        if is_hyphenation(previous, line, &hyphenated) {
            text.pop();
        } else if sentences::is_finished(previous) || !plain::goes_on(previous, line, width) {
            text.push_str(if after_gap { "\n\n" } else { "\n" });
        } else if !plain::is_parted_word(previous, line) {
            text.push(' ');
        }
        text.push_str(line);
        (previous, after_gap) = (line, false);
    }
    text
}

/// How many characters a full line has at the least. Letters differ in width, so that is less than the longest have.
fn full_width(lines: &[&str]) -> Option<usize> {
    let mut lengths: Vec<usize> = lines.iter().map(|line| line.chars().count()).collect();
    lengths.sort_unstable();
    Some(lengths.get(lengths.len() * 19 / 20)? * 4 / 5).filter(|&width| width >= plain::MIN_WRAP_CHARS)
}

fn without_ligatures(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        match letter {
            'ﬀ'..='ﬆ' => plain.extend(deunicode_char(letter)),
            '\u{ad}' => plain.push('-'),
            _ => plain.push(letter),
        }
    }
    plain
}

/// The trimmed lines of all pages, without page numbers and what most pages repeat at their top or bottom.
fn without_margins(pages: &[String]) -> Vec<&str> {
    let pages: Vec<Vec<&str>> = pages.iter().map(|page| page.trim().lines().map(str::trim).collect()).collect();
    let wording = |line: &str| line.replace(|letter: char| !letter.is_alphabetic(), "");
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for lines in &pages {
        let wordings: HashSet<_> = margins(lines).map(|number| wording(lines[number])).collect();
        wordings.into_iter().for_each(|wording| *repeats.entry(wording).or_default() += 1);
    }
    let is_furniture = |line: &str| {
        let is_page_number =
            line.trim_matches(['-', '–', ' ']).parse::<u16>().is_ok_and(|it| usize::from(it) <= pages.len());
        is_page_number || !sentences::is_finished(line) && repeats[&wording(line)] > (pages.len() / 2).max(1)
    };
    let mut kept = Vec::new();
    for lines in &pages {
        let dropped: Vec<usize> = margins(lines).filter(|&number| is_furniture(lines[number])).collect();
        kept.extend(lines.iter().enumerate().filter(|(number, _)| !dropped.contains(number)).map(|(_, line)| *line));
        kept.push("");
    }
    kept
}

/// The numbers of the first and the last lines of a page that are not blank.
fn margins(lines: &[&str]) -> impl Iterator<Item = usize> {
    let filled = (0..lines.len()).filter(|&number| !lines[number].is_empty());
    filled.clone().take(MARGIN_LINES).chain(filled.rev().take(MARGIN_LINES))
}

/// Whether the hyphen that ends `previous` is there only because of the line break. It belongs to the word if the
/// text has that word with a hyphen elsewhere.
fn is_hyphenation(previous: &str, line: &str, hyphenated: &HashSet<String>) -> bool {
    let Some((start, end)) = words(previous).next_back().zip(words(line).next()) else { return false };
    plain::is_parted_word(previous, line)
        && start.ends_with(char::is_alphabetic)
        && line.starts_with(char::is_lowercase)
        && !hyphenated.contains(&format!("{start}-{end}"))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    text.split_whitespace().map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_runs_on_over_gaps_hyphens_and_the_end_of_a_page() {
        let pages = [
            "Mill report\n\nThe well-known mill was re-\n\nbuilt after the ﬁre by a well-\n\nknown family, whose\n\n- 1 -",
            "Mill report\n\nheirs still own it.\n\nIt is open.\n\n- 2 -",
        ];
        let expected = "\n\nThe well-known mill was rebuilt after the fire by a well-known family, whose heirs still own it.\n\nIt is open.";
        assert_eq!(flowing(&pages.map(str::to_owned)), expected);
    }
}
