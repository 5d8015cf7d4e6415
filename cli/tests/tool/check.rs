//! `logevent check`

use crate::*;
use logevent::{DurationStyle, LevelCase, TimeLayout, TraceIds};
use logevent::{ErrorWithFields, KRef, Keyed, LogContext, LogEvent, LogValue};
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

#[derive(LogContext)]
struct Build<'a> {
    commit: &'a str,
    #[log(keep_empty)]
    arch: &'a str,
}

#[derive(LogContext)]
struct Reconcile<'a> {
    controller: &'a str,
    object: Keyed<'a, KRef<'a>>,
    name: &'a str,
}

#[derive(LogEvent)]
struct Launched<'a> {
    pods: u32,
    zone: &'a str,
    took: Duration,
    offering: Option<Offering>,
    #[log(redact)]
    token: (),
}

#[derive(LogValue)]
struct Offering {
    capacity: Capacity,
    price: f64,
}

#[derive(LogValue)]
enum Capacity {
    Spot,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed<'a> {
    #[log(rename = "worker count")]
    workers: u8,
    #[log(rename = "pod.uid")]
    uid: u8,
    name: Option<&'a str>,
    #[log(max = 1)]
    ports: &'a [u16],
    labels: BTreeMap<&'a str, Option<Duration>>,
    nodes: &'a [KRef<'a>],
    at: SystemTime,
    #[log(rename = "msg")]
    ratio: f64,
    #[log(error)]
    error: &'a (dyn std::error::Error + 'static),
}

#[derive(LogEvent)]
#[log(v = 2)]
struct Polled;

const BUILD: Build<'_> = Build { commit: "0871602", arch: "arm64" };

fn events() {
    let object = Keyed::new("Pod", KRef::namespaced("shop", "web"));
    Reconcile { controller: "pods", object, name: "web" }.span().in_scope(|| {
        let offering = Some(Offering { capacity: Capacity::Spot, price: 1.0 });
        Launched { pods: 2, zone: "12", took: Duration::from_secs(1), offering, token: () }.emit();
        Launched { pods: 0, zone: "", took: Duration::ZERO, offering: None, token: () }.emit();
        for name in [None, Some("other")] {
            Failed {
                workers: 1,
                uid: 7,
                name,
                ports: &[80, 443],
                labels: [("app.kubernetes.io/ttl", Some(Duration::MAX)), ("b", None)].into(),
                nodes: &[KRef::new("node-1")],
                at: SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000),
                ratio: f64::NAN,
                error: &std::io::Error::other("timed\nout"),
            }
            .emit();
        }
    });
    Polled.emit();
}

fn contract() -> Saved {
    Saved::new(catalog_of(module_path!()).to_json())
}

/// The exit code, and each finding as `rule key`.
pub fn findings(contract: &Saved, log: &str, flags: &[&str]) -> (i32, Vec<String>) {
    let run = run(&[&["check", contract.path(), "--output", "json"], flags].concat(), log);
    let name = |it: &Json| {
        format!("{} {}", it["rule"].as_str().unwrap(), it["key"].as_str().unwrap_or(""))
    };
    let names = run.json()["findings"].as_array().unwrap().iter().map(name).collect::<Vec<_>>();
    (run.code, names.iter().map(|it| it.trim_end().to_owned()).collect())
}

#[test]
fn a_programs_own_log_passes_in_every_format() {
    for (name, format) in formats() {
        let log = testing::capture(logger(format).name("app").with(&BUILD), events);
        assert_eq!(findings(&contract(), &log, &["--strict"]), (0, vec![]), "{name}:\n{log}");
    }
}

/// Lines with the message of [`Launched`], as a later release might write them.
mod later {
    use super::*;

    macro_rules! releases {
        ($($name:ident $level:tt { $($key:ident: $ty:ty = $value:expr),* })*) => {$(
            pub fn $name() {
                #[derive(LogEvent)]
                #[log(level = $level)]
                struct Launched { $($key: $ty),* }
                Launched { $($key: $value),* }.emit();
            }
        )*};
    }

    const TOOK: Duration = Duration::from_secs(1);
    const HIDDEN: &str = "[redacted]";

