//! Every type that a field can have.

use crate::{fields, fixed_time};
use logevent::{KRef, Keyed, LogEvent, LogValue, ValueWriter};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

#[derive(LogEvent)]
struct Holds<T> {
    it: T,
}

/// Checks a value as a field, and as an item of a list, which takes another path.
#[track_caller]
fn check(value: impl LogValue, expected: &str) {
    assert_eq!(fields(Holds { it: &value }), format!(r#""it":{expected}"#));
    assert_eq!(fields(Holds { it: [value] }), format!(r#""it":[{expected}]"#));
}

#[track_caller]
fn check_left_out(value: impl LogValue) {
    assert_eq!(fields(Holds { it: value }), "");
}

#[test]
fn strings_and_pointers_to_them() {
    macro_rules! strings {
        ($($ty:ty),*) => {$(
            check(<$ty>::from("a\"é"), r#""a\"é""#);
            check_left_out(<$ty>::from(""));
        )*};
    }
    strings!(&str, String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);
    check(Arc::new(Box::new(&mut String::from("a"))), r#""a""#);
    check('é', r#""é""#);
    check(format_args!("{}-{:03}", "pod", 7), r#""pod-007""#);
    check_left_out(format_args!(""));
}

#[test]
fn integers_keep_every_digit() {
    macro_rules! integers {
        ($($ty:ty),*) => {$(
            check(<$ty>::MIN, &<$ty>::MIN.to_string());
            check(<$ty>::MAX, &<$ty>::MAX.to_string());
            check(NonZero::<$ty>::MAX, &<$ty>::MAX.to_string());
        )*};
    }
    integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
}

#[test]
fn floats_are_shortest_and_text_when_not_finite() {
    check(0.1_f32, "0.1");
    check(0.1 + 0.2, "0.30000000000000004");
    check(0.0, "0");
    check(f64::NAN, r#""NaN""#);
    check(f32::INFINITY, r#""+Inf""#);
    check(f64::NEG_INFINITY, r#""-Inf""#);
}

#[test]
fn booleans_durations_and_times() {
    check(true, "true");
    check(false, "false");
    check(Duration::ZERO, r#""0s""#);
    check(Duration::from_secs(180), r#""3m0s""#);
    check(Duration::from_nanos(1500), r#""1.5µs""#);
    check(fixed_time(), r#""2025-08-11T11:22:26.753Z""#);
}

#[test]
fn paths_and_addresses() {
    check(Path::new("/var/run"), r#""/var/run""#);
    check(PathBuf::from("a b"), r#""a b""#);
    check_left_out(PathBuf::new());
    check(Ipv4Addr::LOCALHOST, r#""127.0.0.1""#);
    check(Ipv6Addr::LOCALHOST, r#""::1""#);
    check(IpAddr::from([10, 0, 0, 1]), r#""10.0.0.1""#);
    check(SocketAddr::from(([10, 0, 0, 1], 443)), r#""10.0.0.1:443""#);
    check(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 80), r#""0.0.0.0:80""#);
    check(SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, 0, 0), r#""[::1]:80""#);
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_utf8_is_written_lossily() {
    use std::os::unix::ffi::OsStrExt;
    check(Path::new(std::ffi::OsStr::from_bytes(b"a\xff")), "\"a\u{fffd}\"");
}

#[test]
fn references_to_objects() {
    check(KRef::new("node-1"), r#"{"name":"node-1"}"#);
    check(KRef::namespaced("shop", "web"), r#"{"name":"web","namespace":"shop"}"#);
    check(KRef::namespaced("", "node-1"), r#"{"name":"node-1"}"#);
}

#[test]
fn options() {
    check(Some(Some(0)), "0");
    check_left_out(None::<u8>);
    check_left_out(Some(None::<u8>));
    check_left_out(Some(Vec::<u8>::new()));
}

#[test]
fn lists_sets_and_maps() {
    macro_rules! collections {
        ($items:expr, $expected:literal: $($ty:ty),*) => {$(
            check(<$ty>::from_iter($items), $expected);
            check_left_out(<$ty>::default());
        )*};
    }
    collections!([2, 1], "[2,1]": Vec<u8>, VecDeque<u8>, LinkedList<u8>, Box<[u8]>, Arc<[u8]>);
    collections!([2, 1], "[1,2]": BTreeSet<u8>, HashSet<u8>);
    collections!([(10, 1), (9, 2)], r#"{"9":2,"10":1}"#: BTreeMap<u8, u8>, HashMap<u8, u8>);
    check(&[1, 2][..], "[1,2]");
}

#[test]
fn the_items_of_a_collection_are_data_and_stay_even_if_empty() {
    check([Some(""), None], r#"["",null]"#);
    check(BTreeMap::from([("", Some("")), ("b", None)]), r#"{"":"","b":null}"#);
    check(BTreeMap::from([(KRef::namespaced("shop", "web"), [0; 0])]), r#"{"shop/web":[]}"#);
}

#[test]
fn hashed_collections_are_sorted_at_any_size() {
    for len in [1, 31, 32, 33, 500] {
        let entries = (0..len).map(|n| (format!("key-{n}"), n));
        let expected = serde_json::to_string(&BTreeMap::from_iter(entries.clone())).unwrap();
        check(entries.collect::<HashMap<_, _>>(), &expected);
        let expected = serde_json::to_string(&Vec::from_iter(0..len)).unwrap();
        check((0..len).collect::<HashSet<_>>(), &expected);
    }
}

#[test]
fn a_derived_struct_is_an_object_with_the_rules_of_an_event() {
    #[derive(LogValue, Default)]
    #[log(rename_all = "camelCase")]
    struct Condition {
        #[log(rename = "type")]
        kind: &'static str,
        message: &'static str,
        last_probe: Option<u8>,
        #[log(max = 1)]
        pods: Vec<u8>,
        #[log(error)]
        cause: Option<std::fmt::Error>,
    }
    let (pods, cause) = (vec![1, 2], Some(std::fmt::Error));
    check(
        Condition { kind: "Ready", message: "up", last_probe: Some(0), pods, cause },
        &format!(
            r#"{{"type":"Ready","message":"up","lastProbe":0,"pods":[1],"podsOthers":1,"error":"{}"}}"#,
            std::fmt::Error
        ),
    );
    check_left_out(Condition::default());
}

#[test]
fn a_derived_newtype_is_its_inner_value() {
    #[derive(LogValue)]
    struct Transparent<T>(T);
    #[derive(LogValue)]
    struct Debugged(#[log(debug)] (u8, u8));
    #[derive(LogValue)]
    struct Shown(#[log(display)] Option<u8>);
    #[derive(LogValue)]
    struct Serialized(#[log(serde)] (u8, u8));
    #[derive(LogValue)]
    struct Length(#[log(with = str::len)] &'static str);

    check(Transparent(7), "7");
    check(Transparent(["a"]), r#"["a"]"#);
    check_left_out(Transparent(""));
    check(Debugged((1, 2)), r#""(1, 2)""#);
    check(Shown(Some(1)), r#""1""#);
    check_left_out(Shown(None));
    check(Serialized((1, 2)), "[1,2]");
    check(Length("abc"), "3");
}

#[test]
fn a_derived_enum_is_the_name_of_its_variant() {
    #[derive(LogValue, PartialEq, Eq, PartialOrd, Ord)]
    enum Capacity {
        OnDemand = 3,
        #[log(rename = "spot")]
        Preemptible,
    }
    check(Capacity::OnDemand, r#""OnDemand""#);
    check(BTreeMap::from([(Capacity::Preemptible, 1)]), r#"{"spot":1}"#);
}

#[test]
fn a_value_that_contains_itself_ends() {
    #[derive(LogValue)]
    struct Owner {
        owner: Option<Box<Self>>,
        uid: u8,
    }
    let chain = |len| (0..len).fold(None, |owner, uid| Some(Box::new(Owner { owner, uid })));
    check(chain(2), r#"{"owner":{"uid":0},"uid":1}"#);
    assert!(
        fields(Holds { it: chain(100) }).contains(r#"{"owner":"[nested too deeply]","uid":68}"#)
    );
}

#[test]
fn a_value_written_by_hand() {
    struct ByHand(fn(ValueWriter<'_>));
    impl LogValue for ByHand {
        fn log_value(&self, out: ValueWriter<'_>) {
            self.0(out);
        }
    }
    check(ByHand(|out| out.value(&Duration::from_secs(1))), r#""1s""#);
    check(ByHand(|out| out.display(&7)), r#""7""#);
    check(ByHand(|out| out.debug(&Some(7))), r#""Some(7)""#);
    check(ByHand(|out| out.serde(&(7, "a"))), r#"[7,"a"]"#);
    check(ByHand(|out| out.list((1..3).rev())), "[2,1]");
    check(ByHand(|out| out.map([("b", 1), ("a", 2)])), r#"{"b":1,"a":2}"#);
    let object = ByHand(|out| {
        out.object(|object| {
            object.field("a", &1).field("b", "").field_keep_empty("c", "");
            object.field_keep_empty("d", &None::<u8>);
        });
    });
    check(object, r#"{"a":1,"c":""}"#);
    check_left_out(ByHand(|_| {}));
    check_left_out(ByHand(|out| out.object(|_| {})));
}

#[test]
fn a_keyed_value_brings_its_own_key() {
    let keyed = Keyed::new("Pod", KRef::new("web"));
    assert_eq!(fields(Holds { it: Some(keyed) }), r#""Pod":{"name":"web"}"#);
    assert_eq!(fields(Holds { it: [keyed] }), r#""it":[{"Pod":{"name":"web"}}]"#);
    assert_eq!(fields(Holds { it: Keyed::new("level", 1) }), r#""fields.level":1"#);
    check_left_out(Keyed::new("Pod", ""));
}

#[derive(LogEvent)]
struct Serialized<T> {
    #[log(serde)]
    value: T,
}

#[test]
fn raw_json_is_the_value_that_it_spells() {
    let raw = |text: &str| {
        fields(Serialized {
            value: serde_json::value::RawValue::from_string(text.to_owned()).unwrap(),
        })
    };
    assert_eq!(raw("{\"a\":\n[1, null]}"), r#""value":{"a":[1,null]}"#);
    assert_eq!(raw("null"), "");
    let too_deep = raw(&("[".repeat(200) + &"]".repeat(200)));
    assert!(too_deep.starts_with(r#""value":"[error: recursion limit"#), "{too_deep}");
}

#[test]
fn a_number_of_arbitrary_precision_is_a_number_unless_that_loses_digits() {
    /// What `serde_json::Number` serializes as under that feature, which would change every test.
    #[derive(serde::Serialize)]
    #[serde(rename = "$serde_json::private::Number")]
    struct Number {
        text: &'static str,
    }
    let value = [
        "443",
        "-1",
        "18446744073709551616",
        "0.250",
        "0.0",
        "1e999",
        "1e-999",
        "0.12345678901234567890123",
    ];
    assert_eq!(
        fields(Serialized { value: value.map(|text| Number { text }) }),
        r#""value":[443,-1,18446744073709551616,0.25,0,"1e999","1e-999","0.12345678901234567890123"]"#
    );
}
