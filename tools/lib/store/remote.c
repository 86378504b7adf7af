#include "store/remote.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/quantity.h"
#include "net/transfer.h"
#include "net/url.h"
#include "store/checks.h"
#include "store/http_transport.h"

#define TOKEN_VARIABLE "KERNLAP_STORE_TOKEN"
#define STAGING_REF "refs/staging"
#define FIRST_PAUSE 0.5
#define LONGEST_PAUSE 20.0

enum { USUAL_TRIES = 3, TIMEOUTS_TO_OUTLAST = 3, KEPT_MESSAGE_BYTES = 300 };

struct remote {
    const char *url; /* after git's configuration has rewritten it */
    const char *token;
    bool token_withheld; /* it was rewritten to another server */
    const char *proxy;   /* git's own; NULL for the environment's */
    struct draft folder;
    double timeout;
    bool writing;
    int faults; /* with no other writer to blame */
    double first_fault;
};

enum prospect { NOTHING_TO_RETRY, REFUSED, MAY_PASS };

/* Pauses, unless it is time to give up. A night's results are worth waiting out an outage for; a plan is not.
 */
static bool wait_to_retry(struct remote *remote, enum prospect prospect) {
    if (remote->faults++ == 0)
        remote->first_fault = clock_seconds();
    bool patient = remote->writing && prospect == MAY_PASS &&
                   clock_seconds() - remote->first_fault < TIMEOUTS_TO_OUTLAST * remote->timeout;
    if (prospect == NOTHING_TO_RETRY || (remote->faults >= USUAL_TRIES && !patient))
        return false;
    clock_sleep(fmin(FIRST_PAUSE * remote->faults, LONGEST_PAUSE));
    return true;
}

/* One connection to the server. */
struct call {
    struct arena arena;
    struct repository *repository;
    git_remote *git;
    git_remote_callbacks callbacks;
    struct http_link http;
    int credentials_given;
    bool denied, acknowledged;
    const char *refusal;
    const git_oid *expected; /* of the ref that is pushed */
    struct text server_words;
};

/* For SSH. libgit2 asks again after each refusal, for ever. */
static int give_credentials(git_credential **credential, const char *url, const char *user,
                            unsigned int allowed, void *context) {
    (void)url;
    struct call *call = context;
    if (allowed & GIT_CREDENTIAL_USERNAME)
        return git_credential_username_new(credential, "git");
    if (call->credentials_given++ == 0 && allowed & GIT_CREDENTIAL_SSH_KEY)
        return git_credential_ssh_key_from_agent(credential, user ? user : "git");
    call->denied = true;
    return GIT_EAUTH;
}

static int give_http_transport(git_transport **transport, git_remote *owner, void *context) {
    struct call *call = context;
    return http_transport_new(transport, owner, &call->http);
}

static int note_words(const char *text, int length, void *context) {
    struct call *call = context;
    watchdog_feed();
    if (call->server_words.arena && call->server_words.length < KEPT_MESSAGE_BYTES)
        text_add_bytes(&call->server_words, text, (size_t)length);
    return 0;
}

static int note_download(const git_indexer_progress *progress, void *context) {
    (void)progress, (void)context;
    watchdog_feed();
    return 0;
}

static int note_upload(unsigned int done, unsigned int total, size_t bytes, void *context) {
    (void)done, (void)total, (void)bytes, (void)context;
    watchdog_feed();
    return 0;
}

/* The only place where a refusal shows: git_remote_push returns 0 for one. */
static int note_verdict(const char *ref, const char *status, void *context) {
    (void)ref;
    struct call *call = context;
    call->acknowledged = !status;
    call->refusal = arena_copy(&call->arena, status);
    return 0;
}

/* The server compares the ref with what it advertised for this push, which may be later than our fetch. */
static int check_unmoved(const git_push_update **updates, size_t count, void *context) {
    const struct call *call = context;
    return count == 1 && git_oid_equal(&updates[0]->src, call->expected) ? 0 : GIT_ENONFASTFORWARD;
}

