//! Finds the bytes that need a closer look, sixteen at a time, while copying them.
//!
//! Written by hand because log values are short: the escaping crates spend longer setting up
//! than this takes to finish.

use super::Buf;

/// The bytes that can be copied as they are. Every other byte is a *suspect*.
pub(crate) trait Clean {
    /// Inclusive ranges.
    const RANGES: &[(u8, u8)];
    const EXCEPT: &[u8];
    const ALSO_EXCEPT: &[u8] = b"";

    const SUSPECTS: [bool; 256] = {
        let mut table = [true; 256];
        let (mut ranges, mut except) = (Self::RANGES, Self::EXCEPT);
        while let [(first, last), rest @ ..] = ranges {
            let mut byte = *first as usize;
            while byte <= *last as usize {
                table[byte] = false;
                byte += 1;
            }
            ranges = rest;
        }
        while let [byte, rest @ ..] = except {
            table[*byte as usize] = true;
            except = rest;
        }
        except = Self::ALSO_EXCEPT;
        while let [byte, rest @ ..] = except {
            table[*byte as usize] = true;
            except = rest;
        }
        table
    };
}

/// Declares sets of [`Clean`] bytes.
macro_rules! clean {
    ($($(#[$doc:meta])* $name:ident: $($first:literal..=$last:literal),+ except $except:literal;)*) => {$(
        $(#[$doc])*
        pub(crate) enum $name {}

        impl $crate::text::scan::Clean for $name {
            const RANGES: &[(u8, u8)] = &[$(($first, $last)),+];
            const EXCEPT: &[u8] = $except;
        }
    )*};
}

pub(crate) use clean;

clean! {
    /// What needs no escape between quotes, HTML aside.
    Quoted: b' '..=b'~' except b"\"\\";
    /// What needs no quotes in a key or a value of logfmt.
    Bare: b'!'..=b'~' except b"\"\\=";
    /// What no format escapes between quotes, less the marks of a Secret and some rare punctuation, without
    /// which it takes a third fewer instructions to check.
    Plain: b' '..=b' ', b')'..=b'9', b'?'..=b'~' except b"\\";
    /// Text of only these bytes holds no Secret that could be recognised.
    Unmarked: 0..=0xff except b":(";
}

/// The bytes of `A` that are not among the exceptions of `B`.
pub(crate) struct Both<A, B>(A, B);

impl<A: Clean, B: Clean> Clean for Both<A, B> {
    const RANGES: &[(u8, u8)] = A::RANGES;
    const EXCEPT: &[u8] = A::EXCEPT;
    const ALSO_EXCEPT: &[u8] = B::EXCEPT;
}

#[inline]
pub(crate) fn is_suspect<C: Clean>(byte: u8) -> bool {
    C::SUSPECTS[usize::from(byte)]
}

/// One bit for each suspect of a block.
#[cfg(feature = "logger")]
#[inline]
pub(crate) fn suspects<C: Clean>(block: [u8; 16]) -> u32 {
    use wide::{CmpEq, CmpGt, i8x16};

    // A cast of each byte would make the compiler build the vector byte by byte.
    let block: i8x16 = bytemuck::cast(block);
    let all = |byte: u8| i8x16::splat(byte.cast_signed());
    let mut found = all(0xff);
    for &(first, last) in C::RANGES {
        // Moved to the bottom of the signed bytes, a range takes one comparison to rule out.
        let shift = 0x80_u8.wrapping_sub(first);
        found &= (block + all(shift)).cmp_gt(all(last.wrapping_add(shift)));
    }
    for &byte in C::EXCEPT {
        found |= block.cmp_eq(all(byte));
    }
    for &byte in C::ALSO_EXCEPT {
        found |= block.cmp_eq(all(byte));
    }
    found.move_mask().cast_unsigned()
}

#[cfg(not(feature = "logger"))]
pub(crate) fn suspects<C: Clean>(block: [u8; 16]) -> u32 {
    suspects_one_by_one::<C>(&block)
}

#[inline]
fn suspects_one_by_one<C: Clean>(block: &[u8]) -> u32 {
    block.iter().rfold(0, |bits, &byte| bits << 1 | u32::from(is_suspect::<C>(byte)))
}

#[inline(always)]
fn copy_at<const N: usize>(to: &mut [u8], from: &[u8], at: usize) -> [u8; N] {
    let block = *from[at..].first_chunk().expect("the caller checked the length");
    to[at..at + N].copy_from_slice(&block);
    block
}

#[inline]
fn of_words(low: u64, high: u64) -> [u8; 16] {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

/// The longest text that [`copy`] takes without a loop.
pub(crate) const WITHOUT_LOOP: usize = 48;

/// Copies `from` to the start of `to`, and says whether it was clean. The loads overlap, so that no
/// byte is left to copy by itself.
#[inline(always)]
pub(crate) fn copy<C: Clean>(to: &mut [u8], from: &[u8]) -> bool {
    let len = from.len();
    let to = &mut to[..len];
    let found = if (8..=16).contains(&len) {
        let mut word = |at| u64::from_le_bytes(copy_at(to, from, at));
        suspects::<C>(of_words(word(0), word(len - 8)))
    } else if len > 16 {
        let mut block = |at| suspects::<C>(copy_at(to, from, at));
        let ends = block(0) | block(len - 16);
        match len {
            ..=32 => ends,
            33..=WITHOUT_LOOP => ends | block(16),
            _ => ends | copy_blocks::<C>(&mut to[16..], &from[16..len - 1]),
        }
    } else if len >= 4 {
        let mut half = |at| u64::from(u32::from_le_bytes(copy_at(to, from, at)));
        suspects::<C>(of_words(half(0) | half(len - 4) << 32, 0)) & 0xff
    } else if len >= 1 {
        // A table here would take registers that every longer text then had to save.
        let mut byte = |at| u64::from(copy_at::<1>(to, from, at)[0]);
        suspects::<C>(of_words((byte(len / 2) << 8 | byte(0)) << 8 | byte(len - 1), 0)) & 0b111
    } else {
        0
    };
    found == 0
}

/// Copies the whole blocks of `from`, and gives their suspects.
#[inline(always)]
fn copy_blocks<C: Clean>(to: &mut [u8], from: &[u8]) -> u32 {
    let mut found = 0;
    for (to, block) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        *to = *block;
        found |= suspects::<C>(*block);
    }
    found
}

/// Whether `text` has no suspect.
#[inline(always)]
pub(crate) fn is_clean<C: Clean>(text: &[u8]) -> bool {
    match text.len() {
        // The compiler drops the copy.
        ..=WITHOUT_LOOP => copy::<C>(&mut [0; WITHOUT_LOOP], text),
        _ => !any_suspect::<C>(text, |_| true),
    }
}

/// Gives `test` the place of each suspect, in order, until it says yes.
#[inline(always)]
pub(crate) fn any_suspect<C: Clean>(text: &[u8], mut test: impl FnMut(usize) -> bool) -> bool {
    let mut any_in = |start: usize, mut found: u32| {
        while found != 0 {
            if test(start + found.trailing_zeros() as usize) {
                return true;
            }
            found &= found - 1;
        }
        false
    };
    let (blocks, rest) = text.as_chunks();
    blocks.iter().enumerate().any(|(index, block)| any_in(16 * index, suspects::<C>(*block)))
        || any_in(
            text.len() - rest.len(),
            match text.last_chunk() {
                Some(last) => suspects::<C>(*last) >> (16 - rest.len()),
                None => suspects_one_by_one::<C>(rest),
            },
        )
}

/// Where what follows the last suspect but `skipped` starts, or 0 if there are not so many.
#[inline(always)]
pub(crate) fn after_last<C: Clean>(mut text: &[u8], mut skipped: usize) -> usize {
    loop {
        let (start, mut found) =
            match (text.last_chunk(), text.first_chunk().zip(text.last_chunk())) {
                (Some(block), _) => (text.len() - 16, suspects::<C>(*block)),
                (None, Some((first, last))) => {
                    let both = suspects::<C>(of_words(
                        u64::from_le_bytes(*first),
                        u64::from_le_bytes(*last),
                    ));
                    (0, both & 0xff | both >> 8 << (text.len() - 8))
                }
                (None, None) => (0, suspects_one_by_one::<C>(text)),
            };
        while let Some(at) = found.checked_ilog2() {
            if skipped == 0 {
                return start + at as usize + 1;
            }
            (found, skipped) = (found ^ 1 << at, skipped - 1);
        }
        if start == 0 {
            return 0;
        }
        text = &text[..start];
    }
}

/// Appends `text` if it is clean, and says whether it was.
#[inline(always)]
pub(crate) fn push_clean<C: Clean>(out: &mut Buf, text: &str) -> bool {
    let is_clean = copy::<C>(out.room(text.len()), text.as_bytes());
    if is_clean {
        out.advance(text.len());
    }
    is_clean
}

/// Appends `text` up to its first suspect, and gives the number of bytes appended.
#[inline(always)]
pub(crate) fn push_run<C: Clean>(out: &mut Buf, text: &[u8]) -> usize {
    let to = out.room(text.len());
    let mut len = 0;
    'run: {
        while len + 16 <= text.len() {
            let found = suspects::<C>(copy_at(to, text, len));
            if found != 0 {
                len += found.trailing_zeros() as usize;
                break 'run;
            }
            len += 16;
        }
        while len < text.len() && !is_suspect::<C>(text[len]) {
            to[len] = text[len];
            len += 1;
        }
    }
    out.advance(len);
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    clean! {
        Scattered: b'a'..=b'z', b'!'..=b'!', 0x80..=0xff except b"q";
    }

    fn check<C: Clean>(text: &[u8]) {
        let run = text.iter().position(|&byte| is_suspect::<C>(byte)).unwrap_or(text.len());
        let mut out = Buf::default();
        assert_eq!(push_run::<C>(&mut out, text), run);
        assert_eq!(out.as_bytes(), &text[..run]);
        let mut to = vec![0; text.len()];
        assert_eq!(copy::<C>(&mut to, text), run == text.len(), "{text:?}");
        assert_eq!(to, text);
        assert_eq!(is_clean::<C>(text), run == text.len(), "{text:?}");
        let mut places = Vec::new();
        assert!(!any_suspect::<C>(text, |at| (places.push(at), false).1));
        assert_eq!(places, Vec::from_iter((0..text.len()).filter(|&at| is_suspect::<C>(text[at]))));
        let mut ends = (1..=text.len()).rev().filter(|end| is_suspect::<C>(text[end - 1]));
        for skipped in 0..3 {
            assert_eq!(after_last::<C>(text, skipped), ends.next().unwrap_or(0), "{text:?}");
        }
    }

    #[test]
    fn plain_text_has_no_escape_and_no_mark() {
        for byte in (0..=u8::MAX).filter(|&byte| !is_suspect::<Plain>(byte)) {
            assert!(
                !is_suspect::<Both<Quoted, Unmarked>>(byte) && !b"<>&".contains(&byte),
                "{byte}"
            );
        }
    }

    #[test]
    fn finds_a_byte_at_any_position_of_any_length() {
        for len in 0..=84 {
            let clean: Vec<u8> = (b'a'..=b'p').cycle().take(len).collect();
            check::<Quoted>(&clean);
            for at in 0..len {
                for byte in *b"\0\x1f !\"=\\q~\x7f\x80\xff" {
                    let mut text = clean.clone();
                    text[at] = byte;
                    check::<Quoted>(&text);
                    check::<Bare>(&text);
                    check::<Plain>(&text);
                    check::<Scattered>(&text);
                }
            }
        }
    }
}
