#include "yaml/tree.h"

#include <string.h>
#include <yaml.h>

#include "base/map.h"
#include "formats/decode.h"
#include "model/codec.h"

enum { LARGEST_FILE = 16 << 20, DEEPEST = 32, LONGEST_JSON = 16 << 10 };

/* Whoever walks the tree meets an aliased node each time, so each alias counts as all that it stands for. */
enum { MOST_VALUES = 2000000, MOST_TEXT = 256 << 20 };

struct bulk {
    size_t values, text;
};

struct anchor {
    const struct node *node;
    struct bulk bulk;
};

struct builder {
    struct arena *arena;
    const char *path;
    struct text source;
    yaml_parser_t parser;
    yaml_event_t event;
    struct map anchors;
    struct bulk bulk; /* so far */
};

static int syntax_error(const struct builder *builder, struct error *err) {
    const yaml_parser_t *parser = &builder->parser;
    const char *problem = parser->problem ? parser->problem : "cannot be read";
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < builder->source.length; i++)
            line += builder->source.bytes[i] == '\n';
        return fail_input(err, "%s:%zu: %s; save the file as UTF-8 text", builder->path, line, problem);
    }
    const char *context = parser->context ? arena_printf(builder->arena, " %s that starts on line %zu",
                                                         parser->context, parser->context_mark.line + 1)
                                          : "";
    const char *hint = "";
    if (strstr(text_string(&builder->source), ":\xc2\xa0"))
        hint = "; a colon in the file is followed by a no-break space, which YAML takes for a letter";
    else if (parser->context && strstr(parser->context, "flow"))
        hint = "; inside [ ] or { }, put quotes round a ${name}";
    else if (strstr(problem, "cannot start any token") || strstr(problem, "tab character"))
        hint = "; indent with spaces, and quote a value that starts with @, ` or %";
    else if (strstr(problem, "mapping values are not allowed"))
        hint = "; check the indentation, and quote a value that holds \": \"";
    return fail_input(err, "%s:%zu:%zu: %s%s%s", builder->path, parser->problem_mark.line + 1,
                      parser->problem_mark.column + 1, problem, context, hint);
}

static int advance(struct builder *builder, struct error *err) {
    yaml_event_delete(&builder->event);
    return yaml_parser_parse(&builder->parser, &builder->event) ? 0 : syntax_error(builder, err);
}

static struct node *node_here(struct builder *builder) {
    struct node *node = ARENA_NEW(builder->arena, struct node);
    *node = (struct node){.text = "",
                          .file = builder->path,
                          .line = (int)builder->event.start_mark.line + 1,
                          .column = (int)builder->event.start_mark.column + 1};
    return node;
}

