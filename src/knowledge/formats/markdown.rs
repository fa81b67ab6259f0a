//! Markdown.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{Outline, plain};

pub fn outline(text: &str) -> Outline {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_WIKILINKS;
    let (outline, body) = plain::without_front_matter(text);
    let mut reader = Reader { outline, ..Reader::default() };
    Parser::new_ext(&body, options).for_each(|event| reader.handle(event));
    reader.outline
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    text: String,
    /// How many elements are open whose text states nothing: code, images and what is struck through.
    muted: usize,
    columns: Vec<String>,
    cells: Vec<String>,
}

impl Reader {
    fn handle(&mut self, event: Event) {
        use std::mem::take;
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::Strikethrough) => self.muted += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::Strikethrough) => self.muted -= 1,
            Event::Text(text) | Event::Code(text) if self.muted == 0 => self.text.push_str(&text),
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push(' '),
            Event::Start(Tag::List(_) | Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                plain::push_lines(&mut self.outline, &take(&mut self.text))
            }
            Event::End(TagEnd::Heading(level)) => {
                self.outline.push_heading(&take(&mut self.text), level == HeadingLevel::H1)
            }
            Event::End(TagEnd::TableCell) => self.cells.push(take(&mut self.text)),
            Event::End(TagEnd::TableHead) => self.columns = take(&mut self.cells),
            Event::End(TagEnd::TableRow) => self.outline.push_row(&self.columns, &take(&mut self.cells)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_what_states_something() {
        let outline = outline(
            "---\ntitle: \"The Mill\"\ntags: [a]\n---\n## History\nIt was **built** in ~~1810~~ 1820 by\nthe \
             [town](town.md).![photo](a.png)[^1]\n\n```\nlet x = 1;\n```\n\n- Two wheels\n  - One of `oak`\n- A pond\n\n\
             | Part | Year |\n|---|---|\n| Roof | 1901 |\n| Door | |\n\n[^1]: A note.",
        );
        assert_eq!(outline.title.as_deref(), Some("The Mill"));
        assert_eq!(outline.paragraphs[0].heading, "History");
        let expected = ["It was built in 1820 by the town.", "Two wheels", "One of oak", "A pond"];
        assert_eq!(
            outline.into_texts(),
            [&expected[..], &["Part: Roof; Year: 1901", "Part: Door", "A note."]].concat()
        );
    }
}
