# What top-kernels needs beyond the other tools.
TOOL_LIBS += -lyajl

$(call objects,tools/lib/trace/html.c): tools/lib/trace/report.css
