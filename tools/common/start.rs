//! How the compilers start.
//!
//! Rust's own start has glibc parse `/proc/self/maps` to prepare a message for stack overflows, which takes a twentieth
//! of the time of one kernel. Nesting is bounded, so on glibc the compilers do without.

/// Defines the allocator, and a `main` that [runs](crate::run) `$run`.
/// On glibc, but for tests, the program must declare `no_main`.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_point {
    ($tool:literal, $run:path) => {
        #[global_allocator]
        static ALLOCATOR: $crate::Allocator = $crate::Allocator;

        #[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
        #[unsafe(no_mangle)]
        extern "C" fn main() -> std::ffi::c_int {
            $crate::prepare_streams();
            // Unlike a return, this flushes standard output.
            std::process::exit(($crate::run($tool, $run) != std::process::ExitCode::SUCCESS).into())
        }

        #[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
        fn main() -> std::process::ExitCode {
            $crate::run($tool, $run)
        }
    };
}

/// Makes a closed pipe an error and not a signal, and keeps files from taking the place of a closed standard stream.
#[doc(hidden)]
#[cfg(target_os = "linux")]
pub fn prepare_streams() {
    use std::os::fd::{AsRawFd, IntoRawFd};

    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    for stream in 0..3 {
        // SAFETY: this only asks whether the descriptor is open.
        if unsafe { libc::fcntl(stream, libc::F_GETFD) } < 0 {
            // A new file gets the lowest free number.
            match std::fs::File::options()
                .read(true)
                .write(true)
                .open("/dev/null")
            {
                Ok(null) if null.as_raw_fd() == stream => _ = null.into_raw_fd(),
                _ => std::process::exit(1),
            }
        }
    }
}
