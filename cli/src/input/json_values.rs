//! Gives a line to each item of a JSON array, and to each object that `jq` spread over several.

use encoding_rs_io::DecodeReaderBytesBuilder;
use logevent::read::MAX_RECORD_BYTES;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::io::{self, BufRead, BufReader, Cursor, Read};

/// How far white space is followed to see how the input starts.
const LONGEST_START: usize = 4096;

pub fn as_lines<'a>(input: impl Read + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut input = BufReader::new(decoder.utf8_passthru(true).strip_bom(true).build(input));
    let (mut start, mut bytes) = (Vec::new(), input.by_ref().bytes());
    // Two bytes that are not white space tell, and any first one but a bracket does by itself.
    while matches!(start.trim_ascii(), [] | [b'[' | b'{']) && start.len() < LONGEST_START {
        let Some(byte) = bytes.next().transpose()? else { break };
        start.push(byte);
    }
    let has_values = matches!(
        start.trim_ascii(),
        [b'[', .., b'{' | b'"' | b']'] | [b'{', b'\n' | b'\r', .., b'"']
    );
    let input = Cursor::new(start).chain(input);
    Ok(match has_values {
        true => Box::new(BufReader::new(Values { input, line: Cursor::default(), is_json: true })),
        false => Box::new(input),
    })
}

struct Values<R> {
    input: R,
    line: Cursor<Vec<u8>>,
    /// From the first thing that is no JSON, the input is passed on as it is.
    is_json: bool,
}

impl<R: BufRead> Values<R> {
    fn next_line(&mut self) -> io::Result<Vec<u8>> {
        loop {
            match self.input.fill_buf()?.first() {
                Some(b'{' | b'"') => break,
                Some(b'[' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n') => self.input.consume(1),
                _ => {
                    self.is_json = false;
                    return Ok(Vec::new());
                }
            }
        }
        let mut value = Copied { input: &mut self.input, copy: Vec::new() };
        // An object or a string ends with its own last byte, so nothing after it is read.
        let end = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut value));
        let mut line = value.copy;
        match end {
            Err(error) if error.is_io() => return Err(error.into()),
            Err(_) => {
                self.is_json = false;
                return Ok(line);
            }
            Ok(_) => match serde_json::from_slice::<String>(&line) {
                Ok(text) => line = text.into_bytes(),
                Err(_) if line.len() <= MAX_RECORD_BYTES => remove_white_space(&mut line),
                Err(_) => line.fill(b'x'),
            },
        }
        line.push(b'\n');
        Ok(line)
    }
}

fn remove_white_space(json: &mut Vec<u8>) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    json.retain(|&byte| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = !is_escaped && byte == b'\\';
        is_quoted || !byte.is_ascii_whitespace()
    });
}

impl<R: BufRead> Read for Values<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_json && self.line.fill_buf()?.is_empty() {
            self.line = Cursor::new(self.next_line()?);
        }
        match self.line.read(buffer)? {
            0 => self.input.read(buffer),
            len => Ok(len),
        }
    }
}

/// Keeps what is read, up to just past the length at which the reader refuses a record.
struct Copied<R> {
    input: R,
    copy: Vec<u8>,
}

impl<R: Read> Read for Copied<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(buffer)?;
        if self.copy.len() <= MAX_RECORD_BYTES {
            self.copy.extend_from_slice(&buffer[..len]);
        }
        Ok(len)
    }
}
