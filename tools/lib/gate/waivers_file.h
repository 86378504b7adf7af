/* Reads a waivers file: a YAML list, which may be empty. */
#ifndef KERNLAP_GATE_WAIVERS_FILE_H
#define KERNLAP_GATE_WAIVERS_FILE_H

#include "judge/waiver.h"

int waivers_load(struct arena *arena, struct waivers *waivers, const char *path, struct error *err);

#endif
