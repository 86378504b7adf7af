#include "run/failure_line.h"

#include <string.h>
#include <strings.h>

/* pip ends with one of these when the cause stands further up. */
static const char *const pointers_upward[] = {
    "note: This error originates from a subprocess",
    "hint: See above for details",
    "hint: See PEP 668",
    "ERROR: Could not build wheels for",
    "ERROR: Failed to build",
    "ERROR: ERROR: Failed to build",
    "ERROR: ResolutionImpossible",
    "╰─> ",
};

static const char *line_at(const struct strings *lines, size_t index) {
    return lines->items[index] + strspn(lines->items[index], " \t");
}

static bool points_upward(const char *line) {
    for (size_t i = 0; i < COUNT_OF(pointers_upward); i++)
        if (text_starts_with(line, pointers_upward[i]))
            return true;
    return false;
}

const char *failure_line(const struct strings *lines) {
    size_t last = lines->count - 1;
    while (last && text_starts_with(line_at(lines, last), "[notice] ")) /* of a newer pip */
        last--;
    if (!points_upward(line_at(lines, last)))
        return line_at(lines, last);
    /* pip quotes a failed build, whose own last line is the cause. A build within a build is quoted twice. */
    for (size_t i = last; i > 0; i--)
        if (text_equal(line_at(lines, i), "[end of output]") && !points_upward(line_at(lines, i - 1)))
            return line_at(lines, i - 1);
    for (size_t i = last; i--;)
        if (strncasecmp(line_at(lines, i), "error: ", strlen("error: ")) == 0)
            return line_at(lines, i);
    return line_at(lines, last);
}
