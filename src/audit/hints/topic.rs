//! The English in which contracts speak of their domains.

/// Something that a contract can name as part of its domain, or rule out.
#[derive(Clone, Copy)]
pub enum Topic {
    Empty,
    /// A container of one item.
    Single,
    Negative,
    Zero,
    One,
    Repeats,
    Ties,
    Order,
    Spacing,
    LetterCase,
    Huge,
    Multiples,
    Bits,
    NoAnswer,
    /// That inputs keep some rule, whichever it is.
    Promise,
    /// That they keep a set of rules that the contract does not spell out.
    Legality,
    /// The first or the last item.
    Ends,
}

/// Beginnings of words, between bars.
pub struct Phrases {
    /// One of these after a denial rules the topic out as well.
    pub naming: &'static str,
    pub ruling_out: &'static str,
}

pub const DENIALS: [&str; 8] =
    ["no", "non", "not", "never", "without", "cannot", "won't", "doesn't"];
/// How many words a denial reaches over, as in "will not contain any duplicates".
pub const DENIAL_REACH: usize = 3;

/// The last of something, and the words that call it to mind.
pub const USUAL_LIMITS: [(&[i128], &str); 12] = [
    (&[1], "probabilit|fraction|ratio|share|rate|bit|flag|grid|binary"),
    (&[4], "gpa|quarter"),
    (&[6, 7], "die |dice|week"),
    (&[9], "digit"),
    (&[12, 31], "month|day|date"),
    (&[12, 23, 24, 59, 60], "time |hour|minute|seconds|clock"),
    (&[100], "percent|score|mark|grade|discount"),
    (&[255], "byte|octet|colo|rgb|channel|pixel|ip"),
    (&[90, 180, 359, 360], "degree|angle|bearing|hue|latitude"),
    (&[32, 64], "bit|prefix|mask"),
    (&[3999], "roman"),
    (&[65_535], "port|16 bit"),
];
/// Nobody picks one of these as a greatest example by chance.
pub const TELLTALE_LIMITS: [i128; 8] = [23, 59, 127, 255, 359, 3999, 32_767, 65_535];

impl Topic {
    pub fn phrases(self) -> Phrases {
        let (naming, ruling_out) = match self {
            Self::Empty => ("empty", "nonempty|at least one|is empty or"),
            Self::Single => (
                "non empty|nonempty|at least one|one or more",
                "at least two|at least 2|at least three|at least 3|two or more",
            ),
            Self::Negative => ("negative|any integer|either sign", "nonnegative|positive"),
            Self::Zero => (
                "zero or more|non negative|nonnegative|may be zero|can be zero",
                "non zero|nonzero|not zero|never zero",
            ),
            Self::One => ("positive|natural number", "greater than|more than|at least|above"),
            Self::Repeats => (
                "duplicat|repeat|equal|same |tie |ties |tied |occur|twice|more than once|times",
                "distinct|unique|none repeat|permutation|strictly|no two|all different|exactly once",
            ),
            Self::Ties => (
                "tie |ties |tied |first|last|earlie|later|latest|leftmost|stable|original order|input order",
                "",
            ),
            Self::Order => (
                "sorted|ascending|descending|increasing|decreasing|in order|ordered|chronolog|oldest first|non decreasing|non increasing",
                "any order|unsorted",
            ),
            Self::Spacing => (
                "whitespace|white space|runs of spaces|extra spaces|more spaces|any number of spaces",
                "single space|no spaces",
            ),
            Self::LetterCase => (
                "case insensitiv|ignoring case|ignore case|regardless of case|either case|any case|case sensitiv|case is ignored|letter case",
                "lowercase letters only|only lowercase",
            ),
            Self::Huge => (
                "any size|arbitrar|however large|very large|huge|no matter how large|large integer|large number|big integer|exactly for",
                "at most|up to",
            ),
            Self::Multiples => (
                "multiple of|multiples of|is odd|is even|an odd|an even|power of|divides|divisible|evenly",
                "",
            ),
            Self::Promise => (
                "always|never|exactly|guarante|assum|except|rotated|majority|more than half|then fall|then decreas|then strictly|missing|permutation|legal|valid |well formed",
                "",
            ),
            Self::Legality => ("legal|valid |well formed", "invalid|whether it is|any string"),
            Self::Ends => (
                "ends |end with|starts with|begins|first and last|last item|last element|first item|first element",
                "",
            ),
            Self::Bits => ("bit", ""),
            Self::NoAnswer => ("none|null|-1 |negative", ""),
        };
        Phrases { naming, ruling_out }
    }

    /// Whether "not" before its name rules it out. "Not found gives None" still names an answer.
    pub fn can_be_denied(self) -> bool {
        matches!(self, Self::Empty | Self::Negative | Self::Repeats | Self::Spacing)
    }
}
