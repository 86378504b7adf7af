# shellcheck shell=bash
# Man pages, from the option tables that `generate` has gathered.

# Text is set as typed, so that it can be copied into a shell. Options are bold.
roff='s/\\/\\e/g; s/--[a-z][a-z0-9-]*/\\fB&\\fR/g; s/-/\\-/g; s/\x27/\\(aq/g; s/`/\\(ga/g; s/(^ *|\t)\./\1\\\&./g'

# start_page TITLE SECTION SUMMARY
start_page() {
    local title=${1//[ -]/\\-} date
    date=$(date --utc --date "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F)
    printf '%s\n' ".TH \"${title^^}\" $2 $date \"kernlap $KERNLAP_VERSION\" \"kernlap manual\"" .nh '.ad l'
    printf '%s\n' '.SH NAME' "$title \\- ${3,}"
}

# A program's summary is its first sentence, and a subcommand's its first line.
summary() {
    rows about "$1" "$roff" | if [[ $1 == *' '* ]]; then sed -n 1p; else paste -sd ' '; fi | sed -E 's/\.( .*)?$//'
}

# Paragraphs are filled, and indented lines keep their breaks.
paragraphs() {
    sed -E 's/^$/.PP/; s/^ +(.*)/.RS 2\n\1\n.RE/'
}

# describe COMMAND MACRO: the parts of its page, each under a heading of that macro.
describe() {
    local form name text heading listed='' value takes choices
    echo "$2 SYNOPSIS"
    while read_fields form; do
        printf '%s\n' ".SY \"${1//-/\\-}\"" "$form"
    done < <(rows usage "$1" "$roff")
    printf '%s\n' .YS .nh '.ad l' "$2 DESCRIPTION"
    rows about "$1" "$roff" | paragraphs
    while read_fields name text heading; do
        heading=${heading%%,*}
        [ -n "$listed" ] || echo "$2 ${heading^^}"
        printf '%s\n' .TP ".B $name" "$text"
        listed=yes
    done < <(rows subcommand "$1" "$roff")
    echo "$2 OPTIONS"
    while read_fields name text value takes choices; do
        printf '%s\n' .TP "$name${value:+ \\fI$value\\fR}" "$text"
        if [ "$takes" = choice ]; then printf '%s\n' .br "choices: ${choices// /, }"; fi
    done < <(rows option "$1" "$roff")
    rows note "$1" "$roff" | paragraphs | sed -E "s/^Exit status: /$2 \"EXIT STATUS\"\n/; t; 1i $2 NOTES"
}

# man_page COMMAND SUBCOMMAND...
man_page() {
    local subcommand title
    start_page "$1" 1 "$(summary "$1")"
    describe "$1" .SH
    for subcommand in "${@:2}"; do
        title=${subcommand//-/\\-}
        echo ".SH \"${title^^}\""
        describe "$subcommand" .SS
    done
    echo '.SH "SEE ALSO"'
    title=${1//-/\\-}
    if [[ $1 == *' '* ]]; then echo ".BR ${title% *} (1),"; fi
    printf '%s\n' '.BR kernlap\-overview (7)'
}

# overview_page PROGRAM...
overview_page() {
    local program entry tools='' benchmarks=''
    for program; do
        entry=$'\n.TP\n'".BR ${program//-/\\-} (1)"$'\n'"$(summary "$program")."
        if [[ $program == kernlap-* ]]; then benchmarks+=$entry; else tools+=$entry; fi
    done
    start_page kernlap-overview 7 'run GPU\-kernel benchmarks as a nightly job that loses nothing'
    cat <<PAGE
.SH DESCRIPTION
A suite says how to call your benchmarks. kernlap cuts it into shards, runs them, names every row that is
missing, keeps the runs in a git repository, and judges each against the earlier ones.
.SH TOOLS$tools
.SH BENCHMARKS$benchmarks
.SH EXAMPLES
Run a shipped suite on this machine's processors:
.PP
.EX
compute\-matrix "\$(find\-suite linattn)" \-\-platform cpu \-\-out plan.json
run\-shard \-\-plan plan.json \-\-shard all \-\-out results
expand\-expected \-\-plan plan.json \-\-results results
.EE
.SH FILES
These are beside the programs' \fIbin\fR folder.
.TP
.I share/kernlap/matrix
The shipped suites, and the platforms that they name.
.TP
.I share/doc/kernlap
The whole manual. Start with \fIREADME.md\fR.
PAGE
}
