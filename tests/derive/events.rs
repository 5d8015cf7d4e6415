//! The options of a type or a variant.

use crate::{fields, lines, logged, stock_json};
use logevent::{Format, LogEvent, Logger};
use logevent_tests::{formats, json_lines};

#[test]
fn an_event_needs_no_attribute() {
    #[derive(LogEvent)]
    struct OfferingUnavailable {
        reason: String,
        instance_type: String,
        zone: String,
        fleet_id: Option<String>,
    }
    let event = OfferingUnavailable {
        reason: "full".into(),
        instance_type: "m5.large".into(),
        zone: "a".into(),
        fleet_id: None,
    };
    let expected = r#"{"level":"INFO","message":"offering unavailable","reason":"full","instance_type":"m5.large","zone":"a"}"#;
    assert_eq!(lines("info", || event.emit()), [expected]);
}

#[derive(LogEvent, Clone, Copy)]
enum Ranked {
    #[log(level = "error")]
    Error,
    #[log(level = "warn")]
    Warn,
    #[log(level = "info")]
    Info,
    #[log(v = 0)]
    V0,
    #[log(v = 1)]
    V1,
    #[log(v = 4)]
    V4,
    #[log(level = "debug")]
    Debug,
    #[log(v = 5)]
    V5,
    #[log(level = "trace")]
    Trace,
    #[log(v = 255)]
    V255,
}

fn emit_every_rank() {
    use Ranked::*;
    [Error, Warn, Info, V0, V1, V4, Debug, V5, Trace, V255].iter().for_each(LogEvent::emit);
}

/// The value of `key` on each line, between spaces.
fn column(text: &str, key: &str) -> String {
    let values = json_lines(text).into_iter().map(|line| line[key].to_string().replace('"', ""));
    values.collect::<Vec<_>>().join(" ")
}

#[test]
fn verbosities_are_levels_and_levels_are_verbosities() {
    let levels = "ERROR WARN INFO INFO DEBUG DEBUG DEBUG TRACE TRACE TRACE";
    assert_eq!(column(&lines("255", emit_every_rank).join("\n"), "level"), levels);
    assert_eq!(column(&stock_json("trace", emit_every_rank), "level"), levels);

    let kube = logged(|| Logger::builder(Format::kube_json()).filter("255"), emit_every_rank);
    assert_eq!(column(&kube, "v"), "null 0 0 0 1 4 4 5 5 255");
}

#[test]
fn a_filter_admits_each_variant_by_its_own_rank() {
    for (filter, admitted) in [
        ("warn", "error warn"),
        ("info", "error warn info v0"),
        ("v=3", "error warn info v0 v1"),
        ("debug", "error warn info v0 v1 v4 debug"),
        ("5", "error warn info v0 v1 v4 debug v5 trace"),
    ] {
        assert_eq!(column(&lines(filter, emit_every_rank).join("\n"), "message"), admitted);
    }
}

#[test]
fn a_message_is_constant_text() {
    #[derive(LogEvent)]
    enum Messages {
        HTTPServerStarted,
        #[log(message = "100%% of {{pods}}, 5% \"done\"\n")]
        Escaped,
        #[log(message = "")]
        Empty,
    }
    let all = [Messages::HTTPServerStarted, Messages::Escaped, Messages::Empty];
    assert_eq!(
        lines("info", || all.iter().for_each(LogEvent::emit)),
        [
            r#"{"level":"INFO","message":"http server started"}"#,
            r#"{"level":"INFO","message":"100% of {pods}, 5% \"done\"\n"}"#,
            r#"{"level":"INFO","message":""}"#,
        ]
    );
}

#[test]
fn a_variant_inherits_what_it_does_not_set() {
    #[derive(LogEvent)]
    #[log(v = 2, message = "lease", rename_all = "kebab-case", keep_empty)]
    enum Lease {
        Renewed {
            held_by: &'static str,
        },
        #[log(level = "warn", message = "lease lost", rename_all = "camelCase")]
        Lost {
            held_by: &'static str,
        },
    }
    let both = [Lease::Renewed { held_by: "" }, Lease::Lost { held_by: "b" }];
    assert_eq!(
        lines("2", || both.iter().for_each(LogEvent::emit)),
        [
            r#"{"level":"DEBUG","message":"lease","held-by":""}"#,
            r#"{"level":"WARN","message":"lease lost","heldBy":"b"}"#,
        ]
    );
}

