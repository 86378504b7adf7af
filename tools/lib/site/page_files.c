#include "site/page_files.h"

/* clang-format off */
#define EACH_FILE(DO) \
    DO(style, "page/style.css") \
    DO(dom, "page/dom.js") \
    DO(words, "page/words.js") \
    DO(data, "page/data.js") \
    DO(address, "page/address.js") \
    DO(csv, "page/csv.js") \
    DO(chart, "page/chart.js") \
    DO(overview, "page/overview.js") \
    DO(series, "page/series.js") \
    DO(compare, "page/compare.js") \
    DO(capacity, "page/capacity.js") \
    DO(sweeps, "page/sweeps.js") \
    DO(app, "page/app.js") \
    DO(uplot, "page/uplot/uPlot.iife.min.js") \
    DO(uplot_style, "page/uplot/uPlot.min.css") \
    DO(uplot_licence, "page/uplot/LICENSE") \
    DO(index, "index.html")

#define EMBED(name, path) \
    __asm__(".pushsection .rodata\n" \
            "page_" #name ": .incbin \"tools/dashboard/" path "\"\n" \
            "page_" #name "_end:\n" \
            ".popsection"); \
    extern const char page_##name[] __attribute__((visibility("hidden"))), \
                      page_##name##_end[] __attribute__((visibility("hidden")));
#define LIST(name, path) {path, page_##name, page_##name##_end},

EACH_FILE(EMBED)
const struct page_file page_files[] = {EACH_FILE(LIST) {0}};
/* clang-format on */
