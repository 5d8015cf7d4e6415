//! Puts records together: from the parts of a split line, and from the lines of klog's blocks.
//!
//! Pods and their two outputs interleave, so each stream has its own unfinished record.

use super::MAX_RECORD_BYTES;
use super::collector::Piece;
use crate::format::read::{continues_block, opens_block};
use std::collections::VecDeque;
use std::time::SystemTime;

/// With more unfinished records than this, the oldest is handed on as it is.
const MOST_OPEN: usize = 256;
const KEPT_OF_TOO_LONG: usize = 1024;

#[derive(Default)]
pub(super) struct Joined {
    /// The number of its first line.
    pub(super) number: u64,
    pub(super) source: Vec<u8>,
    pub(super) time: Option<SystemTime>,
    pub(super) bytes: Vec<u8>,
    /// Where the record starts in `bytes`, if what comes before is a collector's time.
    pub(super) start: usize,
    pub(super) is_too_long: bool,
    pub(super) is_message: bool,
    is_stderr: bool,
    is_mid_line: bool,
    is_in_block: bool,
}

impl Joined {
    fn restart(&mut self, number: u64, piece: &Piece<'_>) {
        let [mut source, mut bytes] = [&mut self.source, &mut self.bytes].map(std::mem::take);
        piece.source.clone_into(&mut source);
        piece.doubtful_stamp.clone_into(&mut bytes);
        let &Piece { time, is_stderr, is_message, .. } = piece;
        let start = bytes.len();
        *self =
            Self { number, source, time, bytes, start, is_stderr, is_message, ..Self::default() };
    }

    /// Adds a piece, and says whether that finishes the record.
    fn add(&mut self, piece: &Piece<'_>) -> bool {
        if self.bytes.len() - self.start + piece.text.len() > MAX_RECORD_BYTES {
            self.is_too_long = true;
            // Its header and its last piece still tell where it ends.
            self.bytes.truncate(self.start + KEPT_OF_TOO_LONG);
        }
        self.bytes.extend_from_slice(piece.text);
        self.is_mid_line = piece.is_partial;
        if piece.is_partial {
            return false;
        }
        self.bytes.pop_if(|last| *last == b'\r');
        !self.is_in_block && !opens_block(&self.bytes[self.start..])
    }
}

#[derive(Default)]
pub(super) struct Joiner {
    /// The oldest first.
    open: Vec<Joined>,
    finished: VecDeque<Joined>,
    spare: Joined,
}

impl Joiner {
    /// `is_cut` says that the piece is only the start of a line that was too long.
    pub(super) fn push(&mut self, number: u64, piece: &Piece<'_>, is_cut: bool) {
        let is_same = |it: &Joined| it.is_stderr == piece.is_stderr && it.source == piece.source;
        let is_blank = !is_cut && !piece.is_partial && piece.text.trim_ascii_start().is_empty();
        let earlier = self.open.iter().position(is_same);
        let may_close = piece.is_partial && piece.text == b" ";
        let is_in_block = may_close || continues_block(piece.text);
        let goes_on = |&at: &usize| self.open[at].is_mid_line || is_in_block;

        let mut record = if let Some(at) = earlier.filter(goes_on) {
            let mut record = self.open.remove(at);
            if !record.is_mid_line {
                record.bytes.push(b'\n');
                record.is_in_block = piece.text.starts_with(b"\t");
            }
            record
        } else if is_blank {
            return;
        } else {
            self.finished.extend(earlier.map(|at| self.open.remove(at)));
            let mut record = std::mem::take(&mut self.spare);
            record.restart(number, piece);
            record
        };
        record.is_too_long |= is_cut;
        if record.add(piece) {
            return self.finished.push_back(record);
        }
        // Its buffer may have held a far longer record, and every stream can have one.
        record.bytes.shrink_to(2 * record.bytes.len() + KEPT_OF_TOO_LONG);
        self.open.push(record);
        let held = |open: &[Joined]| open.iter().map(|it| it.bytes.len()).sum::<usize>();
        while self.open.len() > MOST_OPEN || held(&self.open) > 2 * MAX_RECORD_BYTES {
            self.finished.push_back(self.open.remove(0));
        }
    }

    /// Hands on whatever is unfinished.
    pub(super) fn end(&mut self) {
        self.open.sort_by_key(|record| record.number);
        self.finished.extend(self.open.drain(..));
    }

    pub(super) fn pop(&mut self) -> Option<&Joined> {
        self.spare = self.finished.pop_front()?;
        Some(&self.spare)
    }
}
