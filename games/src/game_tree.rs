//! Searching the whole tree of any small game.

use std::collections::HashMap;

/// The moves that leave the opponent without a winning move. `known` caches whether the player to move wins a state.
pub(crate) fn winning<State: Clone + Eq + std::hash::Hash, Move>(
    state: &State,
    options: &impl Fn(&State) -> Vec<(Move, State)>,
    known: &mut HashMap<State, bool>,
) -> Vec<Move> {
    let mut loses = |next: &State| {
        if !known.contains_key(next) {
            let wins = !winning(next, options, known).is_empty();
            known.insert(next.clone(), wins);
        }
        !known[next]
    };
    options(state).into_iter().filter(|(_, next)| loses(next)).map(|(played, _)| played).collect()
}
