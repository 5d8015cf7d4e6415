//! What must hold for any event under any limit. The fuzzer uses this file too.

use crate::readers::{count, get, raw_control, records};
use logevent::{Builder, Format, KRef, Keyed, LogContext, LogEvent, LogValue, Logger, Rewrite};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Case {
    pub limit: usize,
    pub name: String,
    pub key: String,
    pub texts: [String; 3],
    pub values: [Value; 2],
    pub number: f64,
    pub error: Option<String>,
}

#[derive(LogValue)]
struct Serde<'a>(#[log(serde)] &'a Value);

#[derive(LogContext)]
struct Context<'a> {
    outer: &'a str,
    object: KRef<'a>,
    outer_tree: Serde<'a>,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Event<'a> {
    text: &'a str,
    reference: KRef<'a>,
    number: f64,
    tree: Serde<'a>,
    keyed: Option<Keyed<'a, Serde<'a>>>,
    #[log(error, display)]
    error: Option<&'a str>,
    last_of_all: bool,
}

impl Case {
    /// One typed line and one plain one.
    fn lines(&self, builder: impl Fn() -> Builder) -> [String; 2] {
        let Self { texts: [a, b, c], values, number, .. } = self;
        let event = Event {
            text: a,
            reference: KRef::namespaced(c, b),
            number: *number,
            tree: Serde(&values[0]),
            keyed: (!self.key.is_empty()).then(|| Keyed::new(&self.key, Serde(&values[1]))),
            error: self.error.as_deref(),
            last_of_all: true,
        };
        let context = Context { outer: b, object: KRef::new(c), outer_tree: Serde(&values[1]) };
        let plain = || tracing::warn!(text = a, shown = %b, number, last_of_all = true, "{c}");
        [&(|| event.emit()) as &dyn Fn(), &plain].map(|log| {
            logevent::testing::capture(builder().name(&self.name), || context.span().in_scope(log))
        })
    }

    pub fn check(&self, name: &str) {
        let builder = || Logger::builder(name.parse::<Format>().unwrap()).caller(true);
        let whole = self.lines(|| builder().max_line_bytes(usize::MAX));
        // A rule that changes nothing still sends every event down the general path.
        let general = || builder().max_line_bytes(usize::MAX).rewrite("", |_| Rewrite::Keep);
        assert_eq!(whole, self.lines(general), "{name}: the quick and general paths differ");

        for (line, whole) in self.lines(|| builder().max_line_bytes(self.limit)).iter().zip(whole) {
            assert!(line.len() <= self.limit, "{name}: {} bytes in {line:?}", line.len());
            assert_eq!((count(name, line), raw_control(name, line)), (1, None), "{name}: {line:?}");
            if whole.len() <= self.limit {
                assert_eq!(*line, whole, "{name}: a line that fits was changed");
            } else if name == "pretty" {
                assert!(line.ends_with("truncated=true\n"), "{line:?}");
            } else {
                self.check_cut(name, line);
            }
        }
    }

    fn check_cut(&self, name: &str, line: &str) {
        let record = &records(name, line)[0];
        assert_eq!(get(record, "truncated"), Some("true"), "{name}: {line:?}");
        if self.limit >= 1024 {
            assert!(
                record.iter().any(|(key, _)| key.starts_with("last_of_all")),
                "{name}: {line:?}"
            );
        }
        if let (Some(text), false) = (get(record, "text"), self.key == "text") {
            // The reader of a klog block ends its last line.
            let text = text.strip_suffix('\n').unwrap_or(text);
            assert!(self.texts[0].starts_with(text), "{name}: {text:?} is no prefix in {line:?}");
        }
    }
}
