#include "store/remote.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/quantity.h"
#include "net/url.h"
#include "net/watchdog.h"

#define TOKEN_VARIABLE "KERNLAP_STORE_TOKEN"
#define STAGING_REF "refs/staging"
#define FIRST_PAUSE 0.5
#define LONGEST_PAUSE 20.0

enum { USUAL_TRIES = 3, TIMEOUTS_TO_OUTLAST = 3, KEPT_MESSAGE_BYTES = 300 };

struct remote {
    const char *token;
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
    git_proxy_options proxy;
    int credentials_given;
    bool denied, acknowledged;
    const char *refusal;
    const git_oid *expected; /* of the ref that is pushed */
    struct text server_words;
};

/* libgit2 asks again after each refusal, for ever. */
static int give_credentials(git_credential **credential, const char *url, const char *user,
                            unsigned int allowed, void *context) {
    (void)url;
    struct call *call = context;
    const char *token = call->repository->remote->token;
    if (allowed & GIT_CREDENTIAL_USERNAME)
        return git_credential_username_new(credential, "git");
    if (call->credentials_given++ == 0) {
        if (allowed & GIT_CREDENTIAL_SSH_KEY)
            return git_credential_ssh_key_from_agent(credential, user ? user : "git");
        if (token && allowed & GIT_CREDENTIAL_USERPASS_PLAINTEXT)
            return git_credential_userpass_plaintext_new(credential, "x-access-token", token);
    }
    call->denied = true;
    return GIT_EAUTH;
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
    *call = (struct call){.repository = repository};
    git_remote_init_callbacks(&call->callbacks, GIT_REMOTE_CALLBACKS_VERSION);
    call->callbacks.credentials = give_credentials;
    call->callbacks.sideband_progress = note_words;
    call->callbacks.transfer_progress = note_download;
    call->callbacks.push_transfer_progress = note_upload;
    call->callbacks.push_update_reference = note_verdict;
    call->callbacks.push_negotiation = check_unmoved;
    call->callbacks.payload = call;
    git_proxy_options_init(&call->proxy, GIT_PROXY_OPTIONS_VERSION);
    /* Given a proxy for plain http, libgit2 goes round it and sends the server a broken request. */
    call->proxy.type = strncasecmp(repository->name, "https:", 6) == 0 ? GIT_PROXY_AUTO : GIT_PROXY_NONE;
    watchdog_start(repository->remote->timeout);
    return git_remote_create_anonymous(&call->git, repository->git, repository->name);
}

static const char *why_denied(const struct repository *repository) {
    if (!url_is_http(repository->name))
        return "the server took no key that the SSH agent holds";
    return repository->remote->token ? "the server refused $" TOKEN_VARIABLE
                                     : "the server wants a token; set $" TOKEN_VARIABLE;
}

/* Sets `err` unless `result` is 0. */
static enum prospect call_end(struct call *call, int result, const char *doing, struct error *err) {
    const struct repository *repository = call->repository;
    const char *cause = repository_last_error();
    bool silent = watchdog_stop();
    bool refused = call->refusal || strstr(cause, "redirect") || strstr(cause, "malformed") ||
                   (strstr(cause, "code: 4") && !strstr(cause, "code: 429"));
    if (call->denied)
        cause = why_denied(repository);
    else if (silent)
        cause = arena_printf(&call->arena, "no answer for %s",
                             duration_text(&call->arena, repository->remote->timeout));
    else if (call->refusal)
        cause = arena_printf(&call->arena, "the server refused: %s %s", call->refusal,
                             text_string(&call->server_words));
    else if (strstr(cause, "403"))
        cause = arena_printf(&call->arena,
                             "%s; the token may lack the permission (contents: write, to upload)", cause);
    if (result)
        error_set(err, EXIT_INFRASTRUCTURE, "%s: cannot %s: %s", repository->name, doing,
                  network_hide_proxy_login(&call->arena,
                                           text_hide(&call->arena, cause, repository->remote->token)));
    git_remote_free(call->git);
    arena_free(&call->arena);
    if (!result || call->denied || result == GIT_ECERTIFICATE)
        return NOTHING_TO_RETRY;
    return refused ? REFUSED : MAY_PASS;
}

