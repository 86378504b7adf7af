
#include <math.h>

#include "sweep_report/html.h"

enum { MOST_STEPS = 5 };

static double percent(const struct plot *plot, double us) {
    double steps = plot->least_us > 0 ? log10(fmax(us / plot->least_us, 1)) : us / plot->step_us;
    return 100 * steps / plot->steps;
}

static double tick_us(const struct plot *plot, int step) {
    return plot->least_us > 0 ? plot->least_us * pow(10, step) : plot->step_us * step;
}

struct plot plot_begin(struct text *page, double largest_us) {
    static const double round_steps[] = {1, 2, 2.5, 5, 10};
    largest_us = largest_us > 0 ? largest_us : 1;
    double magnitude = pow(10, floor(log10(largest_us / MOST_STEPS)));
    size_t i = 0;
    while (i + 1 < COUNT_OF(round_steps) && round_steps[i] * magnitude * MOST_STEPS < largest_us)
        i++;
    html_add(page, "<div class=\"plot\">\n");
    return (struct plot){.page = page,
                         .step_us = round_steps[i] * magnitude,
                         .steps = (int)ceil(largest_us / (round_steps[i] * magnitude))};
}

struct plot plot_begin_logarithmic(struct text *page, double least_us, double largest_us) {
    least_us = pow(10, floor(log10(least_us)));
    html_add(page, "<div class=\"plot\">\n");
    return (struct plot){
        .page = page, .least_us = least_us, .steps = (int)fmax(ceil(log10(largest_us / least_us)), 1)};
}

/* A linear axis has one unit, which only its last tick names. */
static const char *tick_text(const struct plot *plot, int step) {
    bool logarithmic = plot->least_us > 0;
    double us = tick_us(plot, step), measure = logarithmic ? 5 * us : tick_us(plot, plot->steps);
    double scale = measure >= 5e6 ? 1e6 : measure >= 5e3 ? 1e3 : 1;
    const char *unit = scale > 1e3 ? " s" : scale > 1 ? " ms" : " µs";
    return arena_printf(plot->page->arena, "%g%s", us / scale,
                        logarithmic || step == plot->steps ? unit : "");
}

void plot_end(const struct plot *plot) {
    html_add(plot->page, "<div class=\"lane axis\"><svg aria-hidden=\"true\">");
    for (int i = 0; i <= plot->steps; i++) {
        const char *anchor = i == plot->steps ? "end" : i ? "middle" : "start";
        html_add(plot->page, "<text x=\"%.2f%%\" y=\"13\" text-anchor=\"%s\">%s</text>",
                 100.0 * i / plot->steps, anchor, tick_text(plot, i));
    }
    html_add(plot->page, "</svg><span class=\"figure\">%s</span></div>\n</div>\n",
             plot->least_us > 0 ? "logarithmic" : "");
}

static void add_label(const struct plot *plot, const char *label, const char *style) {
    html_add(plot->page, "<div class=\"lane %s\"><span class=\"label\">%s</span>", style,
             html_text(plot->page->arena, label));
}

void lane_begin(const struct plot *plot, const char *label, const char *style, const char *description) {
    add_label(plot, label, style);
    html_add(plot->page, "<svg role=\"img\"><title>%s</title>", html_text(plot->page->arena, description));
    for (int i = 0; i <= plot->steps; i++)
        html_add(plot->page, "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>",
                 100.0 * i / plot->steps, 100.0 * i / plot->steps);
}

void lane_end(const struct plot *plot, const char *figure) {
    html_add(plot->page, "</svg><span class=\"figure\">%s</span></div>\n",
             html_text(plot->page->arena, figure));
}

void lane_absent(const struct plot *plot, const char *label, const char *style, const char *why) {
    add_label(plot, label, style);
    html_add(plot->page, "<span class=\"absent\">%s</span></div>\n", html_text(plot->page->arena, why));
}

static void add_line(const struct plot *plot, const char *style, double from_us, double to_us,
                     int half_height) {
    html_add(plot->page, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d%%\" y2=\"%d%%\"/>", style,
             percent(plot, from_us), percent(plot, to_us), 50 - half_height, 50 + half_height);
}

static void add_bar(const struct plot *plot, const char *style, double from_us, double length_us) {
    html_add(plot->page, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"20%%\" height=\"60%%\"/>",
             style, percent(plot, from_us),
             percent(plot, from_us + fmax(length_us, 0)) - percent(plot, from_us));
}

void mark_box(const struct plot *plot, const struct distribution *distribution) {
    const double *us = distribution->us;
    add_line(plot, "whisker", us[Q_MIN], us[Q_MAX], 0);
    add_line(plot, "whisker", us[Q_MIN], us[Q_MIN], 16);
    add_line(plot, "whisker", us[Q_MAX], us[Q_MAX], 16);
    add_bar(plot, "box", us[Q_LOWER], us[Q_UPPER] - us[Q_LOWER]);
    add_line(plot, "median", us[Q_MEDIAN], us[Q_MEDIAN], 38);
}

void mark_timeline(const struct plot *plot, const struct device_timeline *timeline) {
    double from = 0;
    for (size_t part = 0; part < TIME_TOTAL; part++) {
        add_bar(plot, timeline_part_names[part], from, timeline->us[part]);
        from += timeline->us[part];
    }
}

void mark_dot(const struct plot *plot, double us, const char *description) {
    html_add(plot->page, "<circle cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"><title>%s</title></circle>",
             percent(plot, us), html_text(plot->page->arena, description));
}
