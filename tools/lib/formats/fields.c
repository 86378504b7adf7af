#include "formats/fields.h"

#include <string.h>

#include "formats/document.h"

void fields_put(struct fields *fields, struct named_field field) {
    struct named_field *kept = map_get(&fields->by_name, field.name);
    if (!kept) {
        kept = ARENA_NEW(fields->arena, struct named_field);
        fields->by_name.arena = fields->arena;
        map_add(&fields->by_name, field.name, kept);
        LIST_PUSH(fields->arena, fields, kept);
    }
    *kept = field;
}

void fields_set(struct fields *fields, const char *name, const char *text) {
    fields_put(fields, (struct named_field){.name = name, .text = text});
}

const struct named_field *fields_find(const struct fields *fields, const char *name) {
    const struct named_field *found = NULL;
    for (; fields && !found; fields = fields->outer)
        found = map_get(&fields->by_name, name);
    return found;
}

const char *fields_text(const struct fields *fields, const char *name) {
    const struct named_field *field = fields_find(fields, name);
    if (!field || json_is_null(field->json))
        return "";
    return field->text ? field->text : value_label(fields->arena, field->json);
}

/* Moves past the next {NAME} and returns the name, or NULL if there is none. */
static const char *next_placeholder(struct arena *arena, const char **at) {
    const char *open = strchr(*at, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close)
        return NULL;
    *at = close + 1;
    return arena_copy_bytes(arena, open + 1, (size_t)(close - open - 1));
}

const char *fields_fill(const struct fields *fields, const char *template) {
    struct text filled = {.arena = fields->arena};
    const char *at = template ? template : "";
    for (const char *before = at, *name; (name = next_placeholder(fields->arena, &at)); before = at) {
        text_add_bytes(&filled, before, strcspn(before, "{"));
        text_add(&filled, fields_text(fields, name));
    }
    text_add(&filled, at);
    return filled.bytes;
}

void template_list_fields(struct arena *arena, struct strings *names, const char *template) {
    for (const char *name; template && (name = next_placeholder(arena, &template));)
        LIST_PUSH(arena, names, name);
}
