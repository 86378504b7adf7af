#include "checkout/run_git.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT, ERRORS, STREAMS };
enum { LONGEST_COMPLAINT = 400 };

static void add_all(struct arena *arena, struct strings *list, struct strings more) {
    EACH (item, &more)
        LIST_PUSH(arena, list, *item);
}

/* Each is NAME or NAME=VALUE. */
static bool has_variable(const struct strings *variables, const char *variable) {
    size_t length = strcspn(variable, "=");
    EACH (other, variables)
        if (strcspn(*other, "=") == length && strncmp(*other, variable, length) == 0)
            return true;
    return false;
}

/* git gives these to its hooks. They would lead to another repository than the folder's. */
static const char *misleading_names[] = {"GIT_DIR",
                                         "GIT_WORK_TREE",
                                         "GIT_IMPLICIT_WORK_TREE",
                                         "GIT_COMMON_DIR",
                                         "GIT_INDEX_FILE",
                                         "GIT_OBJECT_DIRECTORY",
                                         "GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                         "GIT_GRAFT_FILE",
                                         "GIT_SHALLOW_FILE",
                                         "GIT_PREFIX",
                                         "GIT_CONFIG"};

void git_forget_repository(void) {
    for (size_t i = 0; i < COUNT_OF(misleading_names); i++)
        unsetenv(misleading_names[i]);
}

static struct strings environment_for(struct arena *arena, const struct git_call *call) {
    const struct strings misleading = {misleading_names, COUNT_OF(misleading_names), 0};
    struct strings own = {0}, all = {0};
    add_all(arena, &own, call->variables);
    LIST_PUSH(arena, &own, "GIT_TERMINAL_PROMPT=0");
    add_all(arena, &all, own);
    for (char **inherited = environ; *inherited; inherited++)
        if (!has_variable(&own, *inherited) && !has_variable(&misleading, *inherited))
            LIST_PUSH(arena, &all, *inherited);
    LIST_PUSH(arena, &all, NULL);
    return all;
}

