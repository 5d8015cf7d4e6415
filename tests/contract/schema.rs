//! Lines that a logger really wrote, against the exported schema.

use crate::prelude::*;
use crate::sample::{self, Capacity, Fleet, Launched, Reconcile, Spec, Sync};
use jsonschema::Validator;
use logevent::{Builder, Catalog, DurationStyle, Format, LevelCase, Logger, TimeLayout};
use logevent::{Diff, ErrorWithFields, ValueWriter, testing};
use logevent_tests::json_lines;
use serde_json::{Value, json};

pub fn formats() -> Vec<Format> {
    use TimeLayout::{EpochNanos, EpochSeconds, Rfc3339Nanos, Rfc3339Trimmed};

    let renamed = Format::json().level_key("severity").message_key("text").error_key("cause");
    vec![
        Format::json(),
        Format::karpenter(),
        Format::zap(),
        Format::kube_json(),
        Format::slog(),
        Format::logrus_json(),
        Format::json().without_time().level_names(["E", "W", "I", "D", "D"]),
        renamed.time_key("at").logger_key("zone").caller_key("cores").level_case(LevelCase::Lower),
        Format::json().time_layout(EpochSeconds).duration_style(DurationStyle::Millis),
        Format::json().time_layout(Rfc3339Nanos).duration_style(DurationStyle::Nanos),
        Format::zap().time_layout(EpochNanos),
        Format::kube_json().level_key("level").time_layout(Rfc3339Trimmed),
    ]
}

fn validator(catalog: &Catalog, format: &Format) -> Validator {
    let schema: Value = serde_json::from_str(&catalog.to_json_schema(format).unwrap()).unwrap();
    jsonschema::meta::validate(&schema).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
}

/// Validates the `count` lines of `emit` in every format, and gives them all.
#[track_caller]
fn all_valid(
    catalog: &Catalog,
    count: usize,
    configure: impl Fn(Builder) -> Builder,
    emit: impl Fn(),
) -> String {
    let mut all = String::new();
    for format in formats() {
        let validator = validator(catalog, &format);
        let text = testing::capture(configure(Logger::builder(format).filter("trace")), &emit);
        assert_eq!(text.lines().count(), count, "{text}");
        for line in json_lines(&text) {
            validator.validate(&line).unwrap_or_else(|e| panic!("{}: {e}", e.instance_path()));
        }
        all += &text;
    }
    all
}

fn spec(fallbacks: Vec<Spec>) -> Spec {
    Spec { grace: Duration::from_micros(1_500_250), revision: 7, fallbacks }
}

fn sparse() -> Launched<'static> {
    Launched {
        node: KRef::new("node-1"),
        zone: "",
        pool: String::new(),
        capacity_type: Capacity::Spot,
        cores: 0,
        price: f64::NAN,
        spot: false,
        took: Duration::ZERO,
        at: SystemTime::UNIX_EPOCH,
        spec: spec(vec![]),
        ports: vec![],
        waits: vec![],
        deadlines: BTreeMap::new(),
        offers: BTreeMap::from([(Capacity::Spot, 1)]),
        token: "",
        request: Value::Null,
        internal: 0,
        fleet: None,
    }
}

pub fn full() -> Launched<'static> {
    let at = SystemTime::UNIX_EPOCH + Duration::new(1_741_338_302, 120_000_001);
    Launched {
        node: KRef::namespaced("shop", "web-0"),
        zone: "eu-west-1b",
        capacity_type: Capacity::OnDemand,
        price: 0.25,
        took: Duration::from_millis(3_723_004),
        at,
        spec: spec(vec![spec(vec![spec(vec![]), spec(vec![])]), spec(vec![])]),
        ports: vec![80, 443, 8080],
        waits: vec![Some(Duration::from_nanos(1500)), None],
        deadlines: [("drain", at)].into(),
        request: json!({ "any": [1, "thing"] }),
        fleet: Some(Fleet { id: u64::MAX }),
        ..sparse()
    }
}

pub fn emit_sample() {
    let object = Keyed::new("Pod", KRef::namespaced("shop", "web-0"));
    let _span = Reconcile { controller: "nodes", object, attempt: 2 }.span().entered();
    full().emit();
    sparse().emit();
    Sync::Done { result: [1.5], owners: vec![Keyed::new("Job", 1)] }.emit();
    let cause = ErrorWithFields::new("no capacity", BTreeMap::from([("carried", 1)]));
    Sync::Failed::<'_, u8> { detail: 3, cause: &cause }.emit();
    tracing::trace!(cores = "many", caller = 1, error = 2, v = "x", "a plain line");
    tracing::warn!(no = "message");
}

#[test]
fn real_lines_are_valid() {
    for caller in [false, true] {
        all_valid(&sample::catalog(), 6, |it| it.name("app").caller(caller), emit_sample);
    }
}

#[test]
fn lines_without_their_verbose_fields_are_valid() {
    let lines = all_valid(&sample::catalog(), 4, |it| it.filter("info"), emit_sample);
    assert!(!lines.contains("revision") && !lines.contains("request"));
}

