//! Refuses a PDF that would take all memory, time or stack. The parser has no such limits, and none of that unwinds.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::DeflateDecoder;
use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, ObjectId, Stream, dictionary};

const MAX_PAGES: usize = 5000;
/// Of all streams but images, and again of all that the pages draw.
const MAX_UNPACKED_MIB: usize = 128;
const MAX_STREAM_MIB: usize = 16;
/// LZW is rare, and its decoder cannot be stopped at a limit.
const MAX_LZW_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 32;
/// What drawing a form costs even if it is empty, in bytes.
const FORM_COST: usize = 256;
const ZLIB_HEADER: usize = 2;
/// Stands for a stream that was refused in loading.
const TOO_LARGE: &[u8] = b"KibitzTooLarge";

/// For the loader, which unpacks streams of objects at once. It uses only the changes, and whether there is a result.
pub fn sift(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    match object {
        Object::Stream(stream) if stream.dict.has_type(b"ObjStm") && unpacked(stream).is_none() => {
            *object = Object::Name(TOO_LARGE.to_vec());
        }
        // Streams are never inside other streams, for which alone the loader takes the result.
        Object::Stream(_) => {}
        _ => return Some((id, object.clone())),
    }
    Some((id, Object::Null))
}

/// The same document without its images, which the parser would read as if they were drawing commands.
pub fn checked(mut pdf: Document) -> Result<Document> {
    let mut budget = Budget::default();
    for object in pdf.objects.values_mut() {
        match object {
            Object::Stream(stream) if is_attached(stream) => *stream = Stream::new(Dictionary::new(), Vec::new()),
            Object::Stream(stream) => budget.spend(unpacked(stream).map(|bytes| bytes.len()))?,
            Object::Name(name) if name == TOO_LARGE => budget.spend(None)?,
            _ => {}
        }
    }
    let (pages, mut budget) = (pdf.get_pages(), Budget::default());
    ensure!(pages.len() <= MAX_PAGES, "it has more than {MAX_PAGES} pages; split it up");
    for page in pages.into_values() {
        let lineage = std::iter::successors(pdf.get_dictionary(page).ok(), |node| dictionary_at(&pdf, node, b"Parent"));
        let lineage: Vec<_> = lineage.take(MAX_DEPTH).collect();
        ensure!(lineage.len() < MAX_DEPTH, "its pages are nested more than {MAX_DEPTH} deep");
        let resources = lineage.iter().find_map(|node| dictionary_at(&pdf, node, b"Resources"));
        let mut content = Vec::new();
        for stream in pdf.get_page_contents(page).into_iter().flat_map(|id| pdf.get_object(id)?.as_stream()) {
            content.extend(budget.unpack(stream)?);
            content.push(b'\n');
        }
        follow_forms(&pdf, &content, resources, 0, &mut budget)?;
    }
    Ok(pdf)
}

fn is_attached(stream: &Stream) -> bool {
    stream.dict.has_type(b"EmbeddedFile")
        || stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == b"Image")
}

/// Goes through the forms that `content` draws, and those that they draw, as the parser will.
fn follow_forms(
    pdf: &Document,
    content: &[u8],
    resources: Option<&Dictionary>,
    depth: usize,
    budget: &mut Budget,
) -> Result<()> {
    ensure!(depth < MAX_DEPTH, "its drawings are nested more than {MAX_DEPTH} deep");
    let Some(forms) = resources.and_then(|resources| dictionary_at(pdf, resources, b"XObject")) else { return Ok(()) };
    let operations = Content::decode(content).map(|content| content.operations).unwrap_or_default();
    let drawn = operations.iter().filter(|operation| operation.operator == "Do");
    for form in drawn.filter_map(|it| forms.get_deref(it.operands.first()?.as_name().ok()?, pdf).ok()?.as_stream().ok())
    {
        let resources = dictionary_at(pdf, &form.dict, b"Resources").or(resources);
        follow_forms(pdf, &budget.unpack(form)?, resources, depth + 1, budget)?;
    }
    Ok(())
}

fn dictionary_at<'a>(pdf: &'a Document, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    parent.get_deref(key, pdf).and_then(Object::as_dict).ok()
}

#[derive(Default)]
struct Budget(usize);

impl Budget {
    /// `None` is a stream that is too large by itself.
    fn spend(&mut self, bytes: Option<usize>) -> Result<()> {
        let Some(bytes) = bytes else { bail!("a part of it unpacks to more than {MAX_STREAM_MIB} MiB") };
        self.0 += bytes;
        ensure!(self.0 <= MAX_UNPACKED_MIB << 20, "it unpacks to more than {MAX_UNPACKED_MIB} MiB; split it up");
        Ok(())
    }

    /// The size of `stream` has been checked.
    fn unpack(&mut self, stream: &Stream) -> Result<Vec<u8>> {
        let bytes = stream.decompressed_content().context(super::DAMAGED)?;
        self.spend(Some(bytes.len() + FORM_COST)).map(|()| bytes)
    }
}

/// `None` if it is too large. What cannot be decoded counts as far as it could be.
fn unpacked(stream: &Stream) -> Option<Vec<u8>> {
    let limit = MAX_STREAM_MIB << 20;
    stream.filters().unwrap_or_default().into_iter().try_fold(stream.content.clone(), |packed, filter| {
        let mut bytes = Vec::new();
        match filter {
            b"FlateDecode" => {
                let deflated = packed.get(ZLIB_HEADER..).unwrap_or_default();
                DeflateDecoder::new(deflated).take(limit as u64 + 1).read_to_end(&mut bytes).ok();
            }
            b"LZWDecode" if packed.len() > MAX_LZW_BYTES => return None,
            _ => {
                let stage = Stream::new(dictionary! { "Filter" => Object::Name(filter.to_vec()) }, packed);
                bytes = stage.decompressed_content().unwrap_or_default();
            }
        }
        (bytes.len() <= limit).then_some(bytes)
    })
}
