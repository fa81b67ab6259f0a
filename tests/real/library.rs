//! Notes and transcripts as people save them lead to the same verdicts as clean ones.

use std::fs;
use std::path::Path;

use kibitz_eval::servers::loopback::{Loopback, Response};
use tempfile::TempDir;

use crate::cli::{json_lines, kibitz, printed};
use crate::scene::LIBRARY;

const DOCUMENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/documents");

#[test]
fn a_verdict_does_not_depend_on_the_format_and_a_locked_file_is_named() {
    let wrapped = "---\r\ntitle: Die Mühle am Fluss\r\n---\r\nDie Mühle wurde 1820 von der\r\nFamilie Größler gebaut und gehört\r\n\
        seit dem großen Hochwasser der\r\nGemeinde Unterbrück.\r\n";
    let document = |name| fs::read(Path::new(DOCUMENTS).join(name)).unwrap();
    let notes = [
        ("MILL.TXT", encoding_rs::WINDOWS_1252.encode(wrapped).0.into_owned()),
        ("mill.pdf", document("mill.pdf")),
        ("mill.docx", document("mill.docx")),
    ];
    for (name, bytes) in notes {
        let folder = TempDir::new().unwrap();
        let village = folder.path().join("notes/village");
        fs::create_dir_all(&village).unwrap();
        fs::write(village.join(name), bytes).unwrap();
        fs::write(village.join("password.pdf"), document("password.pdf")).unwrap();
        let claims = "Die Mühle wurde 1820 gebaut.\nDie Mühle wurde 1920 von der Familie Größler gebaut.";
        let output = kibitz(&folder, &["check", "--json", "--library", "notes"], claims.as_bytes());
        let complaints = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(complaints.contains("password.pdf") && complaints.contains("encrypted"), "{complaints}");
        let lines = json_lines(&printed(output));
        assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["verdict"])), ["supported", "refuted"], "{name}");
        assert_eq!(lines[1]["source"]["title"], "Die Mühle am Fluss");
    }
}

#[test]
fn a_qdrant_address_that_speaks_no_grpc_is_named_with_the_fix() {
    let server = Loopback::start(0, |_| Response::html(200, "")).unwrap();
    let output = kibitz(&TempDir::new().unwrap(), &["check", "--library", LIBRARY, "--qdrant", &server.address], b"");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && complaint.contains(&server.address) && complaint.contains("gRPC port"),
        "{complaint}"
    );
}

#[test]
fn a_claim_that_captions_cut_in_two_is_corrected() {
    let transcripts = [
        (
            "zoom.vtt",
            "WEBVTT\r\n\r\n1\r\n00:00:01.000 --> 00:00:02.500\r\nGuest One: The Eiffel Tower was completed\r\n\r\n\
            2\r\n00:00:02.600 --> 00:00:03.400\r\nGuest One: in 1925.\r\n",
        ),
        (
            "teams.VTT",
            "WEBVTT\n\n7c1e/9-0\n00:00:01.000 --> 00:00:01.800\n<v Guest One>The Eiffel</v>\n\n\
            7c1e/9-1\n00:00:01.800 --> 00:00:03.400\n<v Guest One>Tower was completed\nin 1925.</v>\n",
        ),
        (
            "youtube.vtt",
            "WEBVTT\nKind: captions\nLanguage: en\n\n00:00:01.000 --> 00:00:02.490 align:start position:0%\n \n\
            the<00:00:01.200><c> Eiffel</c><00:00:01.600><c> Tower</c><00:00:02.000><c> was</c>\n\n\
            00:00:02.490 --> 00:00:02.500 align:start position:0%\nthe Eiffel Tower was\n \n\n\
            00:00:02.500 --> 00:00:03.400 align:start position:0%\nthe Eiffel Tower was\n\
            completed<00:00:02.900><c> in</c><00:00:03.000><c> 1925</c>\n",
        ),
    ];
    let folder = TempDir::new().unwrap();
    transcripts.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let names = transcripts.map(|(name, _)| name);
    let args = [&["replay", "--json", "--library", LIBRARY], &names[..]].concat();
    let events = json_lines(&printed(kibitz(&folder, &args, b"")));
    let corrections = events.iter().filter(|event| event["type"] == "spoke" && event["kind"] == "correction");
    assert_eq!(Vec::from_iter(corrections.map(|event| &event["file"])), names);
}
