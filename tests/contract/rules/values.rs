//! Changes to what the values of a key look like.

rule! {
    type_changed: breaking "type-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { a: u16, b: u16, c: Duration, d: u8 } } =>
        {
            #[derive(LogEvent)]
            struct Launched { a: f32, #[log(display, keep_empty)] b: u16, c: char, d: [u8; 1] }
        },
    near []:
        { #[derive(LogEvent)] struct Launched { a: u16, b: String, c: Vec<u8> } } =>
        { #[derive(LogEvent)] struct Launched { a: u32, b: &'static str, c: Box<[i64]> } }
}

rule! {
    type_changed_deep_down: breaking "type-changed",
    trips:
        {
            #[derive(LogValue)] struct Spec { ports: BTreeMap<String, Vec<u16>> }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        } =>
        {
            #[derive(LogValue)] struct Spec { ports: BTreeMap<String, Vec<String>> }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        },
    near []:
        {
            #[derive(LogValue)] struct Spec { ports: BTreeMap<String, Vec<u16>> }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        } =>
        {
            #[derive(LogValue)] struct Shape { ports: BTreeMap<char, Vec<u32>> }
            #[derive(LogEvent)] struct Launched { specs: Vec<Shape> }
        }
}

rule! {
    type_changed_to_nullable: breaking "type-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { ports: Vec<u16> } } =>
        { #[derive(LogEvent)] struct Launched { ports: Vec<Option<u16>> } },
    near ["type-restated"]:
        { #[derive(LogEvent)] struct Launched { ports: Vec<Option<u16>> } } =>
        { #[derive(LogEvent)] struct Launched { ports: Vec<u16> } }
}

#[test]
fn max_brings_a_key_unless_the_list_is_of_text() {
    let releases = releases!(max:
        old { #[derive(LogEvent)] struct Launched { pods: Vec<String>, ports: Vec<u16> } }
        new {
            #[derive(LogEvent)]
            struct Launched { #[log(max = 5)] pods: Vec<String>, #[log(max = 5)] ports: Vec<u16> }
        }
    );
    assert_eq!(crate::rules(&releases), ["max-changed", "max-changed", "key-appended"]);
    let fields = releases.1.events()[0].fields().iter().map(|it| (it.key(), it.has_others()));
    assert_eq!(Vec::from_iter(fields), [("pods", false), ("ports", true), ("ports_others", false)]);
}

#[test]
fn a_stored_list_that_ends_in_its_count_has_another_type_than_a_whole_one() {
    let (whole, _) = releases!(stored_max:
        old { #[derive(LogEvent)] struct Launched { ports: Vec<u16> } }
        new {}
    );
    let cut = whole.to_json().replace(r#""present""#, r#""max": 5, "present""#);
    let cut = logevent::Catalog::from_json(&cut).unwrap();
    assert_eq!(crate::rules(&(logevent::Catalog::default(), cut.clone()))[0], "type-conflict");
    assert_eq!(crate::rules(&(whole, cut)), ["type-changed"]);
}

#[test]
fn others_keeps_the_count_out_of_the_list() {
    let (old, new) = releases!(others:
        old {
            #[derive(LogEvent)] struct Last { ports: Vec<u16> }
            #[derive(LogEvent)] struct First { #[log(max = 5)] codes: Vec<String>, n: u8 }
        }
        new {
            #[derive(LogEvent)] struct Last { #[log(max = 5, others = "more")] ports: Vec<u16> }
            #[derive(LogEvent)]
            struct First { #[log(max = 5, others = "more")] codes: Vec<String>, n: u8 }
        }
    );
    let added = crate::rules(&(logevent::Catalog::default(), new.clone()));
    assert_eq!(added, ["event-added"; 2]);
    assert!(new.events()[0].fields()[0].has_others());
    let report: String = new.changes_since(&old).iter().map(|it| format!("{it}\n\n")).collect();
    insta::assert_snapshot!(report);
}

rule! {
    type_changed_to_unknown: breaking "type-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { cores: Option<u8> } } =>
        { #[derive(LogEvent)] struct Launched { #[log(serde)] cores: Option<u8> } },
    near []:
        { #[derive(LogEvent)] struct Launched { #[log(serde)] cores: u8 } } =>
        { #[derive(LogEvent)] struct Launched { #[log(serde)] cores: u16 } }
}

rule! {
    type_changed_in_a_recursion: breaking "type-changed",
    trips:
        {
            #[derive(LogValue)] struct Tree(Vec<Tree>);
            #[derive(LogEvent)] struct Launched { tree: Tree }
        } =>
        { #[derive(LogEvent)] struct Launched { tree: Vec<Vec<u8>> } },
    near []:
        {
            #[derive(LogValue)] struct Spec { n: u8, more: Vec<Spec> }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        } =>
        {
            #[derive(LogValue)] struct Spec { n: u8, more: Vec<Spec> }
            #[derive(LogEvent)] struct Launched { specs: Vec<&'static Spec> }
        }
}

rule! {
    enum_value_removed: breaking "enum-value-removed",
    trips:
        {
            #[derive(LogValue)] enum Phase { Pending, Ready }
            #[derive(LogEvent)] struct Launched { phase: Phase }
        } =>
        {
            #[derive(LogValue)] enum Phase { Ready }
            #[derive(LogEvent)] struct Launched { phase: Phase }
        },
    near []:
        {
            #[derive(LogValue)] enum Phase { Pending, Ready }
            #[derive(LogEvent)] struct Launched { phase: Phase }
        } =>
        {
            #[derive(LogValue)] enum Phase { Ready, #[log(rename = "Pending")] Waiting }
            #[derive(LogEvent)] struct Launched { phase: Phase }
        }
}

rule! {
    enum_value_added: compatible "enum-value-added",
    trips:
        {
            #[derive(LogValue)] enum Phase { Ready }
            #[derive(LogEvent)] struct Launched { phases: Vec<Phase> }
        } =>
        {
            #[derive(LogValue)] enum Phase { Pending, Ready }
            #[derive(LogEvent)] struct Launched { phases: Vec<Phase> }
        },
    near []:
        {
            #[derive(LogValue)] enum Phase { Pending, Ready }
            #[derive(LogEvent)] struct Launched { phases: Vec<Phase> }
        } =>
        {
            #[derive(LogValue)] enum Phase { Ready, Pending }
            #[derive(LogEvent)] struct Launched { phases: Vec<Phase> }
        }
}

rule! {
    type_restated: compatible "type-restated",
    trips:
        { #[derive(LogEvent)] struct Launched { phase: Option<String> } } =>
        {
            #[derive(LogValue)] enum Phase { Ready }
            #[derive(LogEvent)] struct Launched { phase: Option<Phase> }
        },
    near []:
        { #[derive(LogEvent)] struct Launched { phase: String } } =>
        { #[derive(LogEvent)] struct Launched { #[log(display)] phase: u8 } }
}

rule! {
    max_changed: compatible "max-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { #[log(max = 5)] ports: Vec<u16> } } =>
        { #[derive(LogEvent)] struct Launched { #[log(max = 9)] ports: Vec<u16> } },
    near []:
        { #[derive(LogEvent)] struct Launched { #[log(max = 5)] ports: Vec<u16> } } =>
        { #[derive(LogEvent)] struct Launched { #[log(max = 5)] ports: Box<[u16]> } }
}

rule! {
    redaction_changed: compatible "redaction-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { #[log(keep_empty)] token: String } } =>
        { #[derive(LogEvent)] struct Launched { #[log(redact)] token: String } },
    near []:
        { #[derive(LogEvent)] struct Launched { #[log(redact)] token: String } } =>
        { #[derive(LogEvent)] struct Launched { #[log(redact)] token: Option<u64> } }
}

rule! {
    map_key_removed: breaking "enum-value-removed",
    trips:
        {
            #[derive(LogValue)] enum Phase { Pending, Ready }
            #[derive(LogEvent)] struct Counted { pods: BTreeMap<Phase, u8> }
        } =>
        {
            #[derive(LogValue)] enum Phase { Ready }
            #[derive(LogEvent)] struct Counted { pods: BTreeMap<Phase, u8> }
        },
    near []:
        { #[derive(LogEvent)] struct Counted { pods: BTreeMap<u8, u8> } } =>
        { #[derive(LogEvent)] struct Counted { pods: BTreeMap<String, u8> } }
}

rule! {
    newtype_no_longer_redacted: breaking "redaction-removed",
    trips:
        {
            #[derive(LogValue)] struct Token(#[log(redact)] String);
            #[derive(LogEvent)] struct Login { token: Option<Token>, older: Vec<Token> }
        } =>
        {
            #[derive(LogValue)] struct Token(String);
            #[derive(LogEvent)] struct Login { token: Option<Token>, older: Vec<Token> }
        },
    near []:
        { #[derive(LogEvent)] struct Login { #[log(redact)] token: String } } =>
        {
            #[derive(LogValue)] struct Token(#[log(redact)] String);
            #[derive(LogEvent)] struct Login { token: Token }
        }
}

#[test]
fn no_other_change_hides_that_a_value_is_no_longer_redacted() {
    let releases = releases!(unredacted:
        old {
            #[derive(LogValue)] struct Login { #[log(redact)] token: String }
            #[derive(LogEvent)] struct SignedIn { #[log(redact)] pin: u32, login: Login }
        }
        new { #[derive(LogEvent)] struct SignedIn { pin: u32, #[log(debug, keep_empty)] login: u8 } }
    );
    let rules = ["redaction-removed", "type-changed", "type-changed", "redaction-removed"];
    assert_eq!(crate::rules(&releases), rules);
}
