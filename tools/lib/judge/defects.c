#include "judge/fleet.h"

#include <string.h>

#include "base/map.h"

enum { LISTED_CAUSES = 3 };

bool is_defect(const struct finding *finding) {
    enum verdict kind = finding->verdict;
    return finding->row.node && (kind == VERDICT_SLOWER || kind == VERDICT_BROKEN ||
                                 (kind != VERDICT_WAIVED && finding->uncompared));
}

static int compare_nodes(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void defects_summarise(struct judgement *judgement) {
    struct arena *arena = judgement->arena;
    struct map causes = {.arena = arena}, nodes = {.arena = arena};
    struct strings defective = {0};
    EACH (finding, judgement) {
        const struct row *row = &finding->row;
        if (row->node)
            map_add(&nodes, row->node, row->node);
        if (!is_defect(finding))
            continue;
        if (map_add(&causes, row->node, ARENA_NEW(arena, struct strings)))
            LIST_PUSH(arena, &defective, row->node);
        const char *how = finding->change.known ? arena_printf(arena, "%+.1f%%", 100 * finding->change.value)
                                                : verdict_names[finding->verdict];
        LIST_PUSH(arena, (struct strings *)map_get(&causes, row->node),
                  arena_printf(arena, "%s %s", label_with_params(arena, row->name, &row->params), how));
    }
    JUDGEMENT_ADD(judgement, notes, "%zu of %zu node%s %s defective.", defective.count, nodes.count,
                  plural(nodes.count), defective.count == 1 ? "is" : "are");
    LIST_SORT(&defective, compare_nodes);
    EACH (node, &defective) {
        struct strings listed = *(struct strings *)map_get(&causes, *node);
        size_t more = listed.count > LISTED_CAUSES ? listed.count - LISTED_CAUSES : 0;
        listed.count -= more;
        JUDGEMENT_ADD(judgement, notes, "%s: %s%s", *node, strings_join(arena, &listed, ", "),
                      more ? arena_printf(arena, ", and %zu more", more) : "");
    }
}
