//! Notes as people save them.

use super::*;
use crate::knowledge::document::Document;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/documents");
const TITLE: &str = "Die Mühle am Fluss";
/// Also the text of the fixtures.
const PARAGRAPHS: [&str; 2] = [
    "Die Mühle wurde 1820 von der Familie Größler gebaut und gehört seit dem großen Hochwasser der Gemeinde \
     Unterbrück. Der Umbau kostete 40.000 €.",
    "Ihr Rad liegt an der alten Ost-West-Straße. Es heißt „der Riese“.",
];

/// The title and each sentence, with a mark before those that open a paragraph.
fn read(name: &str, bytes: &[u8]) -> (String, Vec<String>) {
    let shelf = Shelf::new(&[]);
    shelf.write(name, bytes);
    let Document { title, sentences, language, .. } = Document::of_file(&shelf.folder.path().join(name)).unwrap();
    assert_eq!(language, Language::GERMAN);
    (title, sentences.iter().map(|it| format!("{}{}", if it.continues { "" } else { "¶" }, it.text)).collect())
}

fn clean() -> (String, Vec<String>) {
    read("a.md", format!("# {TITLE}\n\n{}\n", PARAGRAPHS.join("\n\n")).as_bytes())
}

fn wrapped(paragraph: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + 1 + word.chars().count() <= width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

fn encodings(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{feff}{text}");
    let [little, big] =
        [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
    [text.into(), encoding_rs::WINDOWS_1252.encode(text).0.into(), marked.into(), little, big]
}

#[test]
fn every_way_to_save_a_text_gives_the_same_sentences() {
    let clean = clean();
    assert_eq!(clean.1.len(), 4);
    for width in [30, 40, 72, 1000] {
        let paragraphs = PARAGRAPHS.map(|paragraph| wrapped(paragraph, width));
        let (body, front) = (paragraphs.join("\n\n"), format!("---\ntitle: \"{TITLE}\"\ntags:\n  - Dorf\n---\n"));
        let notes = [
            ("a.MD", format!("# {TITLE}\n{body}")),
            ("a.Markdown", format!("{front}\n{body}\n")),
            ("a.TXT", format!("{front}{body}")),
            ("Die_Mühle_am_Fluss.txt", body),
            ("a.HTM", format!("<html>\n<title>{TITLE}</title>\n<p>{}", paragraphs.join("\n<p>"))),
        ];
        for ((name, note), line_end) in notes.iter().flat_map(|note| ["\n", "\r\n", "\r"].map(|end| (note, end))) {
            for (encoding, bytes) in encodings(&note.replace('\n', line_end)).iter().enumerate() {
                assert_eq!(read(name, bytes), clean, "{name}, width {width}, {line_end:?}, encoding {encoding}");
            }
        }
    }
}

#[test]
fn so_do_accents_as_macos_writes_them_and_spaces_that_do_not_break() {
    let (title, body) = (TITLE.replace('ü', "u\u{308}"), PARAGRAPHS.join("\n\n").replace('ü', "u\u{308}"));
    assert_eq!(read(&format!("{title}.txt"), body.as_bytes()), clean());
    assert_eq!(read("a.md", format!("# {TITLE}\n{body}").replace(' ', "\u{a0}").as_bytes()), clean());
}

#[test]
fn so_do_word_and_pdf() {
    for name in ["mill.docx", "mill.pdf", "no-copying.pdf"] {
        let bytes = fs::read(Path::new(FIXTURES).join(name)).unwrap();
        assert_eq!(read(&name.to_uppercase(), &bytes), clean(), "{name}");
    }
}

#[test]
fn each_file_gives_its_date_or_is_named_with_the_cause() {
    let shelf = Shelf::new(&[("old/mill.doc", "x"), ("~$mill.docx", "x"), ("photo.jpg", "x")]);
    for entry in fs::read_dir(FIXTURES).unwrap().map(Result::unwrap) {
        shelf.write(&format!("papers/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
    }
    shelf.write("cut.pdf", &fs::read(Path::new(FIXTURES).join("mill.pdf")).unwrap()[..900]);
    let library = shelf.open();
    let problems = library.problems();
    let causes = [("cut.pdf", "damaged"), ("mill.doc", "DOCX"), ("password.pdf", "encrypted"), ("scan.pdf", "OCR")];
    assert_eq!(problems.len(), causes.len(), "{problems:?}");
    for (problem, (name, cause)) in problems.iter().zip(causes) {
        assert!(problem.contains(name) && problem.contains(cause), "{problem}");
    }
    assert_eq!(library.documents(), 4);
    assert!(search(&library, "Mühle", &[]).iter().all(|passage| passage.date == "2024-03-01".parse().ok()));
    assert_eq!(texts(&library, "Dach 1901")[0], "Teil: Dach; Jahr: 1901; Kosten: 300 Mark");
}
