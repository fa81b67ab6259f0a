//! Takes out what is meant for the eye: Markdown, addresses, emoji and a model's thinking.

use std::sync::LazyLock;

use regex::Regex;

/// A model's thinking. Group 1 is the opening tag; group 2, the closing one, is missing while it goes on.
pub static THINKING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?is)(<think(?:ing)?>|<\|channel>).*?(?:(</think(?:ing)?>|<channel\|>)|$)").unwrap());

type Rewrites = LazyLock<Vec<(Regex, &'static str)>>;

// A Markdown parser is of no use here: a clause may hold one half of a pair of marks.
static MARKUP: Rewrites = LazyLock::new(|| {
    compile(&[
        (r"(?s)```.*?```", " "),
        (r"\]\([^)\s]*\)", "]"),
        (r"\[\^?[0-9]{1,3}\]", ""),
        (r#"(?i)\b(?:https?://|www\.)\S*[^\s.,;:!?)"']"#, ""),
        (r"</?[A-Za-z|][^<>]{0,40}>", " "),
        (r"(?m)^\s*(?:#{1,6}|[-*+•>])\s+", ""),
        (r"[*`\[\]]", ""),
        (r"([0-9])[\u{2009}\u{202F}]([0-9]{3})", "$1$2"),
        (r"[\s_]+", " "),
    ])
});

static UNSPOKEN: Rewrites = LazyLock::new(|| {
    compile(&[
        (r"[’‘]", "'"),
        (r"\s[-–]\s|[—()]", ", "),
        (r"…", "."),
        (r"[^\p{L}\p{N}\p{M}',.;:!?-]|[\u{FE00}-\u{FE0F}\u{20E3}]", " "),
        (r"\s+([,.;:!?])", "$1"),
        (r",+([,.;:!?])", "$1"),
        (r"([.;:!?]),", "$1"),
        (r"^[\s,.;:!?]+", ""),
        (r"\s+", " "),
    ])
});

fn compile(rewrites: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    rewrites.iter().map(|(find, put)| (Regex::new(find).unwrap(), *put)).collect()
}

fn rewrite(text: &str, rewrites: &Rewrites) -> String {
    let text = rewrites.iter().fold(text.to_owned(), |text, (find, put)| find.replace_all(&text, *put).into_owned());
    text.trim().to_owned()
}

/// The first step, which leaves the signs that numbers need.
pub fn without_markup(text: &str) -> String {
    rewrite(&THINKING.replace_all(text, " "), &MARKUP)
}

/// The last step: letters, and the punctuation that a voice can render. Brackets and dashes become pauses.
pub fn for_speech(text: &str) -> String {
    rewrite(text, &UNSPOKEN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_be_said_is_left() {
        for (written, spoken) in [
            ("## **Bold** and _slanted_ `code`", "Bold and slanted code"),
            ("- See [the notes](https://example.org/a_b)[2].", "See the notes."),
            ("It is at https://example.org/x?y=1, I think.", "It is at, I think."),
            ("<think>Hm, no.</think> Yes! 👍🏽❤️", "Yes!"),
            ("Fine. <think>never closed", "Fine."),
            ("Done<|im_end|>", "Done"),
            ("“Größe” (roughly) isn’t all — is it (really)?", "Größe, roughly, isn't all, is it, really?"),
            ("[[h@loU]]", "h loU"),
            ("🎉 ...", ""),
        ] {
            assert_eq!(for_speech(&without_markup(written)), spoken);
        }
    }
}
