
#include <math.h>
#include <string.h>

#include "base/quantile.h"
#include "sweep_report/html.h"
#include "sweep_report/tables.h"

enum { STALL_RATIO = 8 };

struct lane {
    const char *label, *style;
    const struct cell *cell;         /* NULL if the base has no such cell */
    const struct contrast *contrast; /* NULL for the base */
};

struct lanes {
    LIST_OF(struct lane);
};

static const char *sided(struct arena *arena, const struct survey *survey, const char *label, bool base) {
    return survey->base ? arena_printf(arena, "%s · %s", label, base ? "base" : "head") : label;
}

static struct lanes lanes_of(struct arena *arena, const struct survey *survey) {
    struct lanes lanes = {0};
    EACH (contrast, &survey->contrasts) {
        const struct cell *cell = contrast->cell, *base = contrast->reference;
        if (survey->base)
            LIST_PUSH(
                arena, &lanes,
                (struct lane){sided(arena, survey, (base ? base : cell)->label, true), "base", base, NULL});
        LIST_PUSH(arena, &lanes,
                  (struct lane){sided(arena, survey, cell->label, false), "head", cell, contrast});
    }
    return lanes;
}

void figure_of_timelines(struct text *page, const struct survey *survey) {
    struct arena *arena = page->arena;
    struct lanes lanes = lanes_of(arena, survey);
    double largest = 0;
    EACH (lane, &lanes)
        largest = lane->cell ? fmax(largest, lane->cell->timeline.us[TIME_TOTAL]) : largest;
    struct plot plot = plot_begin(page, largest);
    EACH (lane, &lanes) {
        const struct cell *cell = lane->cell;
        if (!cell || !cell->measured_traces) {
            lane_absent(&plot, lane->label, lane->style,
                        cell && cell->traces.count ? "no device work" : absence_word(cell));
            continue;
        }
        const double *us = cell->timeline.us;
        lane_begin(&plot, lane->label, lane->style,
                   arena_printf(arena, "compute %s, exposed communication %s, idle %s µs",
                                microseconds_text(arena, us[TIME_COMPUTE]),
                                microseconds_text(arena, us[TIME_EXPOSED_COMM]),
                                microseconds_text(arena, us[TIME_IDLE])));
        mark_timeline(&plot, &cell->timeline);
        lane_end(&plot, arena_printf(arena, "%s ms", microseconds_text(arena, us[TIME_TOTAL] / 1000)));
    }
    plot_end(&plot);
}

/* On a linear axis, one call that stalled would squeeze every box into a line. */
static struct plot begin_plot_of_calls(struct text *page, const struct lanes *lanes, const char *label) {
    double least = INFINITY, box_end = 0, largest = 0;
    EACH (lane, lanes) {
        const struct matmul *matmul = lane->cell ? cell_matmul(lane->cell, label) : NULL;
        if (!matmul)
            continue;
        least = fmin(least, matmul->calls.us[Q_MIN]);
        box_end = fmax(box_end, matmul->calls.us[Q_UPPER]);
        largest = fmax(largest, matmul->calls.us[Q_MAX]);
    }
    return least > 0 && largest > STALL_RATIO * box_end ? plot_begin_logarithmic(page, least, largest)
                                                        : plot_begin(page, largest);
}

void figure_of_calls(struct text *page, const struct survey *survey, const char *label) {
    struct arena *arena = page->arena;
    struct lanes lanes = lanes_of(arena, survey);
    struct plot plot = begin_plot_of_calls(page, &lanes, label);
    EACH (lane, &lanes) {
        const struct matmul *matmul = lane->cell ? cell_matmul(lane->cell, label) : NULL;
        if (!matmul) {
            lane_absent(&plot, lane->label, lane->style, absence_word(lane->cell));
            continue;
        }
        const char *median = microseconds_text(arena, matmul->calls.us[Q_MEDIAN]);
        const char *change =
            lane->contrast ? change_text(arena, contrast_change(lane->contrast, label)) : NULL;
        lane_begin(&plot, lane->label, lane->style,
                   arena_printf(arena, "%zu call%s: min %s, median %s, max %s µs", matmul->calls.count,
                                plural(matmul->calls.count),
                                microseconds_text(arena, matmul->calls.us[Q_MIN]), median,
                                microseconds_text(arena, matmul->calls.us[Q_MAX])));
        mark_box(&plot, &matmul->calls);
        lane_end(&plot, arena_printf(arena, "%s µs%s%s", median, change ? ", " : "", change ? change : ""));
    }
    plot_end(&plot);
}

