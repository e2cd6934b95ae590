//! A report in words, before it is laid out. `sections` builds it, and `text` and `html` each show all of it that they can.

use mexwave_games::PrefixDigest;
use mexwave_games::figures::{PowerLaw, Residues, WinningMove};
use mexwave_proto::WorkerState;

use super::job::SmallBoard;
use super::terms::Term;

/// A whole report, or the page of a job under way.
pub struct Document {
    /// The names of its games, for the top of a page.
    pub heading: String,
    /// The options that name the job or the scan.
    pub title: String,
    /// Its level of checking, or its state.
    pub badge: Badge,
    /// What the reader must know before the answers.
    pub warning: Option<String>,
    /// The headline figures, for the top of a page.
    pub cards: Vec<Card>,
    /// What was asked, with its reasons: one section for each game.
    pub answers: Vec<Section>,
    /// The further figures, and how all was computed and checked.
    pub details: Vec<Section>,
    /// Whether it shows a job under way, so that its page keeps itself up to date.
    pub is_live: bool,
}

pub struct Badge {
    pub text: &'static str,
    pub is_alarm: bool,
}

pub struct Card {
    pub title: &'static str,
    pub figure: String,
    pub note: String,
}

pub struct Section {
    /// Its anchor in a page.
    pub id: &'static str,
    pub title: String,
    pub subtitle: Option<Subtitle>,
    pub blocks: Vec<Block>,
    pub topic: Topic,
}

/// What a section is about. A page has its sections in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Board,
    Other,
    /// How the work was divided.
    Shards,
}

/// What follows a title on the same line of text.
pub enum Subtitle {
    Words(String),
    Command(String),
}

/// A piece of a section. In its words, what stands between backquotes is a command.
pub enum Block {
    /// A statement that stays on one line of text, so that a script can find it.
    Line(String),
    /// Sentences that may be wrapped.
    Paragraph(String),
    /// The explanation of a term that the block before has used.
    Term(Term),
    /// Any other aside to the block before.
    Remark(String),
    /// A figure with its label. Those of one section are aligned.
    Field {
        label: &'static str,
        value: String,
        /// Whether it is numbers with spaces between them, whose digits must not be grouped by gaps too.
        is_list: bool,
    },
    Table(Table),
    /// Who wins the first heaps, as a table in the text. A page has [`Picture::Heaps`] instead.
    Outcomes(Vec<Outcome>),
    /// The digest of some values, with those of their start. `of` names them, unless the section does.
    Digest {
        of: Option<String>,
        digest: String,
        prefixes: Vec<PrefixDigest>,
    },
    /// Only a page shows it.
    Picture(Picture),
    /// On a page, it parts the words that follow from a picture before them.
    Subheading(String),
}

/// Who wins a heap. A list of these begins at heap 0.
#[derive(Clone)]
pub struct Outcome {
    pub is_won: bool,
    /// A winning move, if one is on record.
    pub winning_move: Option<WinningMove>,
}

pub struct Table {
    pub headings: Vec<&'static str>,
    /// This many columns at the left hold text, and the others numbers.
    pub text_columns: usize,
    pub rows: Vec<Vec<Cell>>,
}

pub enum Cell {
    Plain(String),
    /// Words that name their row, whatever the heading of their column.
    Label(String),
    /// A share from 0 to 1.
    Share(f64),
    /// A worker's name, and its state if that deserves a mark.
    Worker {
        name: String,
        mark: Option<WorkerState>,
    },
}

pub enum Picture {
    Heaps(Vec<Outcome>),
    /// How a quantity grows with the heap, on logarithmic axes.
    Growth {
        quantity: &'static str,
        title: &'static str,
        caption: &'static str,
        points: Vec<(u64, u64)>,
        fit: Option<PowerLaw>,
    },
    Residues(Vec<Residues>),
    /// Some heaps with their nim-values.
    Scatter {
        points: Vec<(u64, u16)>,
        max_heap: u64,
        largest: u16,
    },
    /// How many heaps have each nim-value.
    Histogram(Vec<u64>),
    SmallBoard(SmallBoard),
}

impl Section {
    pub fn new(id: &'static str, title: impl Into<String>) -> Section {
        Section { id, title: title.into(), subtitle: None, blocks: Vec::new(), topic: Topic::Other }
    }

    pub fn on(self, topic: Topic) -> Section {
        Section { topic, ..self }
    }

    pub fn about(self, subtitle: String) -> Section {
        Section { subtitle: Some(Subtitle::Words(subtitle)), ..self }
    }

    pub fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.add(Block::Line(text.into()));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.add(Block::Paragraph(text.into()));
    }

    pub fn term(&mut self, term: Term) {
        self.add(Block::Term(term));
    }

    pub fn field(&mut self, label: &'static str, value: String) {
        self.add(Block::Field { label, value, is_list: false });
    }

    pub fn list(&mut self, label: &'static str, value: String) {
        self.add(Block::Field { label, value, is_list: true });
    }

    pub fn picture(&mut self, picture: Picture) {
        self.add(Block::Picture(picture));
    }
}

impl Cell {
    pub fn plain(value: impl ToString) -> Cell {
        Cell::Plain(value.to_string())
    }
}
