//! The questions of an incident: `view`'s choices, `summary`, and what was not read.

use crate::*;
use serde_json::json;
use std::fs;

fn objects(args: &[&str], log: &str) -> Vec<Json> {
    let out = run(&[&["view", "--format", "json"], args].concat(), log).passed();
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn messages(args: &[&str], log: &str) -> String {
    let found = objects(args, log);
    Vec::from_iter(found.iter().map(|it| it["message"].as_str().unwrap())).join(" ")
}

fn at(time: &str, message: &str) -> String {
    format!("ts=2025-06-{time}Z level=info msg={message}\n")
}

#[test]
fn every_command_counts_what_it_could_not_read_and_fails_if_that_is_all() {
    let contract = inferred("level=info msg=m");
    for args in
        [&["view"][..], &["summary"], &["reconciles"], &["infer"], &["check", contract.path()]]
    {
        let some = run(args, "level=info msg=m\n~~ a\n~~ b\n");
        let said = some.out.clone() + &some.err;
        assert!(
            some.code == 0 && said.contains("2 lines of ") && said.contains("at line 2"),
            "{some:?}"
        );
        let none = run(args, "~~ a\n~~ b\n");
        assert_eq!(none.code, 2, "{args:?}");
        assert!(none.err.contains("2 lines, of which the first is: ~~ a"), "{none:?}");
    }
}

#[test]
fn nothing_is_invented_and_fatal_stays() {
    let log = "level=info msg=a\n{\"ts\":1749283750,\"msg\":\"b\"}\nlevel=panic msg=c\ntext\n";
    let expected = [
        json!({ "level": "INFO", "message": "a" }),
        json!({ "time": "2025-06-07T08:09:10.000Z", "message": "b" }),
        json!({ "level": "FATAL", "message": "c" }),
        json!({ "message": "text" }),
    ];
    assert_eq!(objects(&[], log), expected);
    let pretty =
        "--:--:--.--- INFO  a\n2025-06-07 08:09:10.000 -     b\n--:--:--.--- FATAL c\ntext\n";
    assert_eq!(run(&["view"], log).passed(), pretty);
    let logrus = "level=info msg=a\ntime=\"2025-06-07T08:09:10Z\" msg=b\nlevel=fatal msg=c\ntext\n";
    assert_eq!(run(&["view", "--format", "logrus"], log).passed(), logrus);
}

#[test]
fn every_spelling_of_a_level_selects_its_lines() {
    let log = "level=warning msg=a\nlvl=eror msg=b\nlevel=critical msg=c\nmsg=d\n";
    for (args, expected) in [
        (["--where", "level=WRN"], "a"),
        (["--where", "level=err"], "b c"),
        (["--where", "level=panic"], "c"),
        (["--where", "level=info"], ""),
        (["--where", "level!=error"], "a d"),
        (["--filter", "Warning"], "a b c"),
        (["--filter", "fatal"], "c"),
    ] {
        assert_eq!(messages(&args, log), expected, "{args:?}");
    }
}

#[test]
fn every_pair_is_kept_and_matches_as_it_is_shown() {
    let log = r#"{"level":"info","ts":1,"msg":"m","name":"a","the kind":"K","name":"b"}"#;
    assert!(run(&["view"], log).passed().ends_with(" name=a the_kind=K name=b\n"));
    let object = &objects(&[], log)[0];
    assert_eq!((&object["name#1"], &object["name"]), (&json!("a"), &json!("b")));
    for condition in ["name=a", "name#1=a", "the_kind=K", "the kind=K"] {
        assert_eq!(messages(&["--where", condition], log), "m", "{condition}");
    }
    let dotted = objects(&[], "level=info msg=m pod=web a.x=1 pod.uid=7 a.y=2 err=no");
    let expected = json!({
        "level": "INFO", "message": "m", "pod": "web", "a.x": 1, "pod.uid": 7, "a.y": 2, "error": "no"
    });
    assert_eq!(dotted, [expected]);
}

#[test]
fn json_output_is_json_whatever_came_in() {
    let many = (0..2000).fold("level=warn msg=m".to_owned(), |line, n| line + &format!(" k{n}=1"));
    let found = objects(&[], &format!("{many}\n{}", r#"{"level":"INFO","message":"\x41"}"#));
    assert_eq!(found[0], json!({ "level": "WARN", "message": many }));
    assert_eq!(found[1]["message"], "A");
    let lax = "{\"level\":\"INFO\",\"message\":\"a\"},\n{\"level\":\"INFO\",\"message\":\"b\tc\"}";
    assert_eq!(messages(&[], lax), "a b\tc");
}

#[test]
fn text_is_shown_and_hidden_with_the_line_of_its_own_pod() {
    let log = "a-0 app level=error msg=failed\nb-0 app level=info msg=fine\n\
               a-0 app trace\nb-0 app detail\nb-0 app panic: boom\nb-0 app goroutine\n";
    assert_eq!(messages(&["--where", "level=error"], log), "failed trace");
    assert_eq!(messages(&["--filter", "error"], log), "failed trace panic: boom goroutine");
    assert_eq!(messages(&["--grep", "^fail"], log), "failed trace");
    assert_eq!(messages(&["--grep", "trace"], log), "failed trace");
}

#[test]
fn noise_can_be_left_out() {
    let log = r#"{"level":"info","ts":1,"logger":"l","msg":"a","path":"/healthz","req":{"id":1,"n":2}}
{"level":"info","ts":1,"msg":"b","path":"/metrics"}
{"level":"info","ts":1,"msg":"c"}"#;
    assert_eq!(messages(&["--where", "path!=/healthz"], log), "b c");
    assert_eq!(messages(&["--where", "path!=/healthz", "--where", "path!=/metrics"], log), "c");
    assert_eq!(messages(&["--grep", "path=/m"], log), "b");
    let hidden =
        run(&["view", "--format", "zap", "--hide", "path,logger", "--hide", "req.id"], log);
    assert!(hidden.passed().lines().next().unwrap().ends_with(r#"Z","msg":"a","req":{"n":2}}"#));
}

#[test]
fn a_window_takes_times_as_people_type_them() {
    let log =
        [("07T23:50:00", "a"), ("07T23:59:30", "b"), ("08T00:05:00", "c"), ("08T23:59:10", "d")];
    let log = log.map(|(time, message)| at(time, message)).concat();
    for (args, expected) in [
        (&["--since", "23:55"][..], "b c d"),
        (&["--since", "00:01"], "c d"),
        (&["--until", "11:55 pm"], "a"),
        (&["--since", "23:59", "--until", "00:01"], "b d"),
        (&["--since", "2025-06-07 23:55", "--until", "00:05"], "b c"),
        (&["--since", "2025-06-08"], "c d"),
        (&["--until", "2025-06-08T01:55+02:00"], "a"),
        (&["--until", "01:55+02:00"], "a"),
        (&["--since", "10m"], ""),
        (&["--until", "2 days ago"], "a b c d"),
    ] {
        assert_eq!(messages(args, &log), expected, "{args:?}");
    }
    let now = format!("ts={} level=info msg=now", jiff::Timestamp::now());
    assert_eq!(messages(&["--since", "1h30m"], &(log + &now)), "now");
    let undated = run(&["view", "--since", "1h"], "level=info msg=m");
    assert_eq!((&*undated.out, &*undated.err), ("", "note: left out 1 line with no time\n"));
}

#[test]
fn files_merge_by_time_with_their_names_their_traces_and_each_date() {
    let folder = tempfile::tempdir().unwrap();
    let first = at("07T23:00:00", "one") + "trace\n" + &at("08T01:00:00", "three");
    fs::write(folder.path().join("a"), first).unwrap();
    fs::write(folder.path().join("b"), at("07T23:30:00", "two")).unwrap();
    let view = |args: &[&str]| {
        let mut command = logevent(&[&["view", "--merge", "b", "a"], args].concat());
        String::from_utf8(command.current_dir(&folder).output().unwrap().stdout).unwrap()
    };
    let expected = "[a] 2025-06-07 23:00:00.000 INFO  one\n[a] trace\n[b] 23:30:00.000 INFO  two\n\
                    [a] 2025-06-08 01:00:00.000 INFO  three\n";
    assert_eq!(view(&[]), expected);
    assert!(view(&["--format", "json"]).contains(r#""message":"two","logSource":"b"}"#));
}

fn patterns(args: &[&str], log: &str) -> Vec<Json> {
    run(&[&["summary", "-o", "json"], args].concat(), log).json()["messages"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn a_summary_groups_by_level_and_pattern_with_the_most_bytes_first() {
    let took = [at("07T08:00:02", "\"took 2s\""), at("07T08:00:01", "\"took 1m5.2s\"")].concat();
    let log = format!("level=warn msg=\"took 9s\"\n{took}trace\n");
    let expected = [
        json!({
            "pattern": "took <*>", "level": "info", "count": 2, "bytes": took.len() + 6,
            "first": "2025-06-07T08:00:01.000Z", "last": "2025-06-07T08:00:02.000Z",
        }),
        json!({ "pattern": "took <*>", "level": "warn", "count": 1, "bytes": 25, "first": null, "last": null }),
    ];
    assert_eq!(patterns(&[], &log), expected);
    let row = "2  info   2025-06-07 08:00:01  08:00:02  took <*>\n";
    assert!(run(&["summary"], &log).passed().contains(row));
}

#[test]
fn values_in_a_message_are_masked() {
    for (message, pattern) in [
        ("Pod \"a b\" isn't ready.", "Pod <*> isn't ready."),
        ("synced shop/web (3 tries), next in 5m0s", "synced <*> (<*> tries), next in <*>"),
        ("dial db.example.com:53: i/o timeout", "dial <*>: i/o timeout"),
        ("[core] evict [a b] on node-1, node-2 why=full", "[core] evict <*> on <*> why=<*>"),
        ("plugin/ready: at 0ddba11", "plugin/ready: at <*>"),
    ] {
        let log = json!({ "level": "info", "msg": message }).to_string();
        assert_eq!(patterns(&[], &log)[0]["pattern"], pattern);
    }
}

#[test]
fn against_an_older_log_only_the_new_is_left() {
    let old = Saved::new("level=info msg=\"took 1s\"\n");
    let log = "level=info msg=\"took 2s\"\npanic: index 3\ntrace\nlevel=error msg=\"took 2s\"\n";
    let new = patterns(&["--against", old.path()], log);
    let new = Vec::from_iter(new.iter().map(|it| format!("{} {}", it["level"], it["pattern"])));
    assert_eq!(new, [r#""error" "took <*>""#, r#"null "panic: index <*>""#]);
}

#[test]
fn a_summary_that_drops_patterns_says_so_and_keeps_the_largest() {
    let word = |n: u32| String::from_iter(n.to_string().bytes().map(|it| char::from(it + 55)));
    let log: String = (0..30_000).map(|n| format!("msg={}\nmsg=usual\n", word(n))).collect();
    let report = run(&["summary", "-o", "json"], log).json();
    let counts =
        report["messages"].as_array().unwrap().iter().map(|it| it["count"].as_u64().unwrap());
    assert_eq!(report["messages"][0]["count"], 30_000);
    assert_eq!(counts.sum::<u64>() + report["dropped"]["lines"].as_u64().unwrap(), 60_000);
    assert!(report["notes"][0].as_str().unwrap().contains("dropped"));
}