    releases! {
        louder "error" { pods: u8 = 1, took: Duration = TOOK, token: &'static str = HIDDEN }
        removed "info" { took: Duration = TOOK, token: &'static str = HIDDEN }
        retyped "info" { pods: f64 = 1.5, took: Duration = TOOK, token: &'static str = HIDDEN }
        leaked "info" { pods: u8 = 1, took: Duration = TOOK, token: &'static str = "swordfish" }
        moved "info" { took: Duration = TOOK, pods: u8 = 1, token: &'static str = HIDDEN }
        inserted "info" { pods: u8 = 1, new: u8 = 1, took: Duration = TOOK, token: &'static str = HIDDEN }
        appended "info" { pods: u8 = 1, took: Duration = TOOK, token: &'static str = HIDDEN, new: u8 = 1 }
    }
}

#[test]
fn each_kind_of_change_is_found_in_every_format() {
    let contract = contract();
    for (name, format) in formats() {
        let found = |body: fn()| {
            let (code, names) = findings(&contract, &logged(format.clone(), body), &[]);
            format!("{code} {}", names.join(", "))
        };
        assert_eq!(found(later::louder), "1 level-changed", "{name}");
        assert_eq!(found(later::removed), "1 key-missing pods", "{name}");
        assert_eq!(found(later::retyped), "1 type-changed pods", "{name}");
        assert_eq!(found(later::leaked), "1 type-changed token", "{name}");
        let by_place = [later::moved, later::inserted, later::appended].map(found);
        let expected = match name.starts_with("logrus") {
            true => ["0 ", "0 unknown-key new", "0 unknown-key new"],
            false => ["1 key-moved pods", "1 key-inserted new", "0 key-appended new"],
        };
        assert_eq!(by_place, expected, "{name}");
    }
}

const GOOD: &str = "level=info msg=launched pods=1 took=1s token=[redacted]\n";

#[test]
fn what_the_contract_does_not_have_fails_only_under_strict() {
    let offering = "offering.capacity=Reserved offering.price=1 token";
    for (log, finding) in [
        (format!("{GOOD}level=info msg=new\n"), "unknown-message"),
        (GOOD.replace("pods", "job=a pods"), "unknown-key job"),
        (GOOD.replace('\n', " new=1"), "key-appended new"),
        (GOOD.replace("token", offering), "unknown-value offering.capacity"),
    ] {
        assert_eq!(findings(&contract(), &log, &[]), (0, vec![finding.to_owned()]));
        assert_eq!(findings(&contract(), &log, &["--strict"]), (1, vec![finding.to_owned()]));
    }
}

#[test]
fn objects_and_contexts_are_held_to_their_keys_too() {
    for (from, to, finding) in [
        ("token", "offering.capacity=Spot token", "key-missing offering.price"),
        ("token", "offering.price=1 offering.capacity=Spot token", "key-moved offering.capacity"),
        ("pods", "commit=a new=1 arch=b pods", "key-inserted new"),
        ("pods", "arch=b commit=a pods", "key-moved commit"),
    ] {
        assert_eq!(findings(&contract(), &GOOD.replace(from, to), &[]), (1, vec![finding.into()]));
    }
}

#[test]
fn an_errors_own_fields_are_no_insertion() {
    let error = ErrorWithFields::new("refused", Offering { capacity: Capacity::Spot, price: 2.0 });
    let (labels, at) = (BTreeMap::new(), SystemTime::UNIX_EPOCH);
    let event = Failed {
        workers: 1,
        uid: 1,
        name: None,
        ports: &[],
        labels,
        nodes: &[],
        at,
        ratio: 0.0,
        error: &error,
    };
    let log = logged(Format::json(), || event.emit());
    assert_eq!(findings(&contract(), &log, &[]).0, 0, "{log}");
    assert!(log.contains(r#""price":2"#), "{log}");
}

#[test]
fn a_line_that_was_cut_to_fit_is_held_to_its_level_alone() {
    assert_eq!(findings(&contract(), "level=info msg=launched truncated=true", &["--strict"]).0, 0);
    assert_eq!(findings(&contract(), "level=warn msg=launched truncated=true", &[]).0, 1);
}

#[test]
fn the_loggers_set_up_is_held_too_with_its_own_header_keys() {
    let format = Format::json().message_key("text").level_key("lvl").error_key("why");
    let builder = || logger(format.clone().duration_style(DurationStyle::Millis));
    let whole = || builder().name("app").with(&BUILD);
    let contract = Saved::new(catalog_of(module_path!()).logged_by(&whole()).to_json());
    let found = |builder| findings(&contract, &testing::capture(builder, events), &["--strict"]);

    assert_eq!(found(whole()), (0, vec![]));
    assert_eq!(found(logger(Format::klog()).name("app").with(&BUILD)), (0, vec![]));
    assert!(found(builder().name("app")).1.iter().all(|it| it == "key-missing arch"));
    assert_eq!(found(builder().name("app")).0, 1);
    assert_eq!(found(builder().name("apple").with(&BUILD)).1[0], "logger-changed");
}

#[test]
fn a_log_is_held_to_its_set_up_under_every_header_setting() {
    let settings: [fn(Format) -> Format; 9] = [
        |it| it.level_key("lvl"),
        |it| it.time_key("when").message_key("text").error_key("why"),
        |it| it.logger_key("component").caller_key("place"),
        |it| it.level_key("level").level_case(LevelCase::Lower),
        |it| it.level_key("level").level_names(["E", "W", "I", "I", "I"]),
        // Each name is usually another level's.
        |it| it.level_key("severity").level_names(["info", "debug", "warn", "error", "error"]),
        |it| it.without_time(),
        |it| it.without_time().time_layout(TimeLayout::EpochNanos),
        |it| it.time_layout(TimeLayout::EpochSeconds).duration_style(DurationStyle::Millis),
    ];
    for (name, format) in formats().filter(|it| !["klog", "logrus", "logfmt"].contains(&it.0)) {
        for setting in settings {
            let builder = || logger(setting(format.clone())).name("app").caller(true);
            let contract = Saved::new(catalog_of(module_path!()).logged_by(&builder()).to_json());
            let log = testing::capture(builder(), events);
            let report = run(&["check", contract.path(), "--strict"], &log).out;
            assert!(report.contains("PASS: 5 of 5 log lines"), "{name}:\n{log}{report}");

            let louder = testing::capture(builder(), later::louder);
            assert_eq!(findings(&contract, &louder, &[]), (1, vec!["level-changed".into()]));
        }
    }
}

#[test]
fn the_keys_that_a_logger_adds_are_no_findings_even_where_an_event_has_them() {
    mod clash {
        #[derive(logevent::LogEvent)]
        pub struct Measured {
            pub span: u32,
            pub trace_id: bool,
        }
    }
    let contract = Saved::new(catalog_of(concat!(module_path!(), "::clash")).to_json());
    for (name, format) in formats() {
        let builder = logger(format).span_names(true).trace_ids(|| Some(TraceIds::new(1, 2)));
        let emit = || clash::Measured { span: 7, trace_id: true }.emit();
        let log = testing::capture(builder, || tracing::info_span!("job").in_scope(emit));
        assert_eq!(findings(&contract, &log, &["--strict"]), (0, vec![]), "{name}: {log}");

        let converted = run(&["view", "--format", "logfmt"], &log).passed();
        assert!(converted.contains(" fields.span=7 ") && converted.contains(" span=job"), "{name}");
    }
}

#[test]
fn the_example_operators_log_passes_its_contract() {
    let contract = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/controller/log-contract.json");
    run(&["check", contract], SAMPLE).passed();
}

#[test]
fn a_log_in_which_no_line_matches_is_never_a_pass() {
    for log in ["", SAMPLE] {
        let Run { code, out, .. } = run(&["check", contract().path()], log);
        assert!(code == 1 && out.contains("FAIL: no line has the message"), "{out}");
    }
}

#[test]
fn the_report_groups_findings_and_keeps_a_leaked_secret_out() {
    let log = [
        GOOD,
        "starting up\n",
        &GOOD.replace("took", "new=1 took").repeat(3),
        &GOOD.replace("[redacted]", "swordfish last=1"),
        &GOOD.replace("pods=1", "job=a pods=\"\\u001b[2J\""),
        "level=info msg=other\nlevel=info msg=other\n",
    ];
    let report = |form| run(&["check", contract().path(), "--output", form], log.concat());
    assert_eq!((report("text").code, report("json").code), (1, 1));
    insta::assert_snapshot!(report("text").out + "\n" + &report("json").out);
}

#[test]
fn of_several_files_a_finding_names_its_own() {
    let (good, bad) = (Saved::new(GOOD), Saved::new(format!("\n{}", GOOD.replace("pods=1", ""))));
    let report = run(&["check", contract().path(), good.path(), bad.path()], "").out;
    assert!(report.contains(&format!("1 line, first at line 2 of {}", bad.path())), "{report}");
}
