//! The statements of a wiki's article, without the apparatus around them.

use dom_query::NodeRef;
use url::Url;

use super::{CONVENTIONS, Trouble};
use crate::knowledge::html;
use crate::language::Language;

/// Footnotes and their marks, notices, navigation and edit links.
const APPARATUS: &str = ".reference, .mw-ref, .references, .reflist, .hatnote, .ambox, .navbox, .mw-editsection";
const DISAMBIGUATION: &str = r#"#disambigbox, #Vorlage_Begriffsklaerung, [property="mw:PageProp/disambiguation"]"#;

pub fn is_wikipedia(url: &Url) -> bool {
    url.domain().is_some_and(|domain| domain.ends_with(".wikipedia.org"))
}

/// Not a user's page, a discussion, a test wiki or an old revision: anyone can have those say anything.
pub fn is_wikipedia_article(url: &Url) -> bool {
    let is_test_wiki = url.domain().is_some_and(|domain| domain.starts_with("test"));
    let is_article = |title: &str| {
        // In an article's title a space follows the colon; after a namespace none does.
        let title = title.to_ascii_lowercase().replace("%3a", ":");
        title.split_once(':').is_none_or(|(_, rest)| rest.starts_with('_'))
    };
    is_wikipedia(url)
        && !is_test_wiki
        && url.query().is_none()
        && url.path().strip_prefix("/wiki/").is_some_and(is_article)
}

fn is_appendix(heading: &str, language: Language) -> bool {
    CONVENTIONS.get(language).appendices.iter().any(|appendix| appendix.eq_ignore_ascii_case(heading.trim()))
}

/// The paragraphs of a plain-text extract, in which headings look like `== This ==`.
pub fn paragraphs(extract: &str, language: Language) -> Vec<String> {
    let mut in_appendix = false;
    let mut paragraphs = Vec::new();
    // A formula arrives as one indented line for each of its symbols.
    for line in extract.lines().filter(|line| !line.starts_with("  ")).map(str::trim) {
        match line.strip_prefix("==").and_then(|line| line.strip_suffix("==")) {
            Some(subheading) if subheading.starts_with('=') => {}
            Some(heading) => in_appendix = is_appendix(heading, language),
            None if in_appendix || line.is_empty() => {}
            None => paragraphs.push(line.to_owned()),
        }
    }
    paragraphs
}

/// A wiki's HTML without its apparatus and appendices.
pub fn body(page: &str, language: Language) -> Result<String, Trouble> {
    let document = html::parse(page).map_err(|_| Trouble::PageTooComplex)?;
    if document.select(DISAMBIGUATION).exists() {
        return Err(Trouble::PageWithoutText);
    }
    document.select(APPARATUS).remove();
    for heading in document.select("h2").nodes().iter().filter(|heading| is_appendix(&heading.text(), language)) {
        let start = heading.parent().filter(|wrapper| wrapper.is("summary, .mw-heading")).unwrap_or(*heading);
        let rest = std::iter::successors(start.next_sibling(), NodeRef::next_sibling);
        let section: Vec<_> = rest.take_while(|node| !node.is("h2, :has(h2)")).collect();
        section.iter().chain([&start]).for_each(NodeRef::remove_from_parent);
    }
    Ok(document.html().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_current_articles_on_wikipedia_itself_count() {
        let counts = |address: &str| is_wikipedia_article(&Url::parse(&format!("https://{address}")).unwrap());
        for address in ["en.wikipedia.org/wiki/Rhine", "de.m.wikipedia.org/wiki/2001:_Odyssee_im_Weltraum"] {
            assert!(counts(address), "{address}");
        }
        for address in [
            "en.wikipedia.org.example.org/wiki/Rhine",
            "notwikipedia.org/wiki/Rhine",
            "test.wikipedia.org/wiki/Rhine",
            "en.wikipedia.org/wiki/User:Someone/Rhine",
            "en.wikipedia.org/wiki/Talk%3ARhine",
            "en.wikipedia.org/wiki/Rhine?oldid=1",
        ] {
            assert!(!counts(address), "{address}");
        }
    }

    #[test]
    fn an_appendix_ends_at_the_next_main_heading() {
        let extract =
            "One.\n\n== Notes ==\nA note.\n=== More ===\nA book.\n== Course ==\n=== Sources ===\nTwo.\n    x\n";
        assert_eq!(paragraphs(extract, Language::ENGLISH), ["One.", "Two."]);
    }

    #[test]
    fn appendices_go_in_each_layout_of_html() {
        for (before, between, after) in
            [("", "", ""), ("<div class=mw-heading>", "</div>", ""), ("<details><summary>", "</summary>", "</details>")]
        {
            let section =
                |heading: &str, text: &str| format!("{before}<h2>{heading}</h2>{between}<p>{text}</p>{after}");
            let page = section("Literatur", "Ein Buch.") + &section("Lauf", "Lang.<sup class=reference>[1]</sup>");
            assert_eq!(&*html::parse(&body(&page, Language::GERMAN).unwrap()).unwrap().text(), "LaufLang.");
        }
    }
}
