//! Changes to the logger's own part of a line.

use crate::prelude::*;
use crate::rules;
use logevent::{Builder, Catalog, DurationStyle, Format, LevelCase, Logger, Overflow, TimeLayout};

#[derive(LogContext)]
struct Build {
    commit: &'static str,
}

#[derive(LogContext)]
struct Revision {
    commit: &'static str,
}

#[derive(LogContext)]
struct Cluster {
    cluster: &'static str,
}

const BUILD: Build = Build { commit: "434f54c" };
const CLUSTER: Cluster = Cluster { cluster: "prod" };

fn bare() -> Builder {
    Logger::builder(Format::karpenter()).name("controller")
}

fn released() -> Builder {
    bare().with(&BUILD).with(&CLUSTER)
}

/// The catalog as it comes back from a file.
fn logged_by(builder: &Builder) -> Catalog {
    let own = Catalog::current().filter(|entry| entry.path().starts_with(module_path!()));
    let json = own.logged_by(builder).to_json().replace(module_path!(), "app");
    Catalog::from_json(&json).unwrap()
}

fn rules_of(builder: Builder) -> Vec<&'static str> {
    rules(&(logged_by(&released()), logged_by(&builder)))
}

#[test]
fn another_format_or_header_is_breaking() {
    let karpenter = Format::karpenter;
    for format in [
        Format::json(),
        Format::zap(),
        Format::logfmt(),
        karpenter().level_key("k"),
        karpenter().time_key("k"),
        karpenter().logger_key("k"),
        karpenter().caller_key("k"),
        karpenter().message_key("k"),
        karpenter().error_key("k"),
        karpenter().level_case(LevelCase::Lower),
        karpenter().time_layout(TimeLayout::EpochNanos),
        karpenter().duration_style(DurationStyle::Nanos),
    ] {
        let changes = logged_by(&released().format(format)).changes_since(&logged_by(&released()));
        let [change] = &changes[..] else { panic!("{changes:#?}") };
        assert!(change.rule() == "format-changed" && change.is_breaking());
    }
}

#[test]
fn other_contexts_are_breaking() {
    for builder in [bare(), bare().with(&BUILD), bare().with(&CLUSTER).with(&BUILD)] {
        for (old, new) in [(&released(), &builder), (&builder, &released())] {
            let changes = logged_by(new).changes_since(&logged_by(old));
            let [change] = &changes[..] else { panic!("{changes:#?}") };
            assert!(change.rule() == "logger-contexts-changed" && change.is_breaking());
        }
    }
}

#[test]
fn the_keys_that_the_logger_appends_can_come_but_not_go() {
    let builders = [bare(), bare().span_names(true).trace_ids(|| None)];
    let [plain, traced] = builders.map(|builder| {
        Catalog::from_json(&Catalog::default().logged_by(&builder).to_json()).unwrap()
    });
    assert_eq!(rules(&(plain.clone(), traced.clone())), ["key-appended"; 3]);
    assert_eq!(rules(&(traced.clone(), plain)), ["key-removed"; 3]);
    assert!(traced.to_markdown().contains("are `span`, `trace_id`, `span_id`."));

    let (_, own) = releases!(own_span:
        old {}
        new { #[derive(LogEvent)] struct Measured { span: u8 } }
    );
    let releases = (own.clone().logged_by(&bare()), own.logged_by(&bare().span_names(true)));
    assert_eq!(rules(&releases), ["key-renamed"]);
}

#[test]
fn the_report_says_what_to_keep() {
    let format = Format::karpenter().level_key("severity").time_layout(TimeLayout::EpochMillis);
    let changed = logged_by(&Logger::builder(format).caller(true).with(&BUILD));
    let changes = changed.changes_since(&logged_by(&released()));
    let report: String = changes.iter().map(|change| format!("{change}\n\n")).collect();
    insta::assert_snapshot!(report);
}

#[test]
fn what_leaves_the_keys_of_a_line_alone_is_no_change() {
    for builder in [
        released().filter("trace").output_paths(["stdout"]).buffered(Overflow::Drop),
        released().caller(false).format(Format::karpenter().time_key("time")),
        bare().with(&Build { commit: "0000000" }).with(&CLUSTER),
        bare().with(&Revision { commit: "434f54c" }).with(&CLUSTER),
    ] {
        assert_eq!(rules_of(builder), [""; 0]);
    }
    assert_eq!(logged_by(&Builder::default()), logged_by(&Logger::builder(Format::json())));
}

#[test]
fn a_change_to_one_of_its_contexts_is_reported_once() {
    let old = logged_by(&released());
    let json = old.to_json().replace("app::Cluster", "app::Site").replace("unless-empty", "always");
    let new = Catalog::from_json(&json).unwrap();
    let changes = old.changes_since(&new);
    assert!(changes.iter().any(|change| change.rule() == "rust-name-changed"));
    assert!(changes.iter().all(|change| change.path() != "Logger"), "{changes:#?}");
}

#[test]
fn the_set_up_can_join_a_contract_but_not_leave_it() {
    let (without, with) = (Catalog::default(), Catalog::default().logged_by(&bare()));
    let [added, removed] = [with.changes_since(&without), without.changes_since(&with)];
    assert!(added.len() == 1 && added[0].rule() == "setup-added" && !added[0].is_breaking());
    assert!(removed.len() == 1 && removed[0].rule() == "setup-removed" && removed[0].is_breaking());
}

#[test]
fn every_format_comes_back_from_the_file() {
    let named = logevent_tests::formats().map(|(_, format)| format);
    for format in named.chain(crate::schema::formats()) {
        assert_eq!(logged_by(&Logger::builder(format.clone())).setup().unwrap().format(), &format);
    }
}

#[test]
fn the_loggers_contexts_are_covered_whatever_the_filter_left() {
    let catalog = Catalog::default().logged_by(&released().format(Format::klog()));
    let setup = catalog.setup().unwrap();
    assert_eq!((setup.logger_name(), setup.has_caller()), ("controller", true));
    assert!(catalog.contexts().iter().map(|it| it.path()).eq(setup.contexts()));
}

#[test]
fn conflicts_go_by_the_header_of_the_format() {
    let (_, catalog) = releases!(header:
        old {}
        new { #[derive(LogEvent)] struct A { #[log(rename = "msg.id")] id: u8 } }
    );
    let has_conflict = |format| {
        let current = catalog.clone().logged_by(&Logger::builder(format));
        rules(&(Catalog::default(), current)).contains(&"type-conflict")
    };
    assert_eq!([Format::zap(), Format::karpenter()].map(has_conflict), [true, false]);
}

#[test]
fn the_reference_page_starts_with_it() {
    assert!(logged_by(&released().caller(true)).to_markdown().contains(
        "## Every line\n\nThe format is `karpenter`. The header has the caller. The logger's name \
         starts with `controller`. The first fields are those of `app::Build`, `app::Cluster`.\n"
    ));
}

#[test]
#[should_panic = "a setting that only JSON formats take"]
fn a_builder_that_makes_no_logger_is_refused() {
    _ = Catalog::default().logged_by(&Logger::builder(Format::klog().time_key("at")));
}
