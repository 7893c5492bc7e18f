fn billing_day(earlier: &[Date], month: Date) -> i8 {
    earlier[earlier.len() - 1].day().min(month.days_in_month())
}
