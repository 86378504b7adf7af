# Writes a program's completion for fish.
END {
    print "# Completion for " name[1] ", made from its --help."
    start = "complete -c " name[1]
    if (!takes_files[1]) print start " -f"
    for (b = 1; b <= benchmarks[1]; b++) {
        print start " -n __fish_use_subcommand -a " benchmark[1, b] " -d " quoted(benchmark_summary[1, b])
        if (benchmark_command(b) > 1)
            write_options(benchmark_command(b), " -n '__fish_seen_subcommand_from " benchmark[1, b] "'")
    }
    write_options(1, "")
}

function quoted(text) {
    return "'" replace(replace(text, "\\", "\\\\"), "'", "\\'") "'"
}

function write_options(c, condition,    i) {
    for (i = 1; i <= options[c]; i++)
        print start condition " -l " substr(option[c, i], 3) value_action(c, i) " -d " quoted(help[c, i])
}

function value_action(c, i) {
    if (completes[c, i] == "files") return " -r -F"
    if (completes[c, i] == "folders") return " -x -a '(__fish_complete_directories)'"
    if (completes[c, i] == "words") return " -x -a '" words[c, i] "'"
    return value[c, i] == "" ? "" : " -x"
}
