/* Follows the strings of a JSON or CSV text, a byte at a time. Private to this folder. */
#ifndef KERNLAP_MASK_QUOTING_H
#define KERNLAP_MASK_QUOTING_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is at the start of a text. */
struct quoting {
    bool in_string;
    bool in_reason; /* and the string is the value of "reason" or its like */
    bool after_backslash;
    int hex_digits_left; /* of a \u escape */
    char last_mark;      /* the last byte outside a string that is not blank */
    char string[16];     /* the start of the last string */
    size_t string_length;
};

void quoting_follow(struct quoting *quoting, const char *bytes, size_t length);

/* Whether this byte, if it came next, would belong to an escape that has begun. */
bool quoting_continues_escape(const struct quoting *quoting, char byte);

#endif
