/* Writing a page that needs no network and no script. */
#ifndef KERNLAP_SWEEP_REPORT_HTML_H
#define KERNLAP_SWEEP_REPORT_HTML_H

#include "report/table.h"

/* The format is markup, so every string from outside must go through html_text. */
void html_add(struct text *page, const char *format, ...) PRINTF_LIKE(2);

/* Safe between tags and inside a quoted attribute. */
const char *html_text(struct arena *arena, const char *text);

void html_begin(struct text *page, const char *title);
void html_end(struct text *page);

/* As table_write does, it leaves out the columns that are empty. */
void html_table(struct text *page, const struct table *table);

#endif
