//! `logevent infer`

use crate::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const LOG: &str = r#"{"level":"INFO","time":"2025-04-23T15:11:30.582Z","message":"launched","commit":"0871602","NodeClaim":{"name":"a"},"took":"1.5s","price":1,"spec":{"zone":"a","size":1},"requests":{"cpu":"1","memory":"2Gi"}}
{"level":"INFO","time":"2025-04-23T15:11:31.582Z","message":"launched","commit":"0871602","NodeClaim":{"name":"b"},"at":"2025-04-23T15:11:31Z","took":"2s","price":0.5,"spec":{"zone":"b","size":2},"requests":{"cpu":"2"},"ids":[1,null]}
{"level":"ERROR","time":"2025-04-23T15:11:32.582Z","message":"launched","commit":"0871602","error":"no capacity"}
"#;

#[test]
fn the_contract_has_the_narrowest_types_and_knows_what_is_optional() {
    insta::assert_snapshot!(run(&["infer"], LOG).passed());
}

#[test]
fn it_guards_the_next_release() {
    let contract = inferred(LOG);
    for (from, to, rule) in [
        (r#""commit""#, r#""new":1,"commit""#, "key-inserted"),
        (r#""price""#, r#""new":1,"price""#, "key-inserted"),
        (r#""error""#, r#""new":1,"error""#, "key-inserted"),
        (r#""commit":"0871602","#, "", "key-missing"),
        (r#""size":1"#, r#""size":"1""#, "type-changed"),
        ("INFO", "DEBUG", "level-changed"),
    ] {
        let Run { code, out, .. } = run(&["check", contract.path()], LOG.replace(from, to));
        assert!(code == 1 && out.contains(&format!("fail [{rule}]")), "{out}");
    }
}

#[test]
fn it_says_how_little_one_line_shows() {
    assert_eq!(run(&["infer"], LOG).err, "");
    let err = run(&["infer"], format!("{LOG}level=info msg=once")).err;
    assert!(err.starts_with("note: 1 of 2 messages came only once"), "{err}");
}

#[test]
fn keys_that_are_data_are_refused_by_their_message_and_the_rest_is_described() {
    let ever_new: String = (0..2000).map(|n| format!("level=info msg=wild pod-{n}=1\n")).collect();
    let rotated = |by| {
        (0..200).fold("level=info msg=wild".into(), |line: String, n| {
            format!("{line} k{}=1", (n + by) % 200)
        }) + "\n"
    };
    let shuffled: String = (0..200).map(rotated).collect();
    for (log, cause) in [
        (&ever_new, "\"wild\" has more than 1024 different keys, from line 1025 on"),
        (&shuffled, "\"wild\" has its keys in more than 100 orders"),
    ] {
        let Run { code, out, err } = run(&["infer"], format!("{log}{LOG}"));
        assert!(code == 2 && err.contains(cause) && out.contains("inferred::Launched"), "{err}");
    }
    run(&["infer"], run(&["view", "--format", "logrus-json"], shuffled).passed()).passed();
}

/// Few enough that lines share them, and each awkward in its own way.
fn key() -> impl Strategy<Value = &'static str> + Clone {
    let keys = "a,b,c,a.b,a b,a_b,0,,name,namespace,error,err,fields.error,msg,v,span,reconcileID,truncated,\n";
    select(keys.split(',').collect::<Vec<_>>())
}

fn value() -> impl Strategy<Value = Json> {
    let leaves = json!([
        null,
        true,
        1,
        1.5,
        "",
        "x",
        "a b",
        "5s",
        "2025-04-23T15:11:31Z",
        "NaN",
        "[error: x]",
        "a\nb"
    ]);
    select(leaves.as_array().unwrap().clone()).prop_recursive(3, 8, 3, |inner| {
        let object = vec((key(), inner.clone()), 0..3).prop_map(Json::from_iter);
        prop_oneof![vec(inner, 0..3).prop_map(Json::from), object]
    })
}

fn line() -> impl Strategy<Value = String> {
    let header = (select(&["info", "error", "debug"][..]), select(&["", "m", "M", "n"][..]));
    (header, vec((key(), value()), 0..5)).prop_map(|((level, message), pairs)| {
        let pairs: String = pairs.iter().map(|(key, it)| format!(",{}:{it}", json!(key))).collect();
        format!("{{\"level\":\"{level}\",\"ts\":1700000000,\"msg\":\"{message}\"{pairs}}}\n")
    })
}

proptest! {
    #![proptest_config(Config { cases: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_log_passes_its_own_contract(lines in vec(line(), 1..30)) {
        let mut logs: Vec<_> =
            formats().map(|(name, _)| run(&["view", "--format", name], lines.concat()).passed()).collect();
        logs.push(logs.concat());
        for log in logs {
            let checked = run(&["check", "--strict", inferred(&log).path()], &log);
            prop_assert_eq!(checked.code, 0, "{}{}", log, checked.out);
        }
    }
}
