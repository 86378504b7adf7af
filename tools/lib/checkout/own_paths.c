#include "checkout/own_paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* In a script or an option, a path may start after one of these, and end before one. */
#define SEPARATORS " \t\n'\"`=:,;|&<>()"

static bool is_separator(char character) {
    return strchr(SEPARATORS, character) != NULL; /* the end of the text is one too */
}

static bool may_start_path(const char *text, const char *at) {
    bool follows_flag = at - text >= 2 && at[-2] == '-' && strchr("IL", at[-1]);
    return at == text || is_separator(at[-1]) || follows_flag;
}

/* The length of the way to the checkout's top with which `text` starts, or 0. Asking the file system finds it
 * however it is spelt: through links, or with spaces in it. */
static size_t way_to_top(struct arena *arena, const struct project *project, const char *text) {
    static const char *const homes[] = {"~/", "$HOME/", "${HOME}/"};
    struct text path = {.arena = arena};
    const char *at = text, *home = getenv("HOME");
    for (size_t i = 0; home && i < COUNT_OF(homes); i++)
        if (text_starts_with(text, homes[i])) {
            text_add(&path, home);
            at += strlen(homes[i]) - 1;
        }
    if (*at != '/')
        return 0;
    for (; *at && *at != '\n'; at++) {
        if (*at == '/' && path.length && !file_exists(path.bytes))
            return 0;
        at += *at == '\\' && at[1];
        text_add_bytes(&path, at, 1);
        const char *next = at + 1;
        if ((*next != '/' && !is_separator(*next)) || !file_is_same(path.bytes, project->top))
            continue;
        /* "/work/scan copy" is not in "/work/scan". */
        const int more = (int)strcspn(next, "/'\"\n");
        if (!more || !file_exists(arena_printf(arena, "%s%.*s", path.bytes, more, next)))
            return (size_t)(next - text);
    }
    return 0;
}

const char *own_paths_relative(struct arena *arena, const struct project *project, const char *text) {
    struct strings steps_up = {0};
    for (const char *slash = project->below; (slash = strchr(slash, '/')); slash++)
        LIST_PUSH(arena, &steps_up, "..");
    const char *top = steps_up.count ? strings_join(arena, &steps_up, "/") : ".";

    struct text result = {.arena = arena};
    for (const char *at = text; *at;) {
        size_t length = may_start_path(text, at) ? way_to_top(arena, project, at) : 0;
        if (length)
            text_add(&result, top);
        else
            text_add_bytes(&result, at, 1);
        at += length ? length : 1;
    }
    return text_string(&result);
}

static bool is_python_environment(struct arena *arena, const char *folder) {
    return file_exists(path_join(arena, folder, "pyvenv.cfg")) ||
           file_exists(path_join(arena, folder, "conda-meta"));
}

/* Returns the environment's folder, or NULL if the path is no program of one. */
static const char *environment_of(struct arena *arena, const char *program) {
    const char *folder = path_folder(arena, program), *environment = path_folder(arena, folder);
    bool is_program = text_equal(path_name(folder), "bin") && access(program, X_OK) == 0;
    return is_program && is_python_environment(arena, environment) ? environment : NULL;
}

const char *own_paths_activate_python(struct arena *arena, const struct project *project,
                                      struct strings *command) {
    EACH (word, command) {
        /* The word is a path, or else a script that may start with one. */
        const size_t length = file_exists(*word) ? strlen(*word) : strcspn(*word, " ");
        const char *program = arena_copy_bytes(arena, *word, length);
        const char *environment = environment_of(arena, program), *path = getenv("PATH");
        if (!environment)
            continue;
        const char *programs = path_join(arena, project_absolute(arena, project, environment), "bin");
        setenv("PATH", path ? arena_printf(arena, "%s:%s", programs, path) : programs, 1);
        *word = arena_printf(arena, "%s%s", path_name(program), *word + length);
        return environment;
    }
    return NULL;
}

/* A Python environment in the checkout is no part of the project, and serves every copy. */
static const char *entry_in_copy(struct arena *arena, const struct project *project, const char *entry,
                                 const char *copy) {
    const size_t length = way_to_top(arena, project, entry);
    if (!length)
        return entry;
    for (const char *slash = entry + length; *slash && (slash = strchr(slash + 1, '/'));)
        if (is_python_environment(arena, arena_copy_bytes(arena, entry, (size_t)(slash - entry))))
            return entry;
    return arena_printf(arena, "%s%s", copy, entry + length);
}

struct strings own_paths_variables(struct arena *arena, const struct project *project, const char *copy) {
    static const char *const names[] = {"PATH",         "PYTHONPATH", "LD_LIBRARY_PATH",  "LD_PRELOAD",
                                        "LIBRARY_PATH", "CPATH",      "CMAKE_PREFIX_PATH"};
    struct strings variables = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        struct strings entries = {0};
        if (!value)
            continue;
        for (char *rest = arena_copy(arena, value), *entry; (entry = strsep(&rest, ":"));)
            LIST_PUSH(arena, &entries, entry_in_copy(arena, project, entry, copy));
        const char *moved = strings_join(arena, &entries, ":");
        if (!text_equal(moved, value))
            LIST_PUSH(arena, &variables, arena_printf(arena, "%s=%s", names[i], moved));
    }
    return variables;
}
