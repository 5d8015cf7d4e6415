//! What kubectl, stern, Compose, journalctl and the container runtimes put around a program's line.

use super::dialect;
use super::physical::without_colour;
use crate::format::parse::{Header, Hints, Kind, Severity, Tree, level, stamp, time};
use crate::format::read;
use foldhash::HashSet;
use memchr::memmem::Finder;
use std::borrow::Cow;
use std::time::SystemTime;

/// How many prefixes are remembered, and how long one can be.
const MOST_SOURCES: usize = 4096;
const LONGEST_PREFIX: usize = 512;

/// A line that a program wrote, or a part of one.
#[derive(Default)]
pub(super) struct Piece<'a> {
    /// The pod, container or service that a prefix names.
    pub(super) source: &'a [u8],
    pub(super) is_stderr: bool,
    pub(super) time: Option<SystemTime>,
    /// A time and a space that came before `text`, if the program may have written them itself.
    pub(super) doubtful_stamp: &'a [u8],
    pub(super) text: &'a [u8],
    /// Whether the line goes on in the stream's next piece.
    pub(super) is_partial: bool,
    /// Whether it is an entry of the journal from a program that writes bare messages.
    pub(super) is_message: bool,
}

pub(super) struct Collectors {
    /// The sources that have had a log line. Words that could be anything are a prefix only before
    /// a log line, or if they are among these.
    sources: HashSet<Vec<u8>>,
    /// How many words the last prefix of stern or Compose had. The next line is likely to have one.
    prefix_words: usize,
    log_key: Finder<'static>,
    /// Holds a wrapper's unescaped text, or a line that is parsed only to see whether it is one.
    scratch: Tree,
}

impl Collectors {
    pub(super) fn new() -> Self {
        let log_key = Finder::new(br#""log":"#);
        Self { sources: HashSet::default(), prefix_words: 0, log_key, scratch: Tree::default() }
    }

    #[inline]
    pub(super) fn unwrap<'a>(&'a mut self, line: &'a [u8]) -> Piece<'a> {
        if line.starts_with(b"{") {
            return self.contents(line);
        }
        if let Some((source, text)) = kubectl(line).or_else(|| self.stern_or_compose(line)) {
            return Piece { source, ..self.contents(text) };
        }
        self.journal(line).unwrap_or_else(|| self.contents(line))
    }

    #[inline]
    fn contents<'a>(&'a mut self, text: &'a [u8]) -> Piece<'a> {
        let piece = if text.starts_with(b"{") { self.wrapped(text) } else { stamped(text) };
        piece.unwrap_or(Piece { text, ..Piece::default() })
    }

    /// `web-1  | text` from Compose, and `[NAMESPACE] POD CONTAINER text` from stern.
    fn stern_or_compose<'a>(&mut self, line: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let words_before = std::mem::take(&mut self.prefix_words);
        let (first, rest) = name(line).filter(|_| line[0].is_ascii_alphabetic())?;
        let has_mark = |name: &[u8]| name.iter().any(|it| matches!(it, b'-' | b'_' | b'0'..=b'9'));
        if let Some(text) = rest.trim_ascii_start().strip_prefix(b"|") {
            let text = text.strip_prefix(b" ").unwrap_or(text);
            let is_replica = first.last().is_some_and(u8::is_ascii_digit) && has_mark(first);
            let is_prefix = is_replica || words_before == 1 || self.is_source(first, text, true);
            self.prefix_words = usize::from(is_prefix);
            return is_prefix.then_some((first, text));
        }
        let (second, rest) = name(rest)?;
        let with_namespace = name(rest).map(|(_, text)| (3, second, text));
        let readings = [(2, first, rest)].into_iter().chain(with_namespace);
        let readings = readings.map(|(words, pod, text)| {
            let source = line[..line.len() - text.len()].trim_ascii_end();
            (words, has_mark(pod), source, without_short_stamp(text))
        });
        let mut readings = readings.filter(|it| !it.2.iter().any(u8::is_ascii_uppercase));
        let (words, _, source, text) = (readings.clone())
            .find(|&(_, is_like_pod, source, text)| self.is_source(source, text, is_like_pod))
            .or_else(|| {
                readings.find(|&(words, is_like_pod, ..)| is_like_pod && words == words_before)
            })?;
        self.prefix_words = words;
        Some((source, text))
    }

