//! Table files: after the header, pages of 1,024 bytes, each a slice that starts where the one before it ended.
//!
//! A page holds its first position and its end (u64), the length of the encoded slice (u16), those bytes, zeros,
//! and a CRC-32 of the table's key followed by all of that. A page is never rewritten: a checkpoint that ends inside
//! one leaves it short.

use std::ops::Range;

use mexwave_games::{Slice, Table, TableKind, TableSpec};

use crate::frame::{HEADER_LEN, check_header};
use crate::manifest::read_manifest;
use crate::{Error, ReadAt, Storage};

/// A query reads one page for each move, so larger pages make it slower; smaller ones waste more on page headers.
pub(crate) const PAGE_LEN: usize = 1024;
const BODY_LEN: usize = PAGE_LEN - 22;
const PAGES_PER_READ: u64 = 256;

/// The name of a table's file in its storage.
pub fn file_name(spec: &TableSpec) -> String {
    format!("{}.table", spec.key())
}

pub(crate) fn offset_of(page: u64) -> u64 {
    HEADER_LEN as u64 + page * PAGE_LEN as u64
}

fn checksum(key: &str, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

/// Adds to `out` one page with as much of `range` as fits, and returns where that page ends.
pub(crate) fn encode_page(key: &str, table: &Table, range: Range<u64>, out: &mut Vec<u8>) -> u64 {
    let end = table.end_within(range.clone(), BODY_LEN);
    let body = table.slice(range.start..end).encode();
    let page = out.len();
    out.extend(range.start.to_le_bytes().into_iter().chain(end.to_le_bytes()).chain((body.len() as u16).to_le_bytes()));
    out.extend(body);
    out.resize(page + PAGE_LEN - 4, 0);
    out.extend(checksum(key, &out[page..]));
    end
}

/// The entries of a page, if it is sound.
pub(crate) fn decode_page(key: &str, kind: TableKind, page: &[u8]) -> Option<Slice> {
    let (page, _) = page.split_last_chunk().filter(|(page, sum)| checksum(key, page) == **sum)?;
    let (start, rest) = page.split_first_chunk()?;
    let (end, rest) = rest.split_first_chunk()?;
    let (len, rest) = rest.split_first_chunk()?;
    let body = rest.get(..usize::from(u16::from_le_bytes(*len)))?;
    Slice::decode(kind, u64::from_le_bytes(*start)..u64::from_le_bytes(*end), body).ok()
}

/// A table as it was at its last checkpoint. Only the pages that a call needs are read, and each is checked.
pub struct StoredTable {
    spec: TableSpec,
    key: String,
    path: String,
    file: Box<dyn ReadAt>,
    pages: u64,
    doubted_from: Option<u64>,
}

impl StoredTable {
    /// Opens a table, if any of it was stored. It needs no lock: a run may extend the table meanwhile.
    pub fn open(storage: &dyn Storage, spec: &TableSpec) -> Result<Option<StoredTable>, Error> {
        let name = file_name(spec);
        let manifest = read_manifest(storage)?;
        let Some(&size) = manifest.sizes.get(&name) else { return Ok(None) };
        let doubted_from = manifest.doubted_from.get(&name).copied();
        Ok(Some(StoredTable { doubted_from, ..StoredTable::open_prefix(storage, spec, size)? }))
    }

    /// Opens the pages in the first `size` bytes of the file.
    pub(crate) fn open_prefix(storage: &dyn Storage, spec: &TableSpec, size: u64) -> Result<StoredTable, Error> {
        let name = file_name(spec);
        let pages = size.saturating_sub(HEADER_LEN as u64) / PAGE_LEN as u64;
        let path = storage.path(&name);
        let file = storage.open(&name)?.ok_or_else(|| Error::damaged(&path, "it is missing"))?;
        check_header(&path, &file.read_at(0, HEADER_LEN)?)?;
        Ok(StoredTable { spec: spec.clone(), key: spec.key(), path, file, pages, doubted_from: None })
    }

    /// The number of positions stored, counting position 0.
    pub fn positions(&self) -> Result<u64, Error> {
        self.pages.checked_sub(1).map_or(Ok(0), |last| Ok(self.page(last)?.range().end))
    }

    /// How many of those may be served. A flipped bit may have spoilt the rest, which a run must derive again.
    pub fn sound_positions(&self) -> Result<u64, Error> {
        Ok(self.positions()?.min(self.doubted_from.unwrap_or(u64::MAX)))
    }

    /// The page that holds a position, if it is stored.
    pub fn page_with(&self, position: u64) -> Result<Option<Slice>, Error> {
        Ok(self.search(position)?.map(|(_, slice)| slice))
    }

    /// The stored part of a range, in order, as slices of a page at most. It ends after the first error.
    pub fn slices(&self, range: Range<u64>) -> impl Iterator<Item = Result<Slice, Error>> + '_ {
        let first = if range.start == 0 { Ok(Some((0, 0))) } else { self.locate(range.start) };
        let (error, (page, start)) = match first {
            Ok(found) => (None, found.unwrap_or((self.pages, 0))),
            Err(error) => (Some(Err(error)), (self.pages, 0)),
        };
        error.into_iter().chain(self.pages_from(page, start, range.end).map(move |page| Ok(page?.part(range.clone()))))
    }

    /// The first `len` entries, or all if there are fewer, in a table that can grow to `len`.
    pub fn load(&self, len: u64) -> Result<Table, Error> {
        let table = Table::new(self.spec.clone(), len)?;
        self.slices(0..len).try_for_each(|slice| Ok::<(), Error>(table.append(&slice?)?))?;
        Ok(table)
    }

    /// The whole pages from `page`, which begins at `start`, until one reaches `end` or is damaged.
    pub(crate) fn pages_from(
        &self,
        page: u64,
        start: u64,
        end: u64,
    ) -> impl Iterator<Item = Result<Slice, Error>> + '_ {
        let mut next = start;
        let mut block = Vec::new();
        (page..self.pages).map_while(move |index| {
            if next >= end {
                return None;
            }
            let expected = std::mem::replace(&mut next, u64::MAX);
            let mut read = || {
                let place = ((index - page) % PAGES_PER_READ) as usize * PAGE_LEN;
                if place == 0 {
                    block = self.file.read_at(offset_of(index), PAGES_PER_READ as usize * PAGE_LEN)?;
                }
                let slice = self.decode(block.get(place..).unwrap_or_default())?;
                if slice.range().start != expected {
                    return Err(Error::damaged(&self.path, "a page is out of order"));
                }
                next = slice.range().end;
                Ok(slice)
            };
            Some(read())
        })
    }

    /// The number and the first position of the page that holds a position.
    pub(crate) fn locate(&self, position: u64) -> Result<Option<(u64, u64)>, Error> {
        Ok(self.search(position)?.map(|(page, slice)| (page, slice.range().start)))
    }

    /// Finds the page that holds a position, and its number. It guesses from the length of the last page read, which
    /// for tables of values is nearly always right the second time. After a few guesses it bisects.
    fn search(&self, position: u64) -> Result<Option<(u64, Slice)>, Error> {
        const GUESSES: u32 = 5;
        let mut candidates = 0..self.pages;
        let mut guess = position / (BODY_LEN as u64 / 2);
        let mut tries = 0;
        while !candidates.is_empty() {
            tries += 1;
            let aim = if tries <= GUESSES { guess } else { candidates.start.midpoint(candidates.end) };
            let page = aim.clamp(candidates.start, candidates.end - 1);
            let slice = self.page(page)?;
            let Range { start, end } = slice.range();
            let span = (end - start).max(BODY_LEN as u64 / 2);
            if position < start {
                candidates.end = page;
                guess = page.saturating_sub((start - position).div_ceil(span));
            } else if position >= end {
                candidates.start = page + 1;
                guess = page + 1 + (position - end) / span;
            } else {
                return Ok(Some((page, slice)));
            }
        }
        if candidates.end < self.pages {
            return Err(Error::damaged(&self.path, "a page is out of order"));
        }
        Ok(None)
    }

    fn page(&self, page: u64) -> Result<Slice, Error> {
        self.decode(&self.file.read_at(offset_of(page), PAGE_LEN)?)
    }

    fn decode(&self, bytes: &[u8]) -> Result<Slice, Error> {
        let page = bytes.get(..PAGE_LEN).ok_or_else(|| Error::damaged(&self.path, "it is cut short"))?;
        decode_page(&self.key, self.spec.kind, page)
            .ok_or_else(|| Error::damaged(&self.path, "a page's checksum does not match"))
    }
}
