fn settle(shares: &mut [Share], total: i64) {
    let spare = shares.iter().map(|share| share.remainder).sum::<i64>() / total;
    if let Some(share) = shares.last_mut() {
        share.cents += spare;
    }
}
