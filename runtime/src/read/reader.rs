//! The records of a file or a stream.

use super::Line;
use super::collector::Collectors;
use super::error::{Cause, Error};
use super::join::{Joined, Joiner};
use super::physical::PhysicalLine;
use crate::format::JsonSettings;
use crate::format::parse::Hints;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::borrow::Cow;
use std::fmt;
use std::io::{BufRead, BufReader};

/// Reads the records of a log, and undoes what collectors did to them.
///
/// It knows the prefixes of `kubectl logs`, stern, Compose and journalctl, the CRI files under
/// `/var/log/pods`, and the JSON of Docker and Fluent Bit, and joins the lines that those split.
/// Colour, a byte order mark, UTF-16 with one, CRLF or CR, blank lines and runs of zero bytes make
/// no difference. Bytes that are not UTF-8 become U+FFFD.
///
/// A record comes as soon as its last line has, so a reader can follow a live log. One that is
/// longer than [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES) is an error, after which reading goes on. An I/O error ends it.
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
    physical: PhysicalLine,
    collectors: Collectors,
    joiner: Joiner,
    pub(super) record: Record,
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
            physical: PhysicalLine::default(),
            collectors: Collectors::new(),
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
        let physical = &mut self.physical;
        match physical.read(&mut self.input) {
            Ok(true) => {
                // Files that were joined with `cat` keep their marks.
                let line = &physical.bytes[..];
                let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
                self.joiner.push(physical.number, &self.collectors.unwrap(line), physical.is_cut);
            }
            end => {
                let number = physical.number;
                self.failure = end.err().map(|source| Cause::Io { number, source }.into());
                self.has_ended = true;
                self.joiner.end();
            }
        }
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
        f.debug_struct("Reader").field("line_number", &self.physical.number).finish_non_exhaustive()
    }
}

/// A log line, or other text that stood among them, such as a Go stack trace.
#[derive(Clone, Debug)]
pub struct Record {
    number: u64,
    source: String,
    /// Other text is held as the message of a line.
    pub(super) line: Line,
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
        let mut start = joined.start;
        if !self.is_line {
            // The time before the text may be the program's own.
            self.is_line = start > 0 && self.line.refill(&text, Hints::default());
            start = 0;
        }
        if !self.is_line {
            self.line.refill_with_message(&text, joined.time);
            self.is_line = joined.is_message;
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

    /// The pod, container or service that a collector named, such as `pod/web-0/app`.
    pub fn source(&self) -> Option<&str> {
        Some(self.source.as_str()).filter(|source| !source.is_empty())
    }
}

/// `from_utf8_lossy` alone takes several times as long over valid text.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
