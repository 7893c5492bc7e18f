fn nearest_line(cells: f64) -> f64 {
    cells.round_ties_even()
}
