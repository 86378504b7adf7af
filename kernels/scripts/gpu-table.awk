# The table of a stage of gpu-check. Its input has "command ARGUMENTS" before each group of rows, "label TEXT" before
# those of one build, and "own" or "peer" before each result line. A command may come again, with its peer's rows.
#
# A row's share of the roofline is the least time that its operations or its bytes could take, over the time that
# it took. The two limits are the rows of the roofline benchmark, in the same input.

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

function count_speed_up(kind, speed_up) {
    if (!(kind in compared))
        kinds[++kind_count] = kind
    compared[kind]++
    logarithms[kind] += log(speed_up)
}

function print_row(key, name, peer, speed_up) {
    peer = peer_of[key]
    speed_up = ms[key] > 0 ? peer_ms[peer] / ms[key] : 0
    if (key in trouble) {
        printf "  %-" width "s %s\n", name, trouble[key]
        return
    }
    printf layout, name, cell("%.4g", ms[key]), cell("%.1f", rate[key, "TFLOP/s"]), cell("%.0f", rate[key, "GB/s"]),
        cell("%.0f%%", 100 * share(key)), cell("%.0f", rate[key, "MHz"]), cell("%.4g", peer_ms[peer]),
        cell("%.4g", peer_wall[peer]), cell("%.2fx", speed_up)
    if (speed_up > 0)
        count_speed_up(kind_of[key], speed_up)
    if (key in outcome)
        print "    " outcome[key]
    if (peer in peer_trouble)
        print "    the peer: " peer_trouble[peer]
}

$1 == "command" {
    title = substr($0, length($1) + 2)
    if (!(title in number))
        command[number[title] = ++commands] = title
    current = number[title]
    next
}

$1 == "label" {
    label = substr($0, length($1) + 2)
    next
}

# A peer has no params, so one of its rows stands beside all of ours of that name.
$1 == "peer" {
    key = current SUBSEP text("row")
    if (text("status") != "")
        peer_trouble[key] = text("reason")
    else if (text("metric") == "wall")
        peer_wall[key] = field("value", "[-+.0-9eE]+") + 0
    else if (samples_of() != "")
        peer_ms[key] = median(samples_of())
}

$1 == "own" {
    params = field("params", "[{][^}]*[}]")
    kind = params (params != "" && label != "" ? " " : "") label
    name = text("row") (kind == "" ? "" : " " kind)
    key = current SUBSEP name
    if (!(key in peer_of)) {
        row[current, ++rows[current]] = name
        peer_of[key] = current SUBSEP text("row")
        kind_of[key] = kind
        width = length(name) > width ? length(name) : width
    }
    if (text("status") != "")
        trouble[key] = text("status") ": " text("reason")
    unit = text("unit") == "TOP/s" ? "TFLOP/s" : text("unit")
    value = rate[key, unit] = field("value", "[-+.0-9eE]+") + 0
    if (samples_of() != "" && unit == "ms")
        ms[key] = median(samples_of())
    # A time without samples is a benchmark's conclusion from its other rows.
    if (text("metric") == "time" && samples_of() == "" && text("reason") != "") {
        ms[key] = value
        outcome[key] = text("reason")
    }
    if (command[current] == "roofline" && text("metric") == "throughput") {
        if (name == "memory")
            memory_roof = value
        else if (name == "tensor-cores")
            compute_roof = value
    }
    if (device == "")
        device = text("device") ", driver " text("driver")
}

END {
    width = width > 3 ? width : 3
    layout = "  %-" width "s %9s %8s %7s %9s %6s %9s %9s %9s\n"
    print "\n" device
    printf layout, "row", "ms", "TFLOP/s", "GB/s", "roofline", "MHz", "peer ms", "peer wall", "speed-up"
    for (c = 1; c <= commands; c++) {
        print command[c]
        for (r = 1; r <= rows[c]; r++)
            print_row(c SUBSEP row[c, r], row[c, r])
    }
    for (k = 1; k <= kind_count; k++)
        printf "Geometric mean of %d speed-ups%s: %.2fx\n", compared[kinds[k]], kinds[k] == "" ? "" : " with " kinds[k],
            exp(logarithms[kinds[k]] / compared[kinds[k]])
    print ""
}
