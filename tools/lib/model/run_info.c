#include "model/run_info.h"

#include "base/clock.h"
#include "base/hash.h"

#define RECORD run_info
static const struct field run_info_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD("date", DATE, REQUIRED, date),
    FIELD("undated", BOOL, OPTIONAL, undated),
    FIELD("trial", BOOL, OPTIONAL, trial),
    FIELD("partial", BOOL, OPTIONAL, partial),
    FIELD("commit", TEXT, OPTIONAL, commit),
    FIELD("branch", TEXT, OPTIONAL, branch),
    FIELD("event", TEXT, OPTIONAL, event),
    FIELD("url", TEXT, OPTIONAL, url),
    FIELD("dirty", BOOL, OPTIONAL, dirty),
    FIELD("pull_request", COUNT, OPTIONAL, pull_request),
};
const struct schema run_info_schema = SCHEMA(run_info_fields);

const char *run_key(struct arena *arena, const struct run_info *run) {
    uint64_t hash = hash_add(hash_add(HASH_START, run->id), run->commit);
    return hash_text(arena, run->trial && !run->discarded ? hash_add(hash, "trial") : hash);
}

const char *run_imported_id(struct arena *arena, const struct run_info *run) {
    return arena_printf(arena, "import-%s%s%.12s", run->date ? date_text(arena, run->date) : "",
                        run->date && run->commit ? "-" : "", run->commit ? run->commit : "");
}
