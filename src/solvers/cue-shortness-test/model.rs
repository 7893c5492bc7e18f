use crate::solvers::{Fault, Number};

/// A cue's start and end.
type Cue = (Number, Number);

/// The input is the cues, the minimum duration and the minimum gap.
pub fn solve((mut cues, min_dur, min_gap): (Vec<Cue>, Number, Number)) -> Result<Vec<Cue>, Fault> {
    let mut order: Vec<usize> = (0..cues.len()).collect();
    order.sort_by_key(|&index| (cues[index].0, index));
    for (position, &index) in order.iter().enumerate() {
        if long_enough(cues[index], (min_dur, min_gap))? {
            continue;
        }
        let (start, end) = cues[index];
        let mut target = (start + min_dur)?;
        if let Some(&neighbour) = order.get(position + 1) {
            target = target.min((cues[neighbour].0 - min_gap)?);
        }
        cues[index].1 = end.max(target);
    }
    Ok(cues)
}
