#include "model/row_match.h"

#include <string.h>

/* "BM_sort/1024", "BM_sort<int>", "test_sort[1024]", "sort -n", "tests/test_sort.py::test_small". */
static bool continues(const char *name, const char *family) {
    if (!text_starts_with(name, family))
        return false;
    const char *rest = name + strlen(family);
    return strchr("/<[ ", *rest) || text_starts_with(rest, "::");
}

/* What comes before a "::" may be left out: pytest puts the file and the class there. */
static bool is_of_family(const char *name, const char *family) {
    while (!continues(name, family)) {
        const char *scope = strstr(name, "::");
        if (!scope || scope > name + strcspn(name, "<["))
            return false;
        name = scope + 2;
    }
    return true;
}

const char *row_answers(const struct unit_key *unit, const char *name) {
    const char *longest = NULL;
    EACH (expected, &unit->rows) {
        if (text_equal(name, *expected))
            return *expected;
        if (unit->matching != MATCH_EXACT && name && *expected && is_of_family(name, *expected) &&
            (!longest || strlen(*expected) > strlen(longest)))
            longest = *expected;
    }
    return longest;
}

bool rows_answer_together(const struct unit_key *unit, const struct rows *written) {
    if (unit->matching != MATCH_ANY)
        return false;
    EACH (row, written)
        if (row_answers(unit, row->name))
            return false;
    return true;
}
