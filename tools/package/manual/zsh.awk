# Writes a program's completion for zsh.
END {
    print "#compdef " name[1]
    print "# Made from its --help."
    if (benchmarks[1]) {
        print "if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then"
        print "    local -a benchmarks=("
        for (b = 1; b <= benchmarks[1]; b++) print "        " quoted(benchmark[1, b] ":" benchmark_summary[1, b])
        print "    )\n    _describe benchmark benchmarks\n    return\nfi"
        print "case $words[2] in"
        for (b = 1; b <= benchmarks[1]; b++) {
            print benchmark[1, b] ")\n    shift words\n    (( CURRENT-- ))"
            write_arguments(benchmark_command(b), "    ")
            print "    return\n    ;;"
        }
        print "esac"
    }
    write_arguments(1, "")
}

function quoted(text) {
    return "'" replace(text, "'", "'\\''") "'"
}

function escaped(text) {
    return replace(replace(replace(replace(text, "\\", "\\\\"), "[", "\\["), "]", "\\]"), ":", "\\:")
}

function write_arguments(c, indent,    i, spec) {
    printf "%s_arguments -S", indent
    for (i = 1; i <= options[c]; i++) {
        if (value[c, i] == "") spec = option[c, i] "[" escaped(help[c, i]) "]"
        else spec = "*" option[c, i] "=[" escaped(help[c, i]) "]:" escaped(value[c, i]) ":" value_action(c, i)
        printf " \\\n%s    %s", indent, quoted(spec)
    }
    print takes_files[c] ? " \\\n" indent "    '*:file:_files'" : ""
}

function value_action(c, i) {
    if (completes[c, i] == "files") return "_files"
    if (completes[c, i] == "folders") return "_files -/"
    return completes[c, i] == "words" ? "(" words[c, i] ")" : " "
}
