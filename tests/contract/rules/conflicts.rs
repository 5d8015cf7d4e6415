//! One key with two types in one program.

use crate::rules;
use logevent::Catalog;

fn conflicts(old: &Catalog, new: &Catalog) -> Vec<String> {
    let changes = new.changes_since(old);
    let conflicts = changes.iter().filter(|change| change.rule() == "type-conflict");
    conflicts.map(|change| change.summary().to_owned()).collect()
}

#[test]
fn type_conflict() {
    let (old, new) = releases!(pods:
        old { #[derive(LogEvent)] struct Launched { pods: u32 } }
        new {
            #[derive(LogEvent)] struct Launched { pods: u32 }
            #[derive(LogEvent)] struct Evicted { pods: String }
        }
    );
    let changes = new.changes_since(&old);
    assert!(changes[0].is_breaking());
    assert_eq!((changes[0].path(), changes[0].key()), ("app::Evicted", Some("pods")));
    insta::assert_snapshot!(changes[0]);
}

#[test]
fn types_that_an_index_takes_for_one_another_do_not_conflict() {
    let releases = releases!(alike:
        old {}
        new {
            #[derive(LogValue)] enum Phase { Ready }
            #[derive(LogValue)] struct Here { n: u8, a: bool }
            #[derive(LogValue)] struct There { b: char, n: u64 }
            #[derive(LogEvent)] struct A { n: u8, phase: Phase, at: Here, free: u8, a: u8 }
            #[derive(LogEvent)] struct B<T> { n: Option<f64>, phase: String, at: There, free: T }
            #[derive(LogEvent)] struct C { n: Keyed<'static, bool>, #[log(serde)] phase: u8 }
        }
    );
    assert_eq!(rules(&releases), ["event-added"; 3]);
}

#[test]
fn contexts_and_nested_keys_conflict_too() {
    let (old, new) = releases!(deep:
        old {}
        new {
            #[derive(LogValue)] struct Here { n: u8 }
            #[derive(LogValue)] struct There { n: bool }
            #[derive(LogEvent)] struct A { at: Vec<Here>, pod: String, ttl: Duration }
            #[derive(LogContext)] struct B { at: Vec<There>, pod: KRef<'static>, ttl: String }
        }
    );
    assert_eq!(
        conflicts(&old, &new),
        [
            "`at[].n` is integer in app::A and bool in app::B",
            "`pod` is string in app::A and reference in app::B",
            "`ttl` is duration in app::A and string in app::B",
        ]
    );
}

#[test]
fn an_accepted_conflict_covers_its_two_types_and_no_third() {
    let (old, new) = releases!(accepted:
        old {
            #[derive(LogEvent)] struct A { pods: u32 }
            #[derive(LogEvent)] struct B { pods: String }
        }
        new {
            #[derive(LogEvent)] #[log(message = "a")] struct Z { pods: u32 }
            #[derive(LogEvent)] struct B { pods: String }
            #[derive(LogEvent)] struct C { pods: u8 }
            #[derive(LogEvent)] struct D { pods: bool }
        }
    );
    assert_eq!(conflicts(&old, &new.clone().filter(|it| it.path() != "app::D")), [""; 0]);
    assert_eq!(
        conflicts(&old, &new),
        [
            "`pods` is integer in app::C and bool in app::D",
            "`pods` is string in app::B and bool in app::D",
        ]
    );
}
