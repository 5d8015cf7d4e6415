//! Changes to a line that was read, before it is written again.

use crate::format::Name;
use crate::format::parse::{Kind, Role, Span, Tree};
use crate::read::Line;
use foldhash::HashMap;

/// Leaves out the pairs with this key, which may lead into objects by dots.
pub(super) fn hide(line: &mut Line, key: &str) {
    match key {
        "logger" => line.header.logger = None,
        "caller" => line.header.caller = None,
        _ => {}
    }
    let places = Vec::from_iter(line.tree.pairs().map(|(at, _)| at));
    hide_among(&mut line.tree, places, &Name::Pretty.spelling(key));
}

fn hide_among(tree: &mut Tree, places: Vec<usize>, path: &str) {
    for at in places {
        let node = tree.nodes[at];
        let is_error = node.role == Role::Error && matches!(path, "error" | "err");
        let key = Name::Pretty.spelling(tree.str(node.key));
        match path.strip_prefix(&*key).map(|rest| (rest, rest.strip_prefix('.'))) {
            _ if is_error => tree.nodes[at].role = Role::Header,
            Some(("", _)) => tree.nodes[at].role = Role::Header,
            Some((_, Some(rest))) => hide_inside(tree, at, rest),
            _ => {}
        }
    }
}

fn hide_inside(tree: &mut Tree, at: usize, path: &str) {
    let places = Vec::from_iter(tree.children(at));
    match tree.nodes[at].kind {
        Kind::List => places.into_iter().for_each(|item| hide_inside(tree, item, path)),
        _ => hide_among(tree, places, path),
    }
}

pub(super) fn add(line: &mut Line, key: &str, text: &str) {
    let text = line.tree.keep(text);
    line.tree.push_named(key, Kind::Text, text);
}

/// The program's own fields, with the place of each.
fn fields(tree: &Tree) -> impl Iterator<Item = (usize, &[u8])> {
    tree.pairs().filter(|&(at, _)| tree.nodes[at].role == Role::Field)
}

/// Gives `pod.uid` its dotted key again if it was read as an object beside another `pod`.
pub(super) fn restore_dotted_keys(tree: &mut Tree) {
    let mut uses = HashMap::<_, usize>::default();
    fields(tree).for_each(|(_, key)| *uses.entry(key).or_default() += 1);
    let is_split = |at: usize| tree.nodes[at].inside > 0 && tree.nodes[at].text.range().is_empty();
    let split = fields(tree).filter(|&(at, key)| uses[key] > 1 && is_split(at));
    for at in Vec::from_iter(split.map(|(at, _)| at)) {
        for child in Vec::from_iter(tree.children(at)) {
            let [outer, inner] = [at, child].map(|it| tree.str(tree.nodes[it].key));
            tree.nodes[child].key = tree.keep(&format!("{outer}.{inner}"));
        }
        tree.lift(at);
    }
}

/// A parser keeps the last value of a key, so each other value gets a key of its own: `name#1`.
pub(super) fn number_repeats(tree: &mut Tree) {
    let last: HashMap<_, _> = fields(tree).map(|(at, key)| (key, at)).collect();
    let text =
        |at: usize| Some(tree.str(tree.nodes[at].text)).filter(|_| tree.nodes[at].inside == 0);
    let is_lost = |at, kept| at != kept && (text(at).is_none() || text(at) != text(kept));
    let mut counts = HashMap::<_, usize>::default();
    let renamed = fields(tree).filter(|&(at, key)| is_lost(at, last[key])).map(|(at, key)| {
        let count = counts.entry(key).and_modify(|count| *count += 1).or_insert(1);
        (at, format!("{}#{count}", tree.str(tree.nodes[at].key)))
    });
    for (at, key) in Vec::from_iter(renamed) {
        tree.nodes[at].key = tree.keep(&key);
    }
}

/// Makes all of the line's text its message.
pub(super) fn make_all_message(line: &mut Line) {
    line.tree.nodes.clear();
    line.header.message = Span::new(0..line.text().len());
}
