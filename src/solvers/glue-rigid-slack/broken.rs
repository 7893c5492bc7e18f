fn rate_rigid_line() -> Rating {
    ("ok", 0, "decent")
}
