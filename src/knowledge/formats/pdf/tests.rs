use pdf_extract::{Dictionary, Object, ObjectId, Stream, dictionary};

use super::*;

const PAGE: ObjectId = (1, 0);
const FORM: ObjectId = (2, 0);
const TEXT: &str = "BT /F 12 Tf 50 700 Td (The mill stands.) Tj ET";

fn packed(dictionary: Dictionary, content: &str) -> Stream {
    let mut stream = Stream::new(dictionary, content.into());
    stream.compress().unwrap();
    stream
}

/// One page that draws `content`, with a font `/F`, and a form `/X` that draws `form`.
fn pdf(content: &str, form: &str) -> Document {
    let mut pdf = Document::with_version("1.4");
    pdf.max_id = 2;
    pdf.objects.insert(FORM, packed(dictionary! { "Subtype" => "Form" }, form).into());
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let resources = dictionary! { "Font" => dictionary! { "F" => font }, "XObject" => dictionary! { "X" => FORM } };
    let size = [0, 0, 600, 800].map(Object::from).to_vec();
    let pages = pdf.add_object(dictionary! { "Type" => "Pages", "Kids" => vec![PAGE.into()], "MediaBox" => size });
    let content = pdf.add_object(packed(Dictionary::new(), content));
    let page = dictionary! { "Type" => "Page", "Parent" => pages, "Contents" => content, "Resources" => resources };
    pdf.objects.insert(PAGE, page.into());
    let root = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    pdf.trailer.set("Root", root);
    pdf
}

fn read(mut pdf: Document) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    outline(&bytes).map(Outline::into_texts)
}

fn cause(pdf: Document) -> String {
    read(pdf).unwrap_err().to_string()
}

#[test]
fn text_is_read_from_pages_forms_and_streams_of_objects() {
    assert_eq!(read(pdf(TEXT, "")).unwrap(), ["The mill stands."]);
    let mut bytes = Vec::new();
    pdf("/X Do", TEXT).save_modern(&mut bytes).unwrap();
    assert_eq!(outline(&bytes).unwrap().into_texts(), ["The mill stands."]);
}

#[test]
fn a_panic_of_the_parser_is_an_error() {
    assert!(cause(pdf(&TEXT.replace("/F", "/Missing"), "")).contains("parser fails"));
}

#[test]
fn endless_nesting_and_unpacking_are_refused() {
    assert!(cause(pdf("/X Do", "/X Do")).contains("drawings are nested"));
    let mut own_parent = pdf(TEXT, "");
    own_parent.get_dictionary_mut(PAGE).unwrap().set("Parent", PAGE);
    assert!(cause(own_parent).contains("pages are nested"));
    assert!(cause(pdf(TEXT, &" ".repeat(17 << 20))).contains("more than 16 MiB"));
    assert!(cause(pdf(&"/X Do ".repeat(200), &format!("%{}\n", "x".repeat(1 << 20)))).contains("more than 128 MiB"));
}
