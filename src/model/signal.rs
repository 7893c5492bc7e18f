//! Signal names. Linux's numbers are used everywhere, so that a page is the same on every system.

const NAMES: [&str; 31] = [
    "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2",
    "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG",
    "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS",
];

/// Returns the signal that a negative exit code stands for, by Python's convention.
pub fn name(exit_code: i64) -> Option<String> {
    let number = usize::try_from(exit_code.checked_neg()?).ok()?;
    Some(match NAMES.get(number.checked_sub(1)?) {
        Some(name) => format!("SIG{name}"),
        None => format!("signal {number}"),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_negative_exit_code_is_a_signal() {
        for (code, name) in [(-11, Some("SIGSEGV")), (-40, Some("signal 40")), (0, None), (9, None)]
        {
            assert_eq!(super::name(code).as_deref(), name);
        }
    }
}
