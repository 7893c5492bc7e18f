fn settle(shares: &mut [Share], total: i64) {
    for share in shares.iter_mut().filter(|share| share.remainder * 2 >= total) {
        share.cents += 1;
    }
}
