//! Holds the encoder against lines that the Go loggers wrote.
//!
//! These are unit tests because a vector sets its own caller and process id.

use super::quick::{Progress, Rest};
use super::{Collector, Encoder, Header, NameParts, Pairs, Scratch, SpanFields};
use crate::format::{Caller, Surroundings, Workspace};
use crate::model::dispatch::Occurrence;
use crate::model::dispatch::lent::Lent;
use crate::model::rank::Rank;
use crate::model::site::{Definition, FieldDef, Site};
use crate::model::tape::{DEFAULT_LIMIT, Tape};
use crate::model::value::{Value, field_shapes};
use crate::{Format, KRef, LogEvent, LogValue, ValueWriter};
use serde_json::Value as Json;
use std::panic::Location;
use std::time::{Duration, SystemTime};

const FORMATS: [&str; 5] = ["karpenter", "zap", "kube-json", "klog", "logrus"];

fn rows(file: &str) -> impl Iterator<Item = &'static str> {
    let path = format!("{}/testdata/{file}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().leak().lines()
}

fn table(file: &str) -> Vec<[&'static str; 3]> {
    rows(file).skip(1).map(|row| row.split('\t').collect::<Vec<_>>().try_into().unwrap()).collect()
}

fn vectors() -> impl Iterator<Item = &'static Json> {
    rows("vectors.jsonl").map(|row| leak(serde_json::from_str(row).unwrap()))
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn time(json: &Json) -> SystemTime {
    text(json).parse::<jiff::Timestamp>().unwrap().try_into().unwrap()
}

struct Object(&'static [Json]);

impl LogValue for Object {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.object(|object| {
            for field in self.0 {
                let write = |out: ValueWriter<'_>| value(field).write(out);
                object.field_keep_empty(text(&field["key"]), &crate::__private::deferred(write));
            }
        });
    }
}