/* One matmul of one trace, under one of the settings that it ran with. */
struct dot {
    const char *setting, *value, *description;
    bool base;
    double range;
};

struct dots {
    LIST_OF(struct dot);
};

static void gather_dots(struct arena *arena, struct dots *dots, const struct survey *survey,
                        const struct cell *cell, bool base) {
    EACH (trace, &cell->traces) {
        struct pairs settings = {0};
        if (trace->header.rank.known)
            pairs_set(arena, &settings, "rank", arena_printf(arena, "%.0f", trace->header.rank.value));
        pairs_set_all(arena, &settings, &cell->unit.params);
        struct matmuls top = survey_top(survey, &trace->matmuls);
        EACH (matmul, &top) {
            double range = matmul_range(matmul);
            const char *description =
                arena_printf(arena, "%s, %s: %s µs", trace_title(arena, cell, trace),
                             short_name(arena, matmul->label), microseconds_text(arena, range));
            EACH (setting, &settings)
                LIST_PUSH(arena, dots, (struct dot){setting->key, setting->value, description, base, range});
        }
    }
}

static int compare_lanes(const struct dot *x, const struct dot *y) {
    int order = COMPARE(text_equal(x->setting, "rank"), text_equal(y->setting, "rank"));
    order = order ? order : strcmp(x->setting, y->setting);
    order = order ? order : strverscmp(x->value, y->value);
    return order ? order : COMPARE(y->base, x->base);
}

static int compare_dots(const void *a, const void *b) {
    int order = compare_lanes(a, b);
    return order ? order : COMPARE(((const struct dot *)a)->range, ((const struct dot *)b)->range);
}

/* Of sorted dots, those whose setting has more than one value. */
static struct dots of_varying_settings(struct arena *arena, const struct dots *all) {
    struct dots kept = {0};
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && text_equal(all->items[end].setting, all->items[first].setting))
            end++;
        if (!text_equal(all->items[first].value, all->items[end - 1].value))
            for (size_t i = first; i < end; i++)
                LIST_PUSH(arena, &kept, all->items[i]);
    }
    return kept;
}

static void add_dot_lane(const struct plot *plot, const struct survey *survey, const struct dot *dots,
                         size_t count, bool starts_setting) {
    struct arena *arena = plot->page->arena;
    const char *label =
        sided(arena, survey, arena_printf(arena, "%s=%s", dots->setting, dots->value), dots->base);
    double *ranges = ARENA_ARRAY(arena, double, count);
    lane_begin(plot, label,
               arena_printf(arena, "%s%s", dots->base ? "base" : "head", starts_setting ? " apart" : ""),
               label);
    for (size_t i = 0; i < count; i++)
        mark_dot(plot, ranges[i] = dots[i].range, dots[i].description);
    lane_end(plot,
             arena_printf(arena, "%s µs", microseconds_text(arena, quantile_of_sorted(ranges, count, 0.5))));
}

void figure_of_ranges(struct text *page, const struct survey *survey) {
    struct dots all = {0};
    EACH (cell, &survey->head->cells)
        gather_dots(page->arena, &all, survey, cell, false);
    if (survey->base)
        EACH (cell, &survey->base->cells)
            gather_dots(page->arena, &all, survey, cell, true);
    LIST_SORT(&all, compare_dots);
    struct dots dots = of_varying_settings(page->arena, &all);
    if (!dots.count)
        return;
    double largest = 0;
    EACH (dot, &dots)
        largest = fmax(largest, dot->range);
    struct plot plot = plot_begin(page, largest);
    for (size_t first = 0, end = 0; first < dots.count; first = end) {
        while (end < dots.count && compare_lanes(&dots.items[first], &dots.items[end]) == 0)
            end++;
        add_dot_lane(&plot, survey, &dots.items[first], end - first,
                     first && !text_equal(dots.items[first - 1].setting, dots.items[first].setting));
    }
    plot_end(&plot);
}
