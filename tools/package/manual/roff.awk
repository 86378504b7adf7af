# What the man pages share.

# Text that is set as typed, so that it can be copied into a shell.
function roff(text) {
    text = replace(replace(text, "\\", "\\e"), "-", "\\-")
    text = replace(replace(text, "'", "\\(aq"), "`", "\\(ga")
    return text ~ /^\./ ? "\\&" text : text
}

function bold_options(text,    result) {
    for (result = ""; match(text, /--[a-z][a-z0-9-]*/); text = substr(text, RSTART + RLENGTH))
        result = result roff(substr(text, 1, RSTART - 1)) "\\fB" roff(substr(text, RSTART, RLENGTH)) "\\fR"
    return result roff(text)
}

function start_page(title, section, line) {
    printf ".TH \"%s\" %d %s \"kernlap %s\" \"kernlap manual\"\n", roff(toupper(title)), section, date, version
    print ".nh\n.ad l\n.SH NAME\n" roff(title) " \\- " roff(tolower(substr(line, 1, 1)) substr(line, 2))
}