static int call_begin(struct call *call, struct repository *repository) {
    const struct remote *remote = repository->remote;
    *call = (struct call){.repository = repository,
                          .http = {.arena = &call->arena,
                                   .url = remote->url,
                                   .token = remote->token,
                                   .proxy = remote->proxy,
                                   .timeout = remote->timeout}};
    git_remote_init_callbacks(&call->callbacks, GIT_REMOTE_CALLBACKS_VERSION);
    call->callbacks.transport = url_is_http(remote->url) ? give_http_transport : NULL;
    call->callbacks.credentials = give_credentials;
    call->callbacks.sideband_progress = note_words;
    call->callbacks.transfer_progress = note_download;
    call->callbacks.push_transfer_progress = note_upload;
    call->callbacks.push_update_reference = note_verdict;
    call->callbacks.push_negotiation = check_unmoved;
    call->callbacks.payload = call;
    watchdog_start(remote->timeout);
    git_remote_create_options options;
    git_remote_create_options_init(&options, GIT_REMOTE_CREATE_OPTIONS_VERSION);
    options.repository = repository->git;
    options.flags = GIT_REMOTE_CREATE_SKIP_INSTEADOF; /* it has been applied */
    return git_remote_create_with_opts(&call->git, remote->url, &options);
}

static const char *why_unauthorised(struct arena *arena, const struct remote *remote) {
    if (remote->token_withheld)
        return arena_printf(arena,
                            "an \"insteadOf\" in git's configuration leads to %s, which wants a token; "
                            "$" TOKEN_VARIABLE " is sent only to the server that --store names",
                            url_origin(arena, remote->url));
    return remote->token ? "the server refused $" TOKEN_VARIABLE
                         : "the server wants a token; set $" TOKEN_VARIABLE;
}

/* `silent` is whether the watchdog had to bark. Over HTTP the transport keeps its own time. */
static const char *why_failed(struct call *call, bool silent) {
    const struct remote *remote = call->repository->remote;
    if (call->http.fault == HTTP_UNAUTHORISED)
        return why_unauthorised(&call->arena, remote);
    if (call->http.fault)
        return call->http.cause;
    if (call->denied)
        return "the server took no key that the SSH agent holds";
    if (silent && !url_is_http(remote->url))
        return arena_printf(&call->arena, "no answer for %s", duration_text(&call->arena, remote->timeout));
    if (call->refusal)
        return arena_printf(&call->arena, "the server refused: %s %s", call->refusal,
                            text_string(&call->server_words));
    return repository_last_error();
}

static enum prospect prospect_of(const struct call *call, int result) {
    if (!result || call->denied || result == GIT_ECERTIFICATE)
        return NOTHING_TO_RETRY;
    switch (call->http.fault) {
    case HTTP_UNAUTHORISED:
    case HTTP_HOPELESS:
    case HTTP_OTHER_HASH:
        return NOTHING_TO_RETRY;
    case HTTP_REFUSED:
        return REFUSED;
    default:
        return call->refusal || strstr(repository_last_error(), "malformed") ? REFUSED : MAY_PASS;
    }
}

/* Sets `err` unless `result` is 0. */
static enum prospect call_end(struct call *call, int result, const char *doing, struct error *err) {
    const struct repository *repository = call->repository;
    const char *cause = why_failed(call, watchdog_stop());
    enum prospect prospect = prospect_of(call, result);
    if (call->http.fault == HTTP_OTHER_HASH)
        extensions_refuse(repository, cause, err);
    else if (result)
        error_set(err, EXIT_INFRASTRUCTURE, "%s: cannot %s: %s", repository->name, doing,
                  text_hide(&call->arena, cause, repository->remote->token));
    git_remote_free(call->git);
    arena_free(&call->arena);
    return prospect;
}

static int list_refs(struct call *call, const git_remote_head ***heads, size_t *count) {
    int result = git_remote_connect(call->git, GIT_DIRECTION_FETCH, &call->callbacks, NULL, NULL);
    call->credentials_given = 0;
    watchdog_feed();
    return result ? result : git_remote_ls(heads, count, call->git);
}

static const git_remote_head *find_head(const git_remote_head **heads, size_t count, const char *ref) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(heads[i]->name, ref) == 0)
            return heads[i];
    return NULL;
}

static int compare_newest_first(const void *a, const void *b) {
    return strcmp(*(const char *const *)b, *(const char *const *)a);
}

