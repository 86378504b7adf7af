#include "init/init.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "run/shell.h"

/* Without these, adding an unused function can move a kernel's time by a quarter, as it moves the kernel. */
#define ALIGNMENT "-falign-functions=64 -falign-loops=64"

/* Even aligned code runs a few percent faster or slower at another address. So each build links some padding
 * before it, which costs no compiling. The size is an odd number of cache lines. This writes the file
 * $padding. */
#define MAKE_PADDING                                                                                         \
    "echo \"__asm__(\\\".text; .skip 1344 * ${KERNLAP_BUILD:-1}\\\");\" | ${CC:-cc} -x c -c -o "             \
    "\"$padding\" -\n"

/* A folder of its own, so that the flags here do not replace those of the user's build. */
#define CMAKE_FOLDER "build-kernlap"

enum { LARGEST_BUILD_FILE = 16 << 20 };

static const char *text_of(struct arena *arena, const char *path) {
    struct text text = {.arena = arena};
    return file_read(&text, path, LARGEST_BUILD_FILE, &(struct error){0}) ? "" : text_string(&text);
}

static bool runs_python(struct arena *arena, const struct strings *command) {
    EACH (word, command) {
        const char *name = path_name(arena_copy_bytes(arena, *word, strcspn(*word, " ")));
        if (text_starts_with(name, "python") || text_starts_with(name, "pytest") || strstr(*word, ".py"))
            return true;
    }
    return false;
}

/* The folder above this program that CMake has configured, or NULL. */
static const char *cmake_folder_of(struct arena *arena, const char *program) {
    for (const char *slash = strrchr(program, '/'); slash && slash > program;
         slash = memrchr(program, '/', (size_t)(slash - program))) {
        const char *folder = arena_copy_bytes(arena, program, (size_t)(slash - program));
        if (file_exists(path_join(arena, folder, "CMakeCache.txt")))
            return folder;
    }
    return NULL;
}

/* Benchmarks are often left out of a build unless an option asks for them, so the project's own options about
 * them are taken over.
 */
