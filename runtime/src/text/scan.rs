//! Finds the bytes that may need escaping, sixteen at a time, while copying them.
//!
//! Written by hand because log values are short: the escaping crates spend longer setting up
//! than this takes to finish. The scan is conservative, and one test serves every quoting style:
//! anything but printable ASCII is suspect, and `escape` takes a closer look.

use super::Buf;

/// Scan for text that goes between quotes.
pub(crate) const QUOTED: bool = false;
/// Scan for text that goes without quotes, where a space and `=` are suspect too.
pub(crate) const BARE: bool = true;

/// The longest text that [`copy_short`] takes.
pub(crate) const SHORT: usize = 64;

#[inline(always)]
pub(crate) const fn is_suspect<const BARE: bool>(byte: u8) -> bool {
    matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f..) || (BARE && matches!(byte, b' ' | b'='))
}

/// One bit for each suspect byte of a block, given as two little-endian words.
#[cfg(feature = "logger")]
#[inline(always)]
fn suspects<const BARE: bool>(words: [u64; 2]) -> u32 {
    use wide::i8x16;

    let block: i8x16 = wide::bytemuck::cast(words.map(u64::to_le));
    let is = |byte: u8| block.simd_eq(i8x16::splat(byte.cast_signed()));
    // Adding one wraps DEL and everything above it below zero, so one comparison finds both ends.
    let first_clean = if BARE { 0x22 } else { 0x21 };
    let outside = (block + i8x16::splat(1)).simd_lt(i8x16::splat(first_clean));
    let found = outside | is(b'"') | is(b'\\');
    if BARE { found | is(b'=') } else { found }.to_bitmask()
}

#[cfg(not(feature = "logger"))]
fn suspects<const BARE: bool>(words: [u64; 2]) -> u32 {
    let bytes = words.into_iter().flat_map(u64::to_le_bytes);
    bytes.rfold(0, |bits, byte| bits << 1 | u32::from(is_suspect::<BARE>(byte)))
}

#[inline(always)]
fn copy<const N: usize>(to: &mut [u8], from: &[u8], at: usize) -> [u8; N] {
    let block = *from[at..].first_chunk().expect("the caller checked the length");
    to[at..at + N].copy_from_slice(&block);
    block
}

/// Copies sixteen bytes, and gives a bit for each that is suspect.
#[inline(always)]
fn copy_block<const BARE: bool>(to: &mut [u8], from: &[u8], at: usize) -> u32 {
    let block = copy::<16>(to, from, at);
    let (halves, _) = block.as_chunks();
    suspects::<BARE>([u64::from_le_bytes(halves[0]), u64::from_le_bytes(halves[1])])
}

/// Copies up to [`SHORT`] bytes with overlapping loads, and says whether it could and none was
/// suspect. `to` must have room for that many.
#[inline(always)]
pub(crate) fn copy_short<const BARE: bool>(to: &mut [u8], from: &[u8]) -> bool {
    let (to, len) = (&mut to[..SHORT], from.len());
    let found = if len > 16 {
        if len > SHORT {
            return false;
        }
        let mut block = |at| copy_block::<BARE>(to, from, at);
        let ends = block(0) | block(len - 16);
        if len > 32 { ends | block(16) | block(len - 32) } else { ends }
    } else if len >= 8 {
        let mut word = |at| u64::from_le_bytes(copy(to, from, at));
        suspects::<BARE>([word(0), word(len - 8)])
    } else if len >= 4 {
        let mut half = |at| u64::from(u32::from_le_bytes(copy(to, from, at)));
        suspects::<BARE>([half(0) | half(len - 4) << 32, 0]) & 0xff
    } else if len >= 1 {
        let mut byte = |at| u64::from(copy::<1>(to, from, at)[0]);
        suspects::<BARE>([byte(0) | byte(len / 2) << 8 | byte(len - 1) << 16, 0]) & 0b111
    } else {
        0
    };
    found == 0
}

/// Appends `text` up to its first suspect byte, and gives the number of bytes appended.
#[inline(always)]
pub(crate) fn copy_run<const BARE: bool>(out: &mut Buf, text: &[u8]) -> usize {
    let mut rest = text;
    while rest.len() >= 16 {
        let found = copy_block::<BARE>(out.window::<16>(), rest, 0);
        if found != 0 {
            let clean = found.trailing_zeros() as usize;
            out.advance(clean);
            return text.len() - rest.len() + clean;
        }
        out.advance(16);
        rest = &rest[16..];
    }
    let to = out.window::<SHORT>();
    let clean = match copy_short::<BARE>(to, rest) {
        true => rest.len(),
        false => rest.iter().take_while(|&&byte| !is_suspect::<BARE>(byte)).count(),
    };
    out.advance(clean);
    text.len() - rest.len() + clean
}

/// Appends `text` if it is short and no byte of it is suspect.
#[inline(always)]
pub(crate) fn copy_clean<const BARE: bool>(out: &mut Buf, text: &str) -> bool {
    let clean = copy_short::<BARE>(out.window::<SHORT>(), text.as_bytes());
    if clean {
        out.advance(text.len());
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<const BARE: bool>(text: &[u8]) {
        let run = text.iter().position(|&byte| is_suspect::<BARE>(byte)).unwrap_or(text.len());
        let mut out = Buf::default();
        assert_eq!(copy_run::<BARE>(&mut out, text), run);
        assert_eq!(out.as_bytes(), &text[..run]);
        if text.len() <= SHORT {
            let mut to = [0; SHORT];
            assert_eq!(copy_short::<BARE>(&mut to, text), run == text.len(), "{text:?}");
            assert_eq!(&to[..text.len()], text);
        }
    }

    #[test]
    fn finds_a_byte_at_any_position_of_any_length() {
        for len in 0..=SHORT + 20 {
            let clean: Vec<u8> = (b'a'..=b'z').cycle().take(len).collect();
            check::<QUOTED>(&clean);
            for at in 0..len {
                for byte in [0, 0x1f, b' ', b'!', b'"', b'=', b'\\', b'~', 0x7f, 0x80, 0xff] {
                    let mut text = clean.clone();
                    text[at] = byte;
                    check::<QUOTED>(&text);
                    check::<BARE>(&text);
                }
            }
        }
    }
}
