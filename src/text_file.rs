//! Text files as people save them: UTF-8 or UTF-16 with a byte order mark, plain UTF-8, or a legacy code page.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use unicode_normalization::UnicodeNormalization;

/// The largest file that is read, in mebibytes: several long novels.
pub const MAX_MIB: u64 = 16;

/// Reads a text file of at most [`MAX_MIB`]. Errors name the file.
pub fn read(path: &Path) -> Result<String> {
    let text = decode(&read_bytes(path, MAX_MIB)?);
    ensure!(!text.contains('\0'), "{} does not look like text; save it as UTF-8", path.display());
    Ok(text)
}

/// Reads a file of at most `max_mib` mebibytes. Errors name the file.
pub fn read_bytes(path: &Path, max_mib: u64) -> Result<Vec<u8>> {
    let limit = max_mib << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= limit, "{} is larger than {max_mib} MiB; split it up", path.display());
    Ok(bytes)
}

/// A byte order mark decides the encoding and is dropped. Without one the encoding is guessed.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// One line with single spaces, an accent joined to its letter, and none of the marks that nobody sees but that part
/// words: soft hyphens, zero-width spaces, marks of direction and stray byte order marks.
pub fn clean_line(text: &str) -> String {
    let is_visible = |letter: &char| !matches!(letter, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}');
    text.nfc().filter(is_visible).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "Die Brücke über den Fluss kostete 5 € Maut, schön für die Bürger.";

    #[test]
    fn common_encodings_give_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let legacy = encoding_rs::WINDOWS_1252.encode(TEXT).0;
        for bytes in [TEXT.as_bytes(), marked.as_bytes(), &little, &big, &legacy] {
            assert_eq!(decode(bytes), TEXT);
        }
        assert_eq!(decode(b""), "");
    }

    #[test]
    fn missing_binary_and_huge_files_are_named_with_the_cause() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes.txt");
        let error = || format!("{:#}", read(&path).unwrap_err());
        assert!(error().contains("cannot read") && error().contains("notes.txt"));
        std::fs::write(&path, b"PK\x03\x04\0\0").unwrap();
        assert!(error().contains("does not look like text"));
        File::create(&path).unwrap().set_len((MAX_MIB << 20) + 1).unwrap();
        assert!(error().contains("larger than 16 MiB"));
    }
}
