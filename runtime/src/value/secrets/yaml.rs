//! Finds a Secret's values in YAML, as kubectl and serde write it.

use super::Found;

/// How the keys end under which a Secret has its values.
pub(super) const KEYS: [&str; 3] = ["data", "Data", "annotations"];

pub(super) fn find(text: &str, is_cut: bool, found: &mut Found) {
    // The YAML may be inside a quoted string.
    let newline = if text.contains('\n') { "\n" } else { "\\n" };
    let (mut object, mut start) = (None::<Object>, 0);
    for line in text.split(newline) {
        let content = line.trim_start_matches([' ', '-']);
        let indent = line.len() - content.len();
        let line = Line {
            start: start + indent,
            indent,
            is_item: line[..indent].contains('-'),
            content: content.trim_end(),
        };
        start += indent + content.len() + newline.len();

        if let Some(ended) = object.take_if(|it| it.ends_before(&line)) {
            ended.end(false, found);
        }
        if object.is_none() && matches!(line.key(), "data" | "stringData" | "kind" | "metadata") {
            object = Some(Object::new(indent, found.len()));
        }
        if let Some(object) = object.as_mut().filter(|_| !line.content.is_empty()) {
            object.read(&line, found);
        }
    }
    if let Some(last) = object {
        last.end(is_cut, found);
    }
}

struct Line<'a> {
    /// Where `content` is in the text.
    start: usize,
    /// The dash of an item counts too.
    indent: usize,
    is_item: bool,
    content: &'a str,
}

impl Line<'_> {
    fn key(&self) -> &str {
        self.content.split_once(':').map_or("", |(key, _)| key)
    }

    fn value(&self) -> &str {
        self.content.split_once(": ").map_or("", |(_, value)| value.trim_start())
    }

    fn end(&self) -> usize {
        self.start + self.content.len()
    }
}

/// A mapping that may be a Secret. Its values are noted as they come, and taken back if it is none.
struct Object {
    indent: usize,
    /// How many ranges were found before it.
    earlier: usize,
    is_secret: Option<bool>,
    is_in_metadata: bool,
    /// The indent of the key whose entries are being hidden, and that of the entries.
    hiding: Option<(usize, Option<usize>)>,
}

impl Object {
    fn new(indent: usize, earlier: usize) -> Self {
        Self { indent, earlier, is_secret: None, is_in_metadata: false, hiding: None }
    }

    fn ends_before(&self, line: &Line<'_>) -> bool {
        if line.content.is_empty() {
            return line.is_item && line.indent == "---".len();
        }
        let is_another = !self.is_in_metadata
            && self.hiding.is_none()
            && matches!(line.key(), "data" | "stringData" | "kind");
        line.indent < self.indent
            || (line.indent == self.indent && line.is_item)
            || (line.indent > self.indent && is_another)
    }

    fn read(&mut self, line: &Line<'_>, found: &mut Found) {
        self.hiding.take_if(|(key, _)| line.indent <= *key);
        if let Some((_, entries)) = &mut self.hiding {
            let is_entry = line.indent <= *entries.get_or_insert(line.indent);
            let has_values = found.len() > self.earlier;
            match found.last_mut() {
                Some(value) if !is_entry && has_values => value.end = line.end(),
                _ if line.value().is_empty() && line.content.ends_with(':') => {
                    found.push(line.end()..line.end())
                }
                _ if line.value().is_empty() => found.push(line.start..line.end()),
                _ => found.push(line.end() - line.value().len()..line.end()),
            }
            return;
        }
        let is_own = line.indent == self.indent;
        self.is_in_metadata = if is_own { line.key() == "metadata" } else { self.is_in_metadata };
        match (line.key(), is_own) {
            ("kind", true) => {
                self.is_secret = Some(line.value().trim_matches(['"', '\'', '\\']) == "Secret");
            }
            ("data" | "stringData", true) | ("annotations", false) => {
                self.hiding = Some((line.indent, None));
                if !matches!(line.value(), "" | "{}" | "null") {
                    found.push(line.end() - line.value().len()..line.end());
                }
            }
            _ => {}
        }
    }

    /// In a text that was cut, the `kind` may have been still to come.
    fn end(self, is_cut: bool, found: &mut Found) {
        if !self.is_secret.unwrap_or(is_cut && self.hiding.is_some_and(|it| it.1.is_some())) {
            found.truncate(self.earlier);
        }
    }
}
