# Writes a program's completion for bash. It needs nothing from the bash-completion package.
END {
    print "# Completion for " name[1] ", made from its --help."
    print "_" identifier(name[1]) "_complete() {"
    print "    local word=$2 previous=$3 choices="
    print "    # bash makes three words of --option=value."
    print "    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then word="
    print "    elif [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi"
    if (benchmarks[1]) {
        print "    case ${COMP_WORDS[1]} in"
        for (b = 1; b <= benchmarks[1]; b++) {
            names = names " " benchmark[1, b]
            if (benchmark_command(b) > 1) write_branch(benchmark[1, b], benchmark_command(b))
        }
        write_branch("*", 1)
        print "    esac"
        print "    if [[ $COMP_CWORD == 1 && $word != -* ]]; then choices='" trim(names) "'; fi"
    } else {
        write_options(1, "    ")
    }
    print "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")"
    print "}"
    print "complete -F _" identifier(name[1]) "_complete " name[1]
}

function write_branch(pattern, c) {
    print "    " pattern ")"
    write_options(c, "        ")
    print "        ;;"
}

function write_options(c, indent,    i, all) {
    print indent "case $previous in"
    for (i = 1; i <= options[c]; i++) {
        all = all " " option[c, i]
        if (value[c, i] != "") print indent option[c, i] ") " value_action(c, i) ";;"
    }
    all = "choices='" trim(all) "'"
    print indent "*) " (takes_files[c] ? "if [[ $word == -* ]]; then " all "; else compopt -o default; fi" : all) " ;;"
    print indent "esac"
}

function value_action(c, i) {
    if (completes[c, i] == "files") return "compopt -o default "
    if (completes[c, i] == "folders") return "compopt -o dirnames "
    return completes[c, i] == "words" ? "choices='" words[c, i] "' " : ""
}
