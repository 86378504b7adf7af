/* One input, given to one target. */
#ifndef KERNLAP_FUZZ_TRIAL_H
#define KERNLAP_FUZZ_TRIAL_H

#include "base/text.h"

struct trial {
    struct arena *arena;
    const char *target;
    const char *whole;
    struct text rest; /* what the target has not taken yet */
    struct error err;
};

typedef void fuzz_target(struct trial *trial);

/* NULL if there is none. */
fuzz_target *target_named(const char *name);

/* Aborts if a property does not hold. */
void trial_run(const char *target, const char *bytes, size_t length);

/* For a parser of several files or replies: lines of "====" part them. Past the last, each part is empty. */
struct text trial_part(struct trial *trial);

/* A path in a scratch folder, which lasts as long as the process. */
const char *trial_path(struct trial *trial, const char *name);

/* Writes the next part there, and returns its path. */
const char *trial_file(struct trial *trial, const char *name);
const char *trial_write(struct trial *trial, const char *name, const struct text *contents);

/* The whole of a file that the code under test wrote. */
struct text trial_read(struct trial *trial, const char *path);

/* Whether `result` is a failure. One must be bad input, with a message that holds `place`, if that is given.
 */
bool refused(const struct trial *trial, int result, const char *place);

/* Call it before standard error is closed, so that a broken property can still be reported. */
void trial_keep_stderr(void);

_Noreturn void trial_fail(const char *file, int line, const char *property, const char *detail);

#define REQUIRE_THAT(property, detail)                                                                       \
    ((property) ? (void)0 : trial_fail(__FILE__, __LINE__, #property, detail))
#define REQUIRE(property) REQUIRE_THAT(property, "")

/* For a call that fills in the trial's error, and has no reason to. */
#define REQUIRE_SUCCESS(trial, call) REQUIRE_THAT((call) == 0, (trial)->err.message)

#define REQUIRE_SAME(trial, a, b)                                                                            \
    REQUIRE_THAT(text_equal(a, b), arena_printf((trial)->arena, "%s\ndiffers from\n%s", a, b))

#endif
