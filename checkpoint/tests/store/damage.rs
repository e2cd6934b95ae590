//! Files that are missing, empty, cut short, zeroed, flipped, misplaced or from the future.

use mexwave_checkpoint::{Error, FORMAT_VERSION, Storage, StoredTable, read_record, read_twin_record};

use crate::sample::{HEADER_LEN, LOG, PAGE_LEN, Sample, entries, files_of, memory_with, open};

/// Damages one file, and checks what readers see, what the store keeps, and that the directory is then sound.
fn mend(sample: &Sample, name: &str, damaged: Option<Vec<u8>>) {
    let memory = memory_with(&sample.files);
    let original = &sample.files[name];
    let whole = sample.whole();
    damaged.as_ref().map_or_else(|| memory.remove(name), |bytes| memory.replace(name, bytes)).unwrap();
    let sound = damaged.iter().flatten().zip(original).take_while(|(a, b)| a == b).count();
    let case = format!("{name}, damaged from byte {sound}");
    let names_it = |error: Error| matches!(error, Error::Damaged { path, .. } if path == name);

    let mut lens = whole.lens;
    for (table, len) in sample.tables.iter().zip(&mut lens) {
        let read = StoredTable::open(&memory, table.spec()).and_then(|stored| stored.unwrap().load(table.len()));
        if name.starts_with(&table.spec().key()) {
            assert!(names_it(read.unwrap_err()), "{case}");
            let intact = StoredTable::open(&memory_with(&sample.files), table.spec()).unwrap().unwrap();
            let pages = intact.slices(0..*len).take(sound.saturating_sub(HEADER_LEN) / PAGE_LEN);
            *len = pages.last().map_or(0, |page| page.unwrap().range().end);
        } else {
            assert_eq!(read.unwrap().len(), *len, "{case}");
        }
    }
    assert_eq!(read_twin_record(&memory, "twin").unwrap(), whole.twin, "{case}");
    if name == "record" && damaged.is_some() {
        assert!(names_it(read_record::<String>(&memory, name).unwrap_err()), "{case}");
    }

    let mut store = open(&memory).unwrap();
    let loaded = sample.load(&mut store).unwrap();
    assert_eq!((loaded.lens, &loaded.twin), (lens, &whole.twin), "{case}");
    assert_eq!(loaded.record.is_none(), name == "record", "{case}");
    assert!(
        loaded.log.is_sorted_by(|a, b| a < b) && loaded.log.iter().all(|entry| whole.log.contains(entry)),
        "{case}"
    );
    assert!(name == LOG || loaded.log == whole.log, "{case}");
    // A missing record that has no twin gives no note, since it looks like one that was never written.
    if name != "record" || damaged.is_some() {
        assert!(matches!(&loaded.notes[..], [note] if note.starts_with(&format!("{name} "))), "{case}: {loaded:?}");
    }
    if let Some(damaged) = damaged {
        let aside = memory.read(&format!("{name}.damaged")).unwrap().unwrap();
        assert!(damaged.ends_with(&aside) && aside.len() >= damaged.len() - sound, "{case}");
    }

    let lost: Vec<_> = whole.log.iter().filter(|entry| !loaded.log.contains(entry)).cloned().collect();
    sample.fill(&mut store, &lost);
    let mut again = sample.load(&mut open(&memory).unwrap()).unwrap();
    again.log.sort();
    assert_eq!(again, whole, "{case}");
}

#[test]
fn a_missing_file_is_noticed() {
    let sample = Sample::new();
    assert_eq!(sample.files.len(), 8);
    for name in sample.files.keys() {
        mend(&sample, name, None);
    }
}

#[test]
fn a_file_cut_anywhere_is_noticed() {
    let sample = Sample::new();
    for (name, bytes) in &sample.files {
        let is_skipped_page_byte =
            |len: &usize| name.ends_with(".table") && len % PAGE_LEN > 40 && !len.is_multiple_of(37);
        (0..bytes.len())
            .filter(|len| !is_skipped_page_byte(len))
            .for_each(|len| mend(&sample, name, Some(bytes[..len].to_vec())));
    }
}

#[test]
fn a_file_zeroed_in_the_middle_is_noticed() {
    let sample = Sample::new();
    for (name, bytes) in &sample.files {
        for (from, to) in (0..8).flat_map(|from| (from + 1..=8).map(move |to| (from, to))) {
            let mut holed = bytes.clone();
            holed[bytes.len() * from / 8..bytes.len() * to / 8].fill(0);
            if holed != *bytes {
                mend(&sample, name, Some(holed));
            }
        }
    }
}

