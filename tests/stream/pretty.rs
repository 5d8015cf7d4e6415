//! The layout of the terminal format.

use crate::harness::*;
use logevent::{Format, KRef, LogContext, LogEvent};
use tracing::{debug, error, info, warn};

#[test]
fn fields_line_up_and_further_lines_are_indented() {
    let text = logged_as(&Format::pretty(), || {
        Ping.emit();
        let _object = Object { name: "web" }.span().entered();
        Ping.emit();
        debug!(target: "t", "größer");
        warn!(target: "t", "a message that is too long for the column of fields");
        info!(target: "t", before = 1, text = "one\n\n\ttwo\n", after = 2, more = "a b", "block");
        error!(target: "t", error = "first\nsecond", "two\nlines");
    });
    insta::assert_snapshot!(text);
}

#[test]
fn nested_values_have_only_the_quotes_that_they_need() {
    #[derive(LogEvent)]
    struct Applied<'a> {
        pods: [KRef<'a>; 2],
        #[log(serde)]
        spec: serde_json::Value,
    }

    let spec = serde_json::json!({"a b": ["x,y", "", "1\n2", null], "empty": {}, "zone": "eu:1"});
    let event = Applied { pods: [KRef::namespaced("shop", "web"), KRef::new("]")], spec };
    let text = logged_as(&Format::pretty(), || event.emit());
    let fields =
        r#"pods=[shop/web, "]"] spec={"a b": ["x,y", "", "1\n2", null], empty: {}, zone: eu:1}"#;
    assert_eq!(text.split_once("applied").unwrap().1.trim(), fields);
}
