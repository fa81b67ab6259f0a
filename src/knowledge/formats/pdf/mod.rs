//! PDF files that hold text.

mod layout;
mod limits;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::{Context, Result, anyhow, ensure};
use pdf_extract::{Document, LoadOptions, PlainTextOutput, decode_text_string, output_doc_page};

use super::{MAX_TEXT_BYTES, Outline, TOO_MUCH_TEXT, dates, plain};

const DAMAGED: &str = "it is damaged, or no PDF";
/// What programs write in place of a title.
const NO_TITLES: [&str; 4] = ["untitled", "unbenannt", "(anonymous)", "microsoft word - "];

pub fn outline(bytes: &[u8]) -> Result<Outline> {
    without_panic(|| read(bytes))
}

fn read(bytes: &[u8]) -> Result<Outline> {
    let pdf = Document::load_mem_with_options(bytes, LoadOptions::with_filter(limits::sift)).context(DAMAGED)?;
    // One that anybody may read has been decrypted in loading.
    ensure!(!pdf.is_encrypted(), "it is encrypted; save a copy without a password");
    let pdf = limits::checked(pdf)?;
    let (mut pages, mut bytes) = (Vec::new(), 0);
    for number in pdf.get_pages().into_keys() {
        let mut text = String::new();
        output_doc_page(&pdf, &mut PlainTextOutput::new(&mut text), number).context(DAMAGED)?;
        bytes += text.len();
        ensure!(bytes <= MAX_TEXT_BYTES, TOO_MUCH_TEXT);
        pages.push(text);
    }
    ensure!(!pages.is_empty(), DAMAGED);
    let text = layout::flowing(&pages);
    ensure!(text.contains(char::is_alphabetic), "it holds no text, as in a scan; run text recognition (OCR) on it");

    let info = pdf.trailer.get_deref(b"Info", &pdf).and_then(|info| info.as_dict()).ok();
    let stated = |key: &str| decode_text_string(info?.get_deref(key.as_bytes(), &pdf).ok()?).ok();
    let is_title = |title: &String| !NO_TITLES.iter().any(|start| title.to_lowercase().starts_with(start));
    let mut outline = Outline::default();
    outline.offer_title(&stated("Title").filter(is_title).unwrap_or_default());
    outline.date = ["ModDate", "CreationDate"].into_iter().find_map(|key| dates::parse(&stated(key)?));
    plain::push_lines(&mut outline, &text);
    Ok(outline)
}

/// The parser panics on much that it does not expect. That is one file's problem, and no crash to report on stderr.
fn without_panic(read: impl FnOnce() -> Result<Outline>) -> Result<Outline> {
    thread_local!(static IS_PARSING: Cell<bool> = const { Cell::new(false) });
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_PARSING.get() {
                report(panic);
            }
        }));
    });
    IS_PARSING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_PARSING.set(false);
    result.unwrap_or_else(|_| Err(anyhow!("the PDF parser fails on its fonts or pages; print it to a new PDF")))
}

#[cfg(test)]
mod tests;
