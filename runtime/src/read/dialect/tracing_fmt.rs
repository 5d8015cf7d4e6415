//! What tracing-subscriber's full and compact formats write after the level. Each part but the last
//! may be missing: `main ThreadId(01) outer{a=1}:inner: app::sync: src/sync.rs:7: message b=2`.

use super::{columns, pairs};
use crate::format::parse::{Cursor, Header, Kind, Span};

const LONGEST_SPAN_NAME: usize = 64;

pub(super) fn body(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    cursor.skip_blanks();
    thread(cursor);
    let (start, nodes) = (cursor.at, cursor.tree.nodes.len());
    let names = spans(cursor);
    if names.is_none() {
        cursor.at = start;
        cursor.tree.nodes.truncate(nodes);
    }
    header.logger = part(cursor, is_target);
    header.caller = part(cursor, columns::is_caller);

    // zap's console can be set to part its columns by one space, and has a space after each colon.
    let is_zaps = header.logger.is_none() && cursor.text().contains("\": ");
    header.message = match is_zaps.then(|| columns::context(cursor, header, " ")).flatten() {
        Some(end) => Span::new(cursor.at..end - 1),
        None => pairs::unquoted(cursor, cursor.source.len()),
    };
    if let Some(names) = names {
        let names = cursor.tree.keep(&names);
        cursor.tree.push_named("span", Kind::Text, names);
    }
    "tracing"
}

/// A name is known for a thread's only by the id after it, or by being a usual one.
fn thread(cursor: &mut Cursor<'_>) {
    let mut words = cursor.text().split(' ').filter(|word| !word.is_empty());
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_usual = first.starts_with("tokio-") || first == "main" && second.contains([':', '{']);
    let has_name = !first.ends_with(':') && (is_usual || second.starts_with("ThreadId("));
    let has_id = if has_name { second } else { first }.starts_with("ThreadId(");
    for (_, key) in [(has_name, "threadName"), (has_id, "threadId")].into_iter().filter(|it| it.0) {
        let word = cursor.take_while(|byte| byte != b' ');
        cursor.tree.push_named(key, Kind::Text, word);
        cursor.skip_blanks();
    }
}

/// Reads the spans' fields, and gives their names as this crate's `span` has them.
fn spans(cursor: &mut Cursor<'_>) -> Option<String> {
    let (mut names, mut has_fields) = (String::new(), false);
    loop {
        let name = cursor.take_while(|byte| !b"{:=\"".contains(&byte)).range();
        (1..=LONGEST_SPAN_NAME).contains(&name.len()).then_some(())?;
        names.push_str(&cursor.source[name]);
        if cursor.eat("{") {
            pairs::key_len(cursor.text())?;
            let len = pairs::outermost(cursor.text()).find(|&(_, byte)| byte == b'}')?.0;
            pairs::unquoted(cursor, cursor.at + len);
            cursor.expect("}")?;
            has_fields = true;
        }
        cursor.expect(":")?;
        if cursor.eat(" ") {
            break;
        }
        names.push(':');
    }
    // Without fields, `a: b: c` could as well be a target and a message with a colon.
    let next = cursor.text().split(' ').next()?.strip_suffix(':').filter(|it| is_target(it));
    let is_unlike_target = names.contains([':', ' ']) && !names.starts_with(char::is_uppercase);
    (has_fields || next.is_some_and(|it| it.contains("::") || is_unlike_target)).then_some(names)
}

/// A module's path, or a name that a program chose in its place.
fn is_target(text: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    text.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && text.split("::").all(|name| !name.is_empty() && name.chars().all(is_in_name))
}

/// Steps over a word and the colon after it, if the word is wanted.
fn part(cursor: &mut Cursor<'_>, is_wanted: fn(&str) -> bool) -> Option<Span> {
    let word = cursor.text().split(' ').next()?.strip_suffix(':').filter(|it| is_wanted(it))?;
    let span = Span::new(cursor.at..cursor.at + word.len());
    cursor.at += word.len() + 1;
    cursor.eat(" ");
    Some(span)
}
