//! Why a position of the Flipping Game has its value, in words that a report and `query flip` share.

use mexwave_games::Nimber;

use super::job::BoardValues;

/// The values of the columns, and those of the rows. There are no lines for a large board.
pub fn value_lines(values: &BoardValues) -> Vec<String> {
    if values.column_values.is_empty() {
        return Vec::new();
    }
    let spaced = |values: &[u16]| values.iter().map(u16::to_string).collect::<Vec<_>>().join(" ");
    vec![
        format!("column values, from the left: {}", spaced(&values.column_values)),
        format!("row values, from the bottom:  {}", spaced(&values.row_values)),
    ]
}

/// How they give the value of an all-white board.
pub fn of_white_board(values: &BoardValues, width: u64, height: u64) -> String {
    let BoardValues { width_value, height_value, .. } = *values;
    let value = (Nimber(width_value) * Nimber(height_value)).0;
    let product = format!("{width_value} ⊗ {height_value} = {value}");
    if values.column_values.is_empty() {
        return format!(
            "The board's nim-value is P({width}) ⊗ Q({height}) = {product}, where P and Q are the values of a \
             white strip along each side, and ⊗ is the nim-product."
        );
    }
    format!(
        "The board's nim-value is (XOR of the columns) ⊗ (XOR of the rows) = {product}, where ⊗ is the nim-product."
    )
}

/// How they give the value of any other position.
pub fn of_position(value: u16) -> String {
    format!(
        "A white disk is worth the nim-product (⊗) of its column's value and its row's, and the XOR over all white \
         disks is {value}."
    )
}

/// Which moves win a position of this value, which is not 0.
pub fn winning_rule(value: u16) -> String {
    format!("A move wins if (XOR of its columns) ⊗ (XOR of its rows) = {value}.")
}
