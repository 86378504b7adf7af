/* Text as programs print it for a terminal. */
#ifndef KERNLAP_FORMATS_CONSOLE_H
#define KERNLAP_FORMATS_CONSOLE_H

#include "base/text.h"

/* The text without colours and other escape sequences, and with plain spaces where a log that was copied from
 * a web page has no-break ones. It is not copied if it has neither. */
const char *console_plain(struct arena *arena, const char *text);

/* Where the next line starts. A carriage return ends a line too, as a progress bar's does. */
const char *console_next_line(const char *line);

/* A copy of the line that starts here, as valid UTF-8 and without the blanks at its end. */
const char *console_line(struct arena *arena, const char *line);

/* Whether the line that starts here is only drawn, as "|---|--:|" or "=====" is. */
bool console_is_rule(const char *line);

/* Puts tabs between the columns of a table that is aligned with spaces, keeping each line in its place. The
 * table starts with its header at `*at`, which is moved past it, and ends before a blank line. */
const char *console_table_with_tabs(struct arena *arena, const char **at);

#endif
