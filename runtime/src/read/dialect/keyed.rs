//! JSON and `key=value` lines whose header has other keys than those of any format.
//!
//! Each list has the likeliest key first, and a dot may lead into an object. A logger with yet
//! another key needs only a row.

use crate::format::parse::{Header, Hints, Kind, Name, Role, Severity, Span, Tree, level, stamp};
use crate::value::Rank;
use std::time::SystemTime;

const LEVEL: &[&str] = &[
    "level",
    "severity",  // Knative, Google Cloud
    "log.level", // ECS
    "lvl",       // log15, Grafana
    "@level",    // hclog
    "levelname", // Python
    "loglevel",
    "log_level",
    "severity_text", // OpenTelemetry
    "L",             // zap's development keys
];
const TIME: &[&str] = &[
    "time",
    "ts",
    "timestamp",
    "@timestamp", // ECS, hclog
    "t",          // log15, Grafana
    "asctime",    // Python
    "eventTime",
    "datetime",
    "T",
];
const MESSAGE: &[&str] = &["msg", "message", "@message", "event", "M"];
const LOGGER: &[&str] = &["logger", "log.logger", "logger_name", "@module", "N"];
const CALLER: &[&str] = &["caller", "@caller", "C"];
const ERROR: &[&str] = &["error", "err"];

/// Adds what a format's reader left because the format has no such key or form.
#[inline]
pub(super) fn complete(found: &mut Header, tree: &mut Tree, hints: Hints<'_>) {
    // An error of Kubernetes has no level, and so looks like a line with a level under another key.
    if (found.format, found.rank) == (Name::KubeJson, Rank::ERROR)
        && found.caller.is_none()
        && first(tree, LEVEL, |text, _| level::named(text)).is_some()
    {
        *found = header(Name::Json, tree, hints).unwrap_or(*found);
    } else if found.time.is_none() {
        found.time = take_time(tree, hints);
    }
}

/// The header among the pairs of `tree`, if they have a level, a message or a time.
pub(super) fn header(syntax: Name, tree: &mut Tree, hints: Hints<'_>) -> Option<Header> {
    tree.nodes.iter_mut().for_each(|node| node.role = Role::Field);
    let is_tracing = lift_tracing_fields(tree);
    let level = take(tree, LEVEL, |text, _| level::named(text).or_else(|| level::numbered(text)));
    let time = take_time(tree, hints);
    let is_message = |kind| kind == Kind::Text || !syntax.marks_strings();
    // `event` is a message only on what is a log line anyway.
    let keys = if level.is_some() || time.is_some() { MESSAGE } else { &MESSAGE[..3] };
    let message = take_text(tree, keys, is_message);
    if level.is_none() && time.is_none() && message.is_none() {
        return None;
    }
    let (rank, severity) = level.unwrap_or((Rank::INFO, Severity::Unstated));
    let mut header = Header {
        format: syntax,
        dialect: Some(if syntax.is_json() { "other-json" } else { "other-logfmt" }),
        rank,
        severity,
        time,
        message: message.unwrap_or_default(),
        logger: take_text(tree, if is_tracing { &["target"] } else { &[] }, is_message),
        ..Header::default()
    };
    take_others(&mut header, tree);
    Some(header)
}

/// Finds the logger's name, the caller and the error among the pairs.
pub(super) fn take_others(header: &mut Header, tree: &mut Tree) {
    header.logger = header.logger.or_else(|| take_text(tree, LOGGER, |kind| kind == Kind::Text));
    header.caller =
        header.caller.or_else(|| CALLER.iter().find_map(|key| tree.take_caller(tree.find(key))));
    tree.mark_error(ERROR.iter().find_map(|key| tree.find(key)));
}

/// tracing's JSON has the event's fields, and its message, in an object of their own.
fn lift_tracing_fields(tree: &mut Tree) -> bool {
    let fields = tree.find("fields").filter(|&at| tree.nodes[at].kind == Kind::Object);
    let fields = fields.filter(|_| MESSAGE.iter().all(|key| tree.find(key).is_none()));
    fields.inspect(|&at| tree.lift(at)).is_some()
}

fn take_time(tree: &mut Tree, hints: Hints<'_>) -> Option<SystemTime> {
    take(tree, TIME, |text, _| stamp::whole(text, hints.collected))
}

fn take_text(tree: &mut Tree, keys: &[&str], is_wanted: impl Fn(Kind) -> bool) -> Option<Span> {
    let (at, ()) = first(tree, keys, |_, kind| is_wanted(kind).then_some(()))?;
    tree.take_text(Some(at))
}

fn take<T>(tree: &mut Tree, keys: &[&str], read: impl Fn(&str, Kind) -> Option<T>) -> Option<T> {
    let (at, value) = first(tree, keys, read)?;
    tree.nodes[at].role = Role::Header;
    Some(value)
}

/// The place of the first of `keys` whose value `read` accepts, and what it made of that.
fn first<T>(
    tree: &Tree,
    keys: &[&str],
    read: impl Fn(&str, Kind) -> Option<T>,
) -> Option<(usize, T)> {
    keys.iter().find_map(|key| {
        let at = tree.find(key).or_else(|| find_inside(tree, key))?;
        let node = Some(&tree.nodes[at]).filter(|it| it.inside == 0 && it.role == Role::Field)?;
        Some((at, read(tree.str(node.text), node.kind)?))
    })
}

fn find_inside(tree: &Tree, key: &str) -> Option<usize> {
    let (outer, inner) = key.split_once('.')?;
    tree.children(tree.find(outer)?).find(|&at| tree.str(tree.nodes[at].key) == inner)
}
