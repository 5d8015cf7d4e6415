//! Enums with data, as values.

use crate::{fields, fields_at, logged, stock_json};
use logevent::read::Line;
use logevent::{Format, FromLine, LogEvent, LogValue, Logger};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, LogValue, FromLine)]
enum Phase {
    Ready,
    Failed { why: String },
    Waiting(Duration),
    ScalingUp(u32, u32),
    Moved(#[log(rename = "to")] String),
    Either(Box<Phase>, Box<Phase>),
}

#[derive(Debug, PartialEq, LogEvent, FromLine)]
struct Entered {
    phase: Phase,
}

#[derive(LogEvent)]
struct Saw<T> {
    it: T,
}

#[track_caller]
fn value(it: impl LogValue) -> String {
    fields(Saw { it }).strip_prefix(r#""it":"#).unwrap().to_owned()
}

fn failed(why: &str) -> Phase {
    Phase::Failed { why: why.to_owned() }
}

#[test]
fn each_kind_of_variant_has_its_name_and_its_data_under_a_key_of_its_own() {
    assert_eq!(value(Phase::Ready), r#"{"type":"Ready"}"#);
    assert_eq!(value(failed("quota")), r#"{"type":"Failed","failed":{"why":"quota"}}"#);
    assert_eq!(value(failed("")), r#"{"type":"Failed"}"#);
    let waiting = Phase::Waiting(Duration::from_secs(90));
    assert_eq!(value(waiting), r#"{"type":"Waiting","waiting":"1m30s"}"#);
    assert_eq!(value(Phase::ScalingUp(1, 3)), r#"{"type":"ScalingUp","scalingUp":{"0":1,"1":3}}"#);
    assert_eq!(value(Phase::Moved("b".into())), r#"{"type":"Moved","moved":{"to":"b"}}"#);
    assert_eq!(value([Phase::Ready, failed("")]), r#"[{"type":"Ready"},{"type":"Failed"}]"#);
}

#[test]
fn fields_take_the_options_that_a_structs_do() {
    #[derive(LogValue)]
    struct Place {
        zone: &'static str,
    }
    #[derive(LogValue)]
    #[log(rename_all = "kebab-case")]
    enum Step<'a, T, U> {
        #[log(rename_all = "camelCase", keep_empty)]
        SignIn {
            user_name: &'a str,
            #[log(redact)]
            token: U,
            #[log(level = "debug", debug)]
            raw: T,
        },
        #[log(rename = "Key")]
        Signed(#[log(redact)] U),
        Ports(#[log(max = 1, others = "more")] &'a [u16]),
        Placed(#[log(flatten, prefix = "to_")] Place),
        Quiet(#[log(skip)] U),
        Holds(T),
    }
    struct Opaque;
    type It = Step<'static, u8, Opaque>;

    let sign_in = || It::SignIn { user_name: "", token: Opaque, raw: 7 };
    let start = r#"{"type":"sign-in","sign-in":{"userName":"","token":"[redacted]""#;
    assert_eq!(value(sign_in()), format!(r#"{start},"raw":"7"}}}}"#));
    assert_eq!(fields_at("info", || Saw { it: sign_in() }.emit()), format!(r#""it":{start}}}}}"#));
    assert_eq!(value(It::Signed(Opaque)), r#"{"type":"Key","key":"[redacted]"}"#);
    assert_eq!(value(It::Ports(&[1, 2, 3])), r#"{"type":"ports","ports":[1],"more":2}"#);
    let placed = It::Placed(Place { zone: "a" });
    assert_eq!(value(placed), r#"{"type":"placed","placed":{"to_zone":"a"}}"#);
    assert_eq!(value(It::Quiet(Opaque)), r#"{"type":"quiet"}"#);
    assert_eq!(value(It::Holds(1)), r#"{"type":"holds","holds":1}"#);
}

#[test]
fn one_can_be_flattened() {
    #[derive(Debug, PartialEq, LogEvent, FromLine)]
    struct Changed {
        #[log(flatten, prefix = "old.")]
        old: Option<Phase>,
        #[log(flatten)]
        new: Phase,
    }
    let event = Changed { old: Some(Phase::Ready), new: failed("quota") };
    assert_eq!(fields(&event), r#""old.type":"Ready","type":"Failed","failed":{"why":"quota"}"#);
    let line = logged(|| Logger::builder(Format::json()), || event.emit());
    assert_eq!(Changed::from_line(&Line::parse(&line).unwrap()).unwrap(), Some(event));
}

#[test]
fn other_subscribers_get_its_json() {
    let line = stock_json("info", || Entered { phase: Phase::Ready }.emit());
    assert!(line.contains(r#""phase":"{\"type\":\"Ready\"}""#), "{line}");
}

#[test]
fn each_variant_reads_back_from_each_format() {
    let phases = [
        Phase::Ready,
        failed("quota"),
        failed(""),
        Phase::Waiting(Duration::from_millis(1500)),
        Phase::ScalingUp(1, 3),
        Phase::Moved("b".into()),
        Phase::Either(Phase::Ready.into(), failed("no").into()),
    ];
    for format in ["json", "zap", "karpenter", "kube-json", "slog", "klog", "logfmt", "logrus"] {
        for event in phases.clone().map(|phase| Entered { phase }) {
            let text = logged(|| Logger::builder(format.parse().unwrap()), || event.emit());
            let read = Entered::from_line(&Line::parse(&text).unwrap());
            assert_eq!(read.map_err(|error| error.to_string()), Ok(Some(event)), "{text}");
        }
    }
}

#[test]
fn a_line_that_does_not_fit_names_its_key() {
    let error = |phase: &str| {
        let line = format!(r#"{{"level":"info","msg":"entered","phase":{phase}}}"#);
        Entered::from_line(&Line::parse(&line).unwrap()).unwrap_err().to_string()
    };
    assert!(error(r#"{"type":"Gone"}"#).contains("`phase.type`"));
    assert!(error(r#"{"type":"Waiting"}"#).contains("`phase.waiting`"));
    assert!(error(r#"{"type":"Failed","failed":3}"#).contains("`phase.failed`"));
}
