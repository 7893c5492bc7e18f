fn rate_rigid_line() -> Rating {
    ("underfull", 10_000, "very_loose")
}
