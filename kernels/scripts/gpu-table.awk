# The table of gpu-check. Its input is "command ARGUMENTS", and then "own" or "peer" before each result line.
#
# A row's share of the roofline is the least time that its operations or its bytes could take, over the time that
# it took. The two limits are the rows of the roofline benchmark, in the same input.

# The harness escapes every quote, so none is inside a string.
function field(name, pattern, found) {
    if (!match($0, "\"" name "\": *" pattern))
        return ""
    found = substr($0, RSTART, RLENGTH)
    sub(/^"[a-z]*": */, "", found)
    gsub(/^[[{]|[]}]$|"/, "", found)
    return found
}

function text(name) {
    return field(name, "\"[^\"]*\"")
}

function median(list, values, count, i, j, value) {
    count = split(list, values, ",")
    for (i = 1; i <= count; i++) {
        value = values[i] + 0
        for (j = i; j > 1 && values[j - 1] > value; j--)
            values[j] = values[j - 1]
        values[j] = value
    }
    return (values[int((count + 1) / 2)] + values[int(count / 2) + 1]) / 2
}

function cell(format, value) {
    return value > 0 ? sprintf(format, value) : "-"
}

function share(key, of_compute, of_memory) {
    if (!compute_roof || !memory_roof)
        return 0
    of_compute = rate[key, "TFLOP/s"] / compute_roof
    of_memory = rate[key, "GB/s"] / memory_roof
    return of_compute > of_memory ? of_compute : of_memory
}

function print_row(key, name, own, peer) {
    own = ms["own", key]
    peer = ms["peer", key]
    if (key in trouble)
        printf "  %-34s %s\n", name, trouble[key]
    else
        printf LAYOUT, name, cell("%.4g", own), cell("%.1f", rate[key, "TFLOP/s"]), cell("%.0f", rate[key, "GB/s"]),
            cell("%.0f%%", 100 * share(key)), cell("%.0f", rate[key, "MHz"]), cell("%.4g", peer),
            cell("%.2fx", own > 0 ? peer / own : 0)
    if (key in outcome)
        print "    " outcome[key]
}

BEGIN {
    LAYOUT = "  %-34s %9s %8s %7s %9s %6s %9s %9s\n"
}

$1 == "command" {
    command[++commands] = substr($0, length($1) + 2)
    next
}

{
    params = field("params", "[{][^}]*[}]")
    name = text("row") (params == "" ? "" : " " params)
    key = commands SUBSEP name
    samples = field("samples", "[[][^]]*[]]")
    if (samples != "")
        ms[$1, key] = median(samples)
}

$1 == "own" {
    if (!(key in listed))
        listed[key] = row[commands, ++rows[commands]] = name
    if (text("status") != "")
        trouble[key] = text("status") ": " text("reason")
    unit = text("unit") == "TOP/s" ? "TFLOP/s" : text("unit")
    value = rate[key, unit] = field("value", "[-+.0-9eE]+") + 0
    # A time without samples is a benchmark's conclusion from its other rows.
    if (text("metric") == "time" && samples == "" && text("reason") != "") {
        ms["own", key] = value
        outcome[key] = text("reason")
    }
    if (command[commands] ~ /^roofline/ && text("metric") == "throughput") {
        if (name == "memory")
            memory_roof = value
        else if (name == "tensor-cores")
            compute_roof = value
    }
    device = text("device") ", driver " text("driver")
}

END {
    print "\n" device
    printf LAYOUT, "row", "ms", "TFLOP/s", "GB/s", "roofline", "MHz", "peer ms", "speed-up"
    for (c = 1; c <= commands; c++) {
        print command[c]
        for (r = 1; r <= rows[c]; r++)
            print_row(c SUBSEP row[c, r], row[c, r])
    }
    print ""
}
