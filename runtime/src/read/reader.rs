//! The records of a file or a stream.

use super::error::{Cause, Error};
use super::join::{Joined, Joiner};
use super::{Line, MAX_RECORD_BYTES, collector};
use crate::format::JsonSettings;
use crate::format::parse::{Hints, Tree};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

/// Reads the records of a log, and undoes what collectors did to them.
///
/// It knows `kubectl logs --prefix` and `--timestamps`, the CRI files under `/var/log/pods` and
/// Docker's `json-file`, and joins the lines that those split. A byte order mark, UTF-16 with one,
/// CRLF and blank lines make no difference. Bytes that are not UTF-8 become U+FFFD.
///
/// A record comes as soon as its last line has, so a reader can follow a live log. One that is
/// longer than [`MAX_RECORD_BYTES`] is an error, after which reading goes on. An I/O error ends it.
///
/// ```
/// use logevent::read::Reader;
///
/// let log = "[pod/web-0/app] level=info msg=Started\n\n[pod/web-0/app] panic: oh no\n";
/// let records = Reader::new(log.as_bytes()).collect::<Result<Vec<_>, _>>()?;
/// assert_eq!(records[0].source(), Some("pod/web-0/app"));
/// assert_eq!(records[0].line().unwrap().message(), "Started");
/// assert!(records[1].line().is_none());
/// assert_eq!((records[1].line_number(), records[1].text()), (3, "panic: oh no"));
/// # Ok::<(), logevent::read::Error>(())
/// ```
pub struct Reader<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    has_ended: bool,
    failure: Option<Error>,
    number: u64,
    physical: Vec<u8>,
    scratch: Tree,
    joiner: Joiner,
    record: Record,
    pub(super) custom: Option<JsonSettings>,
}

impl<R: BufRead> Reader<R> {
    /// Reads from the start of `input`.
    pub fn new(input: R) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Self {
            input: BufReader::with_capacity(64 << 10, text),
            has_ended: false,
            failure: None,
            number: 0,
            physical: Vec::new(),
            scratch: Tree::default(),
            joiner: Joiner::default(),
            record: Record {
                number: 0,
                source: String::new(),
                line: Line::blank(),
                is_line: false,
                not_utf8: None,
            },
            custom: None,
        }
    }

    pub(super) fn next_record(&mut self) -> Option<Result<&Record, Error>> {
        loop {
            match self.joiner.pop() {
                Some(&Joined { is_too_long: true, number, .. }) => {
                    return Some(Err(Cause::TooLong { number: Some(number) }.into()));
                }
                Some(joined) => {
                    self.record.refill(joined, self.custom.as_ref());
                    return Some(Ok(&self.record));
                }
                None if self.has_ended => return self.failure.take().map(Err),
                None => self.advance(),
            }
        }
    }

    fn advance(&mut self) {
        self.number += 1;
        match self.read_physical() {
            Ok(is_cut) if !self.physical.is_empty() => {
                // Files that were joined with `cat` keep their marks.
                let line =
                    self.physical.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.physical);
                let line = line.strip_suffix(b"\n").unwrap_or(line);
                let line = line.strip_suffix(b"\r").unwrap_or(line);
                self.joiner.push(self.number, &collector::unwrap(line, &mut self.scratch), is_cut);
            }
            end => {
                self.failure =
                    end.err().map(|source| Cause::Io { number: self.number, source }.into());
                self.has_ended = true;
                self.joiner.end();
            }
        }
    }

    /// Reads up to a newline, and says whether it had to leave some of that out.
    fn read_physical(&mut self) -> io::Result<bool> {
        const LONGEST: usize = MAX_RECORD_BYTES + 1024;
        self.physical.clear();
        // std's search takes a twentieth of the time that the tool spends on a line.
        if let Some(end) = memchr::memchr(b'\n', self.input.buffer()) {
            self.physical.extend_from_slice(&self.input.buffer()[..=end]);
            self.input.consume(end + 1);
            return Ok(false);
        }
        let len = self.input.by_ref().take(LONGEST as u64).read_until(b'\n', &mut self.physical)?;
        let is_cut = len == LONGEST && !self.physical.ends_with(b"\n");
        if is_cut {
            self.input.skip_until(b'\n')?;
        }
        Ok(is_cut)
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_record().map(|record| record.cloned())
    }
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("line_number", &self.number).finish_non_exhaustive()
    }
}

/// A log line, or other text that stood among them, such as a Go stack trace.
#[derive(Clone, Debug)]
pub struct Record {
    number: u64,
    source: String,
    line: Line,
    is_line: bool,
    /// What the program wrote, if the text has U+FFFD in place of a part of it.
    pub(super) not_utf8: Option<Vec<u8>>,
}

impl Record {
    fn refill(&mut self, joined: &Joined, custom: Option<&JsonSettings>) {
        let text = lossy(&joined.bytes);
        self.number = joined.number;
        (*lossy(&joined.source)).clone_into(&mut self.source);
        let hints = Hints { collected: joined.time, custom };
        self.is_line = self.line.refill(&text[joined.start..], hints);
        let start = if self.is_line { joined.start } else { 0 };
        if start < joined.start {
            self.line.tree.reset(&text);
        }
        self.not_utf8 = matches!(text, Cow::Owned(_)).then(|| joined.bytes[start..].to_vec());
    }

    /// The log line, unless this is other text.
    pub fn line(&self) -> Option<&Line> {
        self.is_line.then_some(&self.line)
    }

    /// What the program wrote, without a final newline.
    pub fn text(&self) -> &str {
        self.line.text()
    }

    /// Where it starts in the input, counted from 1.
    pub fn line_number(&self) -> u64 {
        self.number
    }

    /// What `kubectl logs --prefix` put in brackets before it, such as `pod/web-0/app`.
    pub fn source(&self) -> Option<&str> {
        Some(self.source.as_str()).filter(|source| !source.is_empty())
    }
}

/// `from_utf8_lossy` alone takes several times as long over valid text.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
