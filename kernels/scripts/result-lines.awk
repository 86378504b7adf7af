# Reads fields of the result line in $0, for gpu-table.awk and gpu-noise.awk.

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

function samples_of() {
    return field("samples", "[[][^]]*[]]")
}

# The value below which that share of a list with commas lies. Between two values, it is their mean.
function quantile(list, share, values, count, i, j, value, rank) {
    count = split(list, values, ",")
    for (i = 1; i <= count; i++) {
        value = values[i] + 0
        for (j = i; j > 1 && values[j - 1] > value; j--)
            values[j] = values[j - 1]
        values[j] = value
    }
    rank = 1 + share * (count - 1)
    return (values[int(rank)] + values[int(rank) + (rank > int(rank))]) / 2
}

function median(list) {
    return quantile(list, 0.5)
}
