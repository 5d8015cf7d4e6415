//! Integers and floats.

use super::Buf;

#[cfg(feature = "logger")]
pub(crate) use itoa::Integer;
#[cfg(not(feature = "logger"))]
pub(crate) use std::fmt::Display as Integer;

/// The length of the longest integer.
const LONGEST: usize = 40;

#[inline]
pub(crate) fn integer(out: &mut Buf, n: impl Integer) {
    let len = integer_into(out.window::<LONGEST>(), n);
    out.advance(len);
}

/// Writes `n` at the start of `to`, and gives its length.
#[cfg(feature = "logger")]
#[inline]
pub(crate) fn integer_into(to: &mut [u8], n: impl Integer) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(n).as_bytes();
    to[..digits.len()].copy_from_slice(digits);
    digits.len()
}

#[cfg(not(feature = "logger"))]
pub(crate) fn integer_into(to: &mut [u8], n: impl Integer) -> usize {
    use std::io::Write;

    let mut to = std::io::Cursor::new(to);
    _ = write!(to, "{n}");
    to.position() as usize
}

/// The digits of a number below 10^8, and how many there are. itoa's result would have to be
/// copied by a call to `memcpy`, which takes longer than making it.
#[inline(always)]
pub(crate) fn small(n: u64) -> Option<([u8; 8], usize)> {
    let two = |n: u32| u64::from(u16::from_le_bytes(two_digits(n)));
    let four = |n: u32| two(n / 100) | two(n % 100) << 16;
    const ZEROS: u64 = u64::from_le_bytes(*b"00000000");
    let padded = match n {
        ..10_000 => ZEROS >> 32 | four(n as u32) << 32,
        10_000..100_000_000 => four(n as u32 / 10_000) | four(n as u32 % 10_000) << 32,
        _ => return None,
    };
    let zeros = ((padded ^ ZEROS) | 1 << 56).trailing_zeros() / 8;
    Some(((padded >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize))
}

/// The two digits of a number below 100.
#[inline(always)]
pub(crate) fn two_digits(n: u32) -> [u8; 2] {
    const PAIRS: [[u8; 2]; 128] = {
        let (mut pairs, mut n) = ([[0; 2]; 128], 0);
        while n < 100 {
            pairs[n as usize] = [b'0' + n / 10, b'0' + n % 10];
            n += 1;
        }
        pairs
    };
    PAIRS[n as usize % PAIRS.len()]
}

/// A number of at most `N` digits, padded with zeros.
#[inline(always)]
pub(crate) fn padded<const N: usize>(mut n: u32) -> [u8; N] {
    let mut digits = [0; N];
    let (odd, pairs) = digits.as_rchunks_mut();
    for pair in pairs.iter_mut().rev() {
        *pair = two_digits(n % 100);
        n /= 100;
    }
    odd.fill(b'0' + n as u8);
    digits
}

/// Writes a point and `N` decimals, and gives their length without the trailing zeros. For zero,
/// that leaves nothing.
#[inline]
pub(crate) fn fraction_into<const N: usize>(to: &mut [u8], n: u32) -> usize {
    let digits = padded::<N>(n);
    to[0] = b'.';
    to[1..=N].copy_from_slice(&digits);
    digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 2)
}

/// Appends what [`fraction_into`] writes.
pub(crate) fn fraction<const N: usize>(out: &mut Buf, n: u32) {
    let len = fraction_into::<N>(out.room(N + 1), n);
    out.advance(len);
}

/// When a float takes an exponent. Every style writes the shortest digits that read back exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    /// Never: zap's fields.
    Fixed,
    /// Outside `1e-6..1e21`: Go's `encoding/json`.
    Json,
    /// Outside `1e-4..1e6`, and of at least two digits: Go's `%v`.
    General,
}

/// Go's name for a float that is not a finite number.
pub(crate) fn non_finite(x: f64) -> Option<&'static str> {
    match x {
        f64::INFINITY => Some("+Inf"),
        f64::NEG_INFINITY => Some("-Inf"),
        _ => x.is_nan().then_some("NaN"),
    }
}

