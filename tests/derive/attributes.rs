//! The options of a field. `error`, `flatten` and `redact` have modules of their own.

use crate::{fields, fields_at, json, logged, stock_text, under};
use logevent::{Format, LogEvent, LogValue, Logger, ValueWriter};
use logevent_tests::{Shared, isolated, json_lines};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use tracing_subscriber::layer::SubscriberExt;

#[test]
fn rename_takes_any_printable_key_and_ignores_rename_all() {
    #[derive(LogEvent)]
    #[log(rename_all = "UPPERCASE")]
    struct Keys {
        #[log(rename = "worker count")]
        workers: u8,
        #[log(rename = "karpenter.sh/a-key-that-is-longer-than-thirty-two-bytes")]
        long: u8,
        #[log(rename = "\"é\\")]
        quoted: u8,
    }
    assert_eq!(
        fields(Keys { workers: 1, long: 2, quoted: 3 }),
        r#""worker count":1,"karpenter.sh/a-key-that-is-longer-than-thirty-two-bytes":2,"\"é\\":3"#
    );
}

#[test]
fn a_renamed_header_key_moves_aside_only_where_it_clashes() {
    #[derive(LogEvent)]
    struct Condition {
        #[log(rename = "message")]
        message: &'static str,
        #[log(rename = "msg")]
        short: &'static str,
    }
    let emit = || Condition { message: "a", short: "b" }.emit();
    assert_eq!(fields_at("info", emit), r#""fields.message":"a","msg":"b""#);
    let zap = logged(|| Logger::builder(Format::zap()), emit);
    assert!(zap.ends_with("\"msg\":\"condition\",\"message\":\"a\",\"fields.msg\":\"b\"}\n"));
    assert!(stock_text("info", emit).ends_with(": condition fields.message=\"a\" msg=\"b\"\n"));
}

#[test]
fn skip_needs_no_trait() {
    struct Client;
    #[derive(LogEvent)]
    struct Synced {
        #[log(skip)]
        client: Client,
        pods: u8,
    }
    assert_eq!(fields(Synced { client: Client, pods: 1 }), r#""pods":1"#);
}

#[derive(LogValue, Default)]
struct Selector {
    name: String,
}

#[test]
fn empty_values_are_left_out_but_zero_and_false_are_not() {
    #[derive(LogEvent, Default)]
    struct Defaults {
        text: String,
        count: u8,
        none: Option<u8>,
        list: Vec<u8>,
        map: BTreeMap<u8, u8>,
        ready: bool,
        object: Selector,
        #[log(display)]
        shown: String,
        #[log(serde)]
        serialized: Vec<u8>,
        inside: Option<String>,
    }
    let event = Defaults { inside: Some(String::new()), ..Defaults::default() };
    assert_eq!(fields(event), r#""count":0,"ready":false"#);
}

#[test]
fn keep_empty_writes_everything_but_none() {
    #[derive(LogEvent, Default)]
    #[log(keep_empty)]
    struct OnType {
        text: String,
        none: Option<String>,
        list: Vec<u8>,
        map: BTreeMap<u8, u8>,
        object: Selector,
        #[log(display)]
        shown: String,
        #[log(serde)]
        null: Option<u8>,
    }
    #[derive(LogEvent, Default)]
    struct OnField {
        left_out: String,
        #[log(keep_empty)]
        kept: String,
    }
    assert_eq!(fields(OnType::default()), r#""text":"","list":[],"map":{},"object":{},"shown":"""#);
    assert_eq!(fields(OnField::default()), r#""kept":"""#);
}

#[derive(Debug, serde::Serialize)]
struct Quantity {
    millis: u32,
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}m", self.millis)
    }
}

#[test]
fn display_debug_and_serde_capture_through_their_trait_inside_an_option_too() {
    macro_rules! captured {
        ($ty:ty, $value:expr) => {{
            #[derive(LogEvent)]
            struct Captured {
                #[log(display)]
                a: $ty,
                #[log(debug)]
                b: $ty,
                #[log(serde)]
                c: $ty,
            }
            fields(Captured { a: $value, b: $value, c: $value })
        }};
    }
    const CPU: Quantity = Quantity { millis: 5 };
    let expected = r#""a":"5m","b":"Quantity { millis: 5 }","c":{"millis":5}"#;
    assert_eq!(captured!(Quantity, CPU), expected);
    assert_eq!(captured!(&'static Quantity, &CPU), expected);
    assert_eq!(captured!(Option<Quantity>, Some(CPU)), expected);
    assert_eq!(captured!(Option<&'static Quantity>, Some(&CPU)), expected);
    assert_eq!(captured!(&'static Option<Quantity>, &Some(CPU)), expected);
    assert_eq!(captured!(Option<Quantity>, None), "");
    assert_eq!(captured!(&'static Option<Quantity>, &None), "");
}

#[test]
fn a_bare_type_parameter_is_never_unwrapped() {
    #[derive(LogEvent)]
    struct Generic<T> {
        #[log(debug)]
        bare: T,
        #[log(debug)]
        optional: Option<T>,
    }
    let event = Generic { bare: None, optional: Some(Some(1)) };
    assert_eq!(fields(event), r#""bare":"None","optional":"Some(1)""#);
}

#[test]
fn serde_gives_the_shapes_of_serde_json() {
    #[derive(serde::Serialize)]
    enum Rule {
        Any,
        Zone(&'static str),
        Range(u8, u8),
        Label { key: char, value: Option<u8> },
    }
    #[derive(LogEvent)]
    struct Scheduled<T> {
        #[log(serde)]
        rules: T,
    }
    let label = Rule::Label { key: 'k', value: None };
    let rules = ([Rule::Any, Rule::Zone(""), Rule::Range(1, 2), label], BTreeMap::from([(7, ())]));
    let expected = format!(r#""rules":{}"#, serde_json::to_string(&rules).unwrap());
    assert_eq!(fields(Scheduled { rules }), expected);
}

#[test]
fn with_converts_a_field_and_the_result_decides_emptiness() {
    fn first_word(text: &str) -> Option<&str> {
        text.split_whitespace().next()
    }
    #[derive(LogEvent)]
    struct Converted {
        #[log(with = first_word)]
        verb: String,
        #[log(with = first_word)]
        blank: &'static str,
        #[log(with = str::as_bytes, max = 1)]
        bytes: String,
        #[log(with = ToString::to_string)]
        cpu: Quantity,
    }
    let (verb, bytes) = ("get pods".into(), "abc".into());
    assert_eq!(
        fields(Converted { verb, blank: " ", bytes, cpu: Quantity { millis: 5 } }),
        r#""verb":"get","bytes":[97],"bytes_others":2,"cpu":"5m""#
    );
}

#[test]
fn a_failing_capture_costs_only_its_own_field() {
    struct Broken;
    impl fmt::Display for Broken {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("half").and(Err(fmt::Error))
        }
    }
    impl serde::Serialize for Broken {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("locked"))
        }
    }
    fn panics(_: &Broken) -> u8 {
        panic!("in a conversion")
    }
    #[derive(LogEvent)]
    struct Failing {
        #[log(display)]
        a: Broken,
        #[log(serde)]
        b: Broken,
        #[log(with = panics)]
        c: Broken,
        d: u8,
    }
    assert_eq!(
        fields(Failing { a: Broken, b: Broken, c: Broken, d: 1 }),
        r#""a":"[error: formatting failed]","b":"[error: locked]","c":"[error: panicked]","d":1"#
    );
}

#[derive(LogEvent)]
struct Capped<T> {
    #[log(max = 2)]
    items: T,
}

#[test]
fn max_shows_the_first_items_and_counts_the_rest() {
    let three = r#""items":[1,2],"items_others":1"#;
    assert_eq!(fields(Capped { items: [0; 0] }), "");
    assert_eq!(fields(Capped { items: [1, 2] }), r#""items":[1,2]"#);
    assert_eq!(fields(Capped { items: Some(&vec![1, 2, 3]) }), three);
    assert_eq!(fields(Capped { items: BTreeSet::from([3, 2, 1]) }), three);
    assert_eq!(fields(Capped { items: HashSet::from([3, 2, 1]) }), three);
    assert_eq!(fields(Capped { items: [[1, 2, 3]] }), r#""items":[[1,2,3]]"#);

    #[derive(LogEvent)]
    struct Others {
        #[log(max = 0)]
        none: [u8; 57],
        #[log(serde, max = 1)]
        serialized: [u8; 3],
    }
    assert_eq!(
        fields(Others { none: [0; 57], serialized: [1, 2, 3] }),
        r#""none_others":57,"serialized":[1],"serialized_others":2"#
    );
}

#[test]
fn max_counts_a_list_that_does_not_know_its_length() {
    struct UpTo(u32);
    impl LogValue for UpTo {
        fn log_value(&self, out: ValueWriter<'_>) {
            out.list(std::iter::successors(Some(1), |&n| (n < self.0).then_some(n + 1)));
        }
    }
    assert_eq!(fields(Capped { items: UpTo(10) }), r#""items":[1,2],"items_others":8"#);
    assert_eq!(fields(Capped { items: UpTo(u32::MAX) }), r#""items":[1,2],"items_others":1000000"#);
}

/// Counts how often it is formatted.
#[derive(Default)]
struct Counted(Cell<u32>);

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.set(self.0.get() + 1);
        f.write_str("plan")
    }
}

#[derive(LogValue, Default)]
struct Cost {
    total: u8,
    #[log(level = "trace")]
    parts: u8,
}

#[derive(LogEvent, Default)]
struct Planned {
    #[log(level = "debug", display)]
    plan: Counted,
    cost: Cost,
}

#[test]
fn a_field_with_a_level_appears_when_that_level_is_enabled_for_its_event() {
    let at = |filter| fields_at(filter, || Planned::default().emit());
    assert_eq!(at("info"), r#""cost":{"total":0}"#);
    assert_eq!(at("debug"), r#""plan":"plan","cost":{"total":0}"#);
    assert_eq!(at("trace"), r#""plan":"plan","cost":{"total":0,"parts":0}"#);
    assert_eq!(at("info,derive::attributes::Planned=debug"), at("debug"));
    assert_eq!(at("trace,derive::attributes=info"), at("info"));
}

#[test]
fn each_logger_decides_on_a_fields_level_by_its_own_filter() {
    let (terse, verbose) = (Shared::default(), Shared::default());
    let layer = |filter, out: &Shared| json(filter).writer(out.clone()).build().unwrap().layer();
    let layers = vec![layer("info", &terse), layer("trace", &verbose)];
    under(tracing_subscriber::registry().with(layers), || Planned::default().emit());

    let [terse, verbose] = [terse, verbose].map(|out| json_lines(&out.text()).remove(0));
    assert_eq!((terse.get("plan"), terse["cost"].get("parts")), (None, None));
    assert_eq!((&verbose["plan"], &verbose["cost"]["parts"]), (&"plan".into(), &0.into()));
}

#[test]
fn other_subscribers_get_a_field_with_a_level_when_the_process_wants_that_level() {
    isolated(|| {
        let event = Planned::default();
        let at = |filter| stock_text(filter, || event.emit());
        assert!(at("info").ends_with(": planned cost={\"total\":0}\n"));
        fields_at("info", || event.emit());
        assert_eq!(event.plan.0.get(), 0, "a field that nobody wants is not formatted");
        assert!(at("debug").ends_with(": planned plan=plan cost={\"total\":0}\n"));
    });
}
