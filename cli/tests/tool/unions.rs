//! `logevent check` on enums with data, prefixes and counts.

use crate::check::findings;
use crate::*;
use logevent::{LogEvent, LogValue};
use std::time::Duration;

#[derive(LogValue)]
enum Phase {
    Ready,
    Failed { why: &'static str },
    Waiting(Duration),
    Scaling(u8, u8),
}

#[derive(LogEvent)]
struct Entered {
    #[log(flatten, prefix = "old_")]
    old: Phase,
    new: Phase,
    #[log(max = 1)]
    ports: [u16; 2],
}

fn events() {
    let phases = || {
        [
            Phase::Ready,
            Phase::Failed { why: "x" },
            Phase::Waiting(Duration::MAX),
            Phase::Scaling(1, 2),
        ]
    };
    for (old, new) in phases().into_iter().zip(phases().into_iter().rev()) {
        Entered { old, new, ports: [80, 443] }.emit();
    }
}

#[test]
fn each_variant_fits_its_contract_and_wrong_data_does_not() {
    let contract = Saved::new(catalog_of(module_path!()).to_json());
    for format in ["json", "zap", "klog", "logfmt", "logrus", "logrus-json"] {
        let log = testing::capture(logger(format.parse().unwrap()), events);
        assert_eq!(findings(&contract, &log, &[]), (0, vec![]), "{log}");
    }
    let log = testing::capture(logger(Format::json()), events).replace(r#""0":1"#, r#""0":"a""#);
    let (code, mut found) = findings(&contract, &log, &[]);
    found.sort();
    assert_eq!(
        (code, found.join(", ")),
        (1, "type-changed new.scaling.0, type-changed old_scaling.0".into())
    );
}
