use crate::solvers::Fault;

/// One party's exact share is `cents + remainder / total weight`.
struct Share {
    cents: i64,
    remainder: i64,
}

/// The input is an amount in cents and each party's weight.
pub fn solve((amount, weights): (u32, Vec<u16>)) -> Result<Vec<i64>, Fault> {
    let total: i64 = weights.iter().copied().map(i64::from).sum();
    if total == 0 {
        return Err(Fault::Contract("some weight is positive"));
    }
    let share = |weight: u16| {
        let scaled = i64::from(amount) * i64::from(weight);
        Share { cents: scaled / total, remainder: scaled % total }
    };
    let mut shares: Vec<Share> = weights.into_iter().map(share).collect();
    settle(&mut shares, total);
    Ok(shares.iter().map(|share| share.cents).collect())
}
