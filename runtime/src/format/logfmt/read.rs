//! Reads `key=value` lines: logfmt, and the outside of logrus' text.

use crate::format::logrus::read as logrus;
use crate::format::parse::{
    Cursor, DEEPEST, Header, Kind, Name, Node, Role, Span, Tree, kind_of, level, time,
};

const LOGRUS_START: &str = "time=\"";

/// Finds the header among the pairs of `tree`, and nests the others.
pub(crate) fn header(tree: &mut Tree) -> Option<Header> {
    let level = tree.find("level")?;
    // logrus quotes its time, and has a name of its own for a warning.
    let is_logrus =
        tree.record().starts_with(LOGRUS_START) || tree.str(tree.nodes[level].text) == "warning";
    let time = tree.take(tree.find("time").or_else(|| tree.find("ts")), |it, _| time::text(it));
    let message = tree.take_text(tree.find("msg"));
    let (rank, severity) = tree.take(Some(level), |name, _| level::named(name))?;
    let mut header = Header {
        format: if is_logrus { Name::Logrus } else { Name::Logfmt },
        rank,
        severity,
        time,
        // logrus leaves an empty message out.
        message: message.or_else(|| time.filter(|_| is_logrus).map(|_| Span::default()))?,
        logger: tree.take_text(tree.find("logger")),
        caller: tree.take_caller(tree.find("caller")),
        ..Header::default()
    };
    tree.mark_error(tree.find("error"));
    header.is_truncated = tree.restore_keys(|key| {
        let key = key.split('.').next().unwrap_or(key);
        header.format.keys().reserved(true).any(|it| it == key)
    });

    let flat = std::mem::take(&mut tree.nodes);
    tree.nodes.reserve(flat.len());
    if is_logrus {
        flat.into_iter().for_each(|pair| logrus::expand(tree, pair));
    } else {
        innermost(tree, &flat, 0, 0);
    }
    Some(header)
}

pub(crate) fn pairs(cursor: &mut Cursor<'_>) -> Option<()> {
    // logrus writes a key with a space as it is. Elsewhere, a bare word is a key with no value.
    let key_end = if cursor.source.starts_with(LOGRUS_START) { b'=' } else { b' ' };
    loop {
        cursor.take_while(|byte| byte == b' ');
        if cursor.peek().is_none() {
            return Some(());
        }
        let key = cursor
            .take_while(|byte| byte != key_end && !matches!(byte, b'=' | b'"' | b'\n' | b'\t'));
        let has_value = cursor.eat("=");
        (!key.range().is_empty() && (has_value || !cursor.tree.nodes.is_empty())).then_some(())?;
        let (kind, text) = if has_value && cursor.peek() == Some(b'"') {
            (Kind::Text, cursor.quoted()?)
        } else {
            let word = cursor.take_while(|byte| has_value && !matches!(byte, b' ' | b'\n'));
            (kind_of(&cursor.source[word.range()]), word)
        };
        cursor.tree.push(key, kind, text);
        matches!(cursor.peek(), None | Some(b' ')).then_some(())?;
    }
}

/// Gathers `spec.zone=a spec.size=2` into one object, and `pods.0=a pods.1=b` into a list. All of
/// `pairs` share the first `skip` bytes of their keys.
fn innermost(tree: &mut Tree, mut pairs: &[Node], skip: usize, depth: usize) {
    while let [first, ..] = pairs {
        let key = first.key.skip(skip);
        let parent = |pair: &Node| {
            let (parent, rest) = tree.str(pair.key.skip(skip)).split_once('.')?;
            let is_nested = pair.role == Role::Field && !parent.is_empty() && !rest.is_empty();
            (is_nested && depth < DEEPEST).then_some(parent)
        };
        let Some(name) = parent(first) else {
            let kind = match tree.str(first.text) {
                "[]" => Kind::List,
                "{}" => Kind::Object,
                "null" if depth > 0 => Kind::Null,
                _ => first.kind,
            };
            tree.nodes.push(Node { key, kind, ..*first });
            pairs = &pairs[1..];
            continue;
        };
        let (group, len) =
            (pairs.iter().take_while(|it| parent(it) == Some(name)).count(), name.len());
        let at = tree.push(key.part(0..len), Kind::Object, Span::default());
        innermost(tree, &pairs[..group], skip + len + 1, depth + 1);
        tree.close(at, Span::default());
        if is_numbered(tree, at) {
            tree.nodes[at].kind = Kind::List;
        }
        pairs = &pairs[group..];
    }
}

fn is_numbered(tree: &Tree, parent: usize) -> bool {
    let mut children = tree.children(parent).enumerate();
    children.all(|(index, at)| tree.str(tree.nodes[at].key) == itoa::Buffer::new().format(index))
}