    /// A prefix that is not `likely` needs a line with a level after it.
    fn is_source(&mut self, source: &[u8], text: &[u8], is_likely: bool) -> bool {
        if self.sources.contains(source) {
            return true;
        }
        let piece = stamped(text);
        let is_collected = piece.as_ref().is_some_and(|it| it.doubtful_stamp.is_empty());
        let texts = piece.map(|it| it.text).into_iter().chain([text]);
        let is_source = is_collected && is_likely
            || texts.into_iter().any(|text| self.is_line(text, is_likely));
        if is_source {
            self.remember(source);
        }
        is_source
    }

    fn is_line(&mut self, text: &[u8], is_likely: bool) -> bool {
        let (text, mut header) = (String::from_utf8_lossy(text), Header::default());
        let is_line =
            dialect::line(&text, Hints::default(), &mut self.scratch, &mut header).is_some();
        let is_structured = header.dialect.is_none() || header.time.is_some();
        is_line && (is_likely || is_structured && header.severity != Severity::Unstated)
    }

    fn remember(&mut self, source: &[u8]) {
        if self.sources.len() == MOST_SOURCES {
            self.sources.clear();
        }
        self.sources.insert(source.to_vec());
    }

    /// `Mar 04 10:02:11 host unit[412]: text`, with the time in any of journalctl's forms.
    fn journal<'a>(&mut self, line: &'a [u8]) -> Option<Piece<'a>> {
        let starts_with_name = matches!(line, [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ', ..]);
        let is_unit = |word: &[u8]| word.ends_with(b"]:") || word == b"kernel:";
        let third_word = || line.split(|&byte| byte == b' ').nth(2);
        // The kubelet's time has nine decimals and then its zone, which journalctl's never has.
        let may_be_iso = line.first()?.is_ascii_digit() && line.get(29) != Some(&b'Z');
        (starts_with_name || may_be_iso && third_word().is_some_and(is_unit)).then_some(())?;

        let start = line[..line.len().min(LONGEST_PREFIX)].utf8_chunks().next()?.valid();
        let (time, len) = stamp::leading(start, None)?;
        let (host, rest) = name(line[len..].strip_prefix(b" ")?)?;
        let (unit, text) = first_word(rest);
        let is_level = str::from_utf8(host).is_ok_and(|it| level::named(it).is_some());
        (unit.ends_with(b":") && unit.len() < LONGEST_PREFIX && !is_level).then_some(())?;
        let source = &line[len + 1..][..host.len() + unit.len()];
        let is_message = !self.is_source(source, text, true);
        Some(Piece { source, time: Some(time), text, is_message, ..Piece::default() })
    }

    /// A JSON object that has the line as a string: from Docker, Fluent Bit, or `stern -o json`.
    #[inline]
    fn wrapped<'a>(&'a mut self, line: &[u8]) -> Option<Piece<'a>> {
        if line.starts_with(br#"{"level":"#) || line.starts_with(br#"{"ts":"#) {
            return None;
        }
        let is_sterns = line.starts_with(br#"{"message":"#);
        (is_sterns || self.log_key.find(line).is_some())
            .then(|| unwrapped(line, &mut self.scratch))?
    }
}

