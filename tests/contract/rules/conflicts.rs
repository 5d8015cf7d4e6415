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

#[test]
fn a_dotted_key_is_a_key_inside_an_object() {
    let (old, new) = releases!(dotted:
        old {}
        new {
            #[derive(LogValue)] struct Port { number: u16, #[log(rename = "tls.on")] on: bool }
            #[derive(LogEvent)]
            struct A {
                pod: String, zones: Vec<String>, node: KRef<'static>, ports: Vec<Port>,
                limits: BTreeMap<String, u8>,
            }
            #[derive(LogEvent)]
            struct B {
                #[log(rename = "pod.meta.uid")] a: String,
                #[log(rename = "zones.first")] b: String,
                #[log(rename = "node.name")] c: u8,
                #[log(rename = "ports.tls")] d: bool,
                #[log(rename = "limits.cpu")] e: String,
            }
        }
    );
    assert_eq!(
        conflicts(&old, &new),
        [
            "`limits.cpu` is integer in app::A and string in app::B",
            "`node.name` is string in app::A and integer in app::B",
            "`pod` is string in app::A and the object around `pod.meta.uid` in app::B",
            "`ports.tls` is the object around `ports[].tls.on` in app::A and bool in app::B",
            "`zones` is list of string in app::A and the object around `zones.first` in app::B",
        ]
    );
}

#[test]
fn a_dotted_key_may_join_an_object() {
    let releases = releases!(joined:
        old {}
        new {
            #[derive(LogValue)] struct Port { number: u16 }
            #[derive(LogEvent)]
            struct A { pod: KRef<'static>, ports: Vec<Port>, limits: BTreeMap<String, u8> }
            #[derive(LogEvent)]
            struct B {
                #[log(rename = "pod.uid")] a: String,
                #[log(rename = "pod.name")] b: String,
                #[log(rename = "ports.number")] c: u8,
                #[log(rename = "limits.cpu")] d: f64,
            }
        }
    );
    assert_eq!(rules(&releases), ["event-added"; 2]);
}

#[test]
fn the_header_and_the_built_in_lines_count() {
    let (old, new) = releases!(built_in:
        old {}
        new {
            #[derive(LogEvent)]
            struct A {
                location: KRef<'static>, thread: u8, event: KRef<'static>, dropped: u8,
                #[log(rename = "error.kind")] kind: String,
                #[log(rename = "time")] moved_aside: u8,
            }
        }
    );
    assert_eq!(
        conflicts(&old, &new),
        [
            "`error` is the object around `error.kind` in app::A and string in logevent::logger::panic::Panicked",
            "`event` is reference in app::A and string in logevent::controller::throttle::Suppressed::Debug",
            "`location` is reference in app::A and string in logevent::logger::panic::Panicked",
            "`thread` is integer in app::A and string in logevent::logger::panic::Panicked",
        ]
    );
    assert!(new.changes_since(&old).iter().all(|change| change.path() == "app::A"));

    let (old, new) = releases!(header:
        old {}
        new { #[derive(LogEvent)] struct A { #[log(rename = "time.zone")] zone: String } }
    );
    assert_eq!(
        conflicts(&old, &new),
        ["`time` is the object around `time.zone` in app::A and time in the header"]
    );
}

#[test]
fn the_built_in_lines_agree_with_each_other() {
    assert_eq!(conflicts(&Catalog::default(), &crate::catalog_of("logevent")), [""; 0]);
}

#[test]
fn max_brings_no_conflict() {
    let releases = releases!(max:
        old {}
        new {
            #[derive(LogValue)] struct Spec { #[log(max = 1)] fallbacks: Vec<Spec> }
            #[derive(LogEvent)]
            struct A {
                #[log(max = 2)] ports: Vec<u16>,
                #[log(max = 2)] pods: Vec<KRef<'static>>,
                #[log(max = 2)] zones: Vec<Option<String>>,
                spec: Spec,
            }
        }
    );
    assert_eq!(crate::rules(&releases), ["event-added"]);
}
