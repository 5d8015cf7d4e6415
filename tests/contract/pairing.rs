//! Which old entry a new one is compared with.

use crate::rules;

#[test]
fn a_renamed_event_is_still_judged() {
    let (old, new) = releases!(renamed:
        old { #[derive(LogEvent)] #[log(message = "up")] struct A { n: u8 } }
        new { #[derive(LogEvent)] #[log(message = "up")] struct B { first: u8, n: u8 } }
    );
    let changes = new.changes_since(&old);
    let [inserted, renamed] = &changes[..] else { panic!("{changes:#?}") };
    assert_eq!(
        (inserted.rule(), inserted.path(), inserted.key()),
        ("key-inserted", "app::B", Some("first"))
    );
    assert_eq!((inserted.before(), inserted.after()), (Some("n"), Some("first, n")));
    assert_eq!(inserted.fix(), Some("move `first` after `n`"));
    assert_eq!(renamed.rule(), "rust-name-changed");
}

#[test]
fn renaming_a_type_that_has_no_message_changes_the_line() {
    let releases = releases!(implicit:
        old { #[derive(LogEvent)] struct Launched; }
        new { #[derive(LogEvent)] struct Started; }
    );
    assert_eq!(rules(&releases), ["event-removed", "event-added"]);
}

#[test]
fn a_new_type_with_the_old_line_does_not_hide_a_change() {
    let events = releases!(copied_event:
        old { #[derive(LogEvent)] #[log(message = "up")] struct A { n: u8 } }
        new {
            #[derive(LogEvent)] #[log(message = "down")] struct A { n: u8 }
            #[derive(LogEvent)] #[log(message = "up")] struct B { n: u8 }
        }
    );
    assert_eq!(rules(&events), ["message-changed", "event-added"]);

    let contexts = releases!(copied_context:
        old { #[derive(LogContext)] struct A { a: u8, b: u8 } }
        new {
            #[derive(LogContext)] struct A { a: u8 }
            #[derive(LogContext)] struct B { a: u8, b: u8 }
        }
    );
    assert_eq!(rules(&contexts), ["key-removed", "context-added"]);
}

#[test]
fn another_event_with_the_message_does_not_hide_a_change() {
    let releases = releases!(hidden:
        old {
            #[derive(LogEvent)] #[log(message = "up")] struct A { n: u8 }
            #[derive(LogEvent)] #[log(message = "up")] struct B { n: u8 }
            #[derive(LogEvent)] #[log(message = "up")] struct C { n: u8 }
        }
        new {
            #[derive(LogEvent)] #[log(message = "Up")] struct A { n: u8 }
            #[derive(LogEvent)] #[log(message = "up")] struct B { n: u8 }
        }
    );
    assert_eq!(rules(&releases), ["message-changed", "event-removed"]);
}

#[test]
fn events_that_share_a_message_are_told_apart_by_their_fields() {
    let releases = releases!(shared_message:
        old {
            #[derive(LogEvent)] #[log(message = "up")] struct A { n: u8 }
            #[derive(LogEvent)] #[log(message = "up")] struct B { n: u8, m: u8 }
        }
        new {
            #[derive(LogEvent)] #[log(message = "up")] struct X { n: u8, m: u8 }
            #[derive(LogEvent)] #[log(message = "up")] struct Y { n: u8 }
        }
    );
    assert_eq!(rules(&releases), ["rust-name-changed"; 2]);
}

#[test]
fn events_that_share_a_path_are_told_apart_by_their_fields() {
    let releases = releases!(shared_path:
        old {
            fn f() { #[derive(LogEvent)] struct Up { b: u8 } }
            fn g() { #[derive(LogEvent)] struct Up { c: u8 } }
        }
        new {
            fn e() { #[derive(LogEvent)] struct Up { a: u8 } }
            fn f() { #[derive(LogEvent)] struct Up { b: u8 } }
            fn g() { #[derive(LogEvent)] struct Up { c: u8, d: u8 } }
        }
    );
    assert_eq!(rules(&releases), ["key-appended", "event-added"]);
}

#[test]
fn a_renamed_context_is_found_by_its_keys() {
    let releases = releases!(contexts:
        old {
            #[derive(LogContext)] struct A { a: u8, b: u8 }
            #[derive(LogContext)] struct B { c: u8 }
        }
        new {
            #[derive(LogContext)] struct X { c: u8, d: u8 }
            #[derive(LogContext)] struct Y { b: u8, a: u8 }
        }
    );
    assert_eq!(
        rules(&releases),
        ["key-moved", "key-inserted", "rust-name-changed", "rust-name-changed"]
    );
}

#[test]
fn an_event_is_no_context() {
    let releases = releases!(kinds:
        old { #[derive(LogEvent)] struct A { n: u8 } }
        new { #[derive(LogContext)] struct A { n: u8 } }
    );
    assert_eq!(rules(&releases), ["event-removed", "context-inserted"]);
}
