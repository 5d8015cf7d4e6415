//! `max` with `others`, which keeps the count out of the list.

use crate::{fields, fields_at, stock_json};
use logevent::{LogContext, LogEvent, LogValue};

#[derive(LogEvent)]
struct Listening<'a> {
    #[log(max = 2, others = "otherPorts")]
    ports: Option<&'a [u16]>,
    #[log(serde, max = 0, others = "codes.count")]
    codes: &'a [u8],
    #[log(max = 1, others = "otherZones", level = "debug")]
    zones: &'a [&'a str],
}

const LONG: Listening<'_> =
    Listening { ports: Some(&[80, 443, 8080, 8443, 1]), codes: &[1], zones: &["a", "b"] };

#[test]
fn the_count_follows_the_list_and_only_when_items_are_left_out() {
    let always = r#""ports":[80,443],"otherPorts":3,"codes.count":1"#;
    assert_eq!(fields_at("info", || LONG.emit()), always);
    assert_eq!(fields(LONG), format!(r#"{always},"zones":["a"],"otherZones":1"#));
    let short = Listening { ports: Some(&[80, 443]), codes: &[], zones: &[] };
    assert_eq!(fields(short), r#""ports":[80,443]"#);
    assert_eq!(fields(Listening { ports: None, codes: &[], zones: &[] }), "");
}

#[test]
fn each_list_has_its_own_count_at_any_depth() {
    #[derive(LogValue)]
    struct Node {
        #[log(max = 1, others = "morePods")]
        pods: Vec<u8>,
    }
    #[derive(LogContext)]
    struct Pool {
        #[log(max = 2, others = "moreNodes")]
        nodes: Vec<Node>,
    }
    #[derive(LogEvent)]
    struct Found {
        #[log(flatten)]
        node: Node,
    }
    let node = |pods| Node { pods: vec![7; pods] };
    let line = fields_at("info", || {
        let _entered = Pool { nodes: vec![node(1), node(5)] }.span().entered();
        Found { node: node(3) }.emit();
    });
    assert_eq!(line, r#""nodes":[{"pods":[7]},{"pods":[7],"morePods":4}],"pods":[7],"morePods":2"#);
}

#[test]
fn other_subscribers_and_the_serde_view_get_it_as_a_number() {
    assert!(stock_json("info", || LONG.emit()).contains(r#""ports":"[80,443]","otherPorts":3,"#));
    assert_eq!(serde_json::to_value(LONG.as_serialize()).unwrap()["otherPorts"], 3);
}
