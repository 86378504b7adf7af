/* The page's own files, from tools/dashboard, built into the program. */
#ifndef KERNLAP_SITE_PAGE_FILES_H
#define KERNLAP_SITE_PAGE_FILES_H

struct page_file {
    const char *name; /* in the site */
    const char *start, *end;
};

/* Ended by a NULL name. */
extern const struct page_file page_files[];

#endif
