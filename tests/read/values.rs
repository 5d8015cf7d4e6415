//! Values as Rust types.

use crate::*;
use logevent::read::FromValue;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

#[track_caller]
fn read<T: for<'a> FromValue<'a>>(line: &str) -> Result<T, String> {
    parsed(line).get("x").unwrap().read().map_err(|error| error.to_string())
}

fn zap(value: &str) -> String {
    format!(r#"{{"level":"info","ts":"2024-03-14T10:13:26Z","msg":"m","x":{value}}}"#)
}

#[test]
fn escapes_of_json_and_of_go() {
    let text = read::<String>(&zap(r#""\"\\\/\b\f\n\r\t\u00e9\ud83e\udd80 \ud83e \udd80""#));
    assert_eq!(text.unwrap(), "\"\\/\x08\x0c\n\r\té🦀 \u{fffd} \u{fffd}");
    let text = read::<String>(r#"level=info msg=m x="\a\v\x1b\xff\U0001f980""#);
    assert_eq!(text.unwrap(), "\x07\x0b\x1b\u{fffd}🦀");
}

#[test]
fn a_number_is_a_duration_only_where_the_format_writes_one_so() {
    assert_eq!(read(&zap("0.0000015")), Ok(Duration::from_nanos(1500)));
    assert_eq!(read(&zap("[90]")), Ok(vec![Duration::from_secs(90)]));
    assert_eq!(read(&zap("[[90]]")), Ok(vec![vec![Duration::from_nanos(90)]]));
    assert_eq!(read(&zap(r#""5124095576030431h0m15.999999999s""#)), Ok(Duration::MAX));
    assert_eq!(read(&zap("18446744073709552000")), Ok(Duration::MAX));
    for line in [
        r#"{"level":"INFO","time":"2024-03-14T10:13:26Z","message":"m","x":90}"#,
        r#"I0307 09:05:02.123456 1 a.go:1] "m" x=90"#,
        "level=info msg=m x=90",
    ] {
        assert_eq!(read::<Duration>(line).unwrap_err(), "the key `x` is 90, not a duration");
    }
    for wrong in ["-1", r#""-1s""#, r#""500m""#, r#""2 days""#, r#""s""#, "1e300"] {
        assert!(read::<Duration>(&zap(wrong)).is_err(), "{wrong}");
    }
}

#[test]
fn gos_time_has_a_zone_and_may_have_a_monotonic_reading() {
    let text = r#""2020-06-01 14:30:45.12 +0200 CEST m=+0.004""#;
    assert_eq!(read::<SystemTime>(&zap(text)), Ok(time("2020-06-01T12:30:45.12Z")));
}

#[test]
fn a_mismatch_names_the_key_at_any_depth() {
    let line = parsed(&zap(r#"{"a":[1,2],"b":[3,300]}"#));
    let error = line.get("x").unwrap().read::<BTreeMap<String, Vec<u8>>>().unwrap_err();
    assert_eq!(error.key(), Some("x.b.1"));
    assert_eq!(error.to_string(), "the key `x.b.1` is 300, not an integer in range (`u8`)");
    assert_eq!(read::<String>(&zap("7")).unwrap_err(), "the key `x` is 7, not a string");
    assert!(read::<u8>(&zap(r#""7""#)).is_err());
}

#[test]
fn logrus_quotes_nothing_inside_a_value() {
    let line = |value: &str| format!(r#"time="2024-03-14T10:13:26Z" level=info msg=m x="{value}""#);
    let shown = |value: &str| format!("{:?}", parsed(&line(value)).get("x").unwrap());
    assert_eq!(
        shown("map[a:two words b:[1 <nil>] c:]"),
        r#"{"a": "two words", "b": [1, <nil>], "c": ""}"#
    );
    assert_eq!(shown("[a and 2 other(s)]"), r#"["a", "and 2 other(s)"]"#);
    assert_eq!(shown("[core] failed [twice]"), r#""[core] failed [twice]""#);
    assert_eq!(shown("[redacted]"), r#""[redacted]""#);
    assert_eq!(read::<String>(&line("[a b]")).unwrap(), "[a b]");
}