static int list_refs(struct call *call, const git_remote_head ***heads, size_t *count) {
    int result = git_remote_connect(call->git, GIT_DIRECTION_FETCH, &call->callbacks, &call->proxy, NULL);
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

static int fetch_once(struct call *call, const struct month_range *range) {
    const git_remote_head **heads = NULL;
    size_t count = 0;
    struct strings specs = {0};
    int result = list_refs(call, &heads, &count);
    result = result ? result : forget_pruned(call->repository->git, range->pattern, heads, count);
    for (size_t i = 0; result == 0 && i < count; i++) {
        const char *ref = heads[i]->name;
        if (fnmatch(range->pattern, ref, 0) == 0 && text_compare(ref, range->earliest) >= 0)
            LIST_PUSH(&call->arena, &specs, arena_printf(&call->arena, "+%s:%s", ref, ref));
    }
    if (result || !specs.count)
        return result;
    LIST_SORT(&specs, compare_newest_first);
    git_strarray wanted = {(char **)specs.items, range->most_recent && range->most_recent < specs.count
                                                     ? range->most_recent
                                                     : specs.count};
    git_fetch_options options;
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.callbacks = call->callbacks;
    options.proxy_opts = call->proxy;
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

/* Never forced, so the server takes it only if no other writer came first. */
static int push_once(struct call *call, const char *ref, const git_oid *commit) {
    git_reference *staged = NULL;
    bool removing = git_oid_is_zero(commit);
    int result =
        removing ? 0 : git_reference_create(&staged, call->repository->git, STAGING_REF, commit, true, NULL);
    git_reference_free(staged);
    char *spec = arena_printf(&call->arena, "%s:%s", removing ? "" : STAGING_REF, ref);
    git_push_options options;
    git_push_options_init(&options, GIT_PUSH_OPTIONS_VERSION);
    options.callbacks = call->callbacks;
    options.proxy_opts = call->proxy;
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
                    const git_oid *commit, struct error *err) {
    struct remote *remote = repository->remote;
    struct call call;
    int result = call_begin(&call, repository);
    call.expected = expected;
    result = result ? result : push_once(&call, ref, commit);
    enum prospect prospect = call_end(&call, result, "push to the store", err);
    if (prospect == NOTHING_TO_RETRY)
        return result ? -1 : 1;
    if (result == GIT_ENONFASTFORWARD || has_moved(repository, ref, expected)) {
        remote->faults = 0;
        return 0;
    }
    return wait_to_retry(remote, prospect) ? 0 : -1;
}

/* The token is for this host alone. libgit2 still follows a redirect within it, as for a renamed repository.
 */
static int forbid_redirects(git_repository *git) {
    git_config *config = NULL;
    int result = git_repository_config(&config, git);
    result = result ? result : git_config_set_bool(config, "http.followRedirects", false);
    git_config_free(config);
    return result;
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
    network_complete_proxy(arena);
    if (url_take_token(arena, &remote->token, url, TOKEN_VARIABLE, err))
        return fail_within(err, "--store");
    if (network_timeout(&remote->timeout, err))
        return -1;
    if (network_ca_file() && git_libgit2_opts(GIT_OPT_SET_SSL_CERT_LOCATIONS, network_ca_file(), NULL))
        return fail_git(repository, "load $SSL_CERT_FILE", err);
    if (make_folder(arena, remote, err))
        return -1;
    if (git_repository_init(&repository->git, remote->folder.path, true) || forbid_redirects(repository->git))
        return fail_git(repository, "make a private copy of the store", err);
    return 0;
}

void remote_close(struct repository *repository) {
    if (repository->remote && repository->remote->folder.path) {
        folder_remove(repository->remote->folder.path);
        close(repository->remote->folder.fd);
    }
}
