fn billing_day(earlier: &[Date], month: Date) -> i8 {
    earlier[0].day().min(month.days_in_month())
}