static int fill_scalar(struct builder *builder, struct node *node, struct error *err) {
    const char *text = (const char *)builder->event.data.scalar.value;
    if (strlen(text) != builder->event.data.scalar.length)
        return fail_at(err, node, "a value cannot hold a NUL character");
    bool null = builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                (!*text || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
    node->kind = null ? NODE_NULL : NODE_SCALAR;
    node->text = null ? "" : arena_copy(builder->arena, text);
    return 0;
}

static int build(struct builder *builder, const struct node **built, int depth, struct error *err);

static int fill_list(struct builder *builder, struct node *list, int depth, struct error *err) {
    list->kind = NODE_LIST;
    while (advance(builder, err) == 0) {
        struct entry item = {0};
        if (builder->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        if (build(builder, &item.value, depth + 1, err))
            return -1;
        LIST_PUSH(builder->arena, list, item);
    }
    return -1;
}

/* A map's own keys win over merged ones, and earlier merged maps over later. */
static int merge_into(struct builder *builder, struct node *map, struct map *keys, const struct node *source,
                      struct error *err) {
    struct node single = {.items = &(struct entry){NULL, source}, .count = 1};
    EACH (item, source->kind == NODE_LIST ? source : &single) {
        if (item->value->kind != NODE_MAP)
            return fail_at(err, map, "\"<<\" takes a map or a list of maps");
        EACH (entry, item->value)
            if (map_add(keys, entry->key->text, entry->key))
                LIST_PUSH(builder->arena, map, *entry);
    }
    return 0;
}

static int fill_map(struct builder *builder, struct node *map, int depth, struct error *err) {
    struct map keys = {.arena = builder->arena};
    const struct node *to_merge = NULL;
    map->kind = NODE_MAP;
    while (advance(builder, err) == 0) {
        struct entry entry;
        if (builder->event.type == YAML_MAPPING_END_EVENT)
            return to_merge ? merge_into(builder, map, &keys, to_merge, err) : 0;
        if (build(builder, &entry.key, depth + 1, err) || advance(builder, err) ||
            build(builder, &entry.value, depth + 1, err))
            return -1;
        if (entry.key->kind != NODE_SCALAR)
            return fail_at(err, entry.key, "a key must be a plain name");
        const struct node *twin = map_get(&keys, entry.key->text);
        if (twin)
            return fail_at(err, entry.key, "\"%s\" is given twice; it is also on line %d", twin->text,
                           twin->line);
        map_add(&keys, entry.key->text, entry.key);
        if (strcmp(entry.key->text, "<<") == 0)
            to_merge = entry.value;
        else
            LIST_PUSH(builder->arena, map, entry);
    }
    return -1;
}

static const char *anchor_here(struct builder *builder) {
    const yaml_event_t *event = &builder->event;
    const yaml_char_t *name = event->type == YAML_ALIAS_EVENT            ? event->data.alias.anchor
                              : event->type == YAML_SCALAR_EVENT         ? event->data.scalar.anchor
                              : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                         : event->data.mapping_start.anchor;
    return arena_copy(builder->arena, (const char *)name);
}

static int add_bulk(struct builder *builder, const struct node *node, struct bulk more, struct error *err) {
    builder->bulk.values += more.values;
    builder->bulk.text += more.text;
    if (builder->bulk.values <= MOST_VALUES && builder->bulk.text <= MOST_TEXT)
        return 0;
    return fail_at(err, node, "with aliases written out, the file has more than %d values or %d MiB of text",
                   MOST_VALUES, MOST_TEXT >> 20);
}

/* Builds the node that starts at the current event. */
static int build(struct builder *builder, const struct node **built, int depth, struct error *err) {
    struct node *node = node_here(builder);
    yaml_event_type_t type = builder->event.type;
    const char *name = anchor_here(builder);
    struct anchor *anchor = name ? map_get(&builder->anchors, name) : NULL;
    if (type == YAML_ALIAS_EVENT) {
        if (!anchor)
            return fail_at(err, node, "*%s names no anchor that ends above it", name);
        *built = anchor->node;
        return add_bulk(builder, node, anchor->bulk, err);
    }
    const struct bulk before = builder->bulk;
    if (depth > DEEPEST)
        return fail_at(err, node, "nested more than %d deep", DEEPEST);
    if (type == YAML_SCALAR_EVENT           ? fill_scalar(builder, node, err)
        : type == YAML_SEQUENCE_START_EVENT ? fill_list(builder, node, depth, err)
                                            : fill_map(builder, node, depth, err))
        return -1;
    if (add_bulk(builder, node, (struct bulk){1, strlen(node->text)}, err))
        return -1;
    *built = node;
    if (name) { /* only now, so that no node can contain itself */
        map_add(&builder->anchors, name, ARENA_NEW(builder->arena, struct anchor));
        *(struct anchor *)map_get(&builder->anchors, name) =
            (struct anchor){node, {builder->bulk.values - before.values, builder->bulk.text - before.text}};
    }
    return 0;
}

/* Moves past the markers round documents. */
static int advance_to_content(struct builder *builder, struct error *err) {
    yaml_event_type_t type;
    do {
        if (advance(builder, err))
            return -1;
        type = builder->event.type;
    } while (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
             type == YAML_DOCUMENT_END_EVENT ||
             (type == YAML_SCALAR_EVENT && builder->event.data.scalar.length == 0));
    return 0;
}

static int build_document(struct builder *builder, const struct node **root, struct error *err) {
    if (advance_to_content(builder, err))
        return -1;
    if (builder->event.type == YAML_STREAM_END_EVENT)
        return 0;
    if (build(builder, root, 0, err) || advance_to_content(builder, err))
        return -1;
    if (builder->event.type == YAML_STREAM_END_EVENT)
        return 0;
    const struct node *second = node_here(builder);
    return fail_at(err, second, "a second document starts here; a file holds one");
}

int yaml_tree_load_or_null(struct arena *arena, const struct node **root, const char *path,
                           struct error *err) {
    *root = NULL;
    struct builder builder = {.arena = arena, .path = path, .source.arena = arena, .anchors.arena = arena};
    if (decode_whole_file(&builder.source, path, LARGEST_FILE, err))
        return -1;
    if (!yaml_parser_initialize(&builder.parser))
        abort();
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)text_string(&builder.source),
                                 builder.source.length);
    int result = build_document(&builder, root, err);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    return result;
}

