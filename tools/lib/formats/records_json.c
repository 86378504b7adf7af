/* The records of a JSON document. The keys of an object within a record are fields too, as in "stats.median".
 */
#include <stdio.h>
#include <string.h>

#include "formats/mapping.h"

struct json_walk {
    struct reading *reading;
    fields_visitor *visit;
    void *context;
    size_t records;
};

static int add_members(struct json_walk *walk, struct fields *fields, const char *prefix,
                       const json_t *object, const json_t *except, struct error *err) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (value == except)
            continue;
        const char *name = prefix ? arena_printf(fields->arena, "%s.%s", prefix, key) : key;
        if (prefix && reading_count(walk->reading, &(struct row){.name = name}, err))
            return -1;
        fields_put(fields, (struct named_field){.name = name, .json = value});
        if (add_members(walk, fields, name, value, NULL, err))
            return -1;
    }
    return 0;
}

static int walk_value(struct json_walk *walk, const json_t *value, const char *path,
                      const struct fields *outer, struct error *err);

static int visit_record(struct json_walk *walk, const json_t *object, struct fields *record,
                        struct error *err) {
    walk->records++;
    if (add_members(walk, record, NULL, object, NULL, err) || walk->visit(walk->context, record, err))
        return fail_within(err, "record %zu", walk->records);
    return 0;
}

static int walk_every_member(struct json_walk *walk, const json_t *object, const char *field,
                             const char *rest, struct fields *scope, struct error *err) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        fields_set(scope, field, key);
        if ((json_is_object(value) || json_is_array(value)) && walk_value(walk, value, rest, scope, err))
            return -1;
    }
    return 0;
}

/* `scope` gets the object's other members, which the records below it have too. */
static int walk_object(struct json_walk *walk, const json_t *object, const char *path, struct fields *scope,
                       struct error *err) {
    if (!*path)
        return visit_record(walk, object, scope, err);
    size_t length = json_object_get(object, path) ? strlen(path) : strcspn(path, ".");
    const char *key = arena_copy_bytes(scope->arena, path, length);
    const char *rest = path + length + (path[length] == '.');
    if (*key == '{' && text_ends_with(key, "}"))
        return walk_every_member(walk, object, arena_copy_bytes(scope->arena, key + 1, length - 2), rest,
                                 scope, err);
    const json_t *inner = json_object_get(object, key);
    if (inner)
        return add_members(walk, scope, NULL, object, inner, err) ? -1
                                                                  : walk_value(walk, inner, rest, scope, err);

    struct strings keys = {0};
    for (void *member = json_object_iter((json_t *)object); member;
         member = json_object_iter_next((json_t *)object, member))
        LIST_PUSH(scope->arena, &keys, json_object_iter_key(member));
    return fail_input(err, "there is no key \"%s\" that leads to the records%s", key,
                      text_suggest(scope->arena, key, &keys));
}

static int walk_value(struct json_walk *walk, const json_t *value, const char *path,
                      const struct fields *outer, struct error *err) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (walk_value(walk, json_array_get(value, i), path, outer, err))
            return -1;
    if (json_is_array(value) || json_is_null(value))
        return 0;
    if (!json_is_object(value))
        return fail_input(err, "record %zu is not an object", walk->records + 1);
    struct arena scratch = {0};
    int result = walk_object(walk, value, path, &(struct fields){.arena = &scratch, .outer = outer}, err);
    arena_free(&scratch);
    return result;
}

int records_of_json(struct reading *reading, const struct mapping *mapping, const json_t *document,
                    fields_visitor *visit, void *context, struct error *err) {
    struct json_walk walk = {reading, visit, context, 0};
    if (walk_value(&walk, document, mapping->records ? mapping->records : "", NULL, err))
        return fail_within(err, "%s", reading->name);
    return 0;
}

static bool has_path(const json_t *value, const char *path) {
    char key[64];
    int length = (int)strcspn(path, ".");
    snprintf(key, sizeof key, "%.*s", length, path);
    const json_t *member = json_object_get(json_is_array(value) ? json_array_get(value, 0) : value, key);
    return member && (!path[length] || has_path(member, path + length + 1));
}

bool json_has_required(const struct mapping *mapping, const json_t *document) {
    for (const char *const *path = mapping->required; path && *path; path++)
        if (!has_path(document, *path))
            return false;
    return true;
}
