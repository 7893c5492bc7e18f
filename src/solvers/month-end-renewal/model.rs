use crate::solvers::Fault;
use jiff::{ToSpan, civil::Date};

/// The input is the sign-up date and how many monthly renewals to list.
pub fn solve((signed_up, renewals): (String, u8)) -> Result<Vec<String>, Fault> {
    let first: Date = signed_up.parse().map_err(|_| Fault::Contract("the date is YYYY-MM-DD"))?;
    let mut dates = vec![first];
    for elapsed in 1..=i32::from(renewals) {
        let month = first.first_of_month().checked_add(elapsed.months());
        let renewal = month.and_then(|month| {
            // A day past the month's last runs on into the next month.
            month.checked_add((billing_day(&dates, month) - 1).days())
        });
        dates.push(renewal.map_err(|_| Fault::Contract("renewals end before the year 10000"))?);
    }
    Ok(dates[1..].iter().map(Date::to_string).collect())
}
