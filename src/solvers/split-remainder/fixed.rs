fn settle(shares: &mut [Share], total: i64) {
    let spare = shares.iter().map(|share| share.remainder).sum::<i64>() / total;
    let mut queue: Vec<&mut Share> = shares.iter_mut().collect();
    queue.sort_by_key(|share| -share.remainder);
    for (share, _) in queue.into_iter().zip(0..spare) {
        share.cents += 1;
    }
}
