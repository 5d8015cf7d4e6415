//! Strict parsers for the formats, written from their grammars. They share nothing with the logger.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use std::fmt;

/// The keys and values of one record, as text.
pub type Pairs = Vec<(String, String)>;

/// The records of any format but `pretty`. Repeated keys are kept, and klog's message is `msg`.
#[track_caller]
pub fn records(format: &str, text: &str) -> Vec<Pairs> {
    assert!(text.is_empty() || text.ends_with('\n'), "no final newline in {text:?}");
    let lines = text.split_terminator('\n');
    match format {
        "klog" => klog(text),
        "logfmt" => lines.map(|line| pairs(line, json_string)).collect(),
        "logrus" => lines.map(|line| pairs(line, go_string)).collect(),
        _ => {
            let as_text = |(key, value)| match value {
                Value::String(text) => (key, text),
                other => (key, other.to_string()),
            };
            lines.map(|line| json(line).into_iter().map(as_text).collect()).collect()
        }
    }
}

/// The value of a key that is there at most once.
#[track_caller]
pub fn get<'a>(record: &'a Pairs, key: &str) -> Option<&'a str> {
    let mut found = record.iter().filter(|(it, _)| it == key).map(|(_, value)| value.as_str());
    let first = found.next();
    assert_eq!(found.next(), None, "{key} is repeated in {record:?}");
    first
}

/// The message, under either of its keys.
#[track_caller]
pub fn message(record: &Pairs) -> &str {
    get(record, "msg").or(get(record, "message")).unwrap_or_default()
}

/// The keys, in order.
pub fn keys(record: &Pairs) -> Vec<&str> {
    record.iter().map(|(key, _)| key.as_str()).collect()
}

/// The entries of a JSON object, repeats included.
pub fn json(line: &str) -> Vec<(String, Value)> {
    struct Entries;

    impl<'de> Visitor<'de> for Entries {
        type Value = Vec<(String, Value)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    let mut parser = serde_json::Deserializer::from_str(line);
    let entries = parser.deserialize_map(Entries).and_then(|it| parser.end().map(|()| it));
    entries.unwrap_or_else(|error| panic!("{error} in {line:?}"))
}

/// logfmt's grammar: neither a key nor a bare value has a space, a control, `=` or `"`.
fn pairs(mut rest: &str, string: fn(&mut &str) -> String) -> Pairs {
    let mut pairs = Vec::new();
    loop {
        let key = key(&mut rest);
        pairs.push((key, if rest.starts_with('"') { string(&mut rest) } else { word(&mut rest) }));
        if rest.is_empty() {
            return pairs;
        }
        expect(&mut rest, " ");
    }
}

fn klog(mut rest: &str) -> Vec<Pairs> {
    let mut records = Vec::new();
    while !rest.is_empty() {
        let (header, after) = rest.split_once("] ").expect("a header");
        let shape = header[1..21].replace(|c: char| c.is_ascii_digit(), "0");
        assert!(header.starts_with(['I', 'W', 'E']) && shape == "0000 00:00:00.000000", "{header}");
        rest = after;
        let mut pairs = vec![("msg".to_owned(), go_string(&mut rest))];
        while !eat(&mut rest, "\n") {
            expect(&mut rest, " ");
            pairs.push((key(&mut rest), klog_value(&mut rest)));
        }
        records.push(pairs);
    }
    records
}

/// Each line of a block is read with its newline.
fn klog_value(rest: &mut &str) -> String {
    if rest.starts_with('"') {
        return go_string(rest);
    }
    if rest.starts_with(['[', '{']) {
        return json_value(rest).to_string();
    }
    if !eat(rest, "<\n") {
        return word(rest);
    }
    let mut text = String::new();
    while eat(rest, "\t") {
        text += take(rest, rest.find('\n').expect("the end of a line") + 1);
    }
    expect(rest, " >");
    text
}

fn take<'a>(rest: &mut &'a str, len: usize) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(len);
    taken
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn expect(rest: &mut &str, prefix: &str) {
    assert!(eat(rest, prefix), "expected {prefix:?} at {rest:?}");
}

fn word(rest: &mut &str) -> String {
    take(rest, rest.find(|c| c <= ' ' || c == '=' || c == '"').unwrap_or(rest.len())).to_owned()
}

fn key(rest: &mut &str) -> String {
    let key = word(rest);
    assert!(!key.is_empty(), "expected a key at {rest:?}");
    expect(rest, "=");
    key
}

fn json_value(rest: &mut &str) -> Value {
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    let value = values.next().unwrap().unwrap_or_else(|error| panic!("{error} at {rest:?}"));
    take(rest, values.byte_offset());
    value
}

/// logfmt's quoted strings are JSON's.
fn json_string(rest: &mut &str) -> String {
    json_value(rest).as_str().unwrap().to_owned()
}

/// Go's `strconv.Unquote`.
fn go_string(rest: &mut &str) -> String {
    let next = |rest: &mut &str| take(rest, rest.ceil_char_boundary(1)).parse::<char>().unwrap();
    let hex = |digits| char::from_u32(u32::from_str_radix(digits, 16).unwrap()).unwrap();
    expect(rest, "\"");
    let mut text = String::new();
    loop {
        text.push(match next(rest) {
            '"' => return text,
            '\n' => panic!("a string runs over its line: {text:?}"),
            '\\' => match next(rest) {
                'x' => hex(take(rest, 2)),
                'u' => hex(take(rest, 4)),
                'U' => hex(take(rest, 8)),
                name => b"\x07\x08\x0c\n\r\t\x0b\\\""["abfnrtv\\\"".find(name).unwrap()].into(),
            },
            c => c,
        });
    }
}

/// The number of records in any format. In `pretty`, every other line is indented.
#[track_caller]
pub fn count(format: &str, text: &str) -> usize {
    match format {
        "pretty" => text.split_terminator('\n').filter(|line| !line.starts_with("    ")).count(),
        _ => records(format, text).len(),
    }
}

/// The first character that `format` promises to escape, and did not.
pub fn raw_control(format: &str, text: &str) -> Option<char> {
    let escapes_c1 = matches!(format, "json" | "logfmt" | "pretty" | "logrus");
    let keeps_tabs = matches!(format, "klog" | "pretty");
    text.chars()
        .filter(|&c| c != '\n' && !(c == '\t' && keeps_tabs))
        .find(|&c| c < ' ' || (escapes_c1 && c.is_control()))
}
