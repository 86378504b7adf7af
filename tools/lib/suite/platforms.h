/* platforms.yml, which stands beside a suite and says what each platform's name means. */
#ifndef KERNLAP_SUITE_PLATFORMS_H
#define KERNLAP_SUITE_PLATFORMS_H

#include "model/workload.h"
#include "suite/expansion.h"

#define PLATFORMS_FILE "platforms.yml"
#define LOCAL_PLATFORM "local"

struct platforms_file {
    const char *path;
    const struct node *root; /* NULL if there is no such file */
};

int platforms_load(struct arena *arena, struct platforms_file *file, const char *suite_path,
                   struct error *err);

/* `name` is where a suite asks for the platform. Only `local` needs no entry. */
int platforms_find(struct expansion *expansion, struct platform *platform, const struct platforms_file *file,
                   const struct node *name, struct error *err);

/* Whether two definitions give the same jobs. */
bool platforms_agree(const struct platform *a, const struct platform *b);

#endif
