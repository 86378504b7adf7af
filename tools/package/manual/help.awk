# Reads --help texts, ours or argparse's, each from a file named after its command. A writer's END then has, for each
# command c from 1 to `commands`:
#   name[c], summary[c], about[c], takes_files[c]
#   usage[c, 1..usages[c]]               its forms, less the name
#   option[c, 1..options[c]]             with value, help, and completes: "files", "folders", "words" (see words) or ""
#   note[c, 1..notes[c]]                 the lines after the options
#   benchmark[c, 1..benchmarks[c]]       with benchmark_summary
#   command_number[name]

FNR == 1 {
    c = ++commands
    name[c] = FILENAME
    sub(/.*\//, "", name[c])
    command_number[name[c]] = c
    part = "usage"
    if (!sub(/^[Uu]sage:/, "")) refuse("it does not start with Usage:")
}

part == "usage" && !NF { part = "about"; next }
part == "usage" { read_usage(trim($0)); next }
part == "about" && /^([Oo]ptions|optional arguments):$/ { part = "options"; next }
part == "about" { about[c] = trim(about[c] " " $0); next }
part == "options" && !NF { part = "notes"; next }
part == "options" && /^  -/ { read_option(trim($0)); next }
part == "options" && /^    / { help[c, options[c]] = continued(help[c, options[c]], trim($0)); next }
part == "options" { refuse("this is no option: " $0) }
/^Benchmarks.*:$/ { part = "benchmarks"; next }
part == "benchmarks" && /^  [^ ]/ { read_benchmark(); next }
{ part = "notes"; note[c, ++notes[c]] = $0 }

END {
    if (refused) exit 2
    for (c = 1; c <= commands; c++) {
        if (!options[c]) refuse(name[c] " lists no options")
        summary[c] = about[c]
        sub(/\.( .*)?$/, "", summary[c])
        for (i = 1; i <= options[c]; i++) choose_completion(c, i)
    }
}

function refuse(why) {
    print "cannot read the --help of " name[c] ": " why >"/dev/stderr"
    refused = 1
    exit 2
}

function trim(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

# argparse also breaks lines at hyphens.
function continued(text, more) {
    return text (text == "" || text ~ /[a-z0-9]-$/ ? "" : " ") more
}

function replace(text, old, new,    at, result) {
    for (result = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        result = result substr(text, 1, at - 1) new
    return result text
}

function read_usage(line) {
    if (index(line " ", name[c] " ") == 1) usage[c, ++usages[c]] = trim(substr(line, length(name[c]) + 1))
    else usage[c, usages[c]] = usage[c, usages[c]] " " line
    if (usage[c, usages[c]] ~ /^[[(]?[A-Z_]+\.\.\./) takes_files[c] = 1
}

# One space comes before a value's name, and two or more before the help of a flag.
function read_option(line,    i) {
    sub(/^-[a-z], /, "", line)
    if (!match(line, /^--[a-z0-9-]+/)) refuse("this is no option: " line)
    option[c, i = ++options[c]] = substr(line, 1, RLENGTH)
    line = substr(line, RLENGTH + 1)
    if (match(line, /^ [^ ]+/)) {
        value[c, i] = substr(line, 2, RLENGTH - 1)
        line = substr(line, RLENGTH + 1)
    }
    help[c, i] = trim(line)
}

function read_benchmark() {
    benchmark[c, ++benchmarks[c]] = $1
    $1 = ""
    benchmark_summary[c, benchmarks[c]] = trim($0)
}

# The words of a text that starts "a (default), b or c" and says nothing else in that clause; otherwise "".
function listed_words(text) {
    gsub(/ \([^)]*\)/, "", text)
    sub(/(;|\.( |$)).*/, "", text)
    gsub(/,? (or|and) /, ", ", text)
    return text ~ /^[a-z0-9_-]+(, [a-z0-9_-]+)+$/ ? replace(text, ",", "") : ""
}

# From a note such as "--from takes a, b and c."
function noted_words(c, flag,    i, text, at) {
    for (i = 1; i <= notes[c]; i++) text = text " " note[c, i]
    at = index(text, " " flag " takes ")
    return at ? listed_words(substr(text, at + length(" " flag " takes "))) : ""
}

function choose_completion(c, i,    choices) {
    choices = value[c, i]
    if (choices == "") return
    if (choices ~ /^[a-z0-9_-]+(\|[a-z0-9_-]+)+$/ || choices ~ /^[{][a-z0-9_,-]+[}]$/) gsub(/[{},|]/, " ", choices)
    else if ((choices = listed_words(help[c, i])) == "") choices = noted_words(c, option[c, i])
    words[c, i] = trim(choices)
    if (value[c, i] ~ /^(DIR|FOLDER|STORE)$/) completes[c, i] = "folders"
    else if (value[c, i] ~ /^(FILE|PATH|PLAN|[A-Z]+\.[a-z]+)$/) completes[c, i] = "files"
    else if (choices != "") completes[c, i] = "words"
}

# The command whose options the program's b-th benchmark takes: its own, or else the program's.
function benchmark_command(b,    full) {
    full = name[1] " " benchmark[1, b]
    return full in command_number ? command_number[full] : 1
}

# For a shell's function.
function identifier(text) {
    gsub(/[^a-z0-9]/, "_", text)
    return text
}
