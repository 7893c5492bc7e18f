fn long_enough((_, end): Cue, (min_dur, _): (Number, Number)) -> Result<bool, Fault> {
    Ok(end >= min_dur)
}
