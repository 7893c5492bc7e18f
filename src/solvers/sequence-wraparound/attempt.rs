fn is_newer(number: u16, latest: u16) -> bool {
    number > latest || latest - number > 0x8000
}
