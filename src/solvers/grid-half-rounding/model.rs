use crate::solvers::{Fault, Number};

type Ring = Vec<(Number, Number)>;

/// The input is a polygon's rings, exterior first, and the size of a grid cell.
pub fn solve((rings, grid): (Vec<Ring>, Number)) -> Result<Option<Vec<Ring>>, Fault> {
    if grid <= Number::Int(0) {
        return Err(Fault::Contract("the grid size is positive"));
    }
    let snap = |coordinate: Number| Number::whole(nearest_line((coordinate / grid)?))? * grid;
    let mut kept = Vec::new();
    for (index, ring) in rings.into_iter().enumerate() {
        let mut snapped = Ring::new();
        for (x, y) in ring {
            snapped.push((snap(x)?, snap(y)?));
        }
        snapped.dedup();
        if snapped.len() >= 4 {
            kept.push(snapped);
        } else if index == 0 {
            return Ok(None);
        }
    }
    Ok(Some(kept))
}
