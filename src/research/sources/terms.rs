//! Spoken words as search terms that no engine takes for a command.

use std::sync::LazyLock;

use regex::Regex;

/// Within the limits of Wikipedia (300 characters) and Brave (400 characters, 50 words).
const MOST_CHARACTERS: usize = 200;
const MOST_WORDS: usize = 20;
/// Operators in capitals, and plain words otherwise.
const OPERATORS: [&str; 6] = ["AND", "OR", "NOT", "XOR", "NEAR", "ADJ"];

/// One apostrophe, full stop or hyphen between letters belongs to the word: no engine reads it as an operator there.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\p{L}\p{N}](?:\p{M}|['’.-]?[\p{L}\p{N}])*").expect("the pattern is valid"));

/// Exactly what a source sends for `terms`: their first words, with no punctuation around them.
pub fn plain_terms(terms: &str) -> String {
    let mut plain = String::new();
    for word in WORD.find_iter(terms).map(|word| word.as_str()).take(MOST_WORDS) {
        if plain.chars().count() + word.chars().count() > MOST_CHARACTERS {
            break;
        }
        let has_operator = word.split(['-', '.']).any(|part| OPERATORS.contains(&part));
        plain += &if has_operator { word.to_lowercase() } else { word.to_owned() };
        plain.push(' ');
    }
    plain.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_operators_become_words() {
        for (spoken, sent) in [
            ("!!g tower !wp :fr <3 !!", "g tower wp fr 3"),
            (r#"insource:/a.*b/ intitle:"x y" -iron tow* eifel~2 a\?"#, "insource a b intitle x y iron tow eifel 2 a"),
            ("cats AND (dogs OR +mice) NOT rats NEAR/3 1..5", "cats and dogs or mice not rats near 3 1 5"),
            ("site:example.org filetype:pdf a|b&c=d#e\r\nf", "site example.org filetype pdf a b c d e f"),
            ("?! --", ""),
        ] {
            assert_eq!(plain_terms(spoken), sent);
        }
    }

    #[test]
    fn names_stay_as_they_are() {
        for name in ["Baden-Württemberg", "O'Connor", "Web 2.0", "NATO", "Bru\u{308}cke", "東京"] {
            assert_eq!(plain_terms(name), name);
        }
    }

    #[test]
    fn long_terms_end_at_a_whole_word() {
        assert_eq!(plain_terms(&"ab ".repeat(100)), ["ab"; MOST_WORDS].join(" "));
        assert_eq!(plain_terms(&format!("tower {}", "ü".repeat(200))), "tower");
    }
}
