#include "run/isolation.h"

#include <string.h>

#include "base/draft.h"
#include "base/embed.h"

EMBED_TEXT(python_layer_script, "tools/lib/run/python_layer.py");

enum { LONGEST_PATH_LIST = 1 << 16 };

struct cache {
    const char *variable, *folder;
};

/* These are keyed by a kernel's name or source, but not by everything that went into building it. */
static const struct cache kernel_caches[] = {
    {"XDG_CACHE_HOME", "cache"},
    {"TRITON_CACHE_DIR", "triton"},
    {"TORCHINDUCTOR_CACHE_DIR", "inductor"},
    {"TORCH_EXTENSIONS_DIR", "torch-extensions"},
    {"PYTORCH_KERNEL_CACHE_PATH", "torch-kernels"},
    {"CUDA_CACHE_PATH", "cuda"},
    {"FLASHINFER_WORKSPACE_BASE", "flashinfer"},
    {"DG_JIT_CACHE_DIR", "deep-gemm"},
    {"DG_CACHE_DIR", "deep-gemm"},
    {"HELION_CACHE_DIR", "helion"},
    {"TILELANG_CACHE_DIR", "tilelang"},
    {"CUPY_CACHE_DIR", "cupy"},
    {"VLLM_CACHE_ROOT", "vllm"},
};

/* These lie below the user's cache folder by default, and would move along with it. */
static const struct cache download_caches[] = {
    {"HF_HOME", "huggingface"}, {"TORCH_HOME", "torch"},    {"PIP_CACHE_DIR", "pip"},
    {"UV_CACHE_DIR", "uv"},     {"SCCACHE_DIR", "sccache"}, {"GOCACHE", "go-build"},
};

struct sharing {
    struct arena *arena;
    struct side_place *side;
    const struct environment *environment;
    const struct pairs *suite_env;
};

/* What a command of the side would see without isolation, or NULL if that is nothing. */
static const char *shared_value(const struct sharing *sharing, const char *name) {
    const char *value = pairs_get(&sharing->side->given, name);
    value = value ? value : environment_get(sharing->environment, sharing->suite_env, name);
    return value && *value ? value : NULL;
}

static void keep_shared(const struct sharing *sharing, const char *variable, const char *folder,
                        const char *name) {
    if (!shared_value(sharing, variable))
        pairs_set(sharing->arena, &sharing->side->overlay.defaults, variable,
                  path_join(sharing->arena, folder, name));
}

static void keep_downloads_shared(const struct sharing *sharing) {
    struct arena *arena = sharing->arena;
    const char *home = shared_value(sharing, "HOME"), *caches = shared_value(sharing, "XDG_CACHE_HOME");
    if (!home && !caches)
        return;
    caches = caches ? caches : path_join(arena, home, ".cache");
    for (size_t i = 0; i < COUNT_OF(download_caches); i++)
        keep_shared(sharing, download_caches[i].variable, caches, download_caches[i].folder);
    /* ccache prefers its older folder where that exists. */
    if (!home || !file_exists(path_join(arena, home, ".ccache")))
        keep_shared(sharing, "CCACHE_DIR", caches, "ccache");
    const char *workspace = shared_value(sharing, "FLASHINFER_WORKSPACE_BASE");
    if (workspace || home)
        keep_shared(sharing, "FLASHINFER_CUBIN_DIR", workspace ? workspace : home,
                    ".cache/flashinfer/cubins");
}

/* What --base-env or --head-env sets is the user's own way to tell the sides apart, so it stays. */
static void set_unless_given(struct arena *arena, struct side_place *side, const char *name,
                             const char *value) {
    if (!pairs_get(&side->given, name))
        pairs_set(arena, &side->overlay.variables, name, value);
}

void isolation_set_caches(struct arena *arena, struct side_place *side, const struct environment *environment,
                          const struct pairs *suite_env) {
    side->overlay.defaults = (struct pairs){0};
    keep_downloads_shared(&(struct sharing){arena, side, environment, suite_env});
    for (size_t i = 0; i < COUNT_OF(kernel_caches); i++)
        set_unless_given(arena, side, kernel_caches[i].variable,
                         path_join(arena, side->state, kernel_caches[i].folder));
}

static const char *layer_of(struct arena *arena, const struct side_place *side) {
    return path_join(arena, side->state, "python");
}

static struct command script_command(struct arena *arena, const struct side_place *side, const char *action) {
    struct command command = {0};
    LIST_PUSH(arena, &command.argv, "python3");
    LIST_PUSH(arena, &command.argv, path_join(arena, side->state, "python_layer.py"));
    LIST_PUSH(arena, &command.argv, action);
    LIST_PUSH(arena, &command.argv, layer_of(arena, side));
    return command;
}

int isolation_make_python(struct arena *arena, struct command *command, const struct side_place *side,
                          struct error *err) {
    *command = script_command(arena, side, "make");
    return file_replace(command->argv.items[1], python_layer_script, strlen(python_layer_script), err);
}

struct command isolation_seal_python(struct arena *arena, const struct side_place *side,
                                     const struct strings *strangers) {
    struct command command = script_command(arena, side, "seal");
    LIST_PUSH(arena, &command.argv, side->folder);
    EACH (folder, strangers)
        if (!text_equal(*folder, side->folder))
            LIST_PUSH(arena, &command.argv, *folder);
    return command;
}

bool isolation_has_python(struct arena *arena, const struct side_place *side) {
    return file_exists(layer_of(arena, side));
}

void isolation_use_python(struct arena *arena, struct side_place *side, const struct environment *environment,
                          bool use) {
    const char *layer = layer_of(arena, side);
    struct pairs *variables = &side->overlay.python;
    *variables = (struct pairs){0};
    side->overlay.first_on_path = use ? path_join(arena, layer, "bin") : NULL;
    side->overlay.first_on_python_path = NULL;
    if (!use)
        return;
    struct text python_path = {.arena = arena};
    if (file_read(&python_path, path_join(arena, layer, "python-path"), LONGEST_PATH_LIST,
                  &(struct error){0}) == 0)
        side->overlay.first_on_python_path = python_path.length ? python_path.bytes : NULL;
    pairs_set(arena, variables, "VIRTUAL_ENV", layer);
    pairs_set(arena, variables, "PYTHONUSERBASE", path_join(arena, layer, "user"));
    /* Containers often set these, which would lead uv past the layer to the shared environment. */
    static const char *const of_uv[] = {"UV_SYSTEM_PYTHON", "UV_PYTHON", "UV_PROJECT_ENVIRONMENT"};
    for (size_t i = 0; i < COUNT_OF(of_uv); i++)
        if (pairs_get(&environment->inherited, of_uv[i]))
            pairs_set(arena, variables, of_uv[i], i == 0 ? "0" : layer);
}
