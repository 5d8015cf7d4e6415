//! Ctrl+C and SIGTERM.

use crate::events::{CannotListen, Shutdown};
use futures::channel::oneshot;
use futures::{Stream, StreamExt, future, stream};
use logevent::LogEvent;
use std::io;

/// Tells `graceful` of the first signal, and ends at the second.
pub(crate) async fn second_signal(controller: String, graceful: oneshot::Sender<()>) {
    let controller = &controller;
    match signals() {
        Ok(mut signals) => {
            signals.next().await;
            Shutdown::Graceful { controller }.emit();
            _ = graceful.send(());
            signals.next().await;
            Shutdown::Forced { controller }.emit();
        }
        Err(error) => {
            CannotListen { controller, error }.emit();
            future::pending().await
        }
    }
}

#[cfg(unix)]
fn signals() -> io::Result<impl Stream<Item = ()> + Unpin> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map(|mut it| stream::poll_fn(move |cx| it.poll_recv(cx)));
    Ok(stream::select(listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?))
}

#[cfg(windows)]
fn signals() -> io::Result<impl Stream<Item = ()> + Unpin> {
    tokio::signal::windows::ctrl_c().map(|mut it| stream::poll_fn(move |cx| it.poll_recv(cx)))
}
