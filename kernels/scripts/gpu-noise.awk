# Turns the result lines of repeated processes into a recording, in the file that $RECORDING names: a line for each
# process, with its first row's samples in ms. It prints how far their medians spread.

samples_of() != "" {
    row = text("row") field("params", "[{][^}]*[}]")
    if (!processes)
        first_row = row
    if (row != first_row)
        next
    samples = samples_of()
    medians = medians (processes++ ? "," : "") median(samples)
    gsub(/, */, " ", samples)
    print samples >ENVIRON["RECORDING"]
}

END {
    name = ENVIRON["RECORDING"]
    sub(/.*\//, "", name)
    middle = median(medians)
    printf "    %s.gz: %d processes, median %.4g ms, 90%% of them from %+.1f%% to %+.1f%%\n", name, processes, middle,
        100 * (quantile(medians, 0.05) / middle - 1), 100 * (quantile(medians, 0.95) / middle - 1)
}
