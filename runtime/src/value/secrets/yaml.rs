//! Finds a Secret's values in YAML, as kubectl and serde write it.

use super::Found;

/// How the keys end under which a Secret has its values.
pub(super) const KEYS: [&str; 3] = ["data", "Data", "annotations"];

pub(super) fn find(text: &str, is_cut: bool, found: &mut Found) {
    // The YAML may be inside a quoted string.
    let newline = if text.contains('\n') { "\n" } else { "\\n" };
    let is_diff = text.split(newline).skip(1).any(|line| line.starts_with('+'));
    let (mut object, mut start) = (None::<Object>, 0);
    for whole in text.split(newline) {
        let mut line = Line::new(whole, start, is_diff);
        start += whole.len() + newline.len();

        if object.is_none() && line.indent == 0 {
            line.skip_preface();
        }
        if line.content.starts_with('#') && object.as_ref().is_none_or(|it| !it.is_in_value(&line))
        {
            // What is commented out among a Secret's values was one of them.
            let is_hiding = object.as_ref().is_some_and(|it| it.hiding.is_some());
            found.extend(is_hiding.then(|| line.start + 1..line.end()));
            continue;
        }
        if let Some(ended) = object.take_if(|it| it.ends_before(&line)) {
            ended.end(false, found);
        }
        if object.is_none() && matches!(line.key(), "data" | "stringData" | "kind" | "metadata") {
            object = Some(Object::new(line.indent, found.len()));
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

impl<'a> Line<'a> {
    /// In a diff, each line's first column is a mark.
    fn new(whole: &'a str, start: usize, is_diff: bool) -> Self {
        let marked = whole.strip_prefix(['+', '-']).filter(|_| is_diff && whole != "---");
        let content = marked.unwrap_or(whole).trim_start_matches([' ', '-']);
        let indent = whole.len() - content.len();
        let is_item = whole[usize::from(marked.is_some())..indent].contains('-');
        Self { start: start + indent, indent, is_item, content: content.trim_end() }
    }

    /// The first line may follow other text, as in `applying kind: Secret`.
    fn skip_preface(&mut self) {
        let firsts = ["kind: Secret", "data:", "stringData:", "metadata:"];
        let mut prefaces = firsts.iter().filter_map(|first| self.content.strip_suffix(first));
        if let Some(preface) = prefaces.find(|it| it.ends_with([' ', '"', '=', '`', '\''])) {
            (self.start, self.content) =
                (self.start + preface.len(), &self.content[preface.len()..]);
        }
    }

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

    /// Whether `line` goes on with a value of several lines.
    fn is_in_value(&self, line: &Line<'_>) -> bool {
        self.hiding.and_then(|(_, entries)| entries).is_some_and(|entries| line.indent > entries)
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
                let mut words = line.value().split(|c: char| !c.is_alphanumeric());
                self.is_secret = Some(words.find(|it| !it.is_empty()) == Some("Secret"));
            }
            ("data" | "stringData", true) | ("annotations", false) => {
                self.hiding = Some((line.indent, None));
                if !matches!(line.value(), "" | "{}" | "null") && !line.value().starts_with('#') {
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
