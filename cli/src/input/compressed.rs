//! Unpacks gzip, zstd, bzip2 and xz, which are known by their first bytes.

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use std::io::{self, BufRead, BufReader, Cursor, Read};

pub fn unpacked<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    input.by_ref().take(6).read_to_end(&mut start)?;
    let input = BufReader::new(Cursor::new(start.clone()).chain(input));
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(input)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(ZstdFrames(Some(zstd_frame(input)?))),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(MultiBzDecoder::new(input)),
        [0xfd, b'7', b'z', b'X', b'Z', 0] => Box::new(XzReader::new(input, true)),
        [b'P', b'K', 3, 4, ..] => return Err(io::Error::other("it is a zip archive; unpack it")),
        _ => Box::new(input),
    })
}

fn zstd_frame<R: Read>(input: R) -> io::Result<StreamingDecoder<R, FrameDecoder>> {
    StreamingDecoder::new(input).map_err(io::Error::other)
}

/// ruzstd reads one frame, and files that were joined have several.
struct ZstdFrames<R: Read>(Option<StreamingDecoder<R, FrameDecoder>>);

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.0 {
            let len = frame.read(buffer)?;
            if len > 0 || buffer.is_empty() || frame.get_mut().fill_buf()?.is_empty() {
                return Ok(len);
            }
            self.0 = self.0.take().map(|it| zstd_frame(it.into_inner())).transpose()?;
        }
        Ok(0)
    }
}
