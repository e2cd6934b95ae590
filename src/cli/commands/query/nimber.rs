//! `mexwave query nimber`: the nim-sum and the nim-product of two numbers.

use std::io::Write;

use anyhow::Result;
use mexwave_games::nim_product;
use serde_json::json;

use crate::cli::args::Common;
use crate::render::versioned;

pub fn run(common: &Common, a: u64, b: u64, out: &mut dyn Write) -> Result<()> {
    let sum = a ^ b;
    let product = nim_product(a, b);
    if common.json {
        let answer = json!({ "sum": sum.to_string(), "product": product.to_string() });
        return Ok(writeln!(out, "{}", serde_json::to_string(&versioned(&answer))?)?);
    }
    Ok(writeln!(out, "nim-sum of {a} and {b} = {sum}\nnim-product of {a} and {b} = {product}")?)
}
