//! Standard output and standard error, which the logger shares with `println!` and `eprintln!`.

use super::{STALL_TIMEOUT, lock};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// Takes the lock that `println!` or `eprintln!` takes.
    pub(super) fn lock(self) -> impl Sized {
        match self {
            Self::Stdout => (Some(io::stdout().lock()), None),
            Self::Stderr => (None, Some(io::stderr().lock())),
        }
    }

    pub(super) fn is_terminal(self) -> bool {
        match self {
            Self::Stdout => io::stdout().is_terminal(),
            Self::Stderr => io::stderr().is_terminal(),
        }
    }

    /// The stream as a file, which has no lock.
    pub(super) fn duplicate(self) -> io::Result<File> {
        #[cfg(unix)]
        let copy = |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned();
        #[cfg(not(unix))]
        let copy =
            |_: &dyn std::any::Any| Err::<File, _>(io::Error::from(io::ErrorKind::Unsupported));
        Ok(File::from(match self {
            Self::Stdout => copy(&io::stdout())?,
            Self::Stderr => copy(&io::stderr())?,
        }))
    }

    pub(super) fn write_past_lock(self, line: &[u8]) -> io::Result<()> {
        self.duplicate()?.write_all(line)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if *self == Self::Stderr {
            return io::stderr().write(bytes);
        }
        let mut stdout = io::stdout().lock();
        let taken = stdout.write(bytes)?;
        // The bytes are taken either way, and what fails here goes out with the next line.
        _ = stdout.flush();
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Standard output's lock, for a thread that holds standard error's.
///
/// Two threads that each hold one stream and wait for the other would deadlock, and a stream's lock
/// has no timeout. So a helper thread takes the lock, and the wait for the helper can end.
pub(super) struct StdoutLocker(Arc<(Mutex<Request>, Condvar)>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Request {
    None,
    Asked,
    Granted,
    /// The helper still waits for the lock, and is to release it at once.
    GivenUp,
    Exit,
}

impl StdoutLocker {
    pub(super) fn start() -> io::Result<Self> {
        let shared = Arc::new((Mutex::new(Request::None), Condvar::new()));
        let theirs = Arc::clone(&shared);
        super::spawn(Some("logevent-stdout"), Box::new(move || serve(&theirs)))?;
        Ok(Self(shared))
    }

    /// Runs `write` under the lock, or without it if another thread keeps the lock for a second.
    pub(super) fn while_locked<R>(&self, write: impl FnOnce() -> R) -> R {
        let (request, changed) = &*self.0;
        let mut state = lock(request);
        if *state == Request::None {
            *state = Request::Asked;
            changed.notify_all();
            let waited =
                changed.wait_timeout_while(state, STALL_TIMEOUT, |it| *it == Request::Asked);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        let result = write();
        *state = if *state == Request::Granted { Request::None } else { Request::GivenUp };
        changed.notify_all();
        result
    }
}

impl Drop for StdoutLocker {
    fn drop(&mut self) {
        *lock(&self.0.0) = Request::Exit;
        self.0.1.notify_all();
    }
}

fn serve((request, changed): &(Mutex<Request>, Condvar)) {
    let wait_while = |state, waits: Request| {
        changed.wait_while(state, |it| *it == waits).unwrap_or_else(PoisonError::into_inner)
    };
    while *wait_while(lock(request), Request::None) != Request::Exit {
        let _stdout = io::stdout().lock();
        let mut state = lock(request);
        *state = match *state {
            Request::Asked => Request::Granted,
            Request::Exit => return,
            _ => Request::None,
        };
        changed.notify_all();
        drop(wait_while(state, Request::Granted));
    }
}
