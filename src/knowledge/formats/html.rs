//! The article on a web page, without its menus, banners and comments.

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability, ReadabilityError};
use html5ever::tendril::TendrilSink;

use super::{Outline, dates};

/// Parsing takes time with the square of the depth, and readability with the depth times the elements.
const MAX_DEPTH: usize = 128;
const MAX_ELEMENTS: usize = 100_000;
/// The depth is checked after each piece of this many bytes.
const PIECE: usize = 4096;

/// What states nothing: code, what is struck through, and the marks of footnotes and of editing.
const MUTED: &str = "pre, del, s, strike, svg, math, nav, noscript, template, sup.reference, sup:has(a[href^='#']), \
    .mw-editsection, .mw-ref, .references";
/// Readability finds the other ways to state a date.
const MODIFIED: &str = "meta[property='article:modified_time'], meta[name='dcterms.modified'], meta[name=date]";
const BLOCKS: [&str; 19] = [
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "dl",
    "dt",
    "dd",
    "blockquote",
    "section",
    "article",
    "main",
    "figure",
    "figcaption",
    "caption",
    "details",
    "summary",
    "td",
    "hr",
];

/// The title, the date and the paragraphs. The title may be empty. Only a page beyond the limits is an error.
pub fn read(html: &str) -> Result<(String, Option<NaiveDate>, Vec<String>)> {
    let mut outline = outline(html)?;
    Ok((outline.title.take().unwrap_or_default(), outline.date, outline.into_texts()))
}

pub(super) fn outline(html: &str) -> Result<Outline> {
    let page = parse(html)?;
    page.select(MUTED).remove();
    let (heading, tab) = (page.select_single("h1").text(), page.select_single("title").text());
    let modified = page.select_single(MODIFIED).attr("content").map(|date| date.to_string());
    let mut readability = Readability::with_document(page, None, Some(Config::default()))?;
    let mut reader = Reader::default();
    let article = match readability.parse() {
        Err(ReadabilityError::GrabFailed) => return Ok(reader.outline),
        article => article?,
    };
    // A tab's title tends to add the name of the site to that of the article.
    if tab.is_empty() || article.title.contains(heading.trim()) {
        reader.outline.offer_title(&heading);
    }
    reader.outline.offer_title(&article.title);
    reader.outline.date =
        [article.modified_time, modified, article.published_time].iter().flatten().find_map(|it| dates::parse(it));
    reader.read(&Document::from(article.content).root());
    reader.end_paragraph();
    Ok(reader.outline)
}

pub(crate) fn parse(html: &str) -> Result<Document> {
    let too_deep = format!("its elements are nested more than {MAX_DEPTH} deep; save its text as Markdown");
    let mut parser = html5ever::parse_document(Document::default(), Default::default());
    let mut rest = html;
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE));
        parser.process(piece.into());
        // The elements that are still open are each the last child of the one before.
        let open = std::iter::successors(Some(parser.tokenizer.sink.sink.root()), NodeRef::last_child);
        ensure!(open.count() <= MAX_DEPTH, too_deep);
    }
    let page = parser.finish();
    let (mut level, mut elements) = (vec![page.root()], 0);
    for _ in 0..MAX_DEPTH {
        level = level.iter().flat_map(NodeRef::element_children).collect();
        elements += level.len();
    }
    ensure!(level.is_empty(), too_deep);
    ensure!(elements <= MAX_ELEMENTS, "it has more than {MAX_ELEMENTS} elements; split it up");
    Ok(page)
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    text: String,
}

impl Reader {
    fn read(&mut self, node: &NodeRef) {
        let name = node.node_name().unwrap_or_default();
        match &*name {
            _ if node.is_text() => self.text.push_str(&node.text()),
            "br" => self.text.push(' '),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                self.end_paragraph();
                self.outline.push_heading(&node.text(), false);
            }
            "table" if is_data(node) => {
                self.end_paragraph();
                self.read_table(node);
            }
            name if BLOCKS.contains(&name) => {
                self.end_paragraph();
                node.children_it(false).for_each(|child| self.read(&child));
                self.end_paragraph();
            }
            _ => node.children_it(false).for_each(|child| self.read(&child)),
        }
    }

    fn read_table(&mut self, table: &NodeRef) {
        let mut columns = Vec::new();
        for row in table.descendants_it().filter(|node| node.has_name("tr")) {
            let cells = row.element_children();
            let texts: Vec<String> = cells.iter().map(text_of_cell).collect();
            if cells.iter().all(|cell| cell.has_name("th")) {
                columns = texts;
            } else {
                self.outline.push_row(&columns, &texts);
            }
        }
    }

    fn end_paragraph(&mut self) {
        self.outline.push(&std::mem::take(&mut self.text));
    }
}

/// Old pages are laid out with tables, whose cells hold whole texts.
fn is_data(table: &NodeRef) -> bool {
    let holds_text = |node: NodeRef| {
        node.has_name("table") || node.has_name("p") && node.next_element_sibling().is_some_and(|it| it.has_name("p"))
    };
    !table.descendants_it().any(holds_text)
}

fn text_of_cell(cell: &NodeRef) -> String {
    let mut reader = Reader::default();
    reader.read(cell);
    reader.end_paragraph();
    reader.outline.into_texts().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUILT: &str = "The mill was built in 1820, beside the lower river, by a company of farmers from the valley.";

    #[test]
    fn a_page_gives_its_article_without_the_rest() {
        let (title, date, paragraphs) = read(&format!(
            "<title>Harwick Mill - Mills</title><meta property='article:modified_time' content='2024-03-01T10:00:00Z'>
            <nav><a href=/>Home</a></nav><script>let x = '<p>Hidden</p>'</script><main><h1>Harwick Mill</h1>
            <p>{BUILT}<sup><a href='#note'>[1]</a></sup><h2>Later</h2><p>It <b>burned</b> in <del>1910</del>\n1911 &amp;
            was<br>rebuilt.<table><tr><th>Part<th>Year<tr><td>Roof<td>1901</table><p>{BUILT}</main>
            <footer>All rights reserved</footer>"
        ))
        .unwrap();
        assert_eq!((title.as_str(), date), ("Harwick Mill", NaiveDate::from_ymd_opt(2024, 3, 1)));
        assert_eq!(paragraphs, [BUILT, "It burned in 1911 & was rebuilt.", "Part: Roof; Year: 1901", BUILT]);
    }

    #[test]
    fn a_short_note_is_kept_and_an_empty_page_is_empty() {
        assert_eq!(read("<p>The pond is deep.<ul><li>Two wheels</ul>").unwrap().2, ["The pond is deep.", "Two wheels"]);
        assert_eq!(read("").unwrap(), (String::new(), None, Vec::new()));
    }

    #[test]
    fn a_page_beyond_the_limits_is_refused() {
        let error = |html: String| read(&html).unwrap_err().to_string();
        assert!(error("<div>".repeat(1_000_000)).contains("nested"));
        assert!(error("<div>".repeat(200) + &"</div>".repeat(200) + "<p>").contains("nested"));
        assert!(error("<br>".repeat(MAX_ELEMENTS)).contains("elements; split"));
    }
}
