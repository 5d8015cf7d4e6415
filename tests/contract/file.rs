//! Reading and writing the contract's text.

use crate::sample;
use logevent::Catalog;
use serde_json::Value;

/// What the first release wrote. Users have files like it, so it must never be edited.
const VERSION_1: &str = include_str!("fixtures/version-1.json");

/// The same goes for this one, which has all that version 2 adds.
const VERSION_2: &str = include_str!("fixtures/version-2.json");

/// And for this one.
const VERSION_3: &str = include_str!("fixtures/version-3.json");

mod version_2 {
    use crate::prelude::*;
    use logevent::{Catalog, Format, Logger};

    #[derive(LogContext)]
    struct Build {
        commit: &'static str,
    }

    #[derive(LogEvent)]
    struct Listening {
        #[log(max = 2, others = "otherPorts")]
        ports: Vec<u16>,
    }

    pub fn catalog() -> Catalog {
        let builder = Logger::builder(Format::zap().level_key("severity")).name("app");
        let own = Catalog::current().filter(|it| it.path().starts_with(module_path!()));
        own.logged_by(&builder.with(&Build { commit: "434f54c" }))
    }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Catalog, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let path = file.path().display().to_string();
    Catalog::read(&file).map_err(|error| error.to_string().replace(&path, "FILE"))
}

#[test]
fn version_1_reads_whole_and_is_written_the_same() {
    let stored = Catalog::from_json(VERSION_1).unwrap();
    assert_eq!(stored.to_json(), VERSION_1.replace("\r\n", "\n"));

    // The same program writes its lines as it did, but for the counts of `max`.
    let changes = sample::catalog().changes_since(&stored);
    let mut keys = Vec::from_iter(changes.iter().map(|change| change.key().unwrap()));
    keys.sort_unstable();
    assert_eq!(keys, ["ports", "ports-others", "spec.fallbacks", "spec.fallbacks_others"]);
}

#[test]
fn version_3_reads_and_writes_the_same() {
    let (_, catalog) = releases!(version_3:
        old {}
        new {
            #[derive(LogValue)] enum Phase { Ready, Waiting(Duration) }
            #[derive(LogEvent)]
            struct Drained { #[log(label)] pool: u8, #[log(gauge = "left")] left: u8, phase: Phase }
        }
    );
    assert_eq!(Catalog::from_json(VERSION_3).unwrap(), catalog);
    assert_eq!(catalog.to_json(), VERSION_3.replace("\r\n", "\n"));
}

#[test]
fn version_2_reads_and_writes_the_same() {
    assert_eq!(Catalog::from_json(VERSION_2).unwrap(), version_2::catalog());
    assert_eq!(version_2::catalog().to_json(), VERSION_2.replace("\r\n", "\n"));
}

#[test]
fn others_needs_version_2_at_any_depth() {
    let (plain, nested) = releases!(others:
        old { #[derive(LogEvent)] struct A { #[log(max = 2)] zones: Vec<String> } }
        new {
            #[derive(LogValue)] struct Spec { #[log(max = 2, others = "more")] ports: Vec<u16> }
            #[derive(LogEvent)] struct A { specs: Vec<Option<Spec>> }
        }
    );
    assert!(plain.to_json().contains(r#""format_version": 1"#));
    assert!(nested.to_json().contains(r#""format_version": 2"#));
}

#[test]
fn every_catalog_reads_back() {
    for catalog in [Catalog::current(), Catalog::default()] {
        assert_eq!(Catalog::from_json(&catalog.to_json()).unwrap(), catalog);
    }
}

#[test]
fn the_way_it_was_saved_does_not_matter() {
    let mut reordered: Value = serde_json::from_str(VERSION_1).unwrap();
    reordered.sort_all_objects();
    reordered["events"].as_array_mut().unwrap().reverse();
    let marked = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));

    for bytes in [
        reordered.to_string().into_bytes(),
        format!("{reordered:#}").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        assert_eq!(read(bytes), Ok(Catalog::from_json(VERSION_1).unwrap()));
    }
}

#[test]
fn errors_name_the_cause() {
    let edited = |from: &str, to: &str| {
        assert!(VERSION_1.contains(from), "{from}");
        VERSION_1.replacen(from, to, 1).into_bytes()
    };
    let edited_2 = |from: &str, to: &str| {
        assert!(VERSION_2.contains(from), "{from}");
        VERSION_2.replacen(from, to, 1).into_bytes()
    };
    let version = r#""format_version": 1"#;
    let cases = [
        ("empty", b" \n".to_vec()),
        ("cut short", VERSION_1.lines().take(6).collect::<Vec<_>>().join("\n").into_bytes()),
        ("Latin-1", b"{\"caf\xe9\": 1}".to_vec()),
        ("odd UTF-16", b"\xff\xfe{".to_vec()),
        ("merge", edited("  \"events\"", "<<<<<<< HEAD\n=======\n>>>>>>> main\n  \"events\"")),
        ("newer", edited(version, r#""novel": [], "format_version": 4"#)),
        ("version as text", edited(version, r#""format_version": "1""#)),
        ("another file", br#"{"name": "package"}"#.to_vec()),
        ("a list", b"[1, [], []]".to_vec()),
        ("no contexts", br#"{"format_version": 1, "events": []}"#.to_vec()),
        ("misspelt key", edited(r#""max""#, r#""most""#)),
        ("map keyed by a number", edited(r#""key": "string""#, r#""key": "integer""#)),
        ("unknown type", edited(r#""integer""#, r#""u16""#)),
        ("repeated JSON key", edited(r#""level": "info""#, r#""level": "info", "level": "warn""#)),
        ("repeated field", edited(r#""key": "pool""#, r#""key": "zone""#)),
        ("no level", edited(r#""level": "info","#, "")),
        ("context with a message", edited(r#"Reconcile","#, r#"Reconcile", "message": "","#)),
        ("wrong v", edited(r#""v": 2"#, r#""v": 9"#)),
        ("recursion to nowhere", edited(r#""recursive": 2"#, r#""recursive": 3"#)),
        ("version too old", edited_2(r#""format_version": 2"#, version)),
        ("unknown format", edited_2(r#""zap""#, r#""yaml""#)),
        ("JSON settings for text", edited_2(r#""zap""#, r#""klog""#)),
        ("unknown layout", edited_2(r#""rfc3339""#, r#""kitchen""#)),
        ("endless nesting", b"[".repeat(100_000)),
    ];
    let errors = cases.map(|(name, bytes)| format!("{name}\n  {}", read(bytes).expect_err(name)));
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn no_part_of_a_file_passes_for_a_whole_one() {
    let text = VERSION_1.trim_end();
    for end in (0..text.len()).step_by(7) {
        assert!(Catalog::from_json(&text[..end]).is_err(), "{end}");
    }
}