/* Returns 0 or an errno. */
static int spawn(struct arena *arena, pid_t *pid, const struct git_call *call, int pipes[STREAMS][2]) {
    struct strings words = {0}, environment = environment_for(arena, call);
    add_all(arena, &words, GIT_WORDS("git", "-C", call->folder));
    add_all(arena, &words, call->arguments);
    LIST_PUSH(arena, &words, NULL);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, pipes[OUTPUT][1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, pipes[ERRORS][1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int cause =
        posix_spawnp(pid, "git", &files, &attributes, (char **)words.items, (char **)environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* Reads both at once, or git could fill one while we wait on the other. Closes them. */
static void read_to_end(int pipes[STREAMS][2], struct git_answer *answer) {
    struct pollfd ends[STREAMS] = {{pipes[OUTPUT][0], POLLIN, 0}, {pipes[ERRORS][0], POLLIN, 0}};
    struct text *texts[STREAMS] = {&answer->output, &answer->errors};
    char bytes[1 << 16];
    while (ends[OUTPUT].fd >= 0 || ends[ERRORS].fd >= 0) {
        if (poll(ends, STREAMS, -1) < 0)
            continue;
        for (int i = 0; i < STREAMS; i++) {
            if (!ends[i].revents)
                continue;
            ssize_t length = read(ends[i].fd, bytes, sizeof bytes);
            if (length > 0) {
                text_add_bulk(texts[i], bytes, (size_t)length);
            } else if (length == 0 || errno != EINTR) {
                close(ends[i].fd);
                ends[i].fd = -1;
            }
        }
    }
}

/* An ignored SIGCHLD, which a process can inherit, would throw git's exit status away. */
static void keep_exit_statuses(void) {
    struct sigaction current;
    if (sigaction(SIGCHLD, NULL, &current) == 0 && current.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
}

static int exit_status_of(pid_t pid) {
    int ending;
    while (waitpid(pid, &ending, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
}

static const char *complaint_of(struct arena *arena, const struct git_answer *answer) {
    const char *said = text_string(&answer->errors);
    size_t length = strlen(said);
    while (length && said[length - 1] == '\n')
        length--;
    if (!length)
        return answer->status < 0 ? "a signal ended it"
                                  : arena_printf(arena, "exit status %d", answer->status);
    return text_shorten(arena, text_hide_url_secrets(arena, arena_copy_bytes(arena, said, length)),
                        LONGEST_COMPLAINT);
}

int run_git(struct arena *arena, const struct git_call *call, struct git_answer *answer, struct error *err) {
    int pipes[STREAMS][2] = {{-1, -1}, {-1, -1}};
    pid_t pid = 0;
    *answer = (struct git_answer){.status = -1, .output.arena = arena, .errors.arena = arena};
    keep_exit_statuses();
    bool has_pipes = pipe2(pipes[OUTPUT], O_CLOEXEC) == 0 && pipe2(pipes[ERRORS], O_CLOEXEC) == 0;
    int cause = has_pipes ? spawn(arena, &pid, call, pipes) : errno;
    for (int i = 0; i < STREAMS; i++)
        if (pipes[i][1] >= 0)
            close(pipes[i][1]);
    read_to_end(pipes, answer);
    if (cause)
        return fail_system(err, "cannot run git: %s",
                           cause == ENOENT ? "it is not installed, or not on PATH" : strerror(cause));
    answer->status = exit_status_of(pid);
    if (answer->status == 0)
        return 0;
    return fail_system(err, "git failed in %s: %s", call->folder, complaint_of(arena, answer));
}

static struct strings ask(struct arena *arena, const char *folder, struct strings arguments, char separator) {
    struct git_call call = {.folder = folder, .variables = GIT_WORDS("GIT_OPTIONAL_LOCKS=0")};
    struct git_answer answer;
    struct strings parts = {0};
    add_all(arena, &call.arguments, GIT_WORDS("-c", "safe.directory=*", "-c", "core.fsmonitor=false"));
    add_all(arena, &call.arguments, arguments);
    if (run_git(arena, &call, &answer, &(struct error){0}))
        return parts;
    const char *end = text_string(&answer.output) + answer.output.length;
    for (const char *part = text_string(&answer.output), *next; part < end; part = next + 1) {
        next = strchrnul(part, separator);
        LIST_PUSH(arena, &parts, arena_copy_bytes(arena, part, (size_t)(next - part)));
    }
    return parts;
}

const char *git_line(struct arena *arena, const char *folder, struct strings arguments) {
    struct strings lines = ask(arena, folder, arguments, '\n');
    return lines.count ? lines.items[0] : NULL;
}

struct strings git_lines(struct arena *arena, const char *folder, struct strings arguments) {
    return ask(arena, folder, arguments, '\n');
}

struct strings git_fields(struct arena *arena, const char *folder, struct strings arguments) {
    return ask(arena, folder, arguments, '\0');
}

struct strings git_settings_as_variables(struct arena *arena, const struct strings *settings) {
    const char *inherited = getenv("GIT_CONFIG_COUNT");
    unsigned long count = inherited ? strtoul(inherited, NULL, 10) : 0;
    struct strings variables = {0};
    EACH (setting, settings) {
        const char *end = strchrnul(*setting, '\n');
        LIST_PUSH(arena, &variables,
                  arena_printf(arena, "GIT_CONFIG_KEY_%lu=%.*s", count, (int)(end - *setting), *setting));
        LIST_PUSH(arena, &variables,
                  arena_printf(arena, "GIT_CONFIG_VALUE_%lu=%s", count, *end ? end + 1 : "true"));
        count++;
    }
    LIST_PUSH(arena, &variables, arena_printf(arena, "GIT_CONFIG_COUNT=%lu", count));
    return variables;
}

void git_offer_token(struct arena *arena, struct strings *settings) {
    const char *token = getenv(CHECKOUT_TOKEN_VARIABLE), *server = getenv("GITHUB_SERVER_URL");
    if (!token || !*token || !server)
        return;
    /* The empty value drops the host's own helpers, which would store the token. */
    LIST_PUSH(arena, settings, arena_printf(arena, "credential.%s.helper\n", server));
    LIST_PUSH(arena, settings,
              arena_printf(arena,
                           "credential.%s.helper\n!f() { printf 'username=x-access-token\\npassword=%%s\\n' "
                           "\"$" CHECKOUT_TOKEN_VARIABLE "\"; }; f",
                           server));
}