/* An earlier try may have fetched a month that has been pruned since. */
static int forget_pruned(git_repository *git, const char *pattern, const git_remote_head **heads,
                         size_t count) {
    git_strarray refs = {0};
    int result = git_reference_list(&refs, git);
    for (size_t i = 0; result == 0 && i < refs.count; i++)
        if (fnmatch(pattern, refs.strings[i], 0) == 0 && !find_head(heads, count, refs.strings[i]))
            result = git_reference_remove(git, refs.strings[i]);
    git_strarray_dispose(&refs);
    return result;
}

static bool is_in_range(const struct month_range *range, const char *ref) {
    return range->pattern && fnmatch(range->pattern, ref, 0) == 0 &&
           text_compare(ref, range->earliest) >= 0 &&
           (!range->before || text_compare(ref, range->before) < 0);
}

static int fetch_once(struct call *call, const struct month_range *range) {
    const git_remote_head **heads = NULL;
    size_t count = 0;
    struct strings specs = {0};
    int result = list_refs(call, &heads, &count);
    if (result == 0 && range->pattern)
        result = forget_pruned(call->repository->git, range->pattern, heads, count);
    for (size_t i = 0; result == 0 && i < count; i++)
        if (is_in_range(range, heads[i]->name))
            LIST_PUSH(&call->arena, &specs,
                      arena_printf(&call->arena, "+%s:%s", heads[i]->name, heads[i]->name));
    LIST_SORT(&specs, compare_newest_first);
    if (range->most_recent && range->most_recent < specs.count)
        specs.count = range->most_recent;
    if (result == 0 && range->ledger && find_head(heads, count, range->ledger))
        LIST_PUSH(&call->arena, &specs, arena_printf(&call->arena, "+%s:%s", range->ledger, range->ledger));
    if (result || !specs.count)
        return result;
    git_strarray wanted = {(char **)specs.items, specs.count};
    git_fetch_options options;
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.callbacks = call->callbacks;
    options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    return git_remote_fetch(call->git, &wanted, &options, NULL);
}

int remote_fetch(struct repository *repository, const struct month_range *range, struct error *err) {
    for (;;) {
        struct call call;
        int result = call_begin(&call, repository);
        result = result ? result : fetch_once(&call, range);
        enum prospect prospect = call_end(&call, result, "fetch the store", err);
        if (!result || !wait_to_retry(repository->remote, prospect))
            return result ? -1 : 0;
    }
}

/* Forced or not, the server takes it only if the ref is still as check_unmoved saw it. */
static int push_once(struct call *call, const char *ref, const git_oid *commit, bool replaces) {
    git_reference *staged = NULL;
    bool removing = git_oid_is_zero(commit);
    int result =
        removing ? 0 : git_reference_create(&staged, call->repository->git, STAGING_REF, commit, true, NULL);
    git_reference_free(staged);
    char *spec = arena_printf(&call->arena, "%s%s:%s", replaces ? "+" : "", removing ? "" : STAGING_REF, ref);
    git_push_options options;
    git_push_options_init(&options, GIT_PUSH_OPTIONS_VERSION);
    options.callbacks = call->callbacks;
    call->server_words.arena = &call->arena;
    result = result ? result : git_remote_push(call->git, &(git_strarray){&spec, 1}, &options);
    if (result == 0 && !call->acknowledged && !call->refusal)
        call->refusal = "it did not confirm the update";
    return result ? result : call->acknowledged ? 0 : GIT_ERROR;
}

static bool has_moved(struct repository *repository, const char *ref, const git_oid *expected) {
    struct call call;
    const git_remote_head **heads = NULL;
    size_t count = 0;
    int result = call_begin(&call, repository);
    result = result ? result : list_refs(&call, &heads, &count);
    const git_remote_head *head = result ? NULL : find_head(heads, count, ref);
    git_oid current = head ? head->oid : (git_oid){0};
    call_end(&call, result, "list the store", &(struct error){0});
    return result == 0 && !git_oid_equal(&current, expected);
}

/* Servers word a lost race and a real refusal alike, so they are told apart by whether the ref has moved.
 * That also covers a push that got in although its answer was lost: the next try finds nothing to add. */
