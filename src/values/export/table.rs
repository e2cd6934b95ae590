//! The sequences that can be exported, and the jobs that they come from.

use mexwave_games::{Axis, Board, Heaps, Job, TableKind, TableSpec};

/// The sequences that can be exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ExportTable {
    /// The heaps that the player to move loses
    Cold,
    /// For each heap, 1 if the player to move wins and 0 if not
    Outcomes,
    /// The nim-value of each heap
    NimValues,
    /// The first heap with nim-value 0, 1, 2, ...
    FirstOccurrences,
    /// The nim-value of a lone white disk in column 1, 2, ... of a single row
    WidthValues,
    /// The nim-value of a lone white disk in row 1, 2, ... of a single column
    HeightValues,
    /// The number of winning first moves on the square board of side 1, 2, ...
    W,
    /// The heaps of a code whose values are rare, under the mask that leaves the fewest
    Rare,
}

impl ExportTable {
    /// What the command calls it.
    pub fn name(self) -> &'static str {
        match self {
            ExportTable::Cold => "cold",
            ExportTable::Outcomes => "outcomes",
            ExportTable::NimValues => "nim-values",
            ExportTable::FirstOccurrences => "first-occurrences",
            ExportTable::WidthValues => "width-values",
            ExportTable::HeightValues => "height-values",
            ExportTable::W => "w",
            ExportTable::Rare => "rare",
        }
    }

    /// The sides of the board that it comes from; none if it is about heaps.
    pub(crate) fn axes(self) -> &'static [Axis] {
        match self {
            ExportTable::WidthValues => &[Axis::Width],
            ExportTable::HeightValues => &[Axis::Height],
            ExportTable::W => &Axis::BOTH,
            ExportTable::Cold
            | ExportTable::Outcomes
            | ExportTable::NimValues
            | ExportTable::FirstOccurrences
            | ExportTable::Rare => &[],
        }
    }

    /// What its terms are, for a reader of a b-file.
    pub(super) fn meaning(self) -> &'static str {
        match self {
            ExportTable::Cold => "The heaps that the player to move loses",
            ExportTable::Outcomes => "For each heap, 1 if the player to move wins and 0 if not",
            ExportTable::NimValues => "The nim-value of each heap",
            ExportTable::FirstOccurrences => "The first heap with each nim-value",
            ExportTable::WidthValues => "The nim-value of a lone white disk in each column of a single row",
            ExportTable::HeightValues => "The nim-value of a lone white disk in each row of a single column",
            ExportTable::W => "The number of winning first moves of the Flipping Game on each square board",
            ExportTable::Rare => "The heaps whose nim-values are rare, under the mask that leaves the fewest",
        }
    }

    /// What the index and the term are called on the axes of a plot.
    pub(super) fn quantities(self) -> [&'static str; 2] {
        match self {
            ExportTable::Cold => ["index", "cold heap"],
            ExportTable::Outcomes => ["heap size n", "1 if won, 0 if lost"],
            ExportTable::NimValues => ["heap size n", "G(n)"],
            ExportTable::FirstOccurrences => ["nim-value", "first heap"],
            ExportTable::WidthValues => ["column", "nim-value"],
            ExportTable::HeightValues => ["row", "nim-value"],
            ExportTable::W => ["side N", "W(N)"],
            ExportTable::Rare => ["index", "rare heap"],
        }
    }

    /// Heaps count from 0, and sides from 1.
    #[doc(hidden)]
    pub fn first_position(self) -> u64 {
        u64::from(!self.axes().is_empty())
    }

    /// Whether only some heaps give a term.
    pub(super) fn is_sparse(self) -> bool {
        matches!(self, ExportTable::Cold | ExportTable::FirstOccurrences | ExportTable::Rare)
    }

    /// The tables of a job that it comes from.
    pub(super) fn specs_in(self, job: &Job) -> Vec<TableSpec> {
        match self.axes() {
            [] => self.heaps_in(job).map(|(heaps, kind)| heaps.table(kind)).into_iter().collect(),
            axes => axes.iter().filter_map(|&axis| Some(job.board.as_ref()?.table(axis))).collect(),
        }
    }

    fn needs_nim_values(self) -> bool {
        matches!(self, ExportTable::NimValues | ExportTable::FirstOccurrences | ExportTable::Rare)
    }

    /// The heaps of a job that give this table, and what is stored of them. Nim-values show the cold heaps too.
    pub(crate) fn heaps_in(self, job: &Job) -> Option<(&Heaps, TableKind)> {
        match &job.stones {
            Some(heaps) if !self.needs_nim_values() => Some((heaps, TableKind::Cold)),
            _ => Some((job.nim_values.as_ref()?, TableKind::Nim)),
        }
    }

    /// The largest heap or side that a job covers, if it has this table.
    pub(crate) fn last_in(self, job: &Job) -> Option<u64> {
        match self.axes() {
            [] => self.heaps_in(job).map(|(heaps, _)| heaps.max_heap),
            axes => axes.iter().map(|&axis| Some(job.board.as_ref()?.side(axis))).min()?,
        }
    }

    /// The flags that name the move sets of this table in a job.
    pub(crate) fn game_in(self, job: &Job) -> String {
        let mut flags = Vec::new();
        if self.axes().is_empty()
            && let Some((heaps, _)) = self.heaps_in(job)
        {
            flags.push(format!("{} {}", heaps.take.flag(), heaps.take.label()));
        }
        if let Some(board) = &job.board {
            for &axis in self.axes() {
                flags.push(format!("--{}s {}", axis.name(), board.table(axis).moves.label()));
            }
        }
        flags.join(" ")
    }

    /// The job with the move sets of `rules` that computes just this table, up to `last`.
    pub(crate) fn resized(self, rules: &Job, last: u64) -> Job {
        let side = |axis| if self.axes().contains(&axis) { last.max(1) } else { 1 };
        let board =
            rules.board.clone().map(|board| Board { width: side(Axis::Width), height: side(Axis::Height), ..board });
        let heaps = rules.stones.clone().or(rules.nim_values.clone()).map(|heaps| Heaps { max_heap: last, ..heaps });
        match self.axes() {
            [] if self.needs_nim_values() => Job { nim_values: heaps, ..Job::default() },
            [] => Job { stones: heaps, ..Job::default() },
            _ => Job { board, ..Job::default() },
        }
    }

    /// A bound on the number of terms that follows from the moves alone.
    pub(crate) fn most_terms(self, job: &Job) -> Option<u64> {
        let take = &self.heaps_in(job)?.0.take;
        match self {
            // A nim-value is at most the number of moves.
            ExportTable::FirstOccurrences => {
                take.runs().map(|_| (take.about_how_many(u64::MAX) as u64).saturating_add(1))
            }
            // Any other heap can be taken whole.
            ExportTable::Cold => take.has_all_up_to(u64::MAX).then_some(1),
            _ => None,
        }
    }

    /// No heap from this one on gives a term.
    pub(super) fn end_of_terms(self, job: &Job) -> u64 {
        let last_run = self.heaps_in(job).and_then(|(heaps, _)| heaps.take.runs()?.last());
        match (self, last_run) {
            // In a set with no end, any such heap can be taken whole.
            (ExportTable::Cold, Some(&(first, u64::MAX))) => first,
            _ => u64::MAX,
        }
    }
}