int yaml_tree_load(struct arena *arena, const struct node **root, const char *path, struct error *err) {
    if (yaml_tree_load_or_null(arena, root, path, err))
        return -1;
    return *root ? 0 : fail_input(err, "%s:1: the file is empty", path);
}

const struct node *node_get(const struct node *map, const char *key) {
    if (map && map->kind == NODE_MAP)
        EACH (entry, map)
            if (strcmp(entry->key->text, key) == 0)
                return entry->value;
    return NULL;
}

/* Aliases can make a small file stand for a vast or deep tree, so both are bounded here. */
static bool add_json(struct text *json, const struct node *node, int depth) {
    if (depth > DEEPEST || json->length > LONGEST_JSON)
        return false;
    if (node->kind == NODE_NULL || node->kind == NODE_SCALAR) {
        text_add(json, codec_quote(json->arena, node->text));
        return true;
    }
    text_add(json, node->kind == NODE_MAP ? "{" : "[");
    EACH (entry, node) {
        text_add(json, entry == node->items ? "" : ",");
        if (entry->key)
            text_add(json, arena_printf(json->arena, "%s:", codec_quote(json->arena, entry->key->text)));
        if (!add_json(json, entry->value, depth + 1))
            return false;
    }
    text_add(json, node->kind == NODE_MAP ? "}" : "]");
    return true;
}

int node_to_json(struct arena *arena, const char **json, const struct node *node, struct error *err) {
    struct text text = {.arena = arena};
    if (!add_json(&text, node, 0) || text.length > LONGEST_JSON)
        return fail_at(err, node, "this value is too large for a job matrix; the limit is %d KiB",
                       LONGEST_JSON >> 10);
    *json = text.bytes;
    return 0;
}

struct strings node_strings(struct arena *arena, const struct node *node) {
    struct strings list = {0};
    if (node && node->kind == NODE_SCALAR)
        LIST_PUSH(arena, &list, node->text);
    else if (node)
        EACH (item, node)
            LIST_PUSH(arena, &list, item->value->text);
    return list;
}

struct pairs node_pairs(struct arena *arena, const struct node *node) {
    struct pairs pairs = {0};
    if (node)
        EACH (entry, node)
            pairs_set(arena, &pairs, entry->key->text, entry->value->text);
    return pairs;
}

const char *node_unless_false(const struct node *node) {
    static const char *const words[] = {"false", "no", "off"};
    for (size_t i = 0; node && i < COUNT_OF(words); i++)
        if (strcasecmp(node->text, words[i]) == 0)
            return NULL;
    return node ? node->text : NULL;
}
