#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/draft.h"
#include "results/journal.h"
#include "results/results.h"
#include "run/agenda.h"

enum { UNITS = 4 };

struct night {
    char folder[40];
    struct plan plan;
    struct journal_writer journal;
    struct error err;
};

static int begin_night(void **state) {
    struct night *night = *state = ARENA_NEW(arena, struct night);
    *night = (struct night){.folder = "/tmp/kernlap-test-XXXXXX", .plan = {.id = "plan", .run.id = "run"}};
    struct shard shard = {.id = "s", .platform = "p"};
    for (int i = 0; i < UNITS; i++) {
        struct unit_key key = {arena_printf(arena, "u%d", i), "suite", "p", "v",
                               .rows = strings_split(arena, "a,b")};
        LIST_PUSH(arena, &shard.units, (struct unit){.key = key});
    }
    LIST_PUSH(arena, &night->plan.shards, shard);
    LIST_PUSH(arena, &night->plan.fixtures, (struct fixture){.suite = "suite", .platform = "p"});
    const struct job job = {.id = "job", .shard = "s", .date = 1000};
    return !mkdtemp(night->folder) ||
           journal_create(arena, &night->journal, night->folder, &night->plan, &job, &night->err);
}

static int end_night(void **state) {
    struct night *night = *state;
    journal_close(&night->journal);
    return remove(night->journal.path) || remove(night->journal.folder) || remove(night->folder);
}

/* Returns the journal's length afterwards. */
static off_t measure(struct night *night, int unit, enum side side, double value) {
    static int64_t date = 1000;
    struct attempt attempt = {
        .unit = arena_printf(arena, "u%d", unit), .side = side, .number = 1, .date = ++date};
    assert_int_equal(journal_start(&night->journal, &attempt, &night->err), 0);
    LIST_PUSH(arena, &attempt.rows, (struct row){.name = "a", .value = {value, true}});
    LIST_PUSH(arena, &attempt.rows, (struct row){.name = "b", .value = {value, true}, .reason = "é\n\""});
    assert_int_equal(journal_end(&night->journal, &attempt, &night->err), 0);
    return lseek(night->journal.fd, 0, SEEK_END);
}

static struct results load(struct arena *into, struct night *night) {
    struct results results;
    if (results_load(into, &results, &night->plan, night->folder, NULL, &night->err))
        fail_msg("%s", night->err.message);
    return results;
}

static void a_journal_cut_at_any_byte_resumes_with_exactly_the_units_left(void **state) {
    struct night *night = *state;
    off_t ends[UNITS];
    for (int i = 0; i < UNITS; i++)
        ends[i] = measure(night, i, SIDE_HEAD, 123.25 + i);
    assert_int_equal(journal_finish(&night->journal, NULL, &night->err), 0);
    for (off_t length = lseek(night->journal.fd, 0, SEEK_END); length >= 0; length--) {
        struct arena scratch = {0};
        struct agenda agenda;
        assert_int_equal(ftruncate(night->journal.fd, length), 0);
        struct results results = load(&scratch, night);
        size_t whole = 0;
        for (int i = 0; i < UNITS; i++) {
            const struct outcome *outcome = &results.record.outcomes.items[i];
            bool recorded = length >= ends[i] - 1; /* the newline adds nothing */
            whole += recorded;
            assert_int_equal(outcome->result.status, recorded ? STATUS_OK : STATUS_MISSING);
            assert_int_equal(outcome->attempt.rows.count, recorded ? 2 : 0);
            EACH (row, &outcome->attempt.rows)
                assert_near(row->value.value, 123.25 + i);
        }
        assert_int_equal(results.warnings.count, 0);
        assert_int_equal(agenda_choose(&scratch, &agenda, &night->plan, "s", &night->err), 0);
        agenda_fill(&scratch, &agenda, &night->plan, &results.record);
        assert_int_equal(agenda.count, UNITS - whole);
        EACH (task, &agenda)
            assert_true(task->unit >= night->plan.shards.items[0].units.items + whole);
        arena_free(&scratch);
    }
}

static void a_damaged_line_costs_only_its_own_unit(void **state) {
    struct night *night = *state;
    struct text bytes = {.arena = arena};
    for (int i = 0; i < UNITS; i++)
        measure(night, i, SIDE_HEAD, 100 + i);
    assert_int_equal(file_read(&bytes, night->journal.path, 1 << 20, &night->err), 0);
    *strstr(bytes.bytes, "\"value\":101") = '?';
    assert_int_equal(file_replace(night->journal.path, bytes.bytes, bytes.length, &night->err), 0);
    struct results results = load(arena, night);
    for (int i = 0; i < UNITS; i++)
        assert_int_equal(results.record.outcomes.items[i].result.status, i == 1 ? STATUS_MISSING : STATUS_OK);
    assert_int_equal(results.warnings.count, 1);
    assert_mentions(results.warnings.items[0], JOURNAL_NAME ":7: ");
}

static void a_base_side_and_unknown_events_are_not_taken_for_the_head(void **state) {
    static const char later[] = "{\"event\":\"pair-verdict\",\"unit\":7}\n";
    struct night *night = *state;
    measure(night, 0, SIDE_HEAD, 1);
    assert_int_equal(file_write_all(night->journal.fd, later, sizeof later - 1), 0);
    measure(night, 0, SIDE_BASE, 2);
    measure(night, 1, SIDE_BASE, 2);
    struct results results = load(arena, night);
    assert_near(results.record.outcomes.items[0].attempt.rows.items[0].value.value, 1);
    assert_int_equal(results.record.outcomes.items[1].result.status, STATUS_MISSING);
    assert_int_equal(results.warnings.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_journal_cut_at_any_byte_resumes_with_exactly_the_units_left,
                                        begin_night, end_night),
        cmocka_unit_test_setup_teardown(a_damaged_line_costs_only_its_own_unit, begin_night, end_night),
        cmocka_unit_test_setup_teardown(a_base_side_and_unknown_events_are_not_taken_for_the_head,
                                        begin_night, end_night),
    };
    return RUN_TESTS(tests);
}
