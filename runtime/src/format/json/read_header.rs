//! Tells the JSON formats apart, and finds their header among the pairs of a line.

use crate::DurationStyle::{self, Nanos, Seconds};
use crate::format::parse::time::{self, Epoch};
use crate::format::parse::{Header, Kind, LEVELS, Name, Role, Severity, Span, Tree, level, stamp};
use crate::format::{Dialect, JsonSettings};
use crate::value::Rank;

pub(crate) fn take(tree: &mut Tree, custom: Option<&JsonSettings>) -> Option<Header> {
    let guessed = Places::of(tree).guess(tree);
    let format = guessed.as_ref().map_or(Name::Json, |parts| parts.format);
    let parts = custom.and_then(|settings| Parts::under(settings, format, tree)).or(guessed)?;
    let header = parts.take(tree)?;
    let is_truncated = tree.restore_keys(|key| {
        let mut formats = custom.map(JsonSettings::keys).into_iter().chain([parts.format.keys()]);
        formats.any(|keys| keys.reserved(true).any(|it| it == key))
    });
    Some(Header { is_truncated, ..header })
}

/// Where each key that can be a part of a header first stands. Go lets a field repeat one.
#[derive(Default)]
struct Places {
    level: Option<usize>,
    time: Option<usize>,
    ts: Option<usize>,
    msg: Option<usize>,
    message: Option<usize>,
    logger: Option<usize>,
    caller: Option<usize>,
    source: Option<usize>,
    file: Option<usize>,
    v: Option<usize>,
    error: Option<usize>,
    err: Option<usize>,
}

/// Which pairs are the header.
struct Parts {
    format: Name,
    level: Option<usize>,
    /// Which of [`LEVELS`] have that level's name, by a format's settings.
    named_levels: [bool; 5],
    verbosity: Option<usize>,
    time: Option<usize>,
    logger: Option<usize>,
    caller: Option<usize>,
    message: usize,
    error: Option<usize>,
    durations: [Option<DurationStyle>; 3],
    epoch: Option<Epoch>,
}

impl Places {
    fn of(tree: &Tree) -> Self {
        let mut places = Self::default();
        for (at, key) in tree.pairs() {
            let place = match key {
                b"level" | b"severity" | b"log.level" => &mut places.level,
                b"time" | b"timestamp" | b"@timestamp" => &mut places.time,
                b"ts" => &mut places.ts,
                b"msg" => &mut places.msg,
                b"message" => &mut places.message,
                b"logger" | b"log.logger" => &mut places.logger,
                b"caller" => &mut places.caller,
                b"source" => &mut places.source,
                b"file" => &mut places.file,
                b"v" => &mut places.v,
                b"error" => &mut places.error,
                b"err" => &mut places.err,
                _ => continue,
            };
            place.get_or_insert(at);
        }
        places
    }

    /// Kubernetes leaves the level out of an error, but not every line without a level is one.
    fn is_kubes(&self, tree: &Tree) -> bool {
        let number = |at: Option<usize>| {
            let node = Some(&tree.nodes[at?]).filter(|node| node.kind == Kind::Number)?;
            Some(tree.str(node.text))
        };
        let is_error = |ts: &str| {
            let is_millis = ts.bytes().take_while(u8::is_ascii_digit).count() == 13;
            self.ts == Some(0) && (is_millis || self.err.is_some() || self.caller == Some(1))
        };
        number(self.v).is_some() || number(self.ts).is_some_and(is_error)
    }

    /// One format's header key is another's field, so their order decides: the header is first.
    fn guess(&self, tree: &Tree) -> Option<Parts> {
        let &Self { level, time, ts, msg, message, logger, caller, .. } = self;
        let is_before =
            |a: Option<usize>, b: Option<usize>| a.is_some_and(|a| b.is_none_or(|b| a < b));
        let level_name = level.map_or("", |at| tree.str(tree.nodes[at].text));
        let is_lower = level_name.starts_with(|c: char| c.is_ascii_lowercase());
        let is_sorted = is_before(level, msg)
            && match time.or(ts) {
                Some(_) => is_before(msg, time) && is_before(time, ts),
                None => level != Some(0),
            };

        let format = if ts.is_some() && (level.is_none() || ts == Some(0) && msg < level) {
            Name::KubeJson
        } else if is_sorted && is_lower {
            Name::LogrusJson
        } else if is_before(message, msg) {
            let is_karpenters = level == Some(0) && !is_lower && level_name != "TRACE";
            if is_karpenters { Name::Karpenter } else { Name::Json }
        } else if is_before(ts, time) || level == Some(0) && is_lower {
            Name::Zap
        } else {
            Name::Slog
        };
        let is_kubes = format == Name::KubeJson;
        if is_kubes && !self.is_kubes(tree) {
            return None;
        }
        Some(Parts {
            format,
            level: if is_kubes { None } else { Some(level?) },
            named_levels: [false; 5],
            verbosity: self.v.filter(|_| is_kubes),
            time: if is_before(ts, time) { ts } else { time },
            logger,
            caller: match format {
                Name::Slog => self.source.filter(|&at| Some(at) < msg).or(caller),
                Name::LogrusJson => self.file.or(caller),
                _ => caller,
            },
            message: if matches!(format, Name::Json | Name::Karpenter) { message } else { msg }?,
            error: if is_kubes { self.err } else { self.error },
            durations: match format {
                Name::Json => [None; 3],
                Name::Zap => [Some(Seconds), Some(Seconds), Some(Nanos)],
                Name::Slog | Name::LogrusJson => [Some(Nanos); 3],
                _ => [None, None, Some(Nanos)],
            },
            epoch: None,
        })
    }
}

