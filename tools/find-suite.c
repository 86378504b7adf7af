#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/program.h"
#include "suite/platforms.h"

/* From the program's own folder, so that an installation can be moved. */
#define SHIPPED_FOLDER "../share/kernlap/matrix"
#define EXTENSION ".yml"

struct settings {
    struct strings names;
    bool folder;
};

static const struct option_spec options[] = {
    {"folder", NULL, OPTION_FLAG, offsetof(struct settings, folder), "print the suites' folder, to copy it"},
};

static const struct command_spec command = {
    "find-suite",
    "[NAME]\n--folder",
    "Prints the path of a shipped suite. With no name, it lists them all.",
    options,
    COUNT_OF(options),
    "To run one on this machine's processors:\n"
    "  compute-matrix \"$(find-suite linattn)\" --platform cpu --out plan.json\n"
    "  run-shard --plan plan.json --shard all --out results\n\n"
    "Exit status: 0 fine, 2 there is no such suite, 3 the suites are not installed.",
};

static int find_folder(struct arena *arena, const char **folder, struct error *err) {
    char resolved[PATH_MAX];
    if (!realpath("/proc/self/exe", resolved))
        return fail_system(err, "cannot tell where this program is: /proc/self/exe: %s", strerror(errno));
    const char *path = path_join(arena, path_folder(arena, resolved), SHIPPED_FOLDER);
    if (!realpath(path, resolved))
        return fail_system(err, "%s: cannot find the shipped suites: %s", path, strerror(errno));
    *folder = arena_copy(arena, resolved);
    return 0;
}

static const char *suite_name(struct arena *arena, const char *path) {
    const char *name = path_name(path);
    return arena_copy_bytes(arena, name,
                            strlen(name) - (text_ends_with(name, EXTENSION) ? strlen(EXTENSION) : 0));
}

static struct strings suite_names(struct arena *arena, const char *folder) {
    struct strings names = {0};
    struct strings paths =
        paths_matching(arena, path_join(arena, path_as_pattern(arena, folder), "*" EXTENSION));
    EACH (path, &paths)
        if (!text_equal(path_name(*path), PLATFORMS_FILE))
            LIST_PUSH(arena, &names, suite_name(arena, *path));
    return names;
}

static void list_suites(const char *folder, const struct strings *names) {
    size_t width = 0;
    EACH (name, names)
        if (strlen(*name) > width)
            width = strlen(*name);
    EACH (name, names)
        printf("%-*s  %s/%s" EXTENSION "\n", (int)width, *name, folder, *name);
}

static int run(struct arena *arena, void *context, struct error *err) {
    const struct settings *settings = context;
    const char *folder;
    if (settings->names.count + settings->folder > 1)
        return fail_input(err, "give one name, or --folder, or nothing");
    if (find_folder(arena, &folder, err))
        return -1;
    struct strings names = suite_names(arena, folder);
    if (!names.count)
        return fail_system(err, "%s: holds no suite", folder);
    if (settings->folder) {
        puts(folder);
    } else if (settings->names.count) {
        const char *name = suite_name(arena, settings->names.items[0]);
        if (!strings_contain(&names, name))
            return fail_input(err, "no shipped suite is called \"%s\"%s", name,
                              text_suggest(arena, name, &names));
        printf("%s/%s" EXTENSION "\n", folder, name);
    } else {
        list_suites(folder, &names);
    }
    return EXIT_FINE;
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    return program_run(&command, argc, argv, &settings, &settings.names, run);
}
