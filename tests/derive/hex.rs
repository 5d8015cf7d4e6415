//! `#[log(hex)]`.

use crate::{fields, fields_at, json, logged, stock_json};
use logevent::catalog::WireType;
use logevent::{Catalog, LogContext, LogEvent, LogValue};
use logevent_tests::seeded;
use proptest::prelude::*;

#[derive(LogValue)]
struct Digest(#[log(hex)] [u8; 4]);

#[derive(LogEvent)]
struct Pulled<'a, T> {
    digest: Digest,
    #[log(hex)]
    borrowed: &'a [u8],
    #[log(hex)]
    optional: Option<Vec<u8>>,
    #[log(hex, keep_empty)]
    generic: T,
}

#[test]
fn bytes_of_any_type_are_text_and_none_are_left_out() {
    let digest = || Digest([0xde, 0xad, 0, 1]);
    let full = Pulled { digest: digest(), borrowed: &[255], optional: Some(vec![0]), generic: "A" };
    assert!(stock_json("info", || full.emit()).contains(r#""digest":"dead0001""#));
    assert_eq!(
        fields(full),
        r#""digest":"dead0001","borrowed":"ff","optional":"00","generic":"41""#
    );
    let empty = Pulled { digest: digest(), borrowed: &[], optional: None, generic: [] };
    assert_eq!(fields(empty), r#""digest":"dead0001","generic":"""#);

    let catalog = Catalog::current().filter(|entry| entry.path().ends_with("hex::Pulled"));
    let types = Vec::from_iter(catalog.events()[0].fields().iter().map(|it| it.wire_type()));
    assert_eq!(types, [&WireType::String; 4]);
}

#[derive(LogEvent)]
struct Read<'a> {
    #[log(hex)]
    body: &'a [u8],
}

#[test]
fn a_context_takes_it_and_a_long_one_is_cut() {
    #[derive(LogContext)]
    struct Request {
        #[log(hex)]
        id: [u8; 2],
    }
    let inside = || Request { id: [1, 2] }.span().in_scope(|| Read { body: &[] }.emit());
    assert_eq!(fields_at("info", inside), r#""id":"0102""#);

    let line = logged(|| json("info").max_line_bytes(256), || Read { body: &[7; 9999] }.emit());
    assert!(line.len() <= 256 && line.contains("0707") && line.contains("truncated"), "{line}");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn each_byte_is_two_digits(body in proptest::collection::vec(prop_oneof![Just(0), any::<u8>()], 1..50)) {
        let digits = String::from_iter(body.iter().map(|byte| format!("{byte:02x}")));
        prop_assert_eq!(fields(Read { body: &body }), format!(r#""body":"{digits}""#));
    }
}
