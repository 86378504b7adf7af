#include "trace/events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "trace/xla.h"

enum { DEEPEST_NESTING = 256, LONGEST_NAME = 8192 };

/* So that no sum or difference of two times overflows. */
#define LATEST_NANOSECOND 4e18L
#define LONGEST_NANOSECONDS 1e17L

/* What a value means, which follows from its container's meaning and its key. */
enum place {
    /* Scalars of an event, kept as text until it is known to be wanted. */
    AT_PHASE,
    AT_CATEGORY,
    AT_PROCESS,
    AT_THREAD,
    AT_START,
    AT_DURATION,
    AT_CORRELATION,
    AT_DEVICE,
    AT_COLLECTIVE,
    AT_GIVEN_NAME, /* of a process or thread */
    WORD_COUNT,

    AT_NAME,
    AT_RANK,
    AT_WORLD_SIZE,
    AT_SIZE,
    AT_STRIDE,
    AT_TYPE,

    IN_ROOT,
    IN_DISTRIBUTED,
    IN_EVENTS,
    IN_EVENT,
    IN_ARGS,
    IN_ALL_SIZES,
    IN_SIZES,
    IN_ALL_STRIDES,
    IN_STRIDES,
    IN_TYPES,
    ELSEWHERE,
};

/* clang-format off */
#define KEY(container, key, place) {container, place, key, sizeof(key) - 1}
/* clang-format on */
static const struct {
    enum place container, place;
    const char *key;
    size_t length;
} keys[] = {
    KEY(IN_EVENT, "ph", AT_PHASE),
    KEY(IN_EVENT, "cat", AT_CATEGORY),
    KEY(IN_EVENT, "name", AT_NAME),
    KEY(IN_EVENT, "pid", AT_PROCESS),
    KEY(IN_EVENT, "tid", AT_THREAD),
    KEY(IN_EVENT, "ts", AT_START),
    KEY(IN_EVENT, "dur", AT_DURATION),
    KEY(IN_EVENT, "args", IN_ARGS),
    KEY(IN_ARGS, "correlation", AT_CORRELATION),
    KEY(IN_ARGS, "device", AT_DEVICE),
    KEY(IN_ARGS, "Collective name", AT_COLLECTIVE),
    KEY(IN_ARGS, "name", AT_GIVEN_NAME),
    KEY(IN_ARGS, "Input Dims", IN_ALL_SIZES),
    KEY(IN_ARGS, "Input dims", IN_ALL_SIZES),
    KEY(IN_ARGS, "Input Strides", IN_ALL_STRIDES),
    KEY(IN_ARGS, "Input type", IN_TYPES),
    KEY(IN_ROOT, "traceEvents", IN_EVENTS),
    KEY(IN_ROOT, "distributedInfo", IN_DISTRIBUTED),
    KEY(IN_DISTRIBUTED, "rank", AT_RANK),
    KEY(IN_DISTRIBUTED, "world_size", AT_WORLD_SIZE),
};

/* The second name of each kind is that of older profilers. AMD's launches are "cuda_runtime" too. */
static const struct {
    const char *name;
    enum event_kind kind;
} categories[] = {
    {"cpu_op", EVENT_OPERATOR},
    {"operator", EVENT_OPERATOR},
    {"cuda_runtime", EVENT_LAUNCH},
    {"runtime", EVENT_LAUNCH},
    {"cuda_driver", EVENT_LAUNCH},
    {"kernel", EVENT_KERNEL},
    {"gpu_memset", EVENT_MEMSET},
    {"memset", EVENT_MEMSET},
    {"gpu_memcpy", EVENT_MEMCPY},
    {"memcpy", EVENT_MEMCPY},
    {"user_annotation", EVENT_ANNOTATION},
};

struct container {
    enum place place, next; /* its own meaning, and that of its next value */
    size_t finished;        /* values so far */
};

struct event_reader {
    struct trace_header *header;
    event_visitor *visit;
    void *context;
    bool is_trace, has_events, has_categories, is_too_deep;
    struct json_stream stream;
    struct xla_threads xla;
    size_t depth;
    struct container open[DEEPEST_NESTING + 1];
    char words[WORD_COUNT][LONGEST_WORD], name[LONGEST_NAME];
    struct operator_input inputs[MOST_INPUTS];
};

