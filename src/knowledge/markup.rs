//! Reduces Markdown and plain text to a title and paragraphs of prose.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// A shorter line was ended on purpose, not wrapped.
const WRAPPED_LINE_CHARS: usize = 50;

#[derive(Debug, Default)]
pub struct Outline {
    pub title: Option<String>,
    pub paragraphs: Vec<Paragraph>,
}

#[derive(Debug)]
pub struct Paragraph {
    /// The nearest heading above, unless that is the title.
    pub heading: String,
    pub text: String,
}

pub fn plain(text: &str) -> Outline {
    let paragraphs = unwrap_lines(text).into_iter().map(|text| Paragraph { heading: String::new(), text });
    Outline { title: None, paragraphs: paragraphs.collect() }
}

pub fn markdown(text: &str) -> Outline {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_WIKILINKS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut reader = MarkdownReader::default();
    Parser::new_ext(text, options).for_each(|event| reader.handle(event));
    reader.outline
}

#[derive(Default)]
struct MarkdownReader {
    outline: Outline,
    heading: String,
    text: String,
    /// How many elements are open whose text states nothing: code, images and what is struck through.
    muted: usize,
    columns: Vec<String>,
    cells: Vec<String>,
}

impl MarkdownReader {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::Strikethrough) => self.muted += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::Strikethrough) => self.muted -= 1,
            Event::Text(text) | Event::Code(text) if self.muted == 0 => self.text.push_str(&text),
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push(' '),
            Event::Start(Tag::List(_) | Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Item) => self.end_paragraph(),
            Event::End(TagEnd::MetadataBlock(_)) => {
                self.outline.title = self.outline.title.take().or(front_matter_title(&self.text));
                self.text.clear();
            }
            Event::End(TagEnd::Heading(level)) => self.end_heading(level),
            Event::End(TagEnd::TableCell) => {
                let cell = self.take_line();
                self.cells.push(cell);
            }
            Event::End(TagEnd::TableHead) => self.columns = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => self.end_row(),
            _ => {}
        }
    }

    fn take_line(&mut self) -> String {
        single_spaced(&std::mem::take(&mut self.text))
    }

    fn end_paragraph(&mut self) {
        for text in unwrap_lines(&std::mem::take(&mut self.text)) {
            self.outline.paragraphs.push(Paragraph { heading: self.heading.clone(), text });
        }
    }

    fn end_heading(&mut self, level: HeadingLevel) {
        self.heading = self.take_line();
        if level == HeadingLevel::H1 && self.outline.title.is_none() && !self.heading.is_empty() {
            self.outline.title = Some(std::mem::take(&mut self.heading));
        }
    }

    /// A row means nothing without its column names: "Bridge: Old Mill; Built: 1820".
    fn end_row(&mut self) {
        let cells = self.columns.iter().zip(self.cells.drain(..)).filter(|(_, cell)| !cell.is_empty());
        let named = cells.map(|(column, cell)| if column.is_empty() { cell } else { format!("{column}: {cell}") });
        self.text = named.collect::<Vec<_>>().join("; ");
        self.end_paragraph();
    }
}

fn front_matter_title(front_matter: &str) -> Option<String> {
    let value = front_matter.lines().find_map(|line| line.strip_prefix("title")?.trim_start().strip_prefix([':', '=']));
    let title = value?.trim().trim_matches(['"', '\'']);
    title.contains(char::is_alphanumeric).then(|| title.to_owned())
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Joins hard-wrapped lines. A blank line, a bullet or a short unfinished line followed by a capital parts paragraphs.
fn unwrap_lines(text: &str) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    let mut previous = "";
    for line in text.lines().flat_map(|line| line.split('\r')).map(str::trim) {
        let item = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
        let goes_on = previous.chars().count() >= WRAPPED_LINE_CHARS
            || previous.ends_with(['.', '!', '?', ','])
            || !previous.is_empty() && line.starts_with(char::is_lowercase);
        match paragraphs.last_mut() {
            _ if line.is_empty() => {}
            Some(paragraph) if goes_on && item.is_none() => *paragraph += &format!(" {}", single_spaced(line)),
            _ => paragraphs.push(single_spaced(item.unwrap_or(line))),
        }
        previous = line;
    }
    paragraphs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(outline: &Outline) -> Vec<&str> {
        outline.paragraphs.iter().map(|paragraph| paragraph.text.as_str()).collect()
    }

    #[test]
    fn markdown_keeps_what_states_something() {
        let outline = markdown(
            "---\ntitle: \"The Mill\"\ntags: [a]\n---\n## History\nIt was **built** in ~~1810~~ 1820 by\nthe \
             [town](town.md).![photo](a.png)[^1]\n\n```\nlet x = 1;\n```\n\n- Two wheels\n  - One of `oak`\n- A pond\n\n\
             | Part | Year |\n|---|---|\n| Roof | 1901 |\n| Door | |\n\n[^1]: A note.",
        );
        assert_eq!(outline.title.as_deref(), Some("The Mill"));
        assert_eq!(outline.paragraphs[0].heading, "History");
        let expected = ["It was built in 1820 by the town.", "Two wheels", "One of oak", "A pond"];
        assert_eq!(texts(&outline), [&expected[..], &["Part: Roof; Year: 1901", "Part: Door", "A note."]].concat());
    }

    #[test]
    fn plain_text_joins_wrapped_lines_but_not_lists() {
        let outline = plain(
            "The mill on the lower river was sold in the spring to\r\nMartha's cousin.\r\n\r\nOwners\nMartha, 1920\n- a pond",
        );
        let sold = "The mill on the lower river was sold in the spring to Martha's cousin.";
        assert_eq!(texts(&outline), [sold, "Owners", "Martha, 1920", "a pond"]);
    }
}
