//! Lines that wait to be written, and the places where some are missing.

use std::io;

/// Hardly a line is shorter, so this sizes the index of a batch.
const SHORT_LINE: usize = 32;
/// A batch with this many gaps takes no more lines, so that a caller never allocates.
const MAX_GAPS: usize = 16;

pub(super) struct Batch {
    pub(super) bytes: Vec<u8>,
    /// Where each line ends. A newline cannot tell, since some formats have them inside a line.
    pub(super) ends: Vec<usize>,
    pub(super) gaps: Vec<Gap>,
    /// Whether every line was logged by a writer.
    pub(super) is_echo: bool,
    capacity: usize,
}

pub(super) struct Gap {
    /// How many lines of the batch come before it.
    pub(super) place: usize,
    pub(super) dropped: u64,
}

impl Batch {
    pub(super) fn new(capacity: usize) -> io::Result<Self> {
        let (mut bytes, mut ends) = (Vec::new(), Vec::new());
        bytes.try_reserve_exact(capacity).map_err(io::Error::other)?;
        ends.try_reserve_exact(capacity / SHORT_LINE + 1).map_err(io::Error::other)?;
        Ok(Self { bytes, ends, gaps: Vec::with_capacity(MAX_GAPS), is_echo: true, capacity })
    }

    /// A line longer than the whole buffer gets an empty one to itself.
    #[inline]
    pub(super) fn has_room(&self, line: &[u8]) -> bool {
        let fits = self.bytes.len() + line.len() <= self.capacity;
        self.ends.is_empty()
            || (fits && self.ends.len() < self.ends.capacity() && self.gaps.len() < MAX_GAPS)
    }

    /// Whether it can stretch for a thread that must not wait.
    pub(super) fn can_stretch(&self) -> bool {
        self.bytes.len() <= 2 * self.capacity.max(1 << 20)
    }

    #[inline]
    pub(super) fn is_half_full(&self) -> bool {
        self.bytes.len() > self.capacity / 2
    }

    #[inline]
    pub(super) fn push(&mut self, line: &[u8]) {
        self.bytes.extend_from_slice(line);
        self.ends.push(self.bytes.len());
    }

    /// Notes that lines are missing after those so far.
    pub(super) fn push_gap(&mut self, dropped: u64) {
        match self.gaps.last_mut() {
            Some(last) if last.place == self.ends.len() => last.dropped += dropped,
            _ => self.gaps.push(Gap { place: self.ends.len(), dropped }),
        }
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.bytes.shrink_to(self.capacity);
        self.ends.clear();
        self.gaps.clear();
        self.is_echo = true;
    }
}
