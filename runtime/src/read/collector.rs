//! What kubectl and the container runtimes put around a program's line.

use crate::format::parse::{Tree, time};
use crate::format::read;
use std::time::SystemTime;

/// A line that a program wrote, or a part of one.
#[derive(Default)]
pub(super) struct Piece<'a> {
    /// The pod and container that `kubectl logs --prefix` names.
    pub(super) source: &'a [u8],
    pub(super) is_stderr: bool,
    pub(super) time: Option<SystemTime>,
    /// A time and a space that came before `text`, if the program may have written them itself.
    pub(super) doubtful_stamp: &'a [u8],
    pub(super) text: &'a [u8],
    /// Whether the line goes on in the stream's next piece.
    pub(super) is_partial: bool,
}

/// `scratch` holds what has to be unescaped.
pub(super) fn unwrap<'a>(line: &'a [u8], scratch: &'a mut Tree) -> Piece<'a> {
    let (source, text) = prefixed(line).unwrap_or((b"", line));
    let piece = docker(text, scratch).or_else(|| stamped(text));
    Piece { source, ..piece.unwrap_or(Piece { text, ..Piece::default() }) }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let space = text.iter().position(|&byte| byte == b' ');
    space.map_or((text, b""), |at| (&text[..at], &text[at + 1..]))
}

/// `[pod/web-0/app] text`
fn prefixed(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (prefix, text) = line.starts_with(b"[pod/").then(|| first_word(line))?;
    Some((prefix[1..].strip_suffix(b"]")?, text))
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

/// `{"log":"text\n","stream":"stderr","time":"…"}`, in which a part of a line has no newline.
fn docker<'a>(line: &[u8], tree: &'a mut Tree) -> Option<Piece<'a>> {
    let after_brace = line.strip_prefix(b"{")?.trim_ascii_start();
    after_brace.starts_with(br#""log":"#).then_some(())?;
    read::object(&String::from_utf8_lossy(line), tree)?;
    let tree = &*tree;
    let get = |key| tree.find(key).map(|at| tree.str(tree.nodes[at].text).as_bytes());
    let log = get("log")?;
    Some(Piece {
        is_stderr: get("stream")? == b"stderr",
        time: Some(time::rfc3339(get("time")?)?),
        text: log.strip_suffix(b"\n").unwrap_or(log),
        is_partial: !log.ends_with(b"\n"),
        ..Piece::default()
    })
}