#[test]
fn rename_all_agrees_with_serde() {
    macro_rules! check {
        ($($case:tt)*) => {$({
            #[derive(LogEvent, serde::Serialize)]
            #[log(rename_all = $case)]
            #[serde(rename_all = $case)]
            struct Cased {
                ec2_node_class: Name,
                r#type: u8,
                _private: u8,
            }
            #[derive(logevent::LogValue, serde::Serialize)]
            #[log(rename_all = $case)]
            #[serde(rename_all = $case)]
            enum Name {
                OnDemandEC2,
            }
            let event = Cased { ec2_node_class: Name::OnDemandEC2, r#type: 1, _private: 2 };
            assert_eq!(format!("{{{}}}", fields(&event)), serde_json::to_string(&event).unwrap());
        })*};
    }
    check!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case" "SCREAMING_SNAKE_CASE");
    check!("kebab-case" "SCREAMING-KEBAB-CASE");
}

#[derive(LogEvent)]
struct Noisy;

#[derive(LogEvent)]
struct NoisyNeighbour;

#[derive(LogEvent)]
#[log(target = "old::Place")]
struct Moved;

#[derive(LogEvent)]
#[log(target = "old::Phase")]
enum Phase {
    Begun,
    #[log(target = "older")]
    Ended,
}

fn emit_every_target() {
    Noisy.emit();
    NoisyNeighbour.emit();
    Ranked::Info.emit();
    Moved.emit();
    Phase::Begun.emit();
    Phase::Ended.emit();
}

#[test]
fn the_target_is_the_path_of_the_type_unless_it_is_set() {
    assert_eq!(
        column(&stock_json("info", emit_every_target), "target"),
        "derive::events::Noisy derive::events::NoisyNeighbour derive::events::Ranked::Info \
         old::Place old::Phase::Begun older"
    );
}

#[test]
fn a_target_silences_one_event_under_any_subscriber() {
    let filter = "info,derive::events::Noisy=off,old::Phase=off";
    let ours = lines(filter, emit_every_target).join("\n");
    assert_eq!(column(&ours, "message"), "noisy neighbour info moved ended");
    // `EnvFilter` matches prefixes, and so takes the neighbour too.
    let stock = stock_json(filter, emit_every_target);
    assert_eq!(column(&stock, "target"), "derive::events::Ranked::Info old::Place older");
}

#[test]
fn every_use_of_a_generic_event_has_its_own_values() {
    #[derive(LogEvent)]
    struct Observed<T, const N: usize> {
        items: [T; N],
    }
    assert_eq!(fields(Observed { items: ["a"] }), r#""items":["a"]"#);
    assert_eq!(fields(Observed { items: [1, 2] }), r#""items":[1,2]"#);
    assert_eq!(fields(Observed::<u8, 0> { items: [] }), "");
}

/// Checks an event with these fields, whose values count from 0, wherever it can go.
macro_rules! check_width {
    ($count:literal: $($name:ident)*) => {{
        #[derive(LogEvent)]
        struct Wide { $($name: usize,)* }
        let names: [&str; $count] = [$(stringify!($name)),*];
        let [$($name),*]: [usize; $count] = std::array::from_fn(|index| index);
        assert_all_arrive(&Wide { $($name),* }, &names);
    }};
}

fn assert_all_arrive(event: &impl LogEvent, names: &[&str]) {
    let pairs = || names.iter().enumerate();
    let members: String = pairs().map(|(value, key)| format!(r#","{key}":{value}"#)).collect();
    assert_eq!(fields(event), members.trim_start_matches(','));
    let stock = json_lines(&stock_json("info", || event.emit()));
    assert_eq!(stock[0]["fields"].to_string(), format!(r#"{{"message":"wide"{members}}}"#));

    for (name, format) in formats() {
        let line = logged(|| Logger::builder(format.clone()), || event.emit()).replace('"', "");
        let words: Vec<&str> = line.split([' ', ',', '{', '}', '\n']).collect();
        assert_eq!(line.lines().count(), 1);
        for (value, key) in pairs() {
            let spellings = [format!("{key}={value}"), format!("{key}:{value}")];
            assert!(spellings.iter().any(|it| words.contains(&&**it)), "{name} lost {key}");
        }
    }
}

#[test]
fn any_number_of_fields_arrives() {
    check_width!(0:);
    check_width!(33:
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
        c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2);
    check_width!(100:
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
        c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9
        e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9
        i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 j0 j1 j2 j3 j4 j5 j6 j7 j8 j9);
    // Too many for the stack, on the way to other subscribers.
    check_width!(130:
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
        c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9
        e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9
        i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 j0 j1 j2 j3 j4 j5 j6 j7 j8 j9
        k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 l0 l1 l2 l3 l4 l5 l6 l7 l8 l9
        m0 m1 m2 m3 m4 m5 m6 m7 m8 m9);
}
