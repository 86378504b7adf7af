# Writes the man page of the first command, which refers to those of the others.
END {
    start_page(replace(name[1], " ", "-"), 1, summary[1])
    print ".SH SYNOPSIS"
    for (i = 1; i <= usages[1]; i++) print ".SY \"" roff(name[1]) "\"\n" bold_options(usage[1, i])
    print ".YS\n.nh\n.ad l\n.SH DESCRIPTION\n" bold_options(about[1])
    if (benchmarks[1]) print ".SH BENCHMARKS"
    for (b = 1; b <= benchmarks[1]; b++) print ".TP\n.B " roff(benchmark[1, b]) "\n" roff(benchmark_summary[1, b])
    print ".SH OPTIONS"
    for (i = 1; i <= options[1]; i++) {
        print ".TP\n" bold_options(option[1, i]) (value[1, i] == "" ? "" : " \\fI" roff(value[1, i]) "\\fR")
        print bold_options(help[1, i])
    }
    write_notes()
    print ".SH \"SEE ALSO\""
    if (split(name[1], parts, " ") > 1) print ".BR " roff(parts[1]) " (1),"
    for (c = 2; c <= commands; c++) print ".BR " roff(replace(name[c], " ", "-")) " (1),"
    print ".BR kernlap (7)"
}

# Paragraphs are filled, and indented lines keep their breaks.
function write_notes(    i, line, section, wanted, in_paragraph, indented) {
    for (i = 1; i <= notes[1]; i++) {
        line = note[1, i]
        if (line == "") {
            in_paragraph = 0
            continue
        }
        if (sub(/^Exit status: /, "", line)) wanted = "\"EXIT STATUS\""
        else if (!in_paragraph) wanted = "NOTES"
        if (wanted != section) print ".SH " (section = wanted)
        else if (!in_paragraph) print ".PP"
        in_paragraph = 1
        indented = sub(/^ +/, "", line)
        print (indented ? ".RS 2\n" bold_options(line) "\n.RE" : bold_options(line))
    }
}
