fn is_newer(number: u16, latest: u16) -> bool {
    (1..0x8000).contains(&number.wrapping_sub(latest))
}
