#include "mask/variables.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "mask/spelling.h"

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum {
    SHORTEST_SECRET = 4,
    SHORTEST_SURE = 6,
    SHORTEST_HINTED = 8,
    LONGEST_PLAIN_WORD = 9,
    LONGEST_PLAIN_NUMBER = 11,
};

/* What a variable's name says about its value. */
enum name_kind {
    NAME_PUBLIC,    /* it may look random, but is no secret */
    NAME_ORDINARY,  /* it says nothing */
    NAME_HINT,      /* SORT_KEY and MAX_TOKENS, but also WANDB_KEY */
    NAME_AMBIGUOUS, /* DB_PASS, but also BENCH_PASS */
    NAME_SECRET,
    NAME_DECLARED,
};

/* Patterns for fnmatch, parted by spaces. The first that fits counts. */
static const struct {
    enum name_kind kind;
    const char *patterns;
} name_patterns[] = {
    {NAME_PUBLIC, "PWD OLDPWD *_VISIBLE_DEVICES GIT_AUTHOR_* GIT_CONFIG_KEY_*"},
    {NAME_HINT, "*_PER_TOKEN [BE]OS_TOKEN *_[BE]OS_TOKEN *PUBLIC_KEY"},
    {NAME_SECRET, "*TOKEN *TOKEN_[0-9]* *SECRET *SECRETS *SECRET_KEY* *PASSWORD *PASSWORD_[0-9]* *PASSWD "
                  "*PASSPHRASE *CREDENTIAL *CREDENTIALS *CREDS *APIKEY *API_KEY *API_KEY_[0-9]* *ACCESS_KEY "
                  "*PRIVATE_KEY *DEPLOY_KEY *SSH_KEY *LICEN[CS]E_KEY *SIGNING_KEY *ENCRYPTION_KEY *AUTH_KEY "
                  "*ACCOUNT_KEY *WEBHOOK *WEBHOOK_URL *CONNECTION_STRING"},
    {NAME_ORDINARY, "*TOKENI[SZ]ER*"},
    {NAME_AMBIGUOUS, "*_PASS SSHPASS *_PWD *_PW PAT *_PAT *AUTH *AUTHORIZATION *_DSN *COOKIE *JWT *_PIN "
                     "*SECRET* *PASSWORD* *API_KEY*"},
    {NAME_HINT, "*TOKEN* *PASS* *CRED* *KEY* *AUTH* *PRIVATE* *SIGNATURE* *SESSION_ID *COOKIE* *LICEN[CS]E* "
                "*CERT* *HOOK* *SALT* *BEARER* *LOGIN* *NETRC* *_SAS"},
    {NAME_PUBLIC, "GITHUB_* RUNNER_* *SHA *SHA256 *COMMIT *REVISION *_REF *VERSION *IMAGE *DIGEST HOSTNAME"},
};

struct variable {
    struct arena *scratch;
    struct masker *masker;
    const struct variable_rules *rules;
    const char *name;
    enum certainty surest;
};

/* The parts that are not empty. */
static struct strings split(struct arena *arena, const char *text, const char *separators) {
    struct strings parts = {0};
    char *rest = NULL;
    for (char *part = strtok_r(arena_copy(arena, text), separators, &rest); part;
         part = strtok_r(NULL, separators, &rest))
        LIST_PUSH(arena, &parts, part);
    return parts;
}

