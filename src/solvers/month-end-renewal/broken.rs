fn billing_day(earlier: &[Date], _month: Date) -> i8 {
    earlier[0].day()
}
