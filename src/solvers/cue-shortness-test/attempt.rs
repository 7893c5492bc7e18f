fn long_enough((start, end): Cue, (min_dur, min_gap): (Number, Number)) -> Result<bool, Fault> {
    Ok((end - start)? >= (min_dur - min_gap)?)
}
