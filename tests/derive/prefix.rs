//! `flatten` with `prefix`.

use crate::{fields, logged, stock_json};
use logevent::read::Line;
use logevent::{FromLine, LogEvent, LogValue, Logger};

#[derive(Debug, PartialEq, LogValue, FromLine)]
struct Place<'a> {
    zone: &'a str,
    #[log(flatten, prefix = "rack-")]
    rack: Option<Rack>,
}

#[derive(Debug, PartialEq, LogValue, FromLine)]
struct Rack {
    level: u8,
}

#[derive(Debug, PartialEq, LogEvent, FromLine)]
struct Moved<'a> {
    #[log(flatten, prefix = "from_")]
    from: Place<'a>,
    #[log(flatten, prefix = "à, with a long name that needs \"escapes\" ")]
    to: Place<'a>,
    zone: &'a str,
}

const MOVED: Moved<'_> = Moved {
    from: Place { zone: "a", rack: Some(Rack { level: 3 }) },
    to: Place { zone: "b", rack: None },
    zone: "c",
};

#[test]
fn each_key_has_the_prefixes_of_all_that_flatten_it() {
    let expected = r#""from_zone":"a","from_rack-level":3,"à, with a long name that needs \"escapes\" zone":"b","zone":"c""#;
    assert_eq!(fields(MOVED), expected);
    assert!(stock_json("info", || MOVED.emit()).contains(expected));
}

#[test]
fn it_reads_back_from_each_format() {
    for format in ["json", "kube-json", "klog", "logfmt", "logrus"] {
        let text = logged(|| Logger::builder(format.parse().unwrap()), || MOVED.emit());
        let line = Line::parse(&text).unwrap();
        assert_eq!(Moved::from_line(&line).unwrap(), Some(MOVED), "{text}");
    }
}

#[test]
fn an_error_under_a_prefix_is_an_ordinary_field() {
    #[derive(LogValue, FromLine)]
    struct Attempt {
        #[log(error, display)]
        why: String,
    }
    #[derive(LogEvent, FromLine)]
    struct Retried {
        #[log(flatten, prefix = "first_")]
        first: Attempt,
        #[log(flatten)]
        last: Attempt,
    }
    let event = Retried { first: Attempt { why: "a".into() }, last: Attempt { why: "b".into() } };
    let text = logged(|| Logger::builder("klog".parse().unwrap()), || event.emit());
    assert!(text.contains(r#" first_error="a""#) && text.contains(r#" err="b""#), "{text}");
    let read = Retried::from_line(&Line::parse(&text).unwrap()).unwrap().unwrap();
    assert_eq!([read.first.why, read.last.why], ["a", "b"]);
}
