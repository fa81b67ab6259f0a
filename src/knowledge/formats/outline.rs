//! What every format comes down to: a title, a date and paragraphs of prose.

use chrono::NaiveDate;

use crate::text_file::clean_line;

/// A heading is kept with each paragraph under it, and a column's name with each cell.
const MAX_LABEL_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct Outline {
    pub title: Option<String>,
    pub date: Option<NaiveDate>,
    pub paragraphs: Vec<Paragraph>,
    /// Of the paragraphs that come next.
    heading: String,
}

#[derive(Debug)]
pub struct Paragraph {
    /// The nearest heading above, unless that is the title.
    pub heading: String,
    pub text: String,
}

impl Outline {
    pub fn push(&mut self, paragraph: &str) {
        let text = clean_line(paragraph);
        if !text.is_empty() {
            self.paragraphs.push(Paragraph { heading: self.heading.clone(), text });
        }
    }

    /// A row means nothing without its column names: "Bridge: Old Mill; Built: 1820". Two cells without such names
    /// are a name and its value.
    pub fn push_row(&mut self, columns: &[String], cells: &[String]) {
        // Where cells are merged, it is not known which column each belongs to.
        let columns = if columns.len() == cells.len() { columns } else { &[] };
        let named = |(index, cell): (usize, &String)| match columns.get(index).filter(|name| !short(name).is_empty()) {
            Some(column) => format!("{}: {}", short(column), cell.trim()),
            None => cell.trim().trim_end_matches(':').to_owned(),
        };
        let filled: Vec<_> = cells.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).map(named).collect();
        self.push(&filled.join(if columns.is_empty() && cells.len() == 2 { ": " } else { "; " }));
    }

    /// The first heading of the top level is the title, if there is none yet.
    pub fn push_heading(&mut self, heading: &str, is_top_level: bool) {
        let is_title = is_top_level && self.title.is_none();
        self.heading = if is_title { String::new() } else { clean_line(short(heading)) };
        if is_title {
            self.offer_title(heading);
        }
    }

    /// The first title that says anything is kept.
    pub fn offer_title(&mut self, title: &str) {
        if self.title.is_none() && title.contains(char::is_alphanumeric) {
            self.title = Some(clean_line(title));
        }
    }

    pub fn into_texts(self) -> Vec<String> {
        self.paragraphs.into_iter().map(|paragraph| paragraph.text).collect()
    }
}

fn short(label: &str) -> &str {
    label[..label.floor_char_boundary(MAX_LABEL_BYTES)].trim()
}
