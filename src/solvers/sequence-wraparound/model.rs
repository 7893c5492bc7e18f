use crate::solvers::Fault;

/// The input is the 16-bit sequence numbers of packets, in order of arrival.
/// A packet is delivered only if it is newer than the last one delivered.
pub fn solve(arrivals: Vec<u16>) -> Result<Vec<i64>, Fault> {
    let mut delivered: Vec<u16> = Vec::new();
    for number in arrivals {
        if delivered.last().is_none_or(|&latest| is_newer(number, latest)) {
            delivered.push(number);
        }
    }
    Ok(delivered.into_iter().map(i64::from).collect())
}
