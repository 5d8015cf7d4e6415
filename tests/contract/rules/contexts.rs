//! A context's keys come before those of the event, which can hide them.

use crate::rules;

rule! {
    key_appended_to_a_context: breaking "key-inserted",
    trips:
        { #[derive(LogContext)] struct Reconcile { object: Keyed<'static, u8> } } =>
        {
            #[derive(LogContext)]
            struct Reconcile { object: Keyed<'static, u8>, attempt: Option<u8> }
        },
    near []:
        { #[derive(LogContext)] struct Reconcile { n: u8 } } =>
        { #[derive(LogContext)] struct Reconcile { n: u8, #[log(skip)] attempt: u8 } }
}

rule! {
    key_appended_inside_a_context: breaking "key-inserted",
    trips:
        {
            #[derive(LogValue)] struct Spec { a: u8 }
            #[derive(LogContext)] struct Reconcile { spec: Spec }
        } =>
        {
            #[derive(LogValue)] struct Spec { a: u8, b: u8 }
            #[derive(LogContext)] struct Reconcile { spec: Spec }
        },
    near ["key-appended"]:
        {
            #[derive(LogValue)] struct Spec { a: u8 }
            #[derive(LogEvent)] struct Launched { spec: Spec }
        } =>
        {
            #[derive(LogValue)] struct Spec { a: u8, b: u8 }
            #[derive(LogEvent)] struct Launched { spec: Spec }
        }
}

rule! {
    context_key_hidden: breaking "context-key-hidden",
    trips:
        {
            #[derive(LogContext)] struct Reconcile { name: String }
            #[derive(LogEvent)] struct Launched { zone: String }
        } =>
        {
            #[derive(LogContext)] struct Reconcile { name: String }
            #[derive(LogEvent)] struct Launched { zone: String, name: Option<String> }
        },
    // Neither a nested key nor a part of the logger's name is the same key.
    near ["key-appended", "key-appended"]:
        {
            #[derive(LogContext)] struct Reconcile { name: String, #[log(logger)] part: String }
            #[derive(LogEvent)] struct Launched { zone: String }
        } =>
        {
            #[derive(LogContext)] struct Reconcile { name: String, #[log(logger)] part: String }
            #[derive(LogEvent)] struct Launched { zone: String, pod: KRef<'static>, part: String }
        }
}

#[test]
fn a_new_event_that_hides_a_key_is_pointed_out() {
    let (old, new) = releases!(new_event:
        old { #[derive(LogContext)] struct Reconcile { name: String } }
        new {
            #[derive(LogContext)] struct Reconcile { name: String }
            #[derive(LogEvent)] struct Launched { zone: String, name: String }
        }
    );
    let changes = new.changes_since(&old);
    let [added, reused] = &changes[..] else { panic!("{changes:#?}") };
    assert!(reused.rule() == "context-key-reused" && reused.key() == Some("name"));
    assert_eq!(reused.summary(), "`name` will hide the key of the context app::Reconcile");
    assert!(!added.is_breaking() && !reused.is_breaking());
}

#[test]
fn a_key_that_no_line_inherited_before_hides_nothing() {
    let releases = releases!(new_context:
        old { #[derive(LogEvent)] struct Launched { zone: String } }
        new {
            #[derive(LogContext)] struct Reconcile { name: String, zone: String }
            #[derive(LogEvent)] struct Launched { zone: String, name: String }
        }
    );
    assert_eq!(rules(&releases), ["context-inserted", "key-appended", "context-key-reused"]);
}

rule! {
    context_inserted: breaking "context-inserted",
    trips:
        { #[derive(LogEvent)] struct Launched {} } =>
        { #[derive(LogEvent)] struct Launched {} #[derive(LogContext)] struct Tenant { id: u8 } },
    near ["context-added"]:
        { #[derive(LogEvent)] struct Launched {} } =>
        { #[derive(LogEvent)] struct Launched {} #[derive(LogContext)] struct Tenant {} }
}
