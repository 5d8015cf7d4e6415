//! `#[derive(LogContext)]`.

use crate::{fields_at, lines, stock_text};
use logevent::{KRef, LogContext, LogEvent};

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed {
    attempt: u8,
}

fn fail() {
    Failed { attempt: 1 }.emit();
}

#[derive(LogContext)]
#[log(rename_all = "camelCase", target = "runtime::Reconcile")]
struct Reconcile<'a> {
    controller_kind: &'a str,
    namespace: &'a str,
    #[log(rename = "Pod")]
    pod: KRef<'a>,
    #[log(debug, level = "debug")]
    trigger: Option<(u8, u8)>,
}

fn reconcile(name: &str) -> tracing::Span {
    let (pod, trigger) = (KRef::new(name), Some((1, 2)));
    Reconcile { controller_kind: "Pod", namespace: "", pod, trigger }.span()
}

#[test]
fn a_span_keeps_its_own_copy_of_the_fields_for_every_line_inside_it() {
    let written = lines("warn", || {
        let span = reconcile(&String::from("web"));
        span.in_scope(fail);
        fail();
    });
    assert_eq!(
        written,
        [
            r#"{"level":"ERROR","message":"failed","controllerKind":"Pod","Pod":{"name":"web"},"attempt":1}"#,
            r#"{"level":"ERROR","message":"failed","attempt":1}"#,
        ]
    );
}

#[test]
fn a_context_field_with_a_level_follows_the_filter_of_each_event() {
    let at = |filter| fields_at(filter, || reconcile("web").in_scope(fail));
    assert!(at("info,derive::contexts::Failed=debug").contains(r#""trigger":"(1, 2)""#));
    assert!(!at("debug,derive::contexts::Failed=info").contains("trigger"));
}

#[test]
fn the_span_is_at_error_level_so_stock_filters_keep_it() {
    let text = stock_text("error", || {
        let span = reconcile("web");
        let metadata = span.metadata().unwrap();
        assert_eq!(*metadata.level(), tracing::Level::ERROR);
        assert_eq!(metadata.target(), "runtime::Reconcile");
        span.in_scope(fail);
    });
    assert!(text.starts_with(r#"ERROR Reconcile{controllerKind="Pod" Pod=web"#), "{text}");
}

#[test]
fn a_logger_field_extends_the_name_and_is_no_field() {
    #[derive(LogContext)]
    struct Named<T> {
        #[log(logger, display)]
        part: T,
    }
    let written = lines("info", || {
        let _outer = Named { part: "disruption" }.span().entered();
        let _empty = Named { part: "" }.span().entered();
        Named { part: 7 }.span().in_scope(fail);
    });
    assert_eq!(
        written,
        [r#"{"level":"ERROR","logger":"disruption.7","message":"failed","attempt":1}"#]
    );
}

#[test]
fn a_span_can_have_another_parent_or_none() {
    #[derive(LogContext)]
    struct Unit;
    let inside = |parent: fn() -> Option<tracing::Span>| {
        fields_at("info", || {
            let (parent, _current) = (parent(), reconcile("current").entered());
            let span = Unit.span_with_parent(parent.as_ref().and_then(tracing::Span::id));
            span.in_scope(fail);
        })
    };
    assert_eq!(inside(|| None), r#""attempt":1"#);
    let expected = r#""controllerKind":"Pod","Pod":{"name":"other"},"attempt":1"#;
    assert_eq!(inside(|| Some(reconcile("other"))), expected);
}