fn value(field: &'static Json) -> Value<'static> {
    let json = &field["value"];
    match text(&field["type"]) {
        "str" => Value::Str(text(json)),
        "i64" => Value::I64(json.as_i64().unwrap()),
        "u64" => Value::U64(json.as_u64().unwrap()),
        "f64" => Value::Float(text(json).parse().unwrap()),
        "bool" => Value::Bool(json.as_bool().unwrap()),
        "duration" => Value::Duration(Duration::from_nanos(json.as_u64().unwrap())),
        "time" => Value::Time(time(json)),
        "object_ref" => {
            Value::Ref(leak(KRef::namespaced(text(&json["namespace"]), text(&json["name"]))))
        }
        "list" => Value::Lazy(leak(list(json).iter().map(text).collect::<Vec<_>>())),
        "object" => Value::Lazy(leak(Object(list(json)))),
        other => panic!("unknown type {other}"),
    }
}

fn fragment(key: &str, is_simple: bool) -> [u8; 32] {
    let text = if is_simple { format!(r#","{key}":""#) } else { String::new() };
    format!("{text:32}").into_bytes().try_into().unwrap()
}

/// What the derive would make of the vector's fields.
fn occurrence(vector: &'static Json, part: &str) -> Occurrence<'static> {
    #[derive(LogEvent)]
    struct Anchor;

    let (mut defs, mut values) = (Vec::new(), Vec::new());
    for field in list(&vector[part]) {
        let key = text(&field["key"]);
        let is_word =
            !key.is_empty() && key.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
        // The derive refuses a repeated key, so only the general path ever meets one.
        let is_once = list(&vector[part]).iter().filter(|other| other["key"] == key).count() == 1;
        defs.push(
            FieldDef::new(key, &fragment(key, is_word && is_once), field_shapes::any).keep_empty(),
        );
        values.push(value(field));
    }
    if let (Some(error), "fields") = (vector["error"].as_str(), part) {
        defs.push(FieldDef::new("error", &fragment("error", true), field_shapes::any).error());
        values.push(Value::Str(error));
    }
    let definition = Definition {
        name: "",
        path: "",
        target: "",
        message: Some(text(&vector["message"])),
        rank: Rank::of(text(&vector["level"]).parse().unwrap()),
        doc: "",
        fields: defs.leak(),
        names: &[],
        source: ("", "", 0),
    };
    let site = leak(Site::new(Anchor.__site(), definition));
    Occurrence { site, values: values.leak(), caller: Location::caller() }
}

struct Case {
    vector: &'static Json,
    encoder: Encoder,
    scratch: Scratch,
    event: Occurrence<'static>,
}

fn collect(
    encoder: &Encoder,
    from: &Occurrence<'_>,
    pairs: &mut Pairs,
    work: &mut Workspace,
    is_own: bool,
) {
    let (tape, detail) = (&mut Tape::warm(), Rank::ALL);
    Collector { encoder, rules: None, detail, is_own, pairs, tape, work, is_incomplete: false }
        .typed(Lent { occurrence: from, recorded: None }, 0, &mut NameParts::default());
}

impl Case {
    fn new(vector: &'static Json, format: &str) -> Self {
        let caller = !matches!(format, "zap" | "logrus");
        let around =
            Surroundings { caller, color: false, pid: vector["pid"].as_u64().unwrap() as u32 };
        let layout = format.parse::<Format>().unwrap().layout(around).unwrap();
        let (encoder, mut scratch) = (Encoder::new(layout, DEFAULT_LIMIT, caller), Scratch::new());

        let mut span = SpanFields::default();
        collect(
            &encoder,
            &occurrence(vector, "context"),
            &mut span.pairs,
            &mut scratch.work,
            false,
        );
        scratch.context.start(vector["logger"].as_str().unwrap_or_default());
        scratch.context.add(&encoder, &span, || Rank::ALL);
        scratch.context.finish(&encoder, &mut scratch.work);
        Self { vector, encoder, scratch, event: occurrence(vector, "fields") }
    }

    fn general(&mut self, caller: Option<Caller<'_>>) -> String {
        let Scratch { line, calendar, context, draft, work, .. } = &mut self.scratch;
        draft.start(context);
        self.encoder.message(&mut draft.message, self.event.site.message);
        collect(&self.encoder, &self.event, &mut draft.pairs, work, true);
        let time = time(&self.vector["time"]);
        self.encoder.finish(
            line,
            calendar,
            draft,
            Header { rank: self.event.site.rank, time, caller },
        );
        line.as_str().to_owned()
    }

    fn line(mut self) -> String {
        let caller = self.vector["caller"].as_str().and_then(|caller| caller.rsplit_once(':'));
        let line =
            self.general(caller.map(|(file, line)| Caller { file, line: line.parse().unwrap() }));
        line.strip_suffix('\n').unwrap().to_owned()
    }

    fn quick(&mut self) -> Option<String> {
        let Self { vector, encoder, scratch, event } = self;
        let time = time(&vector["time"]);
        let mut tape = Tape::warm();
        tape.record_lazy(event.site.fields, event.values);
        let quick = encoder.quick.as_ref().unwrap();
        let done = match quick.typed(encoder, scratch, event, time) {
            Progress::Done => true,
            Progress::Stopped(from) => {
                let rest = Rest { event, from, recorded: Some(&tape), detail: Rank::ALL };
                quick.resume(encoder, scratch, rest)
            }
            Progress::GaveUp => false,
        };
        done.then(|| self.scratch.line.as_str().to_owned())
    }
}

#[test]
fn every_harmless_vector_matches_go() {
    let (hazards, mut checked) = (table("hazards.tsv"), 0);
    for (vector, format) in vectors().flat_map(|vector| FORMATS.map(|format| (vector, format))) {
        let id = text(&vector["id"]);
        if !hazards.iter().any(|row| row[..2] == [id, format]) {
            assert_eq!(
                Case::new(vector, format).line(),
                text(&vector["expect"][format]),
                "{id} in {format}"
            );
            checked += 1;
        }
    }
    assert_eq!(checked + hazards.len(), 127 * FORMATS.len());
}

#[test]
fn every_hazard_has_its_safe_line() {
    let safe = table("safe.tsv");
    for [id, format, _] in table("hazards.tsv") {
        let vector = vectors().find(|vector| vector["id"] == id).unwrap();
        let line = Case::new(vector, format).line();
        let expected = safe.iter().find(|row| row[..2] == [id, format]).map(|row| row[2]);
        assert_eq!(Some(line.as_str()), expected, "{id} in {format}");
        assert_ne!(line, text(&vector["expect"][format]), "{id} in {format}");
    }
}

#[test]
fn the_quick_path_gives_the_same_bytes() {
    for format in ["karpenter", "zap", "kube-json", "klog", "json", "logfmt"] {
        let mut taken = 0;
        for vector in vectors() {
            let mut case = Case::new(vector, format);
            let general = case.general(Some(case.event.caller.into()));
            // The second time, the caller and the message come from the thread's cache.
            for quick in [case.quick(), case.quick()].into_iter().flatten() {
                assert_eq!(quick, general, "{} in {format}", vector["id"]);
                taken += 1;
            }
        }
        assert!(taken > 127, "the quick path took only {taken} in {format}");
    }
}
