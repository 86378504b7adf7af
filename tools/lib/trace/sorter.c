#include "trace/sorter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* A sorted stretch of the file, seen through its share of the buffer. */
struct sorted_run {
    char *window, *at, *end;
    size_t window_records, next, last;
};

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static void spill(struct sorter *sorter) {
    if (!sorter->has_file && !sorter->fault) {
        char *path = arena_printf(&sorter->arena, "%s/kernlap-sort-XXXXXX", temporary_folder());
        sorter->fd = mkstemp(path);
        sorter->has_file = sorter->fd >= 0;
        sorter->fault = sorter->has_file && unlink(path) == 0 ? 0 : errno;
    }
    sort_items(sorter->buffer, sorter->buffered, sorter->record_size, sorter->compare);
    if (!sorter->fault && file_write_all(sorter->fd, sorter->buffer, sorter->buffered * sorter->record_size))
        sorter->fault = errno;
    sorter->spilled += sorter->buffered;
    sorter->buffered = 0;
}

void sorter_add(struct sorter *sorter, const void *record) {
    if (!sorter->buffer)
        sorter->buffer = arena_resize(&sorter->arena, NULL, sorter->room * sorter->record_size);
    if (sorter->buffered == sorter->room)
        spill(sorter);
    memcpy(sorter->buffer + sorter->buffered++ * sorter->record_size, record, sorter->record_size);
}

static bool refill(struct sorter *sorter, struct sorted_run *run) {
    size_t left = run->last - run->next, count = left < run->window_records ? left : run->window_records;
    size_t bytes = count * sorter->record_size;
    if (!count || sorter->fault)
        return false;
    ssize_t got = pread(sorter->fd, run->window, bytes, (off_t)(run->next * sorter->record_size));
    if (got != (ssize_t)bytes)
        sorter->fault = got < 0 ? errno : EIO;
    run->at = run->window;
    run->end = run->window + bytes;
    run->next += count;
    return !sorter->fault;
}

static void sift_down(struct sorter *sorter, size_t parent) {
    struct sorted_run *heap = sorter->heap;
    for (size_t child; (child = 2 * parent + 1) < sorter->run_count; parent = child) {
        child += child + 1 < sorter->run_count && sorter->compare(heap[child + 1].at, heap[child].at) < 0;
        if (sorter->compare(heap[parent].at, heap[child].at) <= 0)
            break;
        struct sorted_run least = heap[child];
        heap[child] = heap[parent];
        heap[parent] = least;
    }
}

static void start_merging(struct sorter *sorter) {
    size_t size = sorter->record_size;
    sorter->merging = true;
    sorter->taken = arena_alloc(&sorter->arena, 1, size);
    if (!sorter->spilled) {
        sort_items(sorter->buffer, sorter->buffered, size, sorter->compare);
        sorter->heap = ARENA_NEW(&sorter->arena, struct sorted_run);
        if (sorter->buffered)
            sorter->heap[sorter->run_count++] =
                (struct sorted_run){.at = sorter->buffer, .end = sorter->buffer + sorter->buffered * size};
        return;
    }
    spill(sorter);
    size_t count = (sorter->spilled + sorter->room - 1) / sorter->room;
    size_t share = count < sorter->room ? sorter->room / count : 1;
    sorter->buffer = arena_resize(&sorter->arena, sorter->buffer, count * share * size);
    sorter->heap = ARENA_ARRAY(&sorter->arena, struct sorted_run, count);
    for (size_t i = 0; i < count; i++) {
        struct sorted_run run = {.window = sorter->buffer + i * share * size,
                                 .window_records = share,
                                 .next = i * sorter->room,
                                 .last = i + 1 < count ? (i + 1) * sorter->room : sorter->spilled};
        if (refill(sorter, &run))
            sorter->heap[sorter->run_count++] = run;
    }
    for (size_t i = sorter->run_count / 2; i-- > 0;)
        sift_down(sorter, i);
}

const void *sorter_take(struct sorter *sorter) {
    if (!sorter->merging)
        start_merging(sorter);
    if (!sorter->run_count || sorter->fault)
        return NULL;
    struct sorted_run *least = sorter->heap;
    memcpy(sorter->taken, least->at, sorter->record_size);
    least->at += sorter->record_size;
    if (least->at == least->end && !refill(sorter, least))
        *least = sorter->heap[--sorter->run_count];
    sift_down(sorter, 0);
    return sorter->taken;
}

int sorter_close(struct sorter *sorter, struct error *err) {
    int fault = sorter->fault;
    if (sorter->has_file)
        close(sorter->fd);
    arena_free(&sorter->arena);
    *sorter = (struct sorter){0};
    if (fault)
        return fail_system(err, "%s: cannot keep temporary data: %s; set $TMPDIR to a folder with room",
                           temporary_folder(), strerror(fault));
    return 0;
}
