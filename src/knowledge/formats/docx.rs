//! Word documents: a ZIP archive of XML parts.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::mem::take;

use anyhow::{Context, Result, ensure};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{MAX_TEXT_BYTES, Outline, TOO_MUCH_TEXT, dates};

/// Word writes about ten times as much markup as text.
const MAX_PART_MIB: u64 = 128;
const MAX_DEPTH: usize = 128;
const DAMAGED: &str = "it is damaged, or no Word document";
/// How Office's older container starts, which is also the one for documents with a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
/// Text that was moved away or is shown twice, and formatting that no longer applies.
const MUTED: [&str; 5] = ["del", "moveFrom", "Fallback", "rPrChange", "pPrChange"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn outline(bytes: &[u8]) -> Result<Outline> {
    ensure!(
        !bytes.starts_with(COMPOUND_FILE),
        "it is encrypted or of an old format; save it as DOCX without a password"
    );
    let mut archive = ZipArchive::new(Cursor::new(bytes)).context(DAMAGED)?;
    let mut body = Body { styles: style_names(&part(&mut archive, "word/styles.xml")?)?, ..Body::default() };
    let properties = properties(&part(&mut archive, "docProps/core.xml")?)?;
    body.outline.offer_title(properties.get("title").map_or("", String::as_str));
    body.outline.date = ["modified", "created"].into_iter().find_map(|key| dates::parse(properties.get(key)?));
    let document = part(&mut archive, "word/document.xml")?;
    ensure!(!document.is_empty(), DAMAGED);
    walk(&document, |piece| body.handle(piece))?;
    Ok(body.outline)
}

/// Empty if it is missing.
fn part(archive: &mut Archive, name: &str) -> Result<String> {
    let (limit, mut bytes) = (MAX_PART_MIB << 20, Vec::new());
    if let Some(index) = archive.index_for_name(name) {
        let part = archive.by_index(index).context(DAMAGED)?;
        let stated = part.size();
        ensure!(stated <= limit, "it unpacks to more than {MAX_PART_MIB} MiB; split it up");
        part.take(stated).read_to_end(&mut bytes).context(DAMAGED)?;
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Elements go by their names without a prefix.
enum Piece<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    /// With the name of the element that holds it.
    Text(&'a str, &'a str),
    Close(&'a str),
}

fn walk(xml: &str, mut handle: impl FnMut(Piece)) -> Result<()> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut text_bytes) = (Vec::<String>::new(), 0);
    loop {
        let text = match reader.read_event().context(DAMAGED)? {
            Event::Start(element) if MUTED.contains(&element.local_name().into_inner()) => {
                reader.read_to_end(element.name()).context(DAMAGED)?;
                continue;
            }
            Event::Start(element) => {
                ensure!(open.len() < MAX_DEPTH, "its elements are nested more than {MAX_DEPTH} deep");
                let name = element.local_name().into_inner();
                handle(Piece::Open(name, &element));
                open.push(name.to_owned());
                continue;
            }
            Event::End(_) => {
                handle(Piece::Close(&open.pop().unwrap_or_default()));
                continue;
            }
            Event::Text(text) => text.xml10_content().into_owned(),
            Event::GeneralRef(name) => unescape(&format!("&{};", name.xml10_content())).context(DAMAGED)?.into_owned(),
            Event::Eof => return Ok(()),
            _ => continue,
        };
        text_bytes += text.len();
        ensure!(text_bytes <= MAX_TEXT_BYTES, TOO_MUCH_TEXT);
        handle(Piece::Text(&text, open.last().map_or("", String::as_str)));
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.attributes().flatten().find(|it| it.key.local_name().into_inner() == name)?;
    Some(found.value.into_owned())
}

fn properties(xml: &str) -> Result<HashMap<String, String>> {
    let mut properties: HashMap<String, String> = HashMap::new();
    walk(xml, |piece| {
        if let Piece::Text(text, name) = piece {
            properties.entry(name.to_owned()).or_default().push_str(text);
        }
    })?;
    Ok(properties)
}

/// By id. An id is in the language of the author's Word, but the name of a built-in style is always English.
fn style_names(xml: &str) -> Result<HashMap<String, String>> {
    let (mut names, mut id) = (HashMap::new(), None);
    walk(xml, |piece| match piece {
        Piece::Open("style", element) => id = attribute(element, "styleId"),
        Piece::Open("name", element) => names.extend(id.take().zip(attribute(element, "val"))),
        _ => {}
    })?;
    Ok(names)
}

#[derive(Default)]
struct Body {
    outline: Outline,
    styles: HashMap<String, String>,
    /// The open paragraphs with the names of their styles. A text box has paragraphs inside another.
    paragraphs: Vec<(String, String)>,
    /// The run is struck through or hidden.
    is_muted: bool,
    /// How many are open. One inside another is text of the outer one's cell.
    tables: usize,
    has_header: bool,
    rows: Vec<Vec<String>>,
    cells: Vec<String>,
    cell: String,
}

impl Body {
    fn handle(&mut self, piece: Piece) {
        let is_on = |element| !matches!(attribute(element, "val").as_deref(), Some("0" | "false" | "off"));
        match piece {
            Piece::Open("p", _) => self.paragraphs.push(Default::default()),
            Piece::Open("pStyle", element) => {
                let name = attribute(element, "val").and_then(|id| self.styles.get(&id));
                if let Some(((_, style), name)) = self.paragraphs.last_mut().zip(name) {
                    *style = name.to_lowercase();
                }
            }
            Piece::Open("r", _) => self.is_muted = false,
            Piece::Open("strike" | "dstrike" | "vanish", element) => self.is_muted |= is_on(element),
            Piece::Text(text, "t") => self.write(text),
            Piece::Open("tab" | "br" | "cr", _) => self.write(" "),
            Piece::Open("noBreakHyphen", _) => self.write("-"),
            Piece::Close("p") => self.end_paragraph(),
            Piece::Open("tbl", _) => self.tables += 1,
            Piece::Open("tblHeader", element) if self.tables == 1 => self.has_header |= is_on(element),
            Piece::Close("tc") if self.tables == 1 => self.cells.push(take(&mut self.cell)),
            Piece::Close("tr") if self.tables == 1 => self.rows.push(take(&mut self.cells)),
            Piece::Close("tbl") => self.end_table(),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if let Some((paragraph, _)) = self.paragraphs.last_mut().filter(|_| !self.is_muted) {
            paragraph.push_str(text);
        }
    }

    fn end_paragraph(&mut self) {
        let (text, style) = self.paragraphs.pop().unwrap_or_default();
        if self.tables > 0 {
            self.cell += &format!("{text} ");
        } else if style == "title" || style.starts_with("heading") {
            self.outline.push_heading(&text, matches!(style.as_str(), "title" | "heading 1"));
        } else if !style.starts_with("toc") {
            self.outline.push(&text);
        }
    }

    fn end_table(&mut self) {
        self.tables -= 1;
        if self.tables > 0 {
            return;
        }
        // Few people mark a header row. Without the mark, two columns are more likely names and their values.
        let (mut rows, is_marked) = (take(&mut self.rows), take(&mut self.has_header));
        let columns = if rows.len() > 1 && (is_marked || rows[0].len() > 2) { rows.remove(0) } else { Vec::new() };
        rows.iter().for_each(|cells| self.outline.push_row(&columns, cells));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::SimpleFileOptions;

    use super::*;

    fn docx(body: &str) -> Vec<u8> {
        let styles = r#"<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>"#;
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in [("word/styles.xml", styles), ("word/document.xml", body)] {
            archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
            archive.write_all(xml.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }

    #[test]
    fn only_the_text_that_stands_is_read() {
        let outline = outline(&docx(
            r#"<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr><w:r><w:t>Mühle &amp; Teich</w:t></w:r></w:p>
            <w:p><w:r><w:t>Ge</w:t></w:r><w:r><w:rPr><w:strike w:val="0"/></w:rPr><w:t>baut</w:t><w:tab/></w:r>
            <w:del><w:r><w:delText>1800</w:delText></w:r></w:del><w:r><w:rPr><w:strike/></w:rPr><w:t>1810</w:t></w:r>
            <w:r><w:instrText>PAGE</w:instrText></w:r><w:ins><w:r><w:t>1820.</w:t></w:r></w:ins></w:p>"#,
        ))
        .unwrap();
        assert_eq!(outline.title.as_deref(), Some("Mühle & Teich"));
        assert_eq!(outline.into_texts(), ["Gebaut 1820."]);
    }

    #[test]
    fn what_is_locked_broken_or_beyond_the_limits_is_refused() {
        let cause = |bytes: &[u8]| outline(bytes).unwrap_err().to_string();
        assert!(cause(COMPOUND_FILE).contains("encrypted"));
        assert!([&b"Dear diary"[..], &docx(""), &docx("<a></b>")].iter().all(|bytes| cause(bytes) == DAMAGED));
        assert!(cause(&docx(&"<w:p>".repeat(1000))).contains("nested"));
        assert!(cause(&docx(&" ".repeat(129 << 20))).contains("more than 128 MiB"));
    }
}