int remote_swap_ref(struct repository *repository, const char *ref, const git_oid *expected,
                    const git_oid *commit, bool replaces, struct error *err) {
    struct remote *remote = repository->remote;
    struct call call;
    int result = call_begin(&call, repository);
    call.expected = expected;
    result = result ? result : push_once(&call, ref, commit, replaces);
    enum prospect prospect = call_end(&call, result, "push to the store", err);
    if (prospect == NOTHING_TO_RETRY)
        return result ? -1 : 1;
    if (result == GIT_ENONFASTFORWARD || has_moved(repository, ref, expected)) {
        remote->faults = 0;
        return 0;
    }
    return wait_to_retry(remote, prospect) ? 0 : -1;
}

/* The user's git configuration may name a proxy, and rewrite the URL. A writer also reads from where it
 * pushes, as it must compare with the refs that it swaps. */
static int apply_configuration(struct arena *arena, struct repository *repository, const char *url) {
    struct remote *remote = repository->remote;
    git_remote *rewritten = NULL;
    git_config *config = NULL;
    const char *proxy;
    int result = git_remote_create_anonymous(&rewritten, repository->git, url);
    if (result == 0) {
        const char *push_url = remote->writing ? git_remote_pushurl(rewritten) : NULL;
        remote->url = arena_copy(arena, push_url ? push_url : git_remote_url(rewritten));
        result = git_repository_config_snapshot(&config, repository->git);
    }
    if (result == 0 && git_config_get_string(&proxy, config, "http.proxy") == 0)
        remote->proxy = arena_copy(arena, proxy);
    git_config_free(config);
    git_remote_free(rewritten);
    return result;
}

/* The checks of the URL as it was given say nothing about what it has become. */
static int check_rewritten(struct arena *arena, struct repository *repository, const char *url,
                           struct error *err) {
    struct remote *remote = repository->remote;
    struct url parts;
    const char *path = repository_path_of(remote->url);
    /* libgit2's push to a path checks no format, and loses commits when two race. */
    if (path && remote->writing)
        return fail_input(
            err, "%s: an \"insteadOf\" in git's configuration leads to %s; give that path as the store",
            repository->name, path);
    if (!url_is_http(remote->url)) {
        remote->token = NULL;
        return 0;
    }
    if (url_parse(arena, &parts, remote->url, err))
        return fail_within(err, "%s, after an \"insteadOf\" in git's configuration", repository->name);
    remote->token_withheld = !text_equal(parts.origin, url_origin(arena, url));
    if (remote->token_withheld || parts.user)
        remote->token = NULL;
    return 0;
}

/* Named for the host too: hosts that share a $TMPDIR may not see each other's locks. */
static int make_folder(struct arena *arena, struct remote *remote, struct error *err) {
    const char *temporary = getenv("TMPDIR");
    struct utsname host;
    struct draft folder;
    temporary = temporary && *temporary ? temporary : "/tmp";
    uname(&host);
    int cause = draft_make(arena, &folder,
                           arena_printf(arena, "%s/kernlap-store-%s-%u", temporary,
                                        text_slug(arena, host.nodename, sizeof host.nodename), geteuid()),
                           DRAFT_FOLDER);
    if (cause)
        return fail_system(err, "%s: cannot make a folder there: %s", temporary, strerror(cause));
    remote->folder = folder;
    return 0;
}

int remote_open(struct arena *arena, struct repository *repository, const char *url, enum store_use use,
                struct error *err) {
    struct remote *remote = repository->remote = ARENA_NEW(arena, struct remote);
    remote->writing = use != STORE_TO_READ;
    if (url_take_token(arena, &remote->token, url, TOKEN_VARIABLE, err))
        return fail_within(err, "--store");
    if (network_timeout(&remote->timeout, err))
        return -1;
    if (make_folder(arena, remote, err))
        return -1;
    if (git_repository_init(&repository->git, remote->folder.path, true) ||
        apply_configuration(arena, repository, url))
        return fail_git(repository, "make a private copy of the store", err);
    return check_rewritten(arena, repository, url, err);
}

void remote_close(struct repository *repository) {
    if (repository->remote && repository->remote->folder.path) {
        folder_remove(repository->remote->folder.path);
        close(repository->remote->folder.fd);
    }
}
