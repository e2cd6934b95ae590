//! Brent's method, for any sequence whose last few entries, its *window*, fix all that follow.

use bytemuck::Pod;

use crate::Error;
use crate::period::find;

/// Such a sequence, of which only the last window is kept.
pub(super) trait Windowed {
    type Entry: Pod;

    /// How many entries have been computed.
    fn len(&self) -> u64;

    fn window(&self) -> &[Self::Entry];

    /// Computes `most` more entries, or fewer where those would take long. Returns the window before them, followed by
    /// them.
    fn advance_at_most(&mut self, most: u64) -> Result<&[Self::Entry], Error>;
}

/// The least period. It keeps a window, looks for it in a stretch of the entries that follow, and repeats that with the
/// window at the end of the stretch, and a stretch twice as long.
///
/// It gives up once a window past `len` entries has not come again within `len` more, or when `carry_on` says so.
pub(super) fn least_period(
    stream: &mut impl Windowed,
    len: u64,
    carry_on: &mut dyn FnMut(u64) -> bool,
) -> Result<Option<u64>, Error> {
    let window = stream.window().len() as u64;
    while stream.len() < window {
        stream.advance_at_most(window - stream.len())?;
    }
    let mut stretch = 4 * window;
    loop {
        let kept = stream.window().to_vec();
        let kept_at = stream.len();
        while stream.len() - kept_at < stretch {
            let before = stream.len();
            if !carry_on(before) {
                return Ok(None);
            }
            let entries = stream.advance_at_most(stretch - (before - kept_at))?;
            if let Some(place) = find(&entries[1..], &kept) {
                return Ok(Some(before - kept_at + place as u64 + 1));
            }
        }
        if kept_at >= len && stretch >= len {
            return Ok(None);
        }
        stretch = stretch.saturating_mul(2).min(len);
    }
}
