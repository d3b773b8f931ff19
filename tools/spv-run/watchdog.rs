//! `--timeout`. No driver can cancel a kernel, so one that runs too long ends the process.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// Runs `work`, which `what` names. If that takes longer than `limit`, the process ends with an error.
pub fn within<T>(limit: Option<Duration>, what: &str, work: impl FnOnce() -> T) -> T {
    let Some(limit) = limit else {
        return work();
    };
    let (running, done) = channel::<()>();
    let message = format!(
        "spv-run: error: {what} timed out: it is still running after {} s (see --timeout)\n",
        limit.as_secs_f64()
    );
    std::thread::spawn(move || {
        if done.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
            spv_tools::tell(message);
            // SAFETY: it only ends the process. `exit` would run the driver's handlers, which wait for the kernel.
            unsafe { libc::_exit(1) }
        }
    });
    let outcome = work();
    drop(running);
    outcome
}
