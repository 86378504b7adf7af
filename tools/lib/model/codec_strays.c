#include "model/codec.h"

#include <jansson.h>

#include "base/map.h"

enum { MOST_STRAYS = 10 };

struct search {
    struct arena *arena;
    struct map seen;
    struct strings warnings;
    const char *typo;
};

static const struct field *field_named(const struct schema *schema, const char *name) {
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        if (field->kind == FIELD_INLINE ? (field = field_named(field->detail, name)) != NULL
                                        : text_equal(field->name, name))
            return field;
    }
    return NULL;
}

static void list_names(struct arena *arena, struct strings *names, const struct schema *schema) {
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].kind == FIELD_INLINE)
            list_names(arena, names, schema->fields[i].detail);
        else
            LIST_PUSH(arena, names, schema->fields[i].name);
}

static void note_stray(struct search *search, const struct schema *schema, const char *place,
                       const char *name) {
    struct arena *arena = search->arena;
    if (search->warnings.count == MOST_STRAYS || map_get(&search->seen, name))
        return;
    map_add(&search->seen, name, name);
    struct strings names = {0};
    list_names(arena, &names, schema);
    if (!search->typo && text_nearest(name, &names))
        search->typo = arena_printf(arena, "%sthe key \"%s\" is unknown%s", place, name,
                                    text_suggest(arena, name, &names));
    LIST_PUSH(arena, &search->warnings,
              arena_printf(arena, "%sthe unknown key \"%s\" has no effect%s", place,
                           text_shorten(arena, name, 40), text_suggest(arena, name, &names)));
}

static void search_object(struct search *search, const struct schema *schema, json_t *object,
                          const char *place) {
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        const struct field *field = field_named(schema, name);
        struct arena scratch = {0};
        if (!field)
            note_stray(search, schema, place, name);
        else if (field->kind == FIELD_OBJECT)
            search_object(search, field->detail, value, arena_printf(&scratch, "%s\"%s\": ", place, name));
        else if (field->kind == FIELD_LIST)
            for (size_t i = 0; i < json_array_size(value); i++) {
                search_object(search, field->detail, json_array_get(value, i),
                              arena_printf(&scratch, "%s\"%s\": item %zu: ", place, name, i + 1));
                arena_free(&scratch);
            }
        arena_free(&scratch);
    }
}

int codec_check_keys(struct arena *arena, struct strings *warnings, const struct schema *schema,
                     const char *json, size_t length, struct error *err) {
    struct search search = {arena, .seen.arena = arena};
    json_t *object = json_loadb(json, length, JSON_DECODE_INT_AS_REAL, NULL);
    json_object_del(object, "format");
    json_object_del(object, "version");
    search_object(&search, schema, object, "");
    json_decref(object);
    *warnings = search.warnings;
    return search.typo ? fail_input(err, "%s", search.typo) : 0;
}
