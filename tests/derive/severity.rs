//! A level that a field chooses.

use crate::{lines, stock_text};
use logevent::{Catalog, ChangeMonitor, Format, LogEvent, Logger, Throttle, emit, testing};
use logevent_tests::json_lines;
use std::time::Duration;
use tracing::Level;

const LEVELS: [Level; 5] = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];

#[derive(LogEvent)]
struct Refused {
    code: u16,
    #[log(severity)]
    level: Level,
}

fn at_every_level() {
    LEVELS.into_iter().for_each(|level| Refused { code: 429, level }.emit());
}

fn levels(filter: &str, body: impl Fn()) -> String {
    let lines = json_lines(&lines(filter, body).join("\n"));
    Vec::from_iter(lines.iter().map(|line| line["level"].as_str().unwrap())).join(" ")
}

#[test]
fn the_line_has_that_level_and_no_field_for_it() {
    assert_eq!(
        lines("info", || Refused { code: 429, level: Level::WARN }.emit()),
        [r#"{"level":"WARN","message":"refused","code":429}"#]
    );
    let event = Refused { code: 429, level: Level::WARN };
    assert_eq!(serde_json::to_string(&event.as_serialize()).unwrap(), r#"{"code":429}"#);
}

#[test]
fn filters_follow_it() {
    assert_eq!(levels("trace", at_every_level), "ERROR WARN INFO DEBUG TRACE");
    assert_eq!(levels("warn", at_every_level), "ERROR WARN");
    assert_eq!(
        levels("off,derive::severity::Refused=debug", at_every_level),
        "ERROR WARN INFO DEBUG"
    );
    assert_eq!(levels("warn", || emit!(Refused { code: 1, level: Level::INFO })), "");
    assert_eq!(
        levels("off", || emit!(Refused { code: "".parse().unwrap(), level: Level::INFO })),
        ""
    );
}

#[test]
fn other_subscribers_follow_it() {
    let expected = ["ERROR", " WARN", " INFO"]
        .map(|level| format!("{level} derive::severity::Refused: refused code=429\n"));
    assert_eq!(stock_text("info", at_every_level), expected.concat());
}

#[test]
fn each_variant_has_its_own_way() {
    #[derive(LogEvent)]
    #[log(v = 2)]
    enum Sync<'a> {
        Started,
        Ended {
            #[log(severity)]
            how: &'a Level,
        },
        #[log(level = "warn")]
        Slow,
    }
    let events = [Sync::Started, Sync::Ended { how: &Level::TRACE }, Sync::Slow];
    let emit = || events.iter().chain([&Sync::Ended { how: &Level::ERROR }]).for_each(Sync::emit);
    assert_eq!(levels("trace", emit), "DEBUG TRACE WARN ERROR");
    assert_eq!(levels("2", emit), "DEBUG WARN ERROR");
}

#[test]
fn another_level_is_news_and_sets_a_summarys() {
    let monitored = || {
        let monitor = ChangeMonitor::new();
        for level in [Level::INFO, Level::INFO, Level::WARN] {
            monitor.emit("a", &Refused { code: 1, level });
        }
    };
    assert_eq!(levels("info", monitored), "INFO WARN");
    let throttled = || {
        let throttle = Throttle::new(Duration::MAX);
        LEVELS.into_iter().rev().for_each(|level| throttle.emit("a", &Refused { code: 1, level }));
    };
    assert_eq!(levels("info", throttled), "INFO ERROR");
}

#[test]
fn the_schema_takes_every_level_and_still_checks_the_fields() {
    let catalog = Catalog::current().filter(|entry| entry.path().ends_with("severity::Refused"));
    for format in [Format::json(), Format::kube_json()] {
        let schema = serde_json::from_str(&catalog.to_json_schema(&format).unwrap()).unwrap();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let builder = Logger::builder(format).filter("trace");
        for mut line in json_lines(&testing::capture(builder, at_every_level)) {
            validator.validate(&line).unwrap();
            line["code"] = "text".into();
            assert!(!validator.is_valid(&line));
        }
    }
}
