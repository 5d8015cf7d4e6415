//! logrus' JSON line, in which the header and the fields are sorted together by key.

use super::Json;
use crate::format::line::{Line, LineBuf, by_level};
use crate::format::logrus::sort;
use crate::sorting;
use crate::value::pairs::Tag;

#[derive(Clone, Copy)]
enum Part {
    Caller,
    Level,
    Logger,
    Message,
    Time,
}

const PARTS: [Part; 5] = [Part::Caller, Part::Level, Part::Logger, Part::Message, Part::Time];

impl Json {
    #[inline(never)]
    pub(super) fn sorted_parts(&self, buffers: &mut LineBuf, line: &Line<'_>) {
        let LineBuf { bytes: out, calendar, order } = buffers;
        let part = |index: usize| index.checked_sub(line.pairs.len()).map(|index| PARTS[index]);
        let key = |index| match part(index) {
            Some(part) => self.key_of(part),
            None if line.pairs.notes[index].tag.index == Tag::LAST => "\u{10ffff}".as_bytes(),
            None => line.pairs.get(index).key(),
        };
        sort(order, line.pairs.len() + PARTS.len(), key);
        if (0..line.pairs.len()).any(|index| key(index).contains(&b'\\')) {
            sorting::indices(order, &|a, b| unescaped(key(a)).cmp(unescaped(key(b))));
        }
        for &(_, index) in &*order {
            match part(index) {
                None => out.push(line.pairs.get(index).bytes),
                Some(Part::Caller) => line.caller.write(out),
                Some(Part::Level) => by_level(line.rank, &self.levels).write(out),
                Some(Part::Logger) => line.name.write(out),
                Some(Part::Message) => line.message.write(out),
                Some(Part::Time) => self.time(out, calendar, line),
            }
        }
    }

    fn key_of(&self, part: Part) -> &[u8] {
        let settings = &self.settings;
        let key = match part {
            Part::Caller => &settings.caller_key,
            Part::Level => settings.level_key.as_deref().unwrap_or_default(),
            Part::Logger => &settings.logger_key,
            Part::Message => &settings.message_key,
            Part::Time => &settings.time_key,
        };
        key.as_bytes()
    }
}

/// The characters of a key as it was given, since Go sorts before it escapes.
fn unescaped(key: &[u8]) -> impl Iterator<Item = u32> {
    let mut chars = key.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    std::iter::from_fn(move || {
        let first = chars.next()?;
        if first != '\\' {
            return Some(first.into());
        }
        Some(match chars.next()? {
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0a,
            'f' => 0x0c,
            'r' => 0x0d,
            'u' => {
                chars.by_ref().take(4).filter_map(|c| c.to_digit(16)).fold(0, |n, it| n * 16 + it)
            }
            itself => itself.into(),
        })
    })
}