pub(crate) fn float(out: &mut Buf, x: f64, notation: Notation) {
    if let Some(name) = non_finite(x) {
        return out.push_str(name);
    }
    if x.is_sign_negative() {
        out.byte(b'-');
    }
    let x = x.abs();
    if x == 0.0 {
        return out.byte(b'0');
    }
    let plain = match notation {
        Notation::Fixed => true,
        Notation::Json => (1e-6..1e21).contains(&x),
        Notation::General => (1e-4..1e6).contains(&x),
    };
    with_shortest(x, |text| {
        if plain && PRINTED_PLAINLY.contains(&x) {
            out.push_str(text.strip_suffix(".0").unwrap_or(text));
        } else if plain {
            Decimal::parse(text).write_plain(out);
        } else {
            Decimal::parse(text).write_exponent(out, notation);
        }
    });
}

/// The `f64` that reads as `x` does, so that `0.1f32` is not written `0.10000000149011612`.
pub(crate) fn widen(x: f32) -> f64 {
    with_shortest(x, |text| text.parse()).unwrap_or(x.into())
}

/// The numbers that [`with_shortest`] gives without an exponent.
const PRINTED_PLAINLY: std::ops::Range<f64> =
    if cfg!(feature = "logger") { 1e-4..1e15 } else { 0.0..0.0 };

/// zmij breaks a tie between two shortest forms towards the even digit, as Go does.
#[cfg(feature = "logger")]
fn with_shortest<R>(x: impl zmij::Float, read: impl FnOnce(&str) -> R) -> R {
    read(zmij::Buffer::new().format(x))
}

#[cfg(not(feature = "logger"))]
fn with_shortest<R>(x: impl std::fmt::LowerExp, read: impl FnOnce(&str) -> R) -> R {
    use std::io::Write;

    let mut text = std::io::Cursor::new([0; 32]);
    _ = write!(text, "{x:e}");
    read(str::from_utf8(&text.get_ref()[..text.position() as usize]).unwrap_or_default())
}

/// A positive number as `0.DIGITS × 10^point`, with no zero at either end of the digits.
struct Decimal {
    digits: [u8; 32],
    len: usize,
    point: i32,
}

impl Decimal {
    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let whole = mantissa.find('.').unwrap_or(mantissa.len()) as i32;
        let point = whole + exponent.parse().unwrap_or(0);
        let mut this = Self { digits: [0; 32], len: 0, point };
        for digit in mantissa.bytes().filter(u8::is_ascii_digit) {
            if digit == b'0' && this.len == 0 {
                this.point -= 1;
            } else {
                this.digits[this.len] = digit;
                this.len += 1;
            }
        }
        this.len -= this.digits[..this.len].iter().rev().take_while(|&&d| d == b'0').count();
        this
    }

    fn write_plain(&self, out: &mut Buf) {
        let zeros = |out: &mut Buf, count: i32| (0..count).for_each(|_| out.byte(b'0'));
        let whole = self.len.min(self.point.max(0) as usize);
        out.push(if whole == 0 { b"0" } else { &self.digits[..whole] });
        zeros(out, self.point - self.len as i32);
        if whole < self.len {
            out.byte(b'.');
            zeros(out, -self.point);
            out.push(&self.digits[whole..self.len]);
        }
    }

    fn write_exponent(&self, out: &mut Buf, notation: Notation) {
        Self { point: 1, ..*self }.write_plain(out);
        let exponent = self.point - 1;
        out.push(if exponent < 0 { b"e-" } else { b"e+" });
        if notation == Notation::General && exponent.abs() < 10 {
            out.byte(b'0');
        }
        integer(out, exponent.unsigned_abs());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_notation_reads_back(bits: u64, scale in -25..25, digits in 0..100_000u32) {
            for x in [f64::from_bits(bits), f64::from(digits) * 10f64.powi(scale)] {
                prop_assume!(x.is_finite());
                for notation in [Notation::Fixed, Notation::Json, Notation::General] {
                    let mut out = Buf::default();
                    float(&mut out, x, notation);
                    prop_assert_eq!(out.as_str().parse().map(f64::to_bits), Ok(x.to_bits()));
                }
            }
        }
    }

    #[test]
    fn an_f32_keeps_its_own_digits() {
        assert_eq!(widen(0.1), 0.1);
        assert_eq!(widen(f32::NEG_INFINITY), f64::NEG_INFINITY);
        assert!(widen(f32::NAN).is_nan());
    }
}
