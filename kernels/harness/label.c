#include "harness/label.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool label_take(const char **at, const char *word) {
    bool present = text_starts_with(*at, word);
    *at += present ? strlen(word) : 0;
    return present;
}

int label_take_number(const char **at, const char *prefix, int *number, int least, int most,
                      struct error *err) {
    if (!label_take(at, prefix))
        return fail_input(err, "expected \"%s\" at \"%s\"", prefix, *at);
    if (!isdigit((unsigned char)**at))
        return fail_input(err, "expected a number at \"%s\"", *at);
    char *end;
    long long value = strtoll(*at, &end, 10);
    if (value < least || value > most)
        return fail_input(err, "%s%.*s must be from %d to %d", prefix + strspn(prefix, "_/"),
                          (int)(end - *at), *at, least, most);
    *at = end;
    *number = (int)value;
    return 0;
}

int label_end(const char *at, struct error *err) {
    return *at ? fail_input(err, "\"%s\" is left over", at) : 0;
}
