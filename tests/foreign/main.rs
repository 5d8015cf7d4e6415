//! The text formats, as read by parsers that others wrote: Vector's VRL, and go-logfmt.
//! It needs `go`, and Debian's `golang-github-go-logfmt-logfmt-dev`.

#[allow(dead_code)]
#[path = "../readers.rs"]
mod readers;

use logevent::{KRef, Keyed, LogContext, LogEvent, Logger, testing};
use readers::{Pairs, records};
use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use vrl::compiler::state::RuntimeState;
use vrl::compiler::{Context, TargetValue, TimeZone};
use vrl::value::{Secrets, Value};

/// Each would add the field `admin` if the text before it had left a quote open.
const FORGERIES: [&str; 4] =
    ["' admin=true x", "x'= admin=true x", "\" admin=true x", "x admin=true x"];

/// Every text of up to three of the characters that mean something to a parser.
fn texts() -> Vec<String> {
    let pieces = ["", "a", "'", "\"", " ", "=", "\\", "\n", "\t", "`", "\u{a0}", "\u{fffd}"];
    let pairs = pieces.iter().flat_map(|a| pieces.map(|b| format!("{a}{b}")));
    let mut texts = Vec::from_iter(pairs.flat_map(|ab| pieces.map(|c| format!("{ab}{c}"))));
    texts.sort();
    texts.dedup();
    texts
}

#[derive(LogContext)]
struct Named<'a> {
    #[log(logger)]
    name: &'a str,
}

/// The keys are in the order of the alphabet, so that logrus keeps it.
#[derive(LogEvent)]
enum Seen<'a> {
    Text {
        #[log(keep_empty)]
        text: &'a str,
        then: &'a str,
    },
    Reference {
        reference: KRef<'a>,
        then: &'a str,
    },
    Key {
        keyed: Keyed<'a, u8>,
        then: &'a str,
    },
    Nested {
        map: BTreeMap<&'a str, [&'a str; 1]>,
        then: &'a str,
    },
}

/// Lines with each text in each place, and a forgery after it.
fn lines(format: &str) -> String {
    testing::capture(Logger::builder(format.parse().unwrap()), || {
        for (text, then) in texts().iter().flat_map(|text| FORGERIES.map(|it| (&**text, it))) {
            Seen::Text { text, then }.emit();
            Seen::Reference { reference: KRef::namespaced(text, text), then }.emit();
            Seen::Key { keyed: Keyed::new(text, 1), then }.emit();
            Seen::Nested { map: [(text, [text])].into(), then }.emit();
            Named { name: text }.span().in_scope(|| Seen::Text { text: "a", then }.emit());
        }
    })
}

/// A VRL program, as a function of the line in `.message`.
fn vrl(source: &str) -> impl Fn(&str) -> BTreeMap<String, String> {
    let program = vrl::compiler::compile(source, &vrl::stdlib::all()).unwrap().program;
    move |line| {
        let value = Value::Object([("message".into(), line.into())].into());
        let mut event = TargetValue { value, metadata: Value::Null, secrets: Secrets::default() };
        let (mut state, zone) = (RuntimeState::default(), TimeZone::default());
        let read = program.resolve(&mut Context::new(&mut event, &mut state, &zone));
        let read = read.unwrap_or_else(|error| panic!("{error:?} in {line}"));
        let pairs = read.into_object().unwrap().into_iter();
        pairs.map(|(key, value)| (key.into(), value.to_string_lossy().into())).collect()
    }
}

/// The same keys, and the same values but for escapes that Vector does not undo.
#[track_caller]
fn assert_read_alike(theirs: &BTreeMap<String, String>, ours: &Pairs, line: &str) {
    let ours = BTreeMap::from_iter(ours.iter().cloned());
    assert!(theirs.keys().eq(ours.keys()), "{theirs:?} from {line}");
    for (key, value) in ours.iter().filter(|(_, value)| !value.contains(['\t', '\u{a0}'])) {
        assert_eq!(&theirs[key], value, "{line}");
    }
}

#[test]
fn vector_reads_logfmt_and_logrus() {
    let read = vrl("parse_logfmt!(.message)");
    for format in ["logfmt", "logrus"] {
        let text = lines(format);
        assert!(text.lines().count() > 25_000);
        for (line, ours) in text.lines().zip(records(format, &text)) {
            assert_read_alike(&read(line), &ours, line);
        }
    }
}

#[test]
fn vector_reads_klogs_header_and_its_text_fields() {
    let header = vrl("parse_klog!(.message)");
    let fields = vrl(r#"parse_key_value!("msg=" + string!(parse_klog!(.message).message))"#);
    // Neither a block of several lines nor JSON is a key and a value to Vector, from Go or from us.
    let text = lines("klog");
    let is_flat =
        |line: &&str| line.starts_with('I') && !line.ends_with("=<") && !line.contains("={");
    assert!(text.lines().filter(is_flat).count() > 15_000);
    for line in text.lines().filter(is_flat) {
        assert_eq!(header(line)["file"], "main.rs", "{line}");
        assert_read_alike(&fields(line), &records("klog", &format!("{line}\n"))[0], line);
    }
}

/// The pairs of each line, or `None` if go-logfmt refuses it.
fn go_logfmt(text: &str) -> Vec<Option<Pairs>> {
    let mut go = Command::new("go");
    go.args(["run", "logfmt.go"]).env("GO111MODULE", "off").env("GOPATH", "/usr/share/gocode");
    let mut go = go.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("go");
    let mut input = go.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(text.as_bytes()));
        go.wait_with_output().unwrap()
    });
    assert!(output.status.success());
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn go_logfmt_reads_logfmt_and_logrus() {
    for format in ["logfmt", "logrus"] {
        let text = lines(format);
        let theirs = go_logfmt(&text);
        assert_eq!(theirs.len(), text.lines().count());
        for ((line, ours), theirs) in text.lines().zip(records(format, &text)).zip(theirs) {
            assert_eq!(theirs, Some(ours), "{line}");
        }
    }
}

/// The manual lists these.
#[test]
fn some_of_gos_bytes_are_misread() {
    let line = |format: &str, event: Seen<'_>| {
        testing::capture(Logger::builder(format.parse().unwrap()), || event.emit())
    };
    let logfmt = vrl("parse_logfmt!(.message)");
    assert_eq!(logfmt(&line("logrus", Seen::Text { text: "", then: "1" }))["text"], "then=1");
    assert_eq!(go_logfmt(&line("logrus", Seen::Text { text: "\x01", then: "" })), [None]);

    let address = line("klog", Seen::Text { text: "[10.0.0.1:80] is down", then: "" });
    assert_eq!(vrl("parse_klog!(.message)")(&address)["line"], "80");
    let nested = line("klog", Seen::Nested { map: [("a", ["x admin=true x"])].into(), then: "" });
    assert_eq!(logfmt(&nested)["admin"], "true");
}
