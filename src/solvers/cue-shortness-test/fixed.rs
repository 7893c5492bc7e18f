fn long_enough((start, end): Cue, (min_dur, _): (Number, Number)) -> Result<bool, Fault> {
    Ok((end - start)? >= min_dur)
}
