//! The entries of an Atom or RSS feed.

use std::collections::HashMap;

use quick_xml::escape::unescape;
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::Trouble;

/// The text of each child element by its name, and the address of each Atom link by its media type.
pub type Entry = HashMap<String, String>;

/// The `entry` elements of a document whose outermost element is `root`.
pub fn entries(xml: &[u8], root: &str, entry: &str) -> Result<Vec<Entry>, Trouble> {
    str::from_utf8(xml).ok().and_then(|xml| parse(xml, root, entry)).ok_or(Trouble::NotTheApi)
}

fn parse(xml: &str, root: &str, entry: &str) -> Option<Vec<Entry>> {
    let mut reader = Reader::from_str(xml);
    // Snippets hold a page's text unescaped.
    reader.config_mut().allow_dangling_amp = true;
    let mut entries: Option<Vec<Entry>> = None;
    loop {
        match (reader.read_event().ok()?, &mut entries) {
            (Event::Start(tag), None) => entries = Some((tag.name().0 == root).then(Vec::new)?),
            (Event::Start(tag), Some(entries)) if tag.name().0 == entry => entries.push(children(&mut reader)?),
            (Event::Eof, _) => return entries,
            _ => {}
        }
    }
}

fn children(reader: &mut Reader<&[u8]>) -> Option<Entry> {
    let mut entry = Entry::new();
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => {
                let text = reader.read_text(tag.name()).ok()?;
                entry.extend(unescape(text.trim()).map(|text| (tag.name().0.to_owned(), text.into_owned())));
            }
            Event::Empty(tag) => {
                let attribute = |name: &str| {
                    let attribute = tag.try_get_attribute(name).ok()??;
                    Some(attribute.normalized_value(XmlVersion::Explicit1_0).ok()?.into_owned())
                };
                entry.extend(attribute("type").zip(attribute("href")));
            }
            Event::End(_) => return Some(entry),
            Event::Eof => return None,
            _ => {}
        }
    }
}
