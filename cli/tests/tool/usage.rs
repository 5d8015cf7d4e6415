//! Help, completions and wrong calls.

use crate::*;

#[test]
fn help() {
    insta::assert_snapshot!(run(&["--help"], "").passed());
    assert!(run(&["help", "view"], "").passed().contains("kube-json"));
}

#[test]
fn completions_know_the_commands_and_the_formats() {
    for shell in ["bash", "zsh", "fish"] {
        let script = run(&["completions", shell], "").passed();
        assert!(script.contains("reconciles") && script.contains("kube-json"), "{shell}");
    }
}

#[test]
fn a_wrong_call_or_unreadable_input_exits_with_2_and_names_the_cause() {
    let (log, contract) = (Saved::new(SAMPLE), inferred(SAMPLE));
    for (args, cause) in [
        (&[][..], "Usage: logevent"),
        (&["view", "--format", "yaml"], "kube-json"),
        (&["view", "--filter", "loud"], "not a level"),
        (&["view", "--filter", "[apply]=debug"], "write [{key=value}]=debug"),
        (&["view", "--where", "name"], "expected KEY=VALUE"),
        (&["view", "--where", "level=loud"], "not a level"),
        (&["view", "--since", "lunch"], "such as `10:02`"),
        (&["view", "--since", "1h", "--until", "2h"], "later than --until"),
        (&["view", "--grep", "("], "unclosed group"),
        (&["summary", "--against", "missing.log"], "cannot read missing.log"),
        (&["view", "missing.log"], "cannot read missing.log: No such file"),
        (&["reconciles", "--object", "a/b/c"], "expected NAME or NAMESPACE/NAME"),
        (&["infer"], "no log lines"),
        (&["check", "missing.json"], "missing.json"),
        (&["check", log.path(), contract.path()], "is a log, not a contract"),
        (&["diff", contract.path(), "missing.json"], "missing.json"),
        (&["export", contract.path(), "--to", "json-schema", "--format", "klog"], "JSON"),
    ] {
        let Run { code, out, err } = run(args, "no log line");
        assert!(code == 2 && out.is_empty() && err.contains(cause), "{args:?}: {code} {err}");
    }
}
