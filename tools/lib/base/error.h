/* Errors that carry their own exit status. Library code fills one in and returns -1; only main prints. */
#ifndef KERNLAP_BASE_ERROR_H
#define KERNLAP_BASE_ERROR_H

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum exit_status {
    EXIT_FINE = 0,
    EXIT_VERDICT = 1,        /* a unit failed, a row is missing */
    EXIT_BAD_INPUT = 2,      /* the caller can mend it */
    EXIT_INFRASTRUCTURE = 3, /* disk, network or store */
};

struct error {
    enum exit_status status;
    char message[1024];
};

/* The login and the query of any URL in the message are hidden. */
void error_set(struct error *err, enum exit_status status, const char *format, ...) PRINTF_LIKE(3);

/* Puts the place in front of the cause: "plan.json" and "no shards" give "plan.json: no shards". */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* Each is worth -1, so that `return fail_input(...)` reports and fails in one step. */
#define fail_input(err, ...) (error_set(err, EXIT_BAD_INPUT, __VA_ARGS__), -1)
#define fail_system(err, ...) (error_set(err, EXIT_INFRASTRUCTURE, __VA_ARGS__), -1)
#define fail_within(err, ...) (error_prefix(err, __VA_ARGS__), -1)

#endif
