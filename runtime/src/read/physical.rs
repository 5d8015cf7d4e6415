//! Cuts input into lines, and takes their colour off.

use super::MAX_RECORD_BYTES;
use std::borrow::Cow;
use std::io::{self, BufRead};

const ESCAPE: u8 = 0x1b;
/// It leaves room for a collector's prefix.
const LONGEST: usize = MAX_RECORD_BYTES + 1024;

/// One line of the input at a time.
///
/// A line ends at LF, and at zero bytes, which a crash or a rotation leaves in a file. CR ends a
/// line only while the input has had no LF, so that CR in a message cannot start a record.
#[derive(Default)]
pub(super) struct PhysicalLine {
    pub(super) bytes: Vec<u8>,
    /// Whether `bytes` is only the start of a line that was too long.
    pub(super) is_cut: bool,
    /// Counted from 1.
    pub(super) number: u64,
    ends_seen: u64,
    has_seen_lf: bool,
    is_after_cr: bool,
}

impl PhysicalLine {
    /// Reads the next line, and says whether there was one.
    pub(super) fn read(&mut self, input: &mut impl BufRead) -> io::Result<bool> {
        self.bytes.clear();
        (self.is_cut, self.number) = (false, self.ends_seen + 1);
        let mut has_escape = false;
        loop {
            let buffer = match input.fill_buf() {
                Ok([]) if self.bytes.is_empty() => return Ok(false),
                Ok([]) => break,
                Ok(buffer) => buffer,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            if std::mem::take(&mut self.is_after_cr) && buffer[0] == b'\n' {
                self.has_seen_lf = true;
                input.consume(1);
                continue;
            }
            let at = match self.has_seen_lf {
                true => memchr::memchr3(b'\n', 0, ESCAPE, buffer),
                false => buffer.iter().position(|byte| matches!(*byte, b'\n' | 0 | ESCAPE | b'\r')),
            };
            let stop = at.map(|at| buffer[at]);
            let len = at.unwrap_or(buffer.len()) + usize::from(stop == Some(ESCAPE));
            let kept = len.min(LONGEST - self.bytes.len());
            self.bytes.extend_from_slice(&buffer[..kept]);
            self.is_cut |= kept < len;
            match stop {
                None | Some(ESCAPE) => {
                    has_escape |= stop.is_some();
                    input.consume(len);
                }
                Some(0) => {
                    let zeros = buffer[len..].iter().take_while(|&&byte| byte == 0).count();
                    input.consume(len + zeros);
                    if !self.bytes.is_empty() {
                        break;
                    }
                }
                Some(end) => {
                    input.consume(len + 1);
                    self.ends_seen += 1;
                    self.has_seen_lf |= end == b'\n';
                    self.is_after_cr = end == b'\r';
                    break;
                }
            }
        }
        self.bytes.pop_if(|last| *last == b'\r');
        if has_escape {
            self.bytes = without_colour(&self.bytes).into_owned();
        }
        Ok(true)
    }
}

/// Takes out the codes that set a colour or a style. Any other code stays, to be shown as text.
pub(super) fn without_colour(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut plain, mut start) = (Vec::new(), 0);
    for at in memchr::memchr_iter(ESCAPE, text) {
        let [b'[', rest @ ..] = &text[at + 1..] else { continue };
        let len = rest.iter().take_while(|byte| matches!(byte, b'0'..=b';')).count();
        if matches!(rest.get(len), Some(b'm' | b'K')) {
            plain.extend_from_slice(&text[start..at]);
            start = at + len + 3;
        }
    }
    if start == 0 {
        return text.into();
    }
    plain.extend_from_slice(&text[start..]);
    plain.into()
}
