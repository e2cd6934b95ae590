//! Short ways to ask and to check, for the tests of this target.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{BINARY, Exit, Process, Sandbox};

impl Exit {
    #[track_caller]
    pub fn ok(self) -> Exit {
        assert_eq!(self.code, Some(0), "{self:?}");
        self
    }

    /// Checks that it failed with no result and one line that names the cause.
    #[track_caller]
    pub fn refused(self, status: i32, cause: &str) -> Exit {
        let clear = self.stderr.lines().count() == 1 && self.stderr.contains(cause) && self.stdout.is_empty();
        assert!(self.code == Some(status) && clear, "expected status {status} and '{cause}': {self:?}");
        self
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let objects: Vec<Value> = self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(objects.iter().all(|object| object["format"] == 1), "{self:?}");
        objects
    }
}

impl Sandbox {
    /// A sandbox on which `mexwave run JOB` has finished.
    pub fn after(job: &str) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("run {job}")).ok();
        sandbox
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Runs a line of bash, in which `mexwave` is the binary under test.
    pub fn shell(&self, line: &str) -> Exit {
        let script = format!("set -o pipefail; mexwave() {{ \"$0\" \"$@\"; }}; {line}");
        Process::start(self.command("bash").args(["-c", &script, BINARY])).wait()
    }

    /// The values of an export, whose indices must count up.
    #[track_caller]
    pub fn export(&self, arguments: &str) -> Vec<u128> {
        let text = self.run(&format!("export {arguments}")).ok().stdout;
        let rows = text.lines().map(|line| line.split_once(' ').unwrap());
        let (indices, values): (Vec<i128>, Vec<u128>) =
            rows.map(|(index, value)| (index.parse::<i128>().unwrap(), value.parse::<u128>().unwrap())).unzip();
        assert!(indices.is_sorted_by(|a, b| a + 1 == *b));
        values
    }

    /// Every file and directory, with the contents of the files.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(dir: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    walk(&path, found);
                }
                found.insert(path.clone(), fs::read(path).unwrap_or_default());
            }
        }
        let mut found = BTreeMap::new();
        walk(&self.path(""), &mut found);
        found
    }

    /// Flips a bit of a stored table, this share of the way through its file.
    pub fn damage(&self, table: &str, share: f64) {
        let name = format!("mexwave-run/store/{table}.table");
        let mut bytes = fs::read(self.path(&name)).unwrap();
        let place = (bytes.len() as f64 * share) as usize;
        bytes[place] ^= 1;
        self.write(&name, bytes);
    }
}

pub fn wide<T: Into<u128>>(values: impl IntoIterator<Item = T>) -> Vec<u128> {
    values.into_iter().map(Into::into).collect()
}
