//! Recognises the checks in the archive's published programs, which only test `actual == expected`.

use crate::model::Implementation;

/// The code before the fixtures, without white space and with only single quotes.
const CHECK: &str = "defcheck(label,actual,expected):observations.append({'check':label,\
    'actual':actual,'expected':expected,'passed':actual==expected})fixtures=";
const CALLS: [&str; 3] = ["args", "*args", "**args"];

/// Tells whether exactly those checks surround a program's fixtures, up to its `print`.
pub fn has_published_checks(stage: &Implementation) -> bool {
    let Some(literal) = &stage.outline.literal else { return false };
    let normalized = |text: Option<&str>| -> String {
        let letters = text.unwrap_or_default().chars().filter(|c| !c.is_whitespace());
        letters.map(|c| if c == '"' { '\'' } else { c }).collect()
    };
    let after = normalized(stage.source.get(literal.end..));
    let opens_with = |call| {
        after.starts_with(&format!(
            "forlabel,args,expectedinfixtures[N-1]:check(label,solve({call}),expected)\
            print(json.dumps({{'observations':observations,"
        ))
    };
    CALLS.into_iter().any(opens_with)
        && normalized(stage.source.get(..literal.start)).ends_with(CHECK)
}
