//! Sends a canary from every source into every output.

use crate::outputs::{self, Output, READERS};
use crate::sources::{self, CANARY, ENCODED};
use std::fs;
use std::path::{Path, PathBuf};

/// Looks for even the start of the canary: as text, as base64, and as a list of byte values.
fn leak_in(text: &str) -> Option<String> {
    let dense: String = text.replace("\\n", "").split_whitespace().collect();
    [&CANARY[..4], &CANARY[7..], &ENCODED[..6], "67,65,78"].into_iter().find_map(|form| {
        let at = dense.find(form)?;
        Some(dense.get(at.saturating_sub(400)..at + form.len()).unwrap_or(form).to_owned())
    })
}

#[test]
fn no_source_gets_a_secret_into_any_output() {
    for output in outputs::all() {
        let mut sources = sources::ALL.to_vec();
        if output != Output::OtherLayer {
            sources.push(sources::in_a_plain_span);
        }
        if matches!(output, Output::InstalledLogger | Output::OtherLayer) {
            sources.push(sources::in_a_panic);
        }
        let texts = Vec::from_iter(sources.into_iter().map(|source| output.of(source)));
        let leaks = Vec::from_iter(texts.iter().filter_map(|text| leak_in(text)));
        assert!(leaks.is_empty(), "these reached {output:?}:\n{}", leaks.join("\n"));

        // Labels and notes come only of typed events, which not every source has.
        let has_all = !matches!(output, Output::Labels | Output::Notes);
        let reached = texts.iter().filter(|text| text.contains("[redacted]")).count();
        assert!(
            reached >= if has_all { texts.len() } else { 3 },
            "{output:?} got {reached} sources"
        );
    }
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn every_output_is_in_the_table() {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src");
    let mut readers = files(library.clone());
    readers.retain(|path| {
        let code = fs::read_to_string(path).unwrap();
        ["Fields<'v> for", "fields.write(", ".record_fields("].iter().any(|it| code.contains(it))
    });
    readers.retain(|path| !path.starts_with(library.join("testing")));
    let mut listed = READERS.map(|(file, _)| library.join(file));
    readers.sort();
    listed.sort();
    assert_eq!(readers, listed, "give a new output a place in `Output` and in `READERS`");
}