fn unwrapped<'a>(line: &[u8], tree: &'a mut Tree) -> Option<Piece<'a>> {
    read::object(&String::from_utf8_lossy(line), tree)?;
    let text =
        |at: usize| Some(tree.nodes[at]).filter(|it| it.kind == Kind::Text).map(|it| it.text);
    let get = |key| text(tree.find(key)?);
    let is_sterns = get("podName").is_some() && get("containerName").is_some();
    let has_header = ["msg", "message", "level"].iter().any(|key| tree.find(key).is_some());
    let mut log = if is_sterns { get("message") } else { get("log").filter(|_| !has_header) }?;

    let of_pod = |key| {
        let mut inside = tree.children(tree.find("kubernetes")?);
        text(inside.find(|&at| tree.str(tree.nodes[at].key) == key)?)
    };
    let names =
        [get("podName"), get("containerName"), of_pod("pod_name"), of_pod("container_name")];
    let source = Vec::from_iter(names.into_iter().flatten().map(|it| tree.str(it))).join(" ");
    let time = ["time", "@timestamp", "date"]
        .iter()
        .find_map(|key| stamp::whole(tree.str(tree.nodes[tree.find(key)?].text), None));
    let stream = get("stream").map(|it| tree.str(it));
    let is_stderr = stream == Some("stderr");
    // Only Docker splits a line, and it leaves the newline off each part but the last.
    let is_dockers = tree.find("log") == Some(0)
        && stream.is_some()
        && tree.pairs().all(|(_, key)| matches!(key, b"log" | b"stream" | b"time" | b"attrs"));

    if let Cow::Owned(plain) = without_colour(tree.str(log).as_bytes()) {
        log = tree.keep(&String::from_utf8_lossy(&plain));
    }
    let source = tree.keep(&source);
    let log = tree.str(log).as_bytes();
    Some(Piece {
        source: tree.str(source).as_bytes(),
        is_stderr,
        time,
        text: log.strip_suffix(b"\n").unwrap_or(log),
        is_partial: is_dockers && time.is_some() && !log.ends_with(b"\n"),
        ..Piece::default()
    })
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let space = text.iter().position(|&byte| byte == b' ');
    space.map_or((text, b""), |at| (&text[..at], &text[at + 1..]))
}

/// The name of a pod, a container or a host, and what follows the space after it.
fn name(text: &[u8]) -> Option<(&[u8], &[u8])> {
    const LONGEST: usize = 253;
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
    let len = text.iter().take(LONGEST).take_while(is_in_name).count();
    let (name, rest) = text.split_at(len);
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix(b" ")? };
    (len > 0).then_some((name, rest))
}

/// `[pod/web-0/app] text`
fn kubectl(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (prefix, text) = line.starts_with(b"[pod/").then(|| first_word(line))?;
    Some((prefix[1..].strip_suffix(b"]")?, text))
}

/// `stern --timestamps=short` has no year, and the zone of whoever ran it, so it is of no use.
fn without_short_stamp(text: &[u8]) -> &[u8] {
    const LIKE: &[u8] = b"00-00 00:00:00 ";
    let fits = |(byte, like): (&u8, &u8)| byte == like || *like == b'0' && byte.is_ascii_digit();
    text.get(LIKE.len()..).filter(|_| text.iter().zip(LIKE).all(fits)).unwrap_or(text)
}

/// `2025-03-07T09:05:02.123456789Z text` from kubectl, or `… stderr F text` in a CRI file.
fn stamped(line: &[u8]) -> Option<Piece<'_>> {
    let (stamp, text) = line.first()?.is_ascii_digit().then(|| first_word(line))?;
    let time = Some(time::rfc3339(stamp)?);
    let (stream, rest) = first_word(text);
    let (tags, rest) = first_word(rest);
    if let (b"stdout" | b"stderr", [tag @ (b'P' | b'F')] | [tag @ (b'P' | b'F'), b':', ..]) =
        (stream, tags)
    {
        let (is_stderr, is_partial) = (stream == b"stderr", *tag == b'P');
        return Some(Piece { time, text: rest, is_stderr, is_partial, ..Piece::default() });
    }
    // The kubelet writes all nine decimals, which a program seldom does.
    let decimals = stamp.iter().skip(20).take_while(|byte| byte.is_ascii_digit()).count();
    let doubtful_stamp = if decimals == 9 { b"" } else { &line[..line.len() - text.len()] };
    Some(Piece { time, text, doubtful_stamp, ..Piece::default() })
}
