//! An answer about heaps as one line of text or JSON. The lines are put together by hand, since for a million of them
//! the formatting machinery would take longer than finding the answers.

use mexwave_games::Solution;

use super::listing::{Listing, MORE_MOVES};

fn push_number(line: &mut Vec<u8>, before: &str, number: u64) {
    line.extend_from_slice(before.as_bytes());
    line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// The heaps that a move leaves.
fn push_parts(line: &mut Vec<u8>, parts: &[u64; 2], between: &str) {
    for (index, &part) in parts.iter().filter(|&&part| part > 0).enumerate() {
        push_number(line, if index == 0 { "" } else { between }, part);
    }
}

pub fn push_json(line: &mut Vec<u8>, heaps: &[u64], has_strips: bool, answer: &Solution) {
    for (index, &heap) in heaps.iter().enumerate() {
        push_number(line, if index == 0 { r#"{"format":1,"heaps":["# } else { "," }, heap);
    }
    if has_strips {
        for (index, heap) in heaps.iter().enumerate() {
            push_number(line, if index == 0 { r#"],"strips":["# } else { "," }, heap.saturating_sub(2));
        }
    }
    line.extend_from_slice(br#"],"first_player_wins":"#);
    line.extend_from_slice(if answer.first_player_wins { b"true" } else { b"false" });
    if let Some(value) = answer.nim_value {
        push_number(line, r#","nim_value":"#, value);
    }
    line.extend_from_slice(br#","moves":["#);
    for (index, take) in answer.moves.iter().enumerate() {
        push_number(line, if index == 0 { r#"{"heap_index":"# } else { r#",{"heap_index":"# }, take.heap_index as u64);
        push_number(line, r#","take":"#, take.stones);
        if let Some(parts) = answer.leaves.get(index) {
            line.extend_from_slice(br#","leave":["#);
            push_parts(line, parts, ",");
            line.push(b']');
        }
        line.push(b'}');
    }
    for (index, &(take, reply)) in answer.replies.iter().enumerate() {
        push_number(line, if index == 0 { r#"],"replies":[{"take":"# } else { r#",{"take":"# }, take);
        match reply {
            Some(reply) => push_number(line, r#","reply":"#, reply),
            None => line.extend_from_slice(br#","reply":null"#),
        }
        line.push(b'}');
    }
    line.push(b']');
}

/// A line of text. `answer` loses the moves that `listing` has no room for.
pub fn push_text(line: &mut Vec<u8>, heaps: &[u64], has_strips: bool, answer: &mut Solution, listing: Listing) {
    let has_more = listing.cut(answer);
    push_heaps(line, heaps, has_strips, listing.most_heaps);
    push_verdict(line, heaps, answer);
    if has_more {
        line.extend_from_slice(b"; ");
        line.extend_from_slice(MORE_MOVES.as_bytes());
    }
}

/// The start of the line: the first `most` heaps of its position.
fn push_heaps(line: &mut Vec<u8>, heaps: &[u64], has_strips: bool, most: usize) {
    for (index, &heap) in heaps.iter().take(most).enumerate() {
        push_number(line, if index == 0 { "" } else { " + " }, heap);
        if has_strips {
            push_number(line, " (a strip of ", heap.saturating_sub(2));
            line.push(b')');
        }
    }
    if heaps.len() > most {
        push_number(line, " + ... (", heaps.len() as u64);
        line.extend_from_slice(b" heaps)");
    }
}

/// The rest of the line: who wins, and how.
fn push_verdict(line: &mut Vec<u8>, heaps: &[u64], answer: &Solution) {
    line.extend_from_slice(if answer.first_player_wins {
        b": the first player wins"
    } else {
        b": the first player loses"
    });
    if let Some(value) = answer.nim_value {
        push_number(line, " (nim-value ", value);
        line.push(b')');
    }
    for (take, parts) in answer.moves.iter().zip(&answer.leaves) {
        if take.stones == 0 {
            push_number(line, "; split ", heaps[take.heap_index]);
            line.extend_from_slice(b" into ");
        } else {
            push_number(line, "; take ", take.stones);
            if heaps.len() > 1 {
                push_number(line, " from ", heaps[take.heap_index]);
            }
            line.extend_from_slice(if parts[1] == 0 { b" and leave nothing" } else { b" and leave " });
        }
        push_parts(line, parts, " + ");
    }
    for takes in answer.moves[answer.leaves.len()..].chunk_by(|a, b| a.heap_index == b.heap_index) {
        for (index, take) in takes.iter().enumerate() {
            push_number(line, if index == 0 { "; take " } else { " or " }, take.stones);
        }
        if heaps.len() > 1 {
            push_number(line, " from ", heaps[takes[0].heap_index]);
        }
    }
    for (index, &(take, reply)) in answer.replies.iter().enumerate() {
        push_number(line, if index == 0 { "; taking " } else { ", " }, take);
        match reply {
            Some(reply) => push_number(line, " is answered by ", reply),
            None => line.extend_from_slice(b" is the last move"),
        }
    }
}