static void keep(char *kept, size_t room, const char *text, size_t length) {
    length = length < room ? length : room - 1;
    memcpy(kept, text, length);
    kept[length] = '\0';
}

static bool read_nanoseconds(int64_t *nanoseconds, const char *microseconds, long double most) {
    char *end;
    long double value = strtold(microseconds, &end) * 1000;
    if (end == microseconds || *end || !(fabsl(value) <= most))
        return false;
    *nanoseconds = llroundl(value);
    return true;
}

/* -1 for anything but a whole number that is not negative. */
static int64_t read_whole(const char *text, size_t length) {
    int64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] < '0' || text[i] > '9' || value > (INT64_MAX - 9) / 10)
            return -1;
        value = 10 * value + (text[i] - '0');
    }
    return length ? value : -1;
}

/* Returns whether the event is of a kind that is wanted, and if so sets its kind. */
static bool classify(struct event_reader *reader, struct trace_event *event) {
    /* A PyTorch that was built without Kineto gives no categories. */
    bool is_legacy = strcmp(reader->words[AT_PROCESS], "CPU functions") == 0;
    const char *category = is_legacy ? "cpu_op" : reader->words[AT_CATEGORY];
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        if (strcasecmp(category, categories[i].name) == 0) {
            event->kind = categories[i].kind;
            reader->has_categories = true;
            return true;
        }
    return xla_classify(&reader->xla, event);
}

static void end_event(struct event_reader *reader) {
    char(*words)[LONGEST_WORD] = reader->words;
    reader->has_events |= *words[AT_PHASE] != '\0';
    reader->is_trace |= reader->has_events;
    struct trace_event event = {
        .name = reader->name,
        .collective = words[AT_COLLECTIVE],
        .correlation = read_whole(words[AT_CORRELATION], strlen(words[AT_CORRELATION])),
        .thread = hash_add(hash_add(HASH_START, words[AT_PROCESS]), words[AT_THREAD]),
        .device = hash_add(HASH_START, *words[AT_DEVICE] ? words[AT_DEVICE] : words[AT_PROCESS]),
        .inputs = reader->inputs,
    };
    if (strcmp(words[AT_PHASE], "M") == 0)
        xla_take_metadata(&reader->xla, reader->name, words[AT_GIVEN_NAME], event.thread);
    if (strcmp(words[AT_PHASE], "X") != 0 || !classify(reader, &event))
        return;
    int64_t duration;
    if (!read_nanoseconds(&event.start, words[AT_START], LATEST_NANOSECOND) ||
        !read_nanoseconds(&duration, words[AT_DURATION], LONGEST_NANOSECONDS) || duration < 0) {
        reader->header->untimed_events++;
        return;
    }
    event.end = event.start + duration;
    reader->visit(reader->context, &event);
}

static void keep_extent(struct event_reader *reader, enum place place, int64_t value) {
    size_t input = reader->open[reader->depth - 1].finished;
    if (input >= MOST_INPUTS)
        return;
    struct extents *extents =
        place == AT_SIZE ? &reader->inputs[input].sizes : &reader->inputs[input].strides;
    if (extents->count < MOST_DIMENSIONS)
        extents->values[extents->count] = value;
    extents->count++;
}

static int on_scalar(void *context, const char *text, size_t length) {
    struct event_reader *reader = context;
    struct container *container = &reader->open[reader->depth];
    enum place place = container->next;
    if (place < WORD_COUNT) {
        keep(reader->words[place], LONGEST_WORD, text, length);
    } else if (place == AT_NAME) {
        keep(reader->name, LONGEST_NAME, text, length);
    } else if (place == AT_SIZE || place == AT_STRIDE) {
        keep_extent(reader, place, read_whole(text, length));
    } else if (place == AT_TYPE && container->finished < MOST_INPUTS) {
        keep(reader->inputs[container->finished].type, LONGEST_WORD, text, length);
    } else if (place == AT_RANK || place == AT_WORLD_SIZE) {
        int64_t value = read_whole(text, length);
        *(place == AT_RANK ? &reader->header->rank : &reader->header->world_size) =
            (struct number){(double)value, value >= 0};
    }
    container->finished++;
    reader->stream.tokens++;
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t length) {
    return on_scalar(context, (const char *)text, length);
}

static int on_null(void *context) {
    return on_scalar(context, "", 0);
}