#[test]
fn truncated_lines_are_valid() {
    let emit = || Launched { pool: "x".repeat(5000), ..full() }.emit();
    let lines = all_valid(&sample::catalog(), 1, |it| it.max_line_bytes(512), emit);
    assert!(lines.lines().all(|line| line.contains(r#","truncated":true"#)));
}

mod odd {
    use super::*;

    pub struct Broken;

    impl LogValue for Broken {
        fn log_value(&self, _: ValueWriter<'_>) {
            std::panic::resume_unwind(Box::new(()));
        }

        fn log_shape() -> logevent::Shape {
            logevent::Shape::INTEGER
        }
    }

    #[derive(LogValue)]
    pub struct Tree(pub Vec<Tree>);

    #[derive(LogValue)]
    pub struct Nested {
        pub broken: Broken,
        pub keyed: Keyed<'static, bool>,
        pub waits: Vec<Duration>,
    }

    #[derive(LogEvent)]
    #[log(level = "trace")]
    pub struct Größe<'a> {
        pub broken: Broken,
        pub nested: Nested,
        #[log(max = 1)]
        pub tree: Tree,
        pub waits: Vec<Vec<Duration>>,
        pub floats: [f32; 2],
        pub diff: Diff<'a, Value>,
        #[log(rename = "message")]
        pub aside: u8,
        #[log(rename = "fields.message")]
        pub further: bool,
        #[log(rename = "caller")]
        pub by: u8,
    }

    #[derive(LogContext)]
    pub struct Outer {
        pub name: &'static str,
    }

    #[derive(LogEvent)]
    pub enum Twins {
        #[log(message = "same")]
        Hides { name: Option<u8> },
        #[log(message = "same", level = "warn")]
        Other { other: bool },
        #[log(message = "")]
        Silent { n: u8 },
    }
}

#[test]
fn odd_lines_are_valid() {
    use odd::{Broken, Größe, Nested, Outer, Tree, Twins};

    let catalog = crate::catalog_of(concat!(module_path!(), "::odd"));
    let emit = || {
        let waits = vec![Duration::from_millis(1500)];
        let deep = (0..40).fold(Tree(vec![]), |it, _| Tree(vec![it, Tree(vec![]), Tree(vec![])]));
        let (old, new) = (json!({ "a": 1 }), json!({ "b": null }));
        let event = Größe {
            broken: Broken,
            nested: Nested { broken: Broken, keyed: Keyed::new("k", true), waits: waits.clone() },
            tree: deep,
            waits: vec![waits],
            floats: [f32::INFINITY, f32::NEG_INFINITY],
            diff: Diff::new(&old, &new),
            aside: 1,
            further: true,
            by: 2,
        };
        event.emit();
        let _span = Outer { name: "shows through" }.span().entered();
        Twins::Hides { name: Some(1) }.emit();
        Twins::Hides { name: None }.emit();
        Twins::Other { other: true }.emit();
        Twins::Silent { n: 1 }.emit();
        tracing::info!(no = "message");
    };
    for caller in [false, true] {
        let lines = all_valid(&catalog, 6, |it| it.caller(caller), emit);
        assert!(lines.contains("[error: panicked]") && lines.contains("[nested too deeply]"));
    }
}

#[test]
fn a_list_with_others_has_only_its_own_items() {
    mod apart {
        #[derive(logevent::LogEvent)]
        pub struct Listening {
            #[log(max = 2, others = "more")]
            pub ports: Vec<u16>,
        }
    }
    let catalog = crate::catalog_of(concat!(module_path!(), "::apart"));
    let lines =
        all_valid(&catalog, 1, |it| it, || apart::Listening { ports: vec![1, 2, 3] }.emit());

    let mut line = json_lines(&lines).remove(0);
    for wrong in [json!([1, 2, 3]), json!([1, "and 2 other(s)"])] {
        line["ports"] = wrong;
        assert!(!validator(&catalog, &Format::json()).is_valid(&line), "{line}");
    }
}

#[test]
fn wrong_lines_are_invalid() {
    let validator = validator(&sample::catalog(), &Format::karpenter());
    let builder = Logger::builder(Format::karpenter()).filter("trace");
    let line = json_lines(&testing::capture(builder, emit_sample)).remove(0);
    assert!(validator.is_valid(&line));

    for (pointer, wrong) in [
        ("/level", json!("WARN")),
        ("/time", json!(1)),
        ("/attempt", json!("second")),
        ("/node", json!("shop/web-0")),
        ("/zone", json!(1)),
        ("/capacity-type", json!("reserved")),
        ("/cores", json!(1.5)),
        ("/cores", json!("4")),
        ("/price", json!("free")),
        ("/took", json!(3723)),
        ("/at", json!("yesterday")),
        ("/spec/grace", json!("1.5s")),
        ("/spec/fallbacks/0/fallbacks/0/grace", json!("1.5s")),
        ("/ports", json!([1, 2, 3, 4])),
        ("/ports/0", json!("http")),
        ("/waits/0", json!(1500)),
        ("/deadlines/drain", json!(1)),
        ("/token", json!("secret")),
    ] {
        let mut line = line.clone();
        *line.pointer_mut(pointer).expect(pointer) = wrong;
        assert!(!validator.is_valid(&line), "{pointer}");
    }

    let is_needed = |key: &&String| {
        let mut line = line.clone();
        line.as_object_mut().unwrap().remove(*key);
        !validator.is_valid(&line)
    };
    let needed: Vec<_> = line.as_object().unwrap().keys().filter(is_needed).cloned().collect();
    assert_eq!(
        needed.join(" "),
        "level time message node pool capacity-type cores price spot took at spec token"
    );
}

#[test]
fn a_small_schema() {
    let catalog = sample::catalog().filter(|entry| entry.path() == "app::Sync::Failed");
    insta::assert_snapshot!(catalog.to_json_schema(&Format::kube_json()).unwrap());
}

#[test]
fn an_empty_catalog_has_a_schema_of_the_header() {
    all_valid(&Catalog::default(), 6, |it| it, emit_sample);
}

#[test]
fn a_text_format_has_no_schema() {
    assert_eq!(
        sample::catalog().to_json_schema(&Format::klog()).unwrap_err().to_string(),
        "a JSON Schema needs a JSON format, such as json or zap"
    );
}
