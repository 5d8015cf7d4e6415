//! Steps through the text of a line.

use super::tree::{Span, Tree};
use wide::u8x16;

pub(crate) struct Cursor<'a> {
    pub(crate) source: &'a str,
    pub(crate) at: usize,
    pub(crate) tree: &'a mut Tree,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(source: &'a str, tree: &'a mut Tree) -> Self {
        tree.reset(source);
        Self { source, at: 0, tree }
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    /// The rest as text.
    pub(crate) fn text(&self) -> &'a str {
        &self.source[self.at..]
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    /// Steps over `expected`, if that comes next.
    #[inline]
    pub(crate) fn eat(&mut self, expected: &str) -> bool {
        let is_next = self.rest().starts_with(expected.as_bytes());
        self.at += if is_next { expected.len() } else { 0 };
        is_next
    }

    #[inline]
    pub(crate) fn expect(&mut self, expected: &str) -> Option<()> {
        self.eat(expected).then_some(())
    }

    /// `wanted` must treat all the bytes that are not ASCII alike.
    #[inline]
    pub(crate) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Span {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        self.since(start)
    }

    #[inline]
    pub(crate) fn since(&self, start: usize) -> Span {
        Span::new(start..self.at)
    }

    /// Steps over spaces and tabs, and counts them.
    pub(crate) fn skip_blanks(&mut self) -> usize {
        self.take_while(|byte| matches!(byte, b' ' | b'\t')).range().len()
    }

    /// Steps over a word and `end`, if they come next, and gives the word.
    pub(crate) fn word_before(&mut self, end: &str) -> Option<Span> {
        let len = self.text().find(end).filter(|&len| len > 0)?;
        let word = Span::new(self.at..self.at + len);
        (!self.text()[..len].contains(' ')).then(|| self.at += len + end.len())?;
        Some(word)
    }

    /// A bad escape can leave the cursor inside a character.
    pub(crate) fn step_back_to_character(&mut self) {
        while !self.source.is_char_boundary(self.at) {
            self.at -= 1;
        }
    }

    /// The key of a text format, and its `=`. Go does not quote a key, even one with spaces.
    pub(crate) fn key(&mut self) -> Option<Span> {
        let key = self.take_while(|byte| !matches!(byte, b'=' | b'"' | b'\n'));
        self.expect("=").filter(|()| !key.range().is_empty()).map(|()| key)
    }

    /// A string in quotes, with the escapes of JSON or of Go.
    #[inline(always)]
    pub(crate) fn quoted(&mut self) -> Option<Span> {
        self.expect("\"")?;
        let run = self.plain_run()?;
        if self.eat("\"") { Some(run) } else { self.unescaped(run) }
    }

    /// Steps to the next quote, backslash or newline. Most strings end within one block, where a
    /// call to a search function would cost more than the search.
    #[inline(always)]
    fn plain_run(&mut self) -> Option<Span> {
        const STOPS: [u8; 3] = *b"\"\\\n";
        let start = self.at;
        while let Some(&block) = self.rest().first_chunk::<16>() {
            let is = |byte| u8x16::from(block).cmp_eq(u8x16::splat(byte));
            let found = (is(STOPS[0]) | is(STOPS[1]) | is(STOPS[2])).move_mask();
            if found != 0 {
                self.at += found.trailing_zeros() as usize;
                return Some(self.since(start));
            }
            self.at += block.len();
        }
        self.at += self.rest().iter().position(|byte| STOPS.contains(byte))?;
        Some(self.since(start))
    }

    #[inline(never)]
    fn unescaped(&mut self, mut run: Span) -> Option<Span> {
        let start = self.tree.text.len();
        loop {
            self.tree.text.push_str(&self.source[run.range()]);
            if self.eat("\"") {
                return Some(Span::new(start..self.tree.text.len()));
            }
            self.expect("\\")?;
            let character = self.escape()?;
            self.tree.text.push(character);
            run = self.plain_run()?;
        }
    }

    /// What follows a backslash. Half a surrogate pair, or a byte that is not UTF-8, is U+FFFD.
    fn escape(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.at += 1;
        self.tree.is_lax |= matches!(letter, b'\'' | b'a' | b'v' | b'x' | b'U');
        let code = match letter {
            b'"' | b'\\' | b'/' | b'\'' => letter.into(),
            b'a' => 0x07,
            b'b' => 0x08,
            b't' => 0x09,
            b'n' => 0x0a,
            b'v' => 0x0b,
            b'f' => 0x0c,
            b'r' => 0x0d,
            b'x' => Some(self.hex(2)?).filter(|&byte| byte < 0x80).unwrap_or(0xfffd),
            b'u' => self.utf16()?,
            b'U' => self.hex(8)?,
            _ => return None,
        };
        Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn utf16(&mut self) -> Option<u32> {
        let (first, after_first) = (self.hex(4)?, self.at);
        if (0xd800..0xdc00).contains(&first)
            && self.eat("\\u")
            && let Some(second @ 0xdc00..0xe000) = self.hex(4)
        {
            return Some(0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00));
        }
        self.at = after_first;
        Some(first)
    }

    fn hex(&mut self, len: usize) -> Option<u32> {
        let mut digits = self.rest().get(..len)?.iter().map(|&byte| char::from(byte).to_digit(16));
        self.at += len;
        digits.try_fold(0, |code, digit| Some(code << 4 | digit?))
    }
}
