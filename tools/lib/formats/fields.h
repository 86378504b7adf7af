/* One record of a file that is read through a mapping: a pattern's match, a table's line or a JSON object. */
#ifndef KERNLAP_FORMATS_FIELDS_H
#define KERNLAP_FORMATS_FIELDS_H

#include <jansson.h>

#include "base/map.h"
#include "base/text.h"

struct named_field {
    const char *name;
    const char *text;   /* NULL for a JSON value until its text is asked for */
    const json_t *json; /* NULL unless it is from JSON */
};

/* Start with `{.arena = arena}`. Names and values are not copied. */
struct fields {
    struct arena *arena;
    LIST_OF(struct named_field *);
    struct map by_name;
    const struct fields *outer; /* those of what encloses the record, which it has too */
    size_t line;                /* 0 in JSON */
    bool is_from_spreadsheet;   /* its cells are parted by semicolons, so 1.234 may be a whole number */
};

/* The record lives only during the visit. */
typedef int fields_visitor(void *context, struct fields *record, struct error *err);

/* Each adds a field, or replaces one of that name. */
void fields_put(struct fields *fields, struct named_field field);
void fields_set(struct fields *fields, const char *name, const char *text);

/* NULL if the record has no such field. */
const struct named_field *fields_find(const struct fields *fields, const char *name);

/* Empty if the record has no such field, and for JSON's null. */
const char *fields_text(const struct fields *fields, const char *name);

/* The template with each {NAME} replaced by that field's text. */
const char *fields_fill(const struct fields *fields, const char *template);

/* Adds each NAME of a template to the list. */
void template_list_fields(struct arena *arena, struct strings *names, const char *template);

#endif
