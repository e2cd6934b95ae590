//! What a survey keeps, so that it can be resumed.
//!
//! A survey to `FILE` writes its rows to `FILE.KEY.partial` and its progress to `FILE.KEY.checkpoint`. The key comes
//! from the survey alone, so they are found however the file is named and wherever its folder is moved. A survey to a
//! stream keeps its progress in the run directory. Games that are scanned keep snapshots in `FILE.KEY.scans/`.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mexwave_checkpoint::{Disk, Storage, Unlocking, read_record, write_record};
use mexwave_platform::{Owner, replace_file};
use mexwave_text::NoteLevel;
use serde::{Deserialize, Serialize};

use super::Survey;
use super::batch::Findings;
use super::rows::{SurveyRow, begins_with_a_bare_name, copy_in_todays_form};
use crate::{Error, Result, RunDirectory};

/// The part of a survey that is done. Its encoding with bincode is a storage format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Done {
    /// All that decides its rows, in words.
    survey: String,
    pub games_done: u64,
    pub findings: Findings,
    /// The length and the CRC-32 of the rows that are safely in its file.
    pub bytes: u64,
    pub checksum: u32,
}

/// The file that holds a survey's progress, and what it held at the start.
pub(super) struct Checkpoint {
    folder: Disk,
    name: String,
    scans: PathBuf,
    pub done: Done,
}

/// The rows so far of a survey to a file. No other process writes to it.
pub(super) struct Draft {
    path: PathBuf,
    pub file: Unlocking,
}

/// Stored checkpoints hold this text, so it must not change. Only release 0.1.1 put the `output` in it.
fn describe(survey: &Survey, output: Option<&Path>) -> String {
    let Survey { family, measure, longest, up_to, part, json, .. } = survey;
    let mut text = format!("{family} {} {longest} {up_to} {part:?} {json} {output:?}", measure.name());
    if survey.figures {
        text += " figures";
    }
    for game in survey.list.iter() {
        text += &format!(" {}", game.fingerprint());
    }
    text
}

/// A short name for a survey. The checkpoint holds the whole description, in case two have the same.
fn key(description: &str) -> String {
    format!("{:08x}", crc32fast::hash(description.as_bytes()))
}

fn draft_path(output: &Path, description: &str) -> PathBuf {
    let mut path = output.as_os_str().to_owned();
    path.push(format!(".{}.partial", key(description)));
    path.into()
}

impl Checkpoint {
    fn read(run: &RunDirectory, folder: &Path, name: String, survey: String) -> Result<Checkpoint> {
        let scans = folder.join(&name).with_extension("scans");
        let folder = Disk::new(folder);
        let stored = match read_record::<Done>(&folder, &name) {
            Err(damage @ mexwave_checkpoint::Error::Damaged { .. }) => {
                run.context.warn(format!("{damage}, so the survey starts again"));
                None
            }
            stored => stored?,
        };
        let done = stored.filter(|stored| stored.survey == survey).unwrap_or(Done { survey, ..Done::default() });
        Ok(Checkpoint { folder, name, scans, done })
    }

    fn in_directory(run: &RunDirectory, description: String) -> Result<Checkpoint> {
        Checkpoint::read(run, run.path(), format!("survey-{}", key(&description)), description)
    }

    pub fn of_stream(run: &RunDirectory, survey: &Survey) -> Result<Checkpoint> {
        Checkpoint::in_directory(run, describe(survey, None))
    }

    /// The checkpoint of a survey to `output`, which is absolute, and its draft with just the rows that it counts.
    pub fn of_file(run: &RunDirectory, survey: &Survey, output: &Path) -> Result<(Checkpoint, Draft)> {
        let description = describe(survey, None);
        let folder = output.parent().unwrap_or(output);
        let file_name = output.file_name().unwrap_or_default().to_string_lossy();
        let draft = Draft::open(draft_path(output, &description))?;
        let name = format!("{file_name}.{}.checkpoint", key(&description));
        let mut checkpoint = Checkpoint::read(run, folder, name, description)?;
        if checkpoint.done.games_done == 0 {
            checkpoint.take_over_from_0_1_1(run, describe(survey, Some(output)), output, &draft)?;
        }
        if checkpoint.done.games_done == 0 {
            // Naming other drafts is a courtesy, so a folder that cannot be listed is no error.
            for other in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                let is_draft = other.extension().is_some_and(|end| end == "partial");
                if is_draft && other.with_extension("").with_extension("") == output && other != draft.path {
                    let earlier = match survey.common_limit() {
                        Some(_) => "0.1.1 with another --dir",
                        None => "0.1.2, whose default for such a list was --up-to 65536",
                    };
                    let why = format!("it was begun with other flags, or by release {earlier}");
                    run.context
                        .log(NoteLevel::Hint, format!("{} is not resumed, and is left alone: {why}", other.display()));
                }
            }
        }
        let has_rows = draft.file.0.metadata().map_err(Error::Write)?.len() > 0;
        if !begins_as_recorded(&draft.file.0, &checkpoint.done).map_err(Error::Write)? {
            run.context.warn("The rows that were written before are lost or changed, so the survey starts again.");
            checkpoint.done = Done { survey: checkpoint.done.survey, ..Done::default() };
        } else if has_rows && checkpoint.done.games_done == 0 {
            run.context.warn("The rows that were written before have no checkpoint, so the survey starts again.");
        }
        draft.file.0.set_len(checkpoint.done.bytes).map_err(Error::Write)?;
        Ok((checkpoint, draft))
    }

    /// That release kept the checkpoint in the run directory, and named it and the draft after the output's path.
    fn take_over_from_0_1_1(
        &mut self,
        run: &RunDirectory,
        description: String,
        output: &Path,
        draft: &Draft,
    ) -> Result<()> {
        let old_path = draft_path(output, &description);
        let old = Checkpoint::in_directory(run, description)?;
        if old.done.games_done == 0 {
            return Ok(());
        }
        let old_draft = Draft::open(old_path)?;
        let mut file = &draft.file.0;
        let copied = file.set_len(0).and_then(|()| io::copy(&mut &old_draft.file.0, &mut file));
        copied
            .and_then(|_| mexwave_platform::sync_file(file))
            .and_then(|()| io::Seek::rewind(&mut file))
            .map_err(Error::Write)?;
        self.done = Done { survey: self.done.survey.clone(), ..old.done.clone() };
        self.save(&self.done)?;
        old.forget()?;
        fs::remove_file(&old_draft.path).map_err(Error::Write)
    }

    pub fn save(&self, done: &Done) -> Result<()> {
        Ok(write_record(&self.folder, &self.name, done)?)
    }

    /// The folder in which long games keep their own checkpoints.
    pub fn scans(&self) -> PathBuf {
        self.scans.clone()
    }

    pub fn forget(&self) -> Result<()> {
        if self.scans().exists() {
            fs::remove_dir_all(self.scans()).map_err(Error::Write)?;
        }
        if self.folder.open(&self.name)?.is_some() {
            self.folder.remove(&self.name)?;
        }
        Ok(())
    }
}

