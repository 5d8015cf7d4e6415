//! Events that stand for another.

use crate::lines;
use logevent::read::Line;
use logevent::{Catalog, FromLine, LogEvent, emit};

#[derive(Debug, PartialEq, LogEvent, FromLine)]
#[log(level = "warn", message = "drained")]
struct NodeDrained {
    pods: u32,
}

#[derive(Debug, PartialEq, LogEvent, FromLine)]
#[log(level = "trace")]
enum Any<E> {
    #[log(transparent)]
    Drained(NodeDrained),
    Idle,
    #[log(transparent)]
    Other {
        event: Box<E>,
    },
}

#[derive(Debug, PartialEq, LogEvent, FromLine)]
#[log(level = "debug")]
struct Polled;

#[derive(Debug, PartialEq, LogEvent, FromLine)]
#[log(transparent)]
struct Wrapper(Polled);

fn all() -> [Any<Wrapper>; 3] {
    [Any::Drained(NodeDrained { pods: 2 }), Any::Idle, Any::Other { event: Wrapper(Polled).into() }]
}

#[test]
fn the_line_is_the_inner_events() {
    assert_eq!(
        lines("trace", || all().iter().for_each(LogEvent::emit)),
        [
            r#"{"level":"WARN","message":"drained","pods":2}"#,
            r#"{"level":"TRACE","message":"idle"}"#,
            r#"{"level":"DEBUG","message":"polled"}"#,
        ]
    );
}

#[test]
fn filters_go_by_the_inner_events_level_and_target() {
    let passed = |filter| lines(filter, || all().iter().for_each(|event| emit!(event))).len();
    assert_eq!(passed("warn"), 1);
    assert_eq!(passed("off,derive::transparent::Polled=debug"), 1);
    assert_eq!(passed("off,derive::transparent::Any::Drained=trace"), 0);
}

#[test]
fn the_catalog_has_each_line_once() {
    let catalog = Catalog::current().filter(|it| it.path().starts_with("derive::transparent"));
    let messages = Vec::from_iter(catalog.events().iter().filter_map(|it| it.message()));
    assert_eq!(messages, ["idle", "drained", "polled"]);
}

#[test]
fn each_variant_reads_back() {
    for event in all() {
        let line = Line::parse(&lines("trace", || event.emit())[0]).unwrap();
        assert_eq!(Any::from_line(&line).unwrap(), Some(event));
    }
    let read = |line| Any::<Wrapper>::from_line(&Line::parse(line).unwrap());
    assert_eq!(read("level=info msg=other").unwrap(), None);
    assert!(read("level=warn msg=drained pods=x").is_err());
}
