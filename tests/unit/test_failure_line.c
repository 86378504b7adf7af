#include "testing.h"

#include "run/failure_line.h"

#define LINE_OF(...) line_of((const char *[]){__VA_ARGS__, NULL})
#define SUBPROCESS_NOTE "note: This error originates from a subprocess, and is likely not a problem with pip."

static const char *line_of(const char **items) {
    struct strings lines = {items, 0, 0};
    while (items[lines.count])
        lines.count++;
    return failure_line(&lines);
}

TEST(the_last_line_says_why_a_command_failed) {
    assert_string_equal(LINE_OF("error: a first try", "  out of memory"), "out of memory");
    assert_string_equal(LINE_OF("[notice] alone"), "[notice] alone");
    assert_string_equal(LINE_OF("hint: See above for details."), "hint: See above for details.");
}

TEST(pips_closing_remarks_give_way_to_the_cause) {
    assert_string_equal(LINE_OF("ERROR: No matching distribution found for trich",
                                "[notice] A new release of pip is available: 23.2.1 -> 25.0",
                                "[notice] To update, run: pip install --upgrade pip"),
                        "ERROR: No matching distribution found for trich");
    assert_string_equal(LINE_OF("      RuntimeError: no CUDA toolkit found", "      [end of output]",
                                SUBPROCESS_NOTE, "error: metadata-generation-failed",
                                "hint: See above for details."),
                        "RuntimeError: no CUDA toolkit found");
    assert_string_equal(LINE_OF("      no nvcc", "      [end of output]", SUBPROCESS_NOTE,
                                "   [end of output]", "error: subprocess-exited-with-error", SUBPROCESS_NOTE),
                        "no nvcc");
    assert_string_equal(LINE_OF("error: externally-managed-environment",
                                "note: If you believe this is a mistake",
                                "hint: See PEP 668 for the detailed specification."),
                        "error: externally-managed-environment");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_line_says_why_a_command_failed),
        cmocka_unit_test(pips_closing_remarks_give_way_to_the_cause),
    };
    return RUN_TESTS(tests);
}
