//! The tables in which a browser looks an ID up.

use crate::edition::Catalog;
use crate::model::{CaseId, File, Route};

const IDS_PER_TABLE: usize = 2000;

/// Returns every ID that has a page, including those of withdrawn cases.
pub fn all(catalog: &Catalog) -> impl Iterator<Item = &CaseId> {
    let withdrawn = catalog.withdrawals().map(|notice| &notice.withdrawal.id);
    catalog.cases().map(|case| case.id).chain(withdrawn)
}

pub fn table_count(catalog: &Catalog) -> usize {
    catalog.case_count().div_ceil(IDS_PER_TABLE).max(1)
}

/// Returns the table that holds `id`. It goes by the last digits, so that an ID and its number
/// alone lead to the same table. `search/ids.js` does the same sum.
fn table_of(id: &CaseId, tables: usize) -> usize {
    let digits = id.parts().1;
    digits[digits.len().saturating_sub(6)..].parse().unwrap_or(0) % tables
}

pub fn tables(catalog: &Catalog) -> impl Iterator<Item = File> {
    let count = table_count(catalog);
    let mut tables = vec![Vec::new(); count];
    for id in all(catalog) {
        tables[table_of(id, count)].push(id.lower());
    }
    tables.into_iter().enumerate().map(|(number, ids)| File {
        route: Route::IdTable(number),
        bytes: serde_json::Value::from(ids).to_string().into(),
    })
}