static bool is_listed(struct arena *arena, const char *text, const char *patterns) {
    struct strings list = split(arena, patterns, " ");
    EACH (pattern, &list)
        if (fnmatch(*pattern, text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static enum name_kind kind_of_name(const struct variable *variable) {
    if (strings_contain(&variable->rules->declared, variable->name))
        return NAME_DECLARED;
    for (size_t i = 0; i < COUNT_OF(name_patterns); i++)
        if (is_listed(variable->scratch, variable->name, name_patterns[i].patterns))
            return name_patterns[i].kind;
    return NAME_ORDINARY;
}

static bool consists_of(const char *text, const char *characters) {
    return !text[strspn(text, characters)];
}

static size_t letters_and_digits(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += isalnum((unsigned char)*text) || (unsigned char)*text >= 0x80;
    return count;
}

/* A key in base64 may start with a slash too, but its "folder" does not exist. */
static bool is_path(const struct variable *variable, const char *value) {
    if (is_listed(variable->scratch, variable->name, "*_FILE *_PATH *_DIR"))
        return strchr(value, '/') != NULL;
    const char *second_slash = *value == '/' ? strchr(value + 1, '/') : NULL;
    return second_slash && second_slash > value + 1 &&
           file_exists(arena_copy_bytes(variable->scratch, value, (size_t)(second_slash - value)));
}

/* Whether it has a long run of letters and digits that keeps changing between them, or between cases. */
static bool looks_generated(const char *word) {
    enum { SHORTEST_RUN = 20, FEWEST_CHANGES = 6 };
    size_t run = 0, changes = 0;
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (!isalnum(*at)) {
            run = changes = 0;
            continue;
        }
        changes += run && (!isdigit(at[-1]) != !isdigit(*at) || (islower(at[-1]) && isupper(*at)));
        if (++run >= SHORTEST_RUN && changes >= FEWEST_CHANGES)
            return true;
    }
    return false;
}

static enum certainty judge_line(const struct variable *variable, enum name_kind kind, const char *line) {
    size_t length = strlen(line);
    bool is_number = consists_of(line, DIGITS ".");
    bool is_plain_number = is_number && length <= LONGEST_PLAIN_NUMBER;
    if (kind == NAME_DECLARED) /* a short number may also be a measurement */
        return is_number && length < SHORTEST_HINTED ? SECRET_DOUBTFUL : SECRET_SURE;
    if (kind < NAME_HINT || letters_and_digits(line) < SHORTEST_SECRET || is_path(variable, line) ||
        is_listed(variable->scratch, line, "true false none null auto default enabled disabled"))
        return SECRET_NOT;
    if (kind == NAME_HINT)
        return length >= SHORTEST_HINTED && !is_plain_number ? SECRET_DOUBTFUL : SECRET_NOT;
    if (length < SHORTEST_SURE)
        return is_number ? SECRET_NOT : SECRET_DOUBTFUL;
    bool is_plain_word = consists_of(line, LOWER_CASE) && length <= LONGEST_PLAIN_WORD;
    bool is_model_token = line[0] == '<' && line[length - 1] == '>'; /* such as <|endoftext|> */
    bool is_setting = kind == NAME_AMBIGUOUS && !strpbrk(line, DIGITS);
    return is_plain_number || is_plain_word || is_model_token || is_setting ? SECRET_DOUBTFUL : SECRET_SURE;
}

/* A word of the plan's names is published in any case, so it counts for one degree less. */
static void add(struct variable *variable, const char *secret, enum certainty certainty) {
    if (certainty != SECRET_NOT && strstr(variable->rules->public_words, secret))
        certainty = certainty == SECRET_SURE ? SECRET_DOUBTFUL : SECRET_NOT;
    masker_add(variable->masker, secret, certainty);
    if (certainty > variable->surest)
        variable->surest = certainty;
}

/* A program may print the password from a URL by itself, and without its escapes. */
static void add_shapes(struct variable *variable, const char *line) {
    struct arena *scratch = variable->scratch;
    struct spans spans = {.arena = scratch};
    masker_find(masker_new(scratch), &(struct excerpt){line, strlen(line), 0, strlen(line), false}, &spans);
    EACH (span, &spans) {
        const char *found = arena_copy_bytes(scratch, line + span->start, span->end - span->start);
        const char *colon = line[span->end] == '@' ? strchr(found, ':') : NULL;
        enum name_kind kind = span->certainty == SECRET_SURE ? NAME_SECRET : NAME_HINT;
        const char *secret = colon ? colon + 1 : found;
        const char *decoded = spelling_without_percents(scratch, secret);
        add(variable, secret, judge_line(variable, kind, secret));
        if (!strpbrk(decoded, "\r\n"))
            add(variable, decoded, judge_line(variable, kind, decoded));
    }
}

/* One part of "user:password" or of a JSON object may be printed by itself too. */
static void add_generated_words(struct variable *variable, enum name_kind kind, const char *line) {
    if (kind == NAME_PUBLIC)
        return;
    struct strings words = split(variable->scratch, line, " \t:,;=\"'\\{}");
    EACH (word, &words)
        if (looks_generated(*word) && !is_path(variable, *word))
            add(variable, *word, kind == NAME_ORDINARY ? SECRET_DOUBTFUL : SECRET_SURE);
}

static const char *trim(struct arena *arena, const char *line) {
    line += strspn(line, " \t");
    size_t length = strlen(line);
    while (length && isblank((unsigned char)line[length - 1]))
        length--;
    return arena_copy_bytes(arena, line, length);
}

enum certainty mask_variable(struct masker *masker, const struct variable_rules *rules, const char *name,
                             const char *value) {
    struct arena scratch = {0};
    struct variable variable = {&scratch, masker, rules, name, SECRET_NOT};
    enum name_kind kind = kind_of_name(&variable);
    struct strings lines = split(&scratch, value, "\r\n");
    EACH (item, &lines) {
        const char *line = trim(&scratch, *item);
        /* Among several lines, one like "}" tells nothing, and masking it would spoil every log. */
        if (!*line || (lines.count > 1 && letters_and_digits(line) < SHORTEST_SECRET))
            continue;
        add(&variable, line, judge_line(&variable, kind, line));
        add_shapes(&variable, line);
        add_generated_words(&variable, kind, line);
    }
    arena_free(&scratch);
    return variable.surest;
}
