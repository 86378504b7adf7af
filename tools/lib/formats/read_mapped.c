#include "formats/read_mapped.h"

#include "formats/proposal.h"
#include "formats/table_edits.h"
#include "pattern/pattern.h"

const struct reader text_reader = {"text", ".txt .log", .users_source = FROM_TEXT};
const struct reader table_reader = {"table", ".csv .tsv .md", .users_source = FROM_TABLE};
const struct reader json_reader = {"json", ".json .jsonl", .users_source = FROM_JSON};

bool mapping_fits_document(const struct mapping *mapping, json_t *document) {
    return json_has_required(mapping, document) && (!mapping->is_document || mapping->is_document(document));
}

int read_mapped_documents(struct reading *reading, const struct mapping *mapping, const json_t *documents,
                          struct error *err) {
    struct mapper *mapper;
    if (mapper_start(&mapper, reading, mapping, err) ||
        records_of_json(reading, mapping, documents, mapper_take, mapper, err))
        return -1;
    return mapper_finish(mapper, err);
}

static bool has_signature(struct reading *reading, const struct mapping *mapping, const char *text) {
    const struct pattern *signature;
    struct error unused;
    return !mapping->signature ||
           (pattern_compile(reading->arena, &signature, mapping->signature, &unused) == 0 &&
            pattern_search(signature, text, &unused) > 0);
}

const struct mapping *mapping_for_text(struct reading *reading, const struct reader *reader, const char *text,
                                       bool is_named) {
    for (const struct mapping *mapping = reader->mappings; mapping && mapping->sources; mapping++) {
        if (mapping->sources == FROM_JSON || !(is_named || has_signature(reading, mapping, text)))
            continue;
        if (mapping->sources == FROM_TEXT ||
            records_of_table(reading, mapping, text, NULL, NULL, &(struct error){0}) > 0)
            return mapping;
    }
    return NULL;
}

static int refuse_without_header(struct reading *reading, const struct mapping *mapping, const char *text,
                                 struct error *err) {
    const struct strings header = propose_header(reading, text);
    struct strings wanted = {0};
    for (const char *const *name = mapping->required; *name; name++) {
        if (header.count && !header_has_column(mapping, &header, *name))
            return fail_input(err, "%s: there is no column \"%s\"%s", reading->name, *name,
                              text_suggest(reading->arena, *name, &header));
        LIST_PUSH(reading->arena, &wanted, *name);
    }
    return fail_input(err, "%s: has no table with the columns %s", reading->name,
                      strings_join(reading->arena, &wanted, ", "));
}

int read_mapped_text(struct reading *reading, const struct mapping *mapping, const char *text,
                     struct error *err) {
    struct mapper *mapper;
    if (mapper_start(&mapper, reading, mapping, err))
        return -1;
    if (mapping->sources == FROM_TEXT)
        return records_of_text(reading, mapping, text, mapper_take, mapper, err) ? -1
                                                                                 : mapper_finish(mapper, err);
    int found = records_of_table(reading, mapping, text, mapper_take, mapper, err);
    if (found == 0)
        return refuse_without_header(reading, mapping, text, err);
    return found < 0 ? -1 : mapper_finish(mapper, err);
}