#[test]
fn a_flipped_bit_in_any_byte_is_mended() {
    let sample = Sample::new();
    for (name, bytes) in &sample.files {
        let is_skipped_page_byte =
            |byte: &usize| name.ends_with(".table") && byte % PAGE_LEN > 40 && !byte.is_multiple_of(37);
        for byte in (0..bytes.len()).filter(|byte| !is_skipped_page_byte(byte)) {
            let mut flipped = bytes.clone();
            flipped[byte] ^= 1 << (byte % 8);
            mend(&sample, name, Some(flipped));
        }
    }
}

#[test]
fn no_flipped_bit_of_a_table_is_served() {
    let sample = Sample::new();
    let memory = memory_with(&sample.files);
    for table in &sample.tables {
        let name = format!("{}.table", table.spec().key());
        for bit in 0..8 * sample.files[&name].len() {
            let mut flipped = sample.files[&name].clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            memory.replace(&name, &flipped).unwrap();
            let position = if bit / 8 < HEADER_LEN + PAGE_LEN { 0 } else { table.len() - 1 };
            let page = StoredTable::open(&memory, table.spec()).and_then(|stored| stored.unwrap().page_with(position));
            assert!(matches!(page, Err(Error::Damaged { .. })), "{name}, bit {bit}");
        }
    }
}

#[test]
fn one_flipped_bit_costs_a_log_one_entry_at_most() {
    let sample = Sample::new();
    for bit in 0..8 * sample.files[LOG].len() {
        let mut files = sample.files.clone();
        files.get_mut(LOG).unwrap()[bit / 8] ^= 1 << (bit % 8);
        let kept: Vec<(u64, String)> = open(&memory_with(&files)).unwrap().load_log(LOG).unwrap();
        assert_eq!(kept.len(), if bit / 8 < HEADER_LEN { 5 } else { 4 }, "bit {bit}");
        assert!(kept.iter().all(|entry| entries(0..5).contains(entry)), "bit {bit}");
    }
}

#[test]
fn a_sound_page_in_the_wrong_place_or_the_wrong_table_is_damage() {
    let sample = Sample::new();
    let name = "nim-squares.table";
    let second_page = HEADER_LEN + PAGE_LEN..HEADER_LEN + 2 * PAGE_LEN;
    let mut misplaced = sample.files[name].clone();
    misplaced.copy_within(second_page, HEADER_LEN);
    let memory = memory_with(&sample.files);
    memory.replace(name, &misplaced).unwrap();
    let stored = StoredTable::open(&memory, sample.tables[0].spec()).unwrap().unwrap();
    assert!(matches!(stored.page_with(7), Err(Error::Damaged { .. })));
    assert!(matches!(stored.slices(7..9).next(), Some(Err(Error::Damaged { .. }))));
    mend(&sample, name, Some(misplaced));
    mend(&sample, name, Some(sample.files["cold-squares.table"].clone()));
}

#[test]
fn without_either_manifest_nothing_else_is_lost() {
    let sample = Sample::new();
    let memory = memory_with(&sample.files);
    memory.remove("manifest").unwrap();
    memory.replace("manifest.copy", b"junk").unwrap();
    let mut loaded = sample.load(&mut open(&memory).unwrap()).unwrap();
    assert!(std::mem::take(&mut loaded.notes).iter().any(|note| note.starts_with("manifest is lost")));
    assert_eq!(loaded, sample.whole());
}

#[test]
fn a_newer_format_in_any_file_is_refused_and_nothing_is_touched() {
    let sample = Sample::new();
    for name in sample.files.keys() {
        let mut files = sample.files.clone();
        // Damage elsewhere is not mended either, since this release cannot know that it is damage.
        for bytes in files.values_mut() {
            bytes.pop();
        }
        let bytes = files.get_mut(name).unwrap();
        bytes[8..12].copy_from_slice(&(FORMAT_VERSION + 1).to_le_bytes());
        let checksum = crc32fast::hash(&bytes[..12]);
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        let memory = memory_with(&files);
        assert!(matches!(open(&memory), Err(Error::NewerFormat { path, .. }) if path == *name));
        assert!(matches!(read_record::<String>(&memory, name), Err(Error::NewerFormat { .. })));
        assert_eq!(files_of(&memory), files);
    }
}
