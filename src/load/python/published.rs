//! The checks that the archive's published programs have, which only ask `actual == expected`.

use crate::model::Implementation;

/// Without white space, and with one kind of quote.
const CHECK: &str = "defcheck(label,actual,expected):observations.append({'check':label,\
    'actual':actual,'expected':expected,'passed':actual==expected})fixtures=";
const CALLS: [&str; 3] = ["args", "*args", "**args"];

/// Whether just those checks stand around the program's fixtures, up to the printing of its table.
pub fn has_published_checks(stage: &Implementation) -> bool {
    let Some(literal) = &stage.outline.literal else { return false };
    let squeezed = |text: Option<&str>| -> String {
        let letters = text.unwrap_or_default().chars().filter(|c| !c.is_whitespace());
        letters.map(|c| if c == '"' { '\'' } else { c }).collect()
    };
    let after = squeezed(stage.source.get(literal.end..));
    let opens_with = |call| {
        after.starts_with(&format!(
            "forlabel,args,expectedinfixtures[N-1]:check(label,solve({call}),expected)\
            print(json.dumps({{'observations':observations,"
        ))
    };
    CALLS.into_iter().any(opens_with)
        && squeezed(stage.source.get(..literal.start)).ends_with(CHECK)
}
