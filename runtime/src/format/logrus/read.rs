//! Reads the lists and maps inside logrus' values: `[a b]`, `map[size:2 zone:a]`.
//!
//! Go quotes nothing in them, so a string with a space reads as two items of a list.

use crate::format::parse::{DEEPEST, Kind, Node, Role, Span, Tree, kind_of, time};

/// Adds a pair to the tree, as a list or an object if all of its text is one.
pub(crate) fn expand(tree: &mut Tree, pair: Node) {
    let text = tree.str(pair.text);
    let is_placeholder =
        matches!(text, "[redacted]" | "[nested too deeply]") || text.starts_with("[error: ");
    if pair.role == Role::Field && text.ends_with(']') && !is_placeholder {
        let (text, nodes) = (text.to_owned(), tree.nodes.len());
        let mut value = GoValue { text: &text, span: pair.text, at: 0, tree };
        if value.container(pair.key, 0).is_some() && value.rest().is_empty() {
            return;
        }
        tree.nodes.truncate(nodes);
    }
    tree.nodes.push(pair);
}

struct GoValue<'a> {
    text: &'a str,
    /// Where the tree has `text`.
    span: Span,
    at: usize,
    tree: &'a mut Tree,
}

impl<'a> GoValue<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, expected: &str) -> bool {
        self.rest().starts_with(expected).then(|| self.at += expected.len()).is_some()
    }

    fn container(&mut self, key: Span, depth: usize) -> Option<()> {
        let start = self.at;
        let kind = if self.eat("map") { Kind::Object } else { Kind::List };
        (self.eat("[") && depth < DEEPEST).then_some(())?;
        let at = self.tree.push(key, kind, Span::default());
        while !self.eat("]") {
            (self.tree.nodes.len() == at + 1 || self.eat(" ")).then_some(())?;
            let mut key = Span::default();
            if kind == Kind::Object {
                let len = self
                    .rest()
                    .find([':', ']'])
                    .filter(|&len| self.rest()[len..].starts_with(':'))?;
                key = self.span.part(self.at..self.at + len);
                self.at += len + 1;
            }
            if self.rest().starts_with('[') || self.rest().starts_with("map[") {
                self.container(key, depth + 1)?;
            } else {
                self.scalar(key, kind);
            }
        }
        self.tree.close(at, self.span.part(start..self.at));
        Some(())
    }

    fn scalar(&mut self, key: Span, within: Kind) {
        let start = self.at;
        self.at += phrase_len(self.rest());
        // In a map, a value goes on until the next key.
        while within == Kind::Object
            && self.rest().strip_prefix(' ').is_some_and(|next| !starts_with_key(next))
        {
            self.at += 1 + words_len(&self.rest()[1..], 1);
        }
        let text = &self.text[start..self.at];
        let kind = if text == "<nil>" { Kind::Null } else { kind_of(text) };
        self.tree.push(key, kind, self.span.part(start..self.at));
    }
}

fn starts_with_key(text: &str) -> bool {
    text.find([':', ' ', ']']).is_some_and(|len| text[len..].starts_with(':'))
}

fn words_len(text: &str, words: usize) -> usize {
    let ends = text.match_indices([' ', ']']).enumerate();
    let mut ends = ends.filter(|(index, (_, end))| index + 1 == words || *end == "]");
    ends.next().map_or(text.len(), |(_, (len, _))| len)
}

/// One word, or the several of a time or of `and 55 other(s)`.
fn phrase_len(text: &str) -> usize {
    let [three, four] = [3, 4].map(|words| &text[..words_len(text, words)]);
    match three.starts_with("and ") && three.ends_with(" other(s)") {
        true => three.len(),
        false if time::text(four).is_some() => four.len(),
        false => words_len(text, 1),
    }
}
