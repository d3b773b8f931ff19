//! What a run shows while it lasts, and `--timeout`.

use std::any::Any;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use spv_driver::Diagnostics;
use spv_runner::{Host, Work};

/// How long a driver may take without `--timeout`.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// How long a run is silent.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Console {
    timeout: Option<Duration>,
    /// What a tensor program is busy with.
    stage: Mutex<Option<String>>,
}

impl Console {
    pub fn new(timeout: Option<Duration>) -> Self {
        Console {
            timeout,
            stage: Mutex::default(),
        }
    }

    /// Runs `work`. If that takes a while, a line on the terminal shows its stage until it ends.
    pub fn showing_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        const CLEAR_LINE: &str = "\r\x1b[K";
        if !io::stderr().is_terminal() {
            return work();
        }
        let start = Instant::now();
        let (running, done) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut has_shown = false;
                while done.recv_timeout(PATIENCE / 10) == Err(RecvTimeoutError::Timeout) {
                    if start.elapsed() >= PATIENCE
                        && let Ok(Some(stage)) = self.stage.lock().as_deref()
                    {
                        let seconds = start.elapsed().as_secs();
                        crate::tell(format_args!("{CLEAR_LINE}spv-run: {stage} ({seconds} s)"));
                        has_shown = true;
                    }
                }
                if has_shown {
                    crate::tell(CLEAR_LINE);
                }
            });
            let outcome = work();
            drop(running);
            outcome
        })
    }
}

impl Host for Console {
    fn spell(&self, name: &str, value: &str) -> String {
        match value {
            "" => format!("--{name}"),
            _ => format!("--{name}={value}"),
        }
    }

    fn warn(&self, warnings: &Diagnostics) {
        crate::show(warnings, None);
    }

    /// Once the reader has left, the run ends quietly.
    fn print(&self, text: &[u8]) -> io::Result<()> {
        match io::stdout().write_all(text) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            written => written,
        }
    }

    /// No driver can cancel a kernel, so work that takes too long ends the process.
    fn watch(&self, work: Work, what: &str) -> Box<dyn Any> {
        let limit = match (work, self.timeout) {
            (Work::OnCpu, None) => return Box::new(()),
            (Work::Compiling, Some(limit)) => limit.max(DEFAULT_TIMEOUT),
            (_, limit) => limit.unwrap_or(DEFAULT_TIMEOUT),
        };
        let (running, done) = channel::<()>();
        let message = format!(
            "spv-run: error: {what} timed out: it is still running after {} s (see --timeout)\n",
            limit.as_secs_f64()
        );
        std::thread::spawn(move || {
            if done.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                crate::tell(message);
                // SAFETY: it only ends the process. `exit` would run the driver's handlers, which wait for the kernel.
                unsafe { libc::_exit(1) }
            }
        });
        Box::new(running)
    }

    fn progress(&self, stage: String) {
        if let Ok(mut shown) = self.stage.lock() {
            *shown = Some(stage);
        }
    }
}