static const char *cmake_options(struct arena *arena, const char *folder) {
    static const char *const topics[] = {"BENCH", "PERF", "TEST", "EXAMPLE", "CUDA", "HIP"};
    const char *project = text_of(arena, "CMakeLists.txt");
    struct text options = {.arena = arena};
    char *cache = arena_copy(arena, text_of(arena, path_join(arena, folder, "CMakeCache.txt"))), *rest = NULL;
    for (char *line = strtok_r(cache, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *type = strstr(line, ":BOOL=");
        bool is_wanted = false;
        if (!type || *line == '/' || *line == '#' || text_starts_with(line, "CMAKE_"))
            continue;
        const char *name = arena_copy_bytes(arena, line, (size_t)(type - line));
        for (size_t i = 0; i < COUNT_OF(topics); i++)
            is_wanted |= strcasestr(name, topics[i]) != NULL;
        if (is_wanted && strstr(project, name))
            text_add(&options, arena_printf(arena, " \\\n  %s",
                                            shell_word(arena, arena_printf(arena, "-D%s=%s", name,
                                                                           type + strlen(":BOOL=")))));
    }
    return text_string(&options);
}

static bool has_cmake_target(struct arena *arena, const char *folder, const char *name) {
    const char *pattern = path_as_pattern(arena, folder);
    for (int depth = 0; depth < 4; depth++, pattern = path_join(arena, pattern, "*"))
        if (paths_matching(arena,
                           arena_printf(arena, "%s/CMakeFiles/%s.dir", pattern, path_as_pattern(arena, name)))
                .count)
            return true;
    return false;
}

/* Points the command's programs at the new build folder. Returns false if none is from a CMake build. */
static bool propose_cmake(struct arena *arena, struct build_proposal *proposal) {
    const char *options = NULL, *target = "";
    EACH (word, &proposal->command) {
        const char *folder = file_exists(*word) ? cmake_folder_of(arena, *word) : NULL;
        if (!folder)
            continue;
        if (!options && has_cmake_target(arena, folder, path_name(*word)))
            target = arena_printf(arena, " --target %s", shell_word(arena, path_name(*word)));
        options = options ? options : cmake_options(arena, folder);
        *word = arena_printf(arena, CMAKE_FOLDER "%s", *word + strlen(folder));
    }
    if (!options)
        return false;
    proposal->kind = "CMake";
    proposal->setup =
        arena_printf(arena,
                     "flags=\"" ALIGNMENT "\"\n"
                     "mkdir -p " CMAKE_FOLDER "\n"
                     "echo '*' >" CMAKE_FOLDER "/.gitignore\n"
                     "padding=$PWD/" CMAKE_FOLDER "/padding-$KERNLAP_BUILD.o\n" MAKE_PADDING
                     "link=\"\\\"$padding\\\" ${LDFLAGS-}\"\n"
                     "cmake -S . -B " CMAKE_FOLDER " -DCMAKE_BUILD_TYPE=Release \\\n"
                     "  -DCMAKE_C_FLAGS=\"$flags\" -DCMAKE_CXX_FLAGS=\"$flags\" \\\n"
                     "  -DCMAKE_EXE_LINKER_FLAGS=\"$link\" -DCMAKE_SHARED_LINKER_FLAGS=\"$link\"%s\n"
                     "cmake --build " CMAKE_FOLDER " --parallel \"$(nproc)\"%s",
                     options, target);
    return true;
}

static bool has_rule(struct arena *arena, const char *rules, const char *target) {
    return strstr(arena_printf(arena, "\n%s", rules), arena_printf(arena, "\n%s:", target)) != NULL;
}

static bool is_linked_program(const char *path) {
    char start[SELFMAG] = "";
    FILE *file = fopen(path, "rbe");
    const bool is_elf =
        file && fread(start, 1, SELFMAG, file) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
    if (file)
        fclose(file);
    return is_elf;
}

/* Make links again only if the program is gone. It is removed only where a rule is known to bring it back. */
static const char *make_padding(struct arena *arena, const char *program, const char *rules) {
    if (!has_rule(arena, rules, program) || !is_linked_program(program))
        return "";
    return arena_printf(arena,
                        "padding=$(mktemp /tmp/padding-XXXXXX.o)\n"
                        "trap 'rm -f \"$padding\"' EXIT\n" MAKE_PADDING
                        "export LDFLAGS=\"$padding ${LDFLAGS-}\"\n"
                        "rm -f -- %s\n",
                        shell_word(arena, program));
}

/* The flags go with the compiler's name, because CFLAGS on make's command line would replace the makefile's.
 */
static void propose_make(struct arena *arena, struct build_proposal *proposal, const char *program,
                         const char *makefile) {
    const char *rules = text_of(arena, makefile), *target = "";
    program += text_starts_with(program, "./") ? strlen("./") : 0;
    const char *names[] = {path_name(program), program};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (has_rule(arena, rules, names[i]))
            target = arena_printf(arena, " %s", shell_word(arena, names[i]));
    proposal->kind = "Make";
    proposal->setup =
        arena_printf(arena,
                     "flags=\"" ALIGNMENT "\"\n%s"
                     "make --jobs \"$(nproc)\" CC=\"${CC:-cc} $flags\" CXX=\"${CXX:-c++} $flags\"%s",
                     make_padding(arena, program, rules), target);
}

struct build_proposal init_propose_build(struct arena *arena, const struct strings *command) {
    static const char *const makefiles[] = {"GNUmakefile", "makefile", "Makefile"};
    const char *program = command->items[0];
    struct build_proposal proposal = {0};
    EACH (word, command)
        LIST_PUSH(arena, &proposal.command, *word);
    if (file_exists("CMakeLists.txt") && propose_cmake(arena, &proposal))
        return proposal;
    const char *settings = text_of(arena, "pyproject.toml");
    bool is_package =
        file_exists("setup.py") || strstr(settings, "[project]") || strstr(settings, "[build-system]");
    if (is_package && runs_python(arena, command))
        return (struct build_proposal){"pip", "python3 -m pip install -e .", proposal.command};
    for (size_t i = 0; i < COUNT_OF(makefiles) && !proposal.kind; i++)
        if (file_exists(makefiles[i]))
            propose_make(arena, &proposal, program, makefiles[i]);
    return proposal;
}
