//! A production Karpenter's log, written again from derived types, byte for byte.
//!
//! The log is `sample-input.txt` of awslabs/LogParserForKarpenter at 61d321d. To run this, save it
//! as `karpenter.jsonl` in a folder, and name the folder in `LOGEVENT_CORPUS`.

mod events;

use events::Event;
use logevent::{Format, KRef, Keyed, LogContext, LogEvent, Logger, testing};
use serde_json::Value;
use std::path::Path;
use std::time::SystemTime;

#[derive(LogContext)]
struct Process<'a> {
    #[log(logger)]
    logger: &'a str,
    commit: &'a str,
}

/// What controller-runtime knows of a controller. One that watches no kind has only a name.
#[derive(LogContext)]
#[log(rename_all = "camelCase", keep_empty)]
struct Controller<'a> {
    controller: Option<&'a str>,
    controller_group: Option<&'a str>,
    controller_kind: Option<&'a str>,
}

#[derive(LogContext)]
#[log(keep_empty)]
struct Reconcile<'a> {
    object: Option<Keyed<'a, KRef<'a>>>,
    namespace: &'a str,
    name: &'a str,
    #[log(rename = "reconcileID")]
    id: &'a str,
}

/// The values of a line, or of an object in it.
#[derive(Clone, Copy)]
struct Values<'a>(&'a Value);

impl<'a> Values<'a> {
    fn get(self, key: &str) -> Option<&'a str> {
        self.0[key].as_str()
    }

    fn text(self, key: &str) -> &'a str {
        self.get(key).unwrap_or_else(|| panic!("no text at {key:?} in {}", self.0))
    }

    fn count(self, key: &str) -> u64 {
        self.0[key].as_u64().unwrap()
    }

    fn reference(self, key: &str) -> KRef<'a> {
        let object = Self(&self.0[key]);
        KRef::namespaced(object.get("namespace").unwrap_or_default(), object.text("name"))
    }

    fn list<T>(self, key: &str, item: fn(Self) -> T) -> Vec<T> {
        self.0[key].as_array().unwrap().iter().map(Self).map(item).collect()
    }
}

/// Logs the values of `line` again, and says whether a derived event did it.
fn log(line: Values<'_>) -> bool {
    let controller = Controller {
        controller: line.get("controller"),
        controller_group: line.get("controllerGroup"),
        controller_kind: line.get("controllerKind"),
    };
    let _controller = controller.span().entered();
    let _reconcile = line.get("reconcileID").map(|id| {
        let object = controller.controller_kind.map(|kind| Keyed::new(kind, line.reference(kind)));
        let (namespace, name) = (line.text("namespace"), line.text("name"));
        Reconcile { object, namespace, name, id }.span().entered()
    });
    let event = Event::of(line);
    match &event {
        Some(event) => event.emit(),
        None => tracing::info!(target: "", "{}", line.text("message")),
    }
    event.is_some()
}

#[test]
#[ignore = "needs the corpus, in the folder that LOGEVENT_CORPUS names"]
fn every_line_comes_out_byte_for_byte() {
    let folder = std::env::var_os("LOGEVENT_CORPUS").expect("LOGEVENT_CORPUS is not set");
    let path = Path::new(&folder).join("karpenter.jsonl");
    let corpus = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));

    let mut derived = 0;
    for (expected, number) in corpus.lines().zip(1..) {
        let parsed = serde_json::from_str(expected).unwrap();
        let line = Values(&parsed);
        let time: jiff::Timestamp = line.text("time").parse().unwrap();
        let time = SystemTime::try_from(time).unwrap();
        let builder = Logger::builder(Format::karpenter())
            .with(&Process { logger: line.text("logger"), commit: line.text("commit") })
            .clock(move || time);
        let written = testing::capture(builder, || derived += usize::from(log(line)));
        assert_eq!(written, format!("{expected}\n"), "line {number}");
    }
    // The other two are the leader election's, which has its values in its messages.
    assert_eq!((corpus.lines().count(), derived), (311, 309));
}
