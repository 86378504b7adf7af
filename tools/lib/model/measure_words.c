#include "model/measure_words.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/arena.h"
#include "model/measure_unit.h"

/* Each list is of lower-case words, separated by spaces. */
static const char *const nouns[] = {
    [MEASURE_TIME] = "time latency latencies duration elapsed runtime walltime delay ttft tpot ms us ns",
    [MEASURE_RATE] = "throughput goodput bandwidth bw speed flops tops gops iops bps fps qps rps",
    [MEASURE_EFFORT] = "cycle cyc clk tick cpi energy power joule j watt w wh",
    [MEASURE_AMOUNT] =
        "byte b bit memory mem rss vram smem footprint instruction instr inst insn register reg branch",
    [MEASURE_WASTE] = ("alloc allocation miss mispredict misprediction fault spill stall conflict syscall "
                       "error loss overhead slowdown"),
    [MEASURE_GAIN] = "speedup ipc hit accuracy efficiency occupancy mfu",
};
static const char *const multiples[] = {"",     "k",    "m",    "g",    "t",    "p",    "u",     "µ",
                                        "μ",    "n",    "ki",   "mi",   "gi",   "ti",   "kilo",  "mega",
                                        "giga", "tera", "kibi", "mebi", "gibi", "nano", "milli", "micro"};

/* These may follow the noun, and leave its meaning alone. */
#define QUALIFIERS "min max mean median avg average peak total count used usage allocated reserved retired up"
#define SHARES "rate ratio percent pct"
#define SECONDS "s sec secs second seconds"

/* "Time to first token" is a time, and "free memory" is no cost. */
#define PREPOSITIONS "to vs over at"
#define REVERSALS "free available spare saved"

enum { MOST_WORDS = 12, LONGEST_WORD = 23 };

struct words {
    char items[MOST_WORDS][LONGEST_WORD + 1];
    size_t count;
};

static bool is_letter_or_digit(char byte) {
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* As in "peakMemory", but not in "GiB". */
static bool starts_inner_word(const char *at) {
    return islower((unsigned char)at[-1]) && isupper((unsigned char)at[0]) && islower((unsigned char)at[1]);
}

/* A slash becomes the word "per". Returns false for a phrase that is too long to be a unit or a name. */
static bool split_words(struct words *words, const char *phrase) {
    *words = (struct words){0};
    for (const char *at = phrase; *at;) {
        size_t length = 1;
        if (is_letter_or_digit(*at)) {
            while (is_letter_or_digit(at[length]) && !starts_inner_word(at + length))
                length++;
        } else if (*at != '/') {
            at++;
            continue;
        }
        if (words->count == MOST_WORDS || length > LONGEST_WORD)
            return false;
        char *word = words->items[words->count++];
        if (*at == '/')
            memcpy(word, "per", sizeof "per");
        else
            memcpy(word, at, length);
        at += length;
    }
    return true;
}

static bool has_word(const char *list, const char *word, size_t length) {
    while (*list) {
        size_t listed = strcspn(list, " ");
        if (listed == length && strncasecmp(list, word, length) == 0)
            return true;
        list += listed + (list[listed] == ' ');
    }
    return false;
}

static bool is_one_of(const char *list, const char *word) {
    return has_word(list, word, strlen(word));
}

/* A symbol has no plural: "MBs" may be a rate. */
static bool is_one_or_plural_of(const char *list, const char *word) {
    size_t length = strlen(word);
    if (is_one_of(list, word))
        return true;
    if (length < sizeof "bit" || tolower((unsigned char)word[length - 1]) != 's')
        return false;
    bool ends_in_es = tolower((unsigned char)word[length - 2]) == 'e';
    return has_word(list, word, length - 1) || (ends_in_es && has_word(list, word, length - 2));
}

static enum measure_kind kind_of_noun(const char *word) {
    for (size_t i = 0; i < COUNT_OF(multiples); i++) {
        size_t length = strlen(multiples[i]);
        if (strncasecmp(word, multiples[i], length) != 0)
            continue;
        /* A time takes no further multiple, or "PMs" would be one. */
        enum measure_kind first = length ? MEASURE_RATE : MEASURE_TIME;
        for (enum measure_kind kind = first; kind < COUNT_OF(nouns); kind++)
            if (is_one_or_plural_of(nouns[kind], word + length))
                return kind;
    }
    return MEASURE_UNKNOWN;
}

/* "p99" and "1" are qualifiers too. */
static bool is_qualifier(const char *word) {
    const char *digits = word + (tolower((unsigned char)*word) == 'p');
    return is_one_of(QUALIFIERS, word) || (*digits && !digits[strspn(digits, "0123456789")]);
}

/* The kind of the first `count` words. */
static enum measure_kind kind_of_subject(const struct words *words, size_t count) {
    while (count && is_qualifier(words->items[count - 1]))
        count--;
    if (!count)
        return MEASURE_UNKNOWN;
    const char *last = words->items[count - 1];
    enum measure_kind before = kind_of_subject(words, count - 1);
    if (is_one_of(SECONDS, last)) /* "time_s" is a time, but "GB_s" is no amount */
        return before == MEASURE_TIME ? before : MEASURE_UNKNOWN;
    if (is_one_of(SHARES, last)) /* "miss_rate" is a waste, but "byte_rate" is no amount */
        return before == MEASURE_WASTE || before == MEASURE_GAIN ? before : MEASURE_UNKNOWN;
    return kind_of_noun(last);
}

static enum measure_kind kind_of_quotient(enum measure_kind dividend, const char *divisor) {
    if (dividend == MEASURE_TIME)
        return dividend;
    if (unit_seconds(divisor) > 0)
        return MEASURE_RATE;
    bool per_effort = kind_of_noun(divisor) == MEASURE_EFFORT || is_one_of("clock", divisor);
    bool always_a_cost = dividend == MEASURE_EFFORT || dividend == MEASURE_WASTE;
    return per_effort && !always_a_cost ? MEASURE_GAIN : dividend;
}

enum measure_kind measure_kind_of(const char *phrase) {
    struct words words;
    if (!split_words(&words, phrase))
        return MEASURE_UNKNOWN;
    size_t subject = 0;
    for (; subject < words.count && !is_one_of("per " PREPOSITIONS, words.items[subject]); subject++)
        if (is_one_of(REVERSALS, words.items[subject]))
            return MEASURE_UNKNOWN;
    enum measure_kind kind = kind_of_subject(&words, subject);
    for (size_t i = subject; i + 1 < words.count; i++)
        if (is_one_of("per", words.items[i]))
            kind = kind_of_quotient(kind, words.items[i + 1]);
    return kind;
}