impl Draft {
    fn open(path: PathBuf) -> Result<Draft> {
        let file = File::options().create(true).read(true).append(true).open(&path).map_err(Error::Write)?;
        let is_locked = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        // The other process may also have finished since the file was opened, and given it the output's name.
        let inode = file.metadata().map_err(Error::Write)?.ino();
        if is_locked || !fs::metadata(&path).is_ok_and(|named| named.ino() == inode) {
            return Err(Error::Busy(format!("another process is writing this survey to {}", path.display()).into()));
        }
        Ok(Draft { path, file: Unlocking(file) })
    }

    fn rewound(&self) -> io::Result<&File> {
        let mut file = &self.file.0;
        io::Seek::rewind(&mut file)?;
        Ok(file)
    }

    /// The rows that it holds, if they are JSON Lines.
    pub fn rows(&self) -> io::Result<Vec<SurveyRow>> {
        let rows = serde_json::Deserializer::from_reader(BufReader::new(self.rewound()?)).into_iter();
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Gives the finished rows their name, and the mode of the file that they replace.
    pub fn put_in_place_of(self, output: &Path, survey: &Survey) -> io::Result<()> {
        // The checkpoint counts on the draft's bytes, so an earlier release's rows get their new form only now.
        if !survey.json && begins_with_a_bare_name(self.rewound()?)? {
            replace_file(output, Owner::User, |copy| copy_in_todays_form(survey, self.rewound()?, copy.as_file()))?;
            return fs::remove_file(&self.path);
        }
        if let Ok(replaced) = fs::metadata(output) {
            self.file.0.set_permissions(replaced.permissions())?;
        }
        mexwave_platform::sync_file(&self.file.0)?;
        fs::rename(&self.path, output)
    }
}

/// Whether a draft still begins with the rows that a checkpoint counts on.
fn begins_as_recorded(draft: &File, checkpoint: &Done) -> io::Result<bool> {
    let mut rows = BufReader::new(draft.take(checkpoint.bytes));
    let mut checksum = crc32fast::Hasher::new();
    while let block @ [_, ..] = rows.fill_buf()? {
        checksum.update(block);
        let len = block.len();
        rows.consume(len);
    }
    Ok(rows.into_inner().limit() == 0 && checksum.finalize() == checkpoint.checksum)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SetFamily;

    /// Its checkpoint holds the output's absolute path, so it cannot be a fixture.
    #[test]
    fn a_survey_to_a_file_that_release_0_1_1_began_carries_on() {
        let scratch = tempfile::tempdir().unwrap();
        let run = RunDirectory::new(scratch.path().join("run"));
        let output = scratch.path().join("rows.csv");
        let survey = Survey::new(SetFamily::Largest(3));
        let mut whole = Vec::new();
        run.survey(&survey, &mut whole).unwrap();
        let description = format!("{} nim-values false 10000000 (1, 1) false Some({output:?})", survey.family);
        // No survey would write this row, so it shows that it was kept.
        let rows = "game,period,preperiod\nkept,,\n";
        fs::write(draft_path(&output, &description), format!("{rows}not yet counted")).unwrap();
        let old = Checkpoint::in_directory(&run, description).unwrap();
        let bytes = rows.len() as u64;
        let checksum = crc32fast::hash(rows.as_bytes());
        old.save(&Done { games_done: 1, bytes, checksum, ..old.done.clone() }).unwrap();

        run.survey_to_file(&survey, &output).unwrap();
        let later: String = String::from_utf8(whole).unwrap().split_inclusive('\n').skip(2).collect();
        assert_eq!(fs::read_to_string(&output).unwrap(), format!("game,period,preperiod\ntake kept,,\n{later}"));
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count() + fs::read_dir(run.path()).unwrap().count(), 2);
    }
}
