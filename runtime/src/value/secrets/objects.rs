//! Finds a Secret's values in `Debug` text and in JSON, which differ little once they are tokens.

use super::quotes::{backslashes, quoted};
use super::{Found, Object, Secrecy, Word, decoding};

/// How deep objects and strings are followed, which keeps the stack small.
const MAX_DEPTH: usize = 48;

/// Types that are no part of a Secret, and the field in which each may hold one.
const OTHER_HOLDERS: [(&[u8], &[u8]); 2] = [(b"Url", b"password"), (b"FromUtf8Error", b"bytes")];

pub(super) fn find(text: &[u8], found: &mut Found) {
    Scanner { text, at: 0, depth: 0, found }.prose(Secrecy::Unknown);
}

struct Scanner<'a> {
    /// It ends where the string being read does.
    text: &'a [u8],
    at: usize,
    depth: usize,
    found: &'a mut Found,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'#')
}

impl<'a> Scanner<'a> {
    /// Reads text that may have objects anywhere in it. Its own quotes need not be in pairs.
    fn prose(&mut self, secrecy: Secrecy) {
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            match byte {
                b'{' if self.is_at_key() => _ = self.object(secrecy),
                b'(' => self.tuple(secrecy),
                _ => {}
            }
        }
    }

    /// Reads an object from after its brace, and gives what it turned out to be.
    fn object(&mut self, outer: Secrecy) -> Secrecy {
        let (start, earlier, name) = (self.at, self.found.len(), self.name_before());
        let mut secrecy = outer.of_type(name);
        if self.depth == MAX_DEPTH {
            if secrecy >= Secrecy::Secret {
                self.hide_until(self.text.len());
            }
            return secrecy;
        }
        self.depth += 1;
        while let Some(revealed) = self.entries(name, secrecy) {
            self.found.truncate(earlier);
            (self.at, secrecy) = (start, revealed);
        }
        self.depth -= 1;
        secrecy
    }

    /// Stops early if the object is more secret than `secrecy`, and then says what it is.
    fn entries(&mut self, name: &[u8], secrecy: Secrecy) -> Option<Secrecy> {
        let (mut object, mut key): (_, &[u8]) = (Object::new(secrecy), b"");
        // kube's types say what they are in a field of their own.
        let if_secret =
            |is_secret: bool| (is_secret && secrecy < Secrecy::Secret).then_some(Secrecy::Secret);
        while let Some(&byte) = self.text.get(self.at) {
            let is_holder = OTHER_HOLDERS.contains(&(name, key));
            let inside = if is_holder { Secrecy::Hidden } else { object.inside() };
            let revealed = if let Some(string) = quoted(self.text, self.at) {
                let content = &self.text[string.inside.clone()];
                self.at = string.end;
                if self.take_colon() {
                    key = content;
                    object.note_key(Word::of(key));
                    continue;
                }
                if (name, key) == (b"InvalidObject", b"error") {
                    let value = decoding::value_in_guard(content);
                    self.found
                        .extend(value.map(|it| {
                            string.inside.start + it.start..string.inside.start + it.end
                        }));
                }
                self.string(string.inside, inside);
                object.revealed_by(Word::of(content))
            } else if is_in_word(byte) {
                let (start, word) = (self.at, self.word());
                if self.take_colon() {
                    key = word;
                    object.note_key(Word::of(key));
                } else if inside >= Secrecy::Hidden {
                    self.bare_value(start);
                }
                if_secret(matches!(key, b"_phantom" | b"kind") && word == b"Secret")
            } else {
                self.at += 1;
                match byte {
                    b'}' => return None,
                    b'{' => {
                        let tells = key == b"types" || (name, key) == (b"DynamicObject", b"data");
                        if_secret(self.object(inside) == Secrecy::Secret && tells)
                            .or_else(|| object.revealed_by(Word::Other))
                    }
                    _ => {
                        self.punctuation(byte, inside);
                        None
                    }
                }
            };
            if revealed.is_some() {
                return revealed;
            }
        }
        // The text is cut. These two say whose metadata they are only near their ends.
        let lacks_owner =
            name == b"PartialObjectMeta" || (self.depth == 1 && key == b"annotations");
        if_secret(lacks_owner).or_else(|| object.revealed_by_cut())
    }

    /// Hides a number, or a value of YAML's flow style, whose first word has been read from `start`.
    /// The name of a type or of a variant stays.
    fn bare_value(&mut self, start: usize) {
        let (word, rest) = (&self.text[start..self.at], &self.text[self.at..]);
        let is_name = matches!(word, b"None" | b"Null" | b"null")
            || matches!(rest, [b'(' | b'<', ..] | [b' ', b'{' | b'[', ..] | [b':', b':', ..]);
        if !is_name {
            self.at += rest.iter().take_while(|byte| !b",)]}\"\\\n".contains(byte)).count();
            self.at = start + self.text[start..self.at].trim_ascii_end().len();
            self.found.push(start..self.at);
        }
    }

    fn punctuation(&mut self, byte: u8, secrecy: Secrecy) {
        match byte {
            b'(' => self.tuple(secrecy),
            b'[' if secrecy >= Secrecy::Hidden => self.bytes(),
            // An escaped line break, of `{:#?}` inside a string.
            b'\\' => {
                self.at = self.text.len().min(self.at + backslashes(&self.text[self.at..]) + 1)
            }
            _ => {}
        }
    }

    fn string(&mut self, inside: std::ops::Range<usize>, secrecy: Secrecy) {
        if secrecy >= Secrecy::Hidden {
            self.found.push(inside);
        } else if self.depth < MAX_DEPTH {
            let (text, depth) = (&self.text[..inside.end], self.depth + 1);
            Scanner { text, at: inside.start, depth, found: self.found }.prose(secrecy);
        }
    }

    /// Reads on from the parenthesis of a tuple struct, which matters if that is `ByteString`.
    fn tuple(&mut self, outer: Secrecy) {
        if self.name_before() == b"ByteString" && outer.of_type(b"ByteString") >= Secrecy::Hidden {
            self.skip_space();
            if self.text.get(self.at) == Some(&b'[') {
                self.at += 1;
                self.bytes();
            }
        }
    }

    /// Hides a list of numbers as one value, from its bracket, so that not even its length shows.
    fn bytes(&mut self) {
        let is_in_list = |byte: &&u8| byte.is_ascii_digit() || b", \r\n\\nxabcdef".contains(byte);
        let len = self.text[self.at..].iter().take_while(is_in_list).count();
        if len > 0 && matches!(self.text.get(self.at + len), Some(b']') | None) {
            self.at -= 1;
            self.hide_until(self.text.len().min(self.at + len + 2));
        }
    }

    fn hide_until(&mut self, end: usize) {
        self.found.push(self.at..end);
        self.at = end;
    }

    /// The name of the type whose bracket has just been read.
    fn name_before(&self) -> &'a [u8] {
        let before = &self.text[..self.at - 1];
        let before = before.strip_suffix(b" ").unwrap_or(before);
        let start = before.iter().rposition(|&byte| !is_in_word(byte)).map_or(0, |at| at + 1);
        // The `n` of an escaped line break is no part of it.
        &before[(start + usize::from(before[..start].ends_with(b"\\"))).min(before.len())..]
    }

    fn word(&mut self) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let len = rest.iter().take_while(|&&byte| is_in_word(byte)).count();
        self.at += len;
        &rest[..len]
    }

    fn skip_space(&mut self) {
        loop {
            let rest = &self.text[self.at..];
            self.at += match (backslashes(rest), rest.get(backslashes(rest))) {
                (0, Some(b' ' | b'\t' | b'\r' | b'\n')) => 1,
                (escapes @ 1.., Some(b't' | b'r' | b'n')) => escapes + 1,
                _ => return,
            };
        }
    }

    /// Takes the colon after a key. Those of a path are none.
    fn take_colon(&mut self) -> bool {
        let rest = &self.text[self.at..];
        let rest = rest.strip_prefix(b" ").unwrap_or(rest);
        let is_colon = rest.starts_with(b":") && !rest.starts_with(b"::");
        if is_colon {
            self.at = self.text.len() - rest.len() + 1;
        }
        is_colon
    }

    /// Tells an object's brace from one in a sentence.
    fn is_at_key(&mut self) -> bool {
        let start = self.at;
        self.skip_space();
        match quoted(self.text, self.at) {
            Some(string) => self.at = string.end,
            None => _ = self.word(),
        }
        let is_key = self.take_colon();
        self.at = start;
        is_key
    }
}
