//! One table: the part of it that is stored, and a prefix in memory that grows by reading and then by computing.

use std::ops::Range;

use mexwave_checkpoint::StoredTable;
use mexwave_games::{Cost, Lookup, MAX_HEAP, MAX_NIM_HEAP, Slice, Table, TableKind, TableSpec, extend_table_in_steps};
use mexwave_platform as platform;

use super::provider::Provider;
use crate::run::Progress;
use crate::{Error, Result};

const SECONDS_TO_LOAD_A_BYTE: f64 = 5e-9;
/// A table this small is taken to fit in memory without asking the system, which would take longer than computing it.
const SURELY_FITS: f64 = 4e6;
/// How many entries in memory are handed on at a time.
const SLICE_LEN: u64 = 1 << 12;

pub(crate) struct Source {
    pub(super) provider: Provider,
    stored: Option<StoredTable>,
    /// How many of the stored entries may be used.
    pub(super) stored_len: u64,
    pub(super) held: Table,
}

impl Source {
    /// Opens what is stored, which may be nothing. It is an error if one of the first `len` entries is refuted.
    pub fn open(provider: &Provider, spec: &TableSpec, len: u64) -> Result<Source> {
        let (stored, stored_len) = provider.stored(spec, len)?;
        Ok(Source { provider: provider.clone(), stored, stored_len, held: Table::new(spec.clone(), 0)? })
    }

    pub fn spec(&self) -> &TableSpec {
        self.held.spec()
    }

    /// How many entries can be had without computing.
    pub fn len(&self) -> u64 {
        self.stored_len.max(self.held.len())
    }

    /// No table of this game can have more entries.
    pub(super) fn longest(&self) -> u64 {
        let last = if self.spec().kind == TableKind::Cold { MAX_HEAP } else { MAX_NIM_HEAP };
        self.spec().first_overflow().unwrap_or(last + 1)
    }

    /// Whether `len` entries take at most half of the free memory. The limit is half because a board needs two tables.
    pub(super) fn fits(&self, len: u64) -> bool {
        let bytes = self.spec().about_bytes(len) + Lookup::about_bytes(self.spec().kind, len);
        bytes <= SURELY_FITS || platform::memory().is_none_or(|(room, _)| 2.0 * bytes <= room.free as f64)
    }

    /// The nominal seconds until the first `len` entries can be read.
    pub fn seconds(&self, len: u64) -> f64 {
        if len <= self.len() {
            0.0
        } else if len <= self.longest() && self.fits(len) {
            let unread = self.spec().about_stored_bytes(self.len()) - self.spec().about_stored_bytes(self.held.len());
            SECONDS_TO_LOAD_A_BYTE * unread + Cost::of_table(self.spec(), len).work(self.len()..len)
        } else {
            f64::INFINITY
        }
    }

    /// About how many entries are known after `seconds` of computing.
    pub fn reach(&self, seconds: f64) -> u64 {
        let cost = Cost::of_table(self.spec(), self.longest());
        let mut lens = std::iter::successors(Some(self.len().max(1 << 10)), |len| Some(len + len / 8));
        let too_far = |&len: &u64| {
            let next = len + len / 8;
            next > self.longest() || cost.work(self.len()..next) > seconds || !self.fits(next)
        };
        lens.find(too_far).unwrap_or(0)
    }

    /// Brings at least the first `len` entries into memory. `carry_on` is told how many there are so far.
    pub fn hold(&mut self, len: u64, carry_on: &mut dyn FnMut(u64) -> bool) -> Result<Option<Table>> {
        if self.held.len() < len {
            self.held = self.held.copied(len, len)?;
            for page in self.pages(self.held.len()..len) {
                self.held.append(&page?)?;
            }
        }
        let is_whole = self.held.len() >= len || extend_table_in_steps(&self.held, len, carry_on)?;
        Ok(is_whole.then(|| self.held.clone()))
    }

    /// The same for `wished` entries, with its progress reported. A value that outgrows 16 bits ends the table, and
    /// is an error only among the first `needed`.
    pub fn hold_between(&mut self, needed: u64, wished: u64) -> Result<Table> {
        let context = self.provider.context.clone();
        let phase = format!("the {}", self.spec());
        let mut progress = Progress::new(&context, "computing", &phase);
        let share = self.share_of_work(wished);
        match self.hold(wished, &mut |len| progress.is_wanted(share(len))) {
            Err(Error::Games(mexwave_games::Error::ValueOverflow { position })) if position >= needed => {
                Ok(self.held.clone())
            }
            held => held?.ok_or_else(|| Error::Cancelled("stopped before the table was computed".into())),
        }
    }

    /// For a length on the way to `end`, the share of the computing that is done.
    pub fn share_of_work(&self, end: u64) -> impl Fn(u64) -> f64 + use<> {
        let cost = Cost::of_table(self.spec(), end);
        let start = self.len();
        move |len| cost.work(start..len) / cost.work(start..end)
    }

    /// The stored pages of a range, in order.
    pub(super) fn pages(&self, range: Range<u64>) -> impl Iterator<Item = Result<Slice>> {
        let range = range.start..range.end.min(self.stored_len);
        let stored = if range.is_empty() { None } else { self.stored.as_ref() };
        let pages = stored.map(|stored| stored.slices(range)).into_iter().flatten();
        pages.map(|page| page.map_err(|cause| self.provider.unreadable(self.spec(), cause)))
    }

    /// The whole stored page that holds a position.
    pub(super) fn page_with(&self, position: u64) -> Result<Option<Slice>> {
        let page = self.stored.as_ref().map_or(Ok(None), |stored| stored.page_with(position));
        page.map_err(|cause| self.provider.unreadable(self.spec(), cause))
    }

    /// The entries of a range, in order: from memory as far as that reaches, and then from the disk.
    pub(super) fn slices(&self, range: Range<u64>) -> impl Iterator<Item = Result<Slice>> {
        let edge = self.held.len().min(range.end).max(range.start);
        parts(range.start..edge).map(|part| Ok(self.held.slice(part))).chain(self.pages(edge..range.end))
    }
}

/// Cuts a range into parts that stay in the cache.
pub(super) fn parts(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    range.step_by(SLICE_LEN as usize).map(move |start| start..end.min(start.saturating_add(SLICE_LEN)))
}
