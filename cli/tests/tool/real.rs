//! The logs of Go programs. These tests are ignored by default, for what they need.

use crate::*;
use logevent::read::Reader;
use std::path::Path;

/// Gives the report of `check`, after trying every command.
fn assert_is_understood(log: &str, format: &str) -> Json {
    // JSON output makes an object of other text.
    let converted = run(&["view", "--format", format], log).passed();
    assert!(
        converted
            .lines()
            .zip(log.lines())
            .all(|(a, b)| a == b || !b.starts_with('{') && a.starts_with('{'))
    );
    assert_eq!(converted.lines().count(), log.lines().count());
    let contract = inferred(log);
    let check = |log: &str| run(&["check", contract.path(), "--strict", "--output", "json"], log);
    let report = check(log).json();
    assert_eq!(report["passed"], true, "{:#}", report["findings"]);
    run(&["diff", contract.path(), contract.path()], "").passed();
    for kind in ["markdown", "json-schema", "opensearch"] {
        run(&["export", contract.path(), "--to", kind], "").passed();
    }

    let is_time = |word: &str| word.get(2..3) == Some(":") && word.get(8..9) == Some(".");
    let starts_record = |line: &&str| line.split(' ').take(2).any(is_time);
    let shown = run(&["view"], log).passed();
    assert_eq!(report["lines"], shown.lines().filter(starts_record).count());
    let records = Reader::new(log.as_bytes()).map(Result::unwrap).filter(|it| it.line().is_some());
    let log: &str = &records.map(|record| format!("{}\n", record.text())).collect::<String>();
    for (name, _) in formats() {
        let converted = run(&["view", "--format", name], log).passed();
        let again =
            run(&["check", inferred(&converted).path(), "--strict", "-o", "json"], converted);
        assert_eq!((again.code, &again.json()["lines"]), (0, &report["lines"]), "{name}");
    }
    report
}

fn corpus(file: &str) -> String {
    let folder = std::env::var_os("LOGEVENT_CORPUS").expect("LOGEVENT_CORPUS names a folder");
    std::fs::read_to_string(Path::new(&folder).join(file)).unwrap()
}

#[test]
#[ignore = "needs the logs in LOGEVENT_CORPUS"]
fn corpus_of_karpenter() {
    let log = corpus("karpenter.jsonl");
    assert_eq!(assert_is_understood(&log, "karpenter")["matched"], log.lines().count());
    assert_eq!(run(&["check", inferred(SAMPLE).path()], &log).code, 1);

    // Its parser needs `zone` directly after `instance-type`.
    let broken =
        run(&["check", inferred(&log).path()], log.replace(r#""zone""#, r#""az":1,"zone""#));
    assert!(broken.code == 1 && broken.out.contains("`az` is inserted before `zone`"));

    let lines = log.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    let ids: std::collections::BTreeSet<_> =
        lines.filter_map(|line| Some(line.get("reconcileID")?.to_string())).collect();
    let summary = run(&["reconciles", "--output", "json"], &log).json();
    let counts = summary["controllers"].as_array().unwrap().iter().map(|it| &it["reconciles"]);
    assert_eq!(counts.filter_map(Json::as_u64).sum::<u64>(), ids.len() as u64);
}

#[test]
#[ignore = "needs the logs in LOGEVENT_CORPUS"]
fn corpus_of_controller_runtime() {
    let log = corpus("controller-runtime.jsonl");
    assert_eq!(assert_is_understood(&log, "zap")["matched"], log.lines().count());
}

/// What an API server on loopback logs while it starts and takes a request.
fn apiserver_log(format: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/controller/apiserver.sh");
    let work = r#"cd "$TEST_CLUSTER" && ./kubectl create configmap a >&2 && cat apiserver.log"#;
    let mut command = Command::new(script);
    command.env("APISERVER_FLAGS", format!("--v=4 --logging-format={format}"));
    let output = command.args(["run", "sh", "-c", work]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let log = String::from_utf8(output.stdout).unwrap();
    // It is still writing, so its last line may not be whole.
    let whole = log.split_inclusive('\n').filter(|it| it.ends_with('\n') && !it.trim().is_empty());
    whole.collect()
}

#[test]
#[ignore = "starts kube-apiserver and etcd"]
fn apiserver_in_text() {
    let log = apiserver_log("text");
    let has_header = |line: &&str| line.starts_with(['I', 'W', 'E']) && line.get(8..9) == Some(":");
    assert_eq!(assert_is_understood(&log, "klog")["lines"], log.lines().filter(has_header).count());
    assert!(run(&["view", "--where", "verb=POST"], &log).passed().contains("/configmaps"));
}

#[test]
#[ignore = "starts kube-apiserver and etcd"]
fn apiserver_in_json() {
    let log = apiserver_log("json");
    let objects = log.lines().filter(|line| serde_json::from_str::<Json>(line).is_ok());
    assert_eq!(assert_is_understood(&log, "kube-json")["lines"], objects.count());
    assert!(run(&["view", "--where", "verb=POST"], &log).passed().contains("/configmaps"));
}
