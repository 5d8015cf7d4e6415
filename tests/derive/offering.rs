//! The `offering` example prints the line that Karpenter's own logger printed.

use logevent_tests::json_lines;
use serde_json::Value;
use std::process::Command;

const VECTORS: &str = include_str!("../../runtime/testdata/vectors.jsonl");

/// The line with `null` for its time, its caller and the names of its object.
fn masked(line: &str) -> String {
    let parsed: Value = serde_json::from_str(line).unwrap();
    let mask = |line: String, key: &str| {
        line.replacen(&format!(r#""{key}":{}"#, parsed[key]), &format!(r#""{key}":null"#), 1)
    };
    ["time", "caller", "NodeClaim", "name"].into_iter().fold(line.to_owned(), mask)
}

#[test]
fn it_prints_the_vector_with_and_without_a_fleet_id() {
    let vectors = json_lines(VECTORS);
    let vector = vectors.iter().find(|vector| vector["id"] == "karpenter-offering").unwrap();
    let launch_failed = masked(vector["expect"]["karpenter"].as_str().unwrap());
    let interrupted = launch_failed
        .replace("InsufficientInstanceCapacity", "spot_interrupted")
        .replace("on-demand", "spot")
        .replace(r#","fleet-id":"fleet-XXX""#, "");
    assert!(launch_failed.contains("fleet-id") && !interrupted.contains("fleet-id"));

    let output = Command::new(env!("CARGO_BIN_EXE_example-offering")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.lines().map(masked).collect::<Vec<_>>(), [launch_failed, interrupted]);
}
