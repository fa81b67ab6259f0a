//! Plain text: front matter, and lines that were wrapped by hand or by an editor.

use std::sync::LazyLock;

use regex::Regex;

use super::{Outline, dates};
use crate::language::{Language, sentences, words};

/// A line this long was wrapped, not ended on purpose.
const WRAPPED_LINE_CHARS: usize = 50;
/// Nobody wraps prose more narrowly.
pub const MIN_WRAP_CHARS: usize = 25;
/// The latest date of a text counts.
const DATE_KEYS: [&str; 7] = ["updated", "modified", "lastmod", "date", "datum", "published", "created"];

/// YAML or TOML between two fences. It starts with a key or a comment, which tells it from a rule above a text.
static FRONT_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\A\s*(?:---|\+\+\+)[ \t]*\n((?:#[^\n]*\n)*[\w-]+(?: \w+)? ?[:=].*?)\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)")
        .expect("the pattern is valid")
});

pub fn outline(text: &str) -> Outline {
    let (mut outline, body) = without_front_matter(text);
    push_lines(&mut outline, &body);
    outline
}

/// An outline with what the front matter states, and the rest of the text with Unix line ends and plain spaces.
pub fn without_front_matter(text: &str) -> (Outline, String) {
    let (mut outline, text) =
        (Outline::default(), text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " "));
    let Some(found) = FRONT_MATTER.captures(&text) else { return (outline, text) };
    let value = |key: &str| {
        let mut pairs = found[1].lines().filter_map(|line| line.split_once([':', '=']));
        Some(pairs.find(|(name, _)| name.trim_end().eq_ignore_ascii_case(key))?.1.trim().trim_matches(['"', '\'']))
    };
    outline.offer_title(value("title").or_else(|| value("titel")).unwrap_or_default());
    outline.date = DATE_KEYS.iter().find_map(|key| dates::parse(value(key)?));
    (outline, text[found[0].len()..].to_owned())
}

/// Joins hard-wrapped lines. A blank line, a bullet or a short unfinished line followed by a capital parts paragraphs.
pub fn push_lines(outline: &mut Outline, text: &str) {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    for block in lines.split(|line| line.is_empty()) {
        let width = wrap_width(block);
        let (mut paragraph, mut previous) = (String::new(), "");
        for &line in block {
            let item = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
            if item.is_some() || !goes_on(previous, line, width) {
                outline.push(&std::mem::take(&mut paragraph));
            } else if !is_parted_word(previous, line) {
                paragraph.push(' ');
            }
            paragraph.push_str(item.unwrap_or(line));
            previous = line;
        }
        outline.push(&paragraph);
    }
}

/// The length of the longest line, if the block is prose and not a list.
fn wrap_width(block: &[&str]) -> Option<usize> {
    let width = block.iter().map(|line| line.chars().count()).max()?;
    (width >= MIN_WRAP_CHARS && block.iter().any(|line| sentences::is_finished(line))).then_some(width)
}

/// Whether `line` continues `previous`, in a text that is wrapped at `width`.
pub fn goes_on(previous: &str, line: &str, width: Option<usize>) -> bool {
    let (length, next_word) = (previous.chars().count(), line.split(' ').next().unwrap_or_default());
    length >= WRAPPED_LINE_CHARS
        || previous.ends_with(['.', '!', '?', ','])
        || length > 0 && line.starts_with(char::is_lowercase)
        || length > 0 && width.is_some_and(|width| length + 1 + next_word.chars().count() > width)
}

/// "well-" and "known" are one word, but "pre-" and "or post-war" are not.
pub fn is_parted_word(previous: &str, line: &str) -> bool {
    let is_small = |word: &words::Word| Language::all().any(|language| word.is_small(language));
    let next_word = line.split(' ').next().unwrap_or_default();
    previous.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_alphanumeric))
        && !matches!(&words::split(next_word)[..], [word] if is_small(word) && word.text == next_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_are_joined_but_not_lists() {
        let outline = outline(
            "The mill on the lower river was sold in the spring to\r\nMartha's cousin.\r\n\r\nOwners\nMartha, 1920\n- a pond",
        );
        let sold = "The mill on the lower river was sold in the spring to Martha's cousin.";
        assert_eq!(outline.into_texts(), [sold, "Owners", "Martha, 1920", "a pond"]);
    }

    #[test]
    fn narrow_lines_and_parted_words_are_joined() {
        let text = "Die alte Mühle bekam ihre\nEinfahrt, eine Ost-\nWest-Achse und zwei Vor-\nund Nachbauten.";
        let joined = "Die alte Mühle bekam ihre Einfahrt, eine Ost-West-Achse und zwei Vor- und Nachbauten.";
        assert_eq!(outline(text).into_texts(), [joined]);
    }

    #[test]
    fn front_matter_gives_title_and_date_and_a_rule_is_none() {
        let stated =
            outline("+++\r\ntitle = 'Mill: a life'\r\ndate = 2020-01-05\r\nlastmod = 2021-02-03\r\n+++\r\nIt stands.");
        assert_eq!((stated.title.as_deref(), stated.date), (Some("Mill: a life"), "2021-02-03".parse().ok()));
        assert_eq!(stated.into_texts(), ["It stands."]);
        assert!(outline("---\nThe mill stands.\n---\n").into_texts().concat().contains("The mill stands."));
    }
}
