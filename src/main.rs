//! The mexwave command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    mexwave::cli::main()
}
