use crate::solvers::Fault;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

/// Natural width, stretch, shrink, line width and tolerance.
type Line = (i64, i64, i64, i64, i64);
/// Status, badness and fitness class.
type Rating = (&'static str, i64, &'static str);

pub fn solve((natural, stretch, shrink, width, tolerance): Line) -> Result<Rating, Fault> {
    let shortfall = i128::from(width) - i128::from(natural);
    if shortfall > 0 && stretch == 0 {
        return Ok(rate_rigid_line());
    }
    if shortfall < 0 && -shortfall > shrink.into() {
        return Ok(("overfull", 1_000_000, "tight"));
    }
    let r = match shortfall {
        0 => ratio(0, 1),
        1.. => ratio(shortfall, stretch),
        _ => ratio(shortfall, shrink),
    };
    let rounded = (r.abs().pow(3) * ratio(100, 1) + ratio(1, 2)).floor();
    let badness = rounded.min(ratio(10_000, 1)).to_i64().ok_or(Fault::Overflow)?;
    let fitness = match r {
        r if r < ratio(-1, 2) => "tight",
        r if r <= ratio(1, 2) => "decent",
        r if r <= ratio(1, 1) => "loose",
        _ => "very_loose",
    };
    Ok((if badness <= tolerance { "ok" } else { "underfull" }, badness, fitness))
}

fn ratio(numerator: i128, denominator: i64) -> BigRational {
    BigRational::new(numerator.into(), denominator.into())
}