static int on_boolean(void *context, int value) {
    (void)value;
    return on_null(context);
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    struct event_reader *reader = context;
    struct container *container = &reader->open[reader->depth];
    if (container->place == IN_ROOT)
        json_stream_enter(&reader->stream, PART_MEMBER);
    container->next = ELSEWHERE;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].length == length && keys[i].container == container->place &&
            memcmp(keys[i].key, key, length) == 0) {
            container->next = keys[i].place;
            break;
        }
    return true;
}

static int enter(struct event_reader *reader, enum place place, enum place next) {
    reader->is_too_deep = reader->depth == DEEPEST_NESTING;
    if (reader->is_too_deep)
        return false;
    reader->open[++reader->depth] = (struct container){place, next, 0};
    return true;
}

static int on_object(void *context) {
    struct event_reader *reader = context;
    enum place place = reader->open[reader->depth].next;
    if (place == IN_EVENT) {
        json_stream_enter(&reader->stream, PART_EVENT);
        for (size_t i = 0; i < WORD_COUNT; i++)
            *reader->words[i] = '\0';
        *reader->name = '\0';
        memset(reader->inputs, 0, sizeof reader->inputs);
    }
    bool wanted = place == IN_ROOT || place == IN_DISTRIBUTED || place == IN_EVENT || place == IN_ARGS;
    return enter(reader, wanted ? place : ELSEWHERE, ELSEWHERE);
}

static int on_array(void *context) {
    /* A trace may also be a bare array of events. */
    static const enum place elements[][2] = {
        {IN_EVENTS, IN_EVENT},        {IN_ROOT, IN_EVENT},     {IN_ALL_SIZES, IN_SIZES}, {IN_SIZES, AT_SIZE},
        {IN_ALL_STRIDES, IN_STRIDES}, {IN_STRIDES, AT_STRIDE}, {IN_TYPES, AT_TYPE}};
    struct event_reader *reader = context;
    enum place place = reader->open[reader->depth].next;
    reader->is_trace |= place == IN_EVENTS;
    if (place == IN_EVENTS || place == IN_ROOT)
        json_stream_enter(&reader->stream, PART_BETWEEN_EVENTS);
    for (size_t i = 0; i < COUNT_OF(elements); i++)
        if (elements[i][0] == place)
            return enter(reader, place, elements[i][1]);
    return enter(reader, ELSEWHERE, ELSEWHERE);
}

static int on_end(void *context) {
    struct event_reader *reader = context;
    enum place place = reader->open[reader->depth--].place;
    if (place == IN_EVENT) {
        end_event(reader);
        json_stream_enter(&reader->stream, PART_BETWEEN_EVENTS);
    } else if (place == IN_EVENTS) {
        json_stream_enter(&reader->stream, PART_MEMBER);
    } else if (place == IN_ROOT) {
        json_stream_enter(&reader->stream, PART_OUTSIDE);
    }
    reader->open[reader->depth].finished++;
    reader->stream.tokens++;
    return reader->depth || reader->is_trace; /* what follows other JSON, as in a log, is not our concern */
}

static void on_restart(void *context) {
    struct event_reader *reader = context;
    reader->depth = 0;
}

int events_read(const char *path, struct trace_header *header, event_visitor *visit, void *context,
                struct error *err) {
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_scalar,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    struct arena scratch = {0};
    struct event_reader reader = {
        .header = header,
        .visit = visit,
        .context = context,
        .stream = {.path = path, .callbacks = &callbacks, .context = &reader, .restart = on_restart},
        .xla.streams.arena = &scratch,
        .open = {{ELSEWHERE, IN_ROOT, 0}}};
    *header = (struct trace_header){0};
    int result = json_stream_read(&reader.stream, err);
    arena_free(&scratch);
    header->damage = reader.stream.damage;
    if (result < 0)
        return -1;
    if (reader.is_too_deep)
        return fail_input(err, "%s: it is nested more than %d deep", path, DEEPEST_NESTING);
    if (reader.is_trace && !reader.has_events && header->damage.first_line)
        return json_stream_fail(&reader.stream, err);
    if (reader.xla.is_xla && !reader.xla.device_events && !reader.has_categories)
        return fail_input(err,
                          "%s: it is an XLA trace, not a PyTorch one, and has no work on a GPU's stream; "
                          "XLA's traces of CPUs and TPUs are not read",
                          path);
    return reader.is_trace ? 0 : NOT_A_TRACE;
}
