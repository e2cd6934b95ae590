//! Running mexwave with a terminal for its standard output.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use rustix::io::Errno;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::{BINARY, Sandbox};

impl Sandbox {
    /// What a command that ends well prints on a terminal, with the codes for bold type.
    pub fn on_a_terminal_with_styles(&self, arguments: &str) -> String {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let child = self
            .command(BINARY)
            .args(arguments.split_whitespace())
            .env("TERM", "xterm")
            .stdout(File::options().write(true).open(name).unwrap())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut shown = Vec::new();
        // This is how Linux says that the other end is closed.
        if let Err(error) = File::from(master).read_to_end(&mut shown) {
            assert_eq!(Errno::from_io_error(&error), Some(Errno::IO));
        }
        let ended = child.wait_with_output().unwrap();
        assert!(ended.status.success(), "{arguments}: {}", String::from_utf8_lossy(&ended.stderr));
        String::from_utf8(shown).unwrap().replace("\r\n", "\n")
    }

    /// The same without those codes.
    pub fn on_a_terminal(&self, arguments: &str) -> String {
        self.on_a_terminal_with_styles(arguments).replace("\x1b[1m", "").replace("\x1b[0m", "")
    }
}
