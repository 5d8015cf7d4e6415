//! `max`, and where the count of the rest goes.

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

#[test]
fn with_no_key_given_only_a_list_of_text_ends_in_its_count() {
    #[derive(LogValue)]
    enum Zone {
        A,
    }
    #[derive(LogEvent)]
    #[log(rename_all = "camelCase")]
    struct Found<T, U> {
        #[log(max = 1)]
        node_ports: [u16; 3],
        #[log(max = 1)]
        zones: [Option<Zone>; 2],
        #[log(max = 1, rename = "generic")]
        a: T,
        #[log(max = 1, serde, rename = "serde")]
        b: U,
    }
    fn found(a: impl LogValue, b: impl serde::Serialize) -> String {
        fields(Found { node_ports: [1, 2, 3], zones: [Some(Zone::A), None], a, b })
    }
    let start = r#""nodePorts":[1],"nodePortsOthers":2,"zones":["A","and 1 other(s)"]"#;
    assert_eq!(
        found(["a", "b"], ["a", "b"]),
        format!(r#"{start},"generic":["a","and 1 other(s)"],"serde":["a","and 1 other(s)"]"#)
    );
    assert_eq!(
        found([true, false], [["a"], ["b"]]),
        format!(r#"{start},"generic":[true],"genericOthers":1,"serde":[["a"]],"serdeOthers":1"#)
    );
}