impl Parts {
    /// The header that `settings` write, if the line has it.
    fn under(settings: &JsonSettings, guessed: Name, tree: &Tree) -> Option<Self> {
        let [top, nested] = [settings.top_style(), settings.nested_style()].map(|it| it.durations);
        let required = |key: Option<&String>| key.map_or(Some(None), |it| tree.find(it).map(Some));
        let level = required(settings.level_key.as_ref())?;
        let level_name = level.map(|at| tree.str(tree.nodes[at].text));
        Some(Self {
            format: match guessed {
                _ if settings.verbosity => Name::KubeJson,
                _ if settings.dialect == Dialect::Logrus => Name::LogrusJson,
                // It only seemed to have no level.
                Name::KubeJson => Name::Zap,
                guessed => guessed,
            },
            level,
            named_levels: settings.level_names().map(|name| Some(name) == level_name),
            verbosity: tree.find("v").filter(|_| settings.verbosity),
            time: required(settings.has_time.then_some(&settings.time_key))?,
            logger: tree.find(&settings.logger_key),
            caller: tree.find(&settings.caller_key),
            message: tree.find(&settings.message_key)?,
            error: tree.find(&settings.error_key),
            durations: [top, top, nested].map(Some),
            epoch: Epoch::of(settings.time_layout),
        })
    }

    fn take(&self, tree: &mut Tree) -> Option<Header> {
        let verbosity = tree.take(self.verbosity, |text, _| text.parse().ok().map(Rank::v));
        let named = self.named_levels.iter().position(|&is_named| is_named).map(|at| LEVELS[at]);
        let (rank, severity) = match self.level {
            Some(_) => match tree.take(self.level, |name, _| {
                named.map(|rank| (rank, Severity::Usual)).or_else(|| level::named(name))
            })? {
                level @ (Rank::WARN, _) => level,
                (named, severity) => (verbosity.unwrap_or(named), severity),
            },
            None => (verbosity.unwrap_or(Rank::ERROR), Severity::Usual),
        };
        let mut epoch = self.epoch;
        // Under `time`, a small number is more likely a duration.
        let is_surely_time =
            epoch.is_some() || self.time.is_some_and(|at| tree.str(tree.nodes[at].key) == "ts");
        let time = tree.take(self.time, |text, node| match node.kind {
            Kind::Number => {
                let time = epoch.get_or_insert(Epoch::guess(text)).time(text);
                time.filter(|&it| is_surely_time || stamp::is_recent(it))
            }
            _ => time::text(text),
        });
        tree.mark_error(self.error);
        Some(Header {
            format: self.format,
            dialect: None,
            rank,
            severity,
            named_levels: self.named_levels,
            time,
            epoch,
            message: tree
                .take(Some(self.message), |_, it| (it.kind == Kind::Text).then_some(it.text))?,
            logger: tree.take_text(self.logger),
            caller: tree.take_caller(self.caller).or_else(|| take_source(tree, self.caller?)),
            is_truncated: false,
            durations: self.durations,
        })
    }
}

/// slog's caller is an object.
fn take_source(tree: &mut Tree, at: usize) -> Option<Span> {
    let inside = &tree.nodes[at + 1..tree.after(at)];
    let part = |key| inside.iter().find(|it| tree.str(it.key) == key).map(|it| tree.str(it.text));
    let caller = format!("{}:{}", part("file")?, part("line")?.parse::<u32>().ok()?);
    tree.nodes[at].role = Role::Header;
    Some(tree.keep(&caller))
}
