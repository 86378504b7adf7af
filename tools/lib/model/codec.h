/* JSON to and from structs. One table of fields serves both ways, so a writer and its reader cannot disagree.
 * Readers pass over unknown fields: that is how a format grows without a new version. */
#ifndef KERNLAP_MODEL_CODEC_H
#define KERNLAP_MODEL_CODEC_H

#include <stdbool.h>
#include <stddef.h>

#include "base/quantity.h"
#include "base/text.h"

/* Each kind, with the type of its member. */
enum field_kind {
    FIELD_TEXT,       /* const char * */
    FIELD_LABEL,      /* const char *, which the input may also give as a number */
    FIELD_JSON,       /* const char *: any value, kept as its JSON text */
    FIELD_BOOL,       /* bool */
    FIELD_COUNT,      /* int, not negative */
    FIELD_SECONDS,    /* double, not negative, written to the millisecond */
    FIELD_REAL,       /* double */
    FIELD_NUMBER,     /* struct number */
    FIELD_NUMBERS,    /* struct numbers */
    FIELD_DATE,       /* int64_t */
    FIELD_CHOICE,     /* an enum, named by `detail` */
    FIELD_STRINGS,    /* struct strings */
    FIELD_PAIRS,      /* struct pairs; numbers and booleans are read as strings */
    FIELD_RARE_PAIRS, /* const struct pairs *, which stays NULL if the field is absent */
    FIELD_LISTS,      /* struct named_lists; a list of one is written as its string */
    FIELD_OBJECT,     /* a struct, described by `detail` */
    FIELD_INLINE,     /* the same, but its fields stand among the parent's */
    FIELD_LIST,       /* a LIST_OF such structs */
    FIELD_SLIPS, /* struct slips: the keys that look misspelt, going by the names in `detail`. Only read */
};

enum field_presence {
    OPTIONAL, /* left out when zero or empty */
    ALWAYS,   /* always written, but a reader does without it */
    REQUIRED,
};

struct field {
    const char *name;
    enum field_kind kind;
    enum field_presence presence;
    size_t offset;
    const void *detail;
};

/* For a table of `struct RECORD`, which the file defines first. */
/* clang-format off */
#define FIELD(name, kind, presence, member) FIELD_OF(name, kind, presence, member, NULL)
#define FIELD_OF(name, kind, presence, member, detail) \
    {name, FIELD_##kind, presence, offsetof(struct RECORD, member), detail}
#define SCHEMA(fields) CHECKED_SCHEMA(fields, NULL)
#define CHECKED_SCHEMA(fields, check) {sizeof(struct RECORD), fields, COUNT_OF(fields), check}
/* clang-format on */

struct schema {
    size_t size;
    const struct field *fields;
    size_t count;
    int (*check)(void *record, struct error *err); /* after reading: what the fields alone cannot say */
};

struct numbers {
    double *items;
    size_t count;
    bool known;
};

/* An unknown key that is nearly the name of a field which its object lacks. */
struct slip {
    const char *key, *meant;
    const char *text; /* the key's value, or NULL if that is no string */
};

struct slips {
    LIST_OF(struct slip);
};

/* A versioned file format. */
struct format {
    const char *name;
    int version;
};

enum layout { ONE_LINE, INDENTED };

/* Appends the JSON and a newline. With a `format`, its name and version come first. */
void codec_write(struct text *out, const struct format *format, const struct schema *schema,
                 const void *record, enum layout layout);

/* Sets the members whose fields are present, and leaves the rest. With a `format`, any other is refused, and
 * so is a newer version. */
int codec_read(struct arena *arena, const struct format *format, const struct schema *schema, void *record,
               const char *json, size_t length, struct error *err);

/* For a versioned file that people edit. A later release may add keys, so an unknown one only gets a warning.
 * But one that is nearly the name of a field is a typo, and an error. */
int codec_check_keys(struct arena *arena, struct strings *warnings, const struct schema *schema,
                     const char *json, size_t length, struct error *err);

/* The text with null for each bare NaN or Infinity, which Python and C write although JSON has neither. */
struct text codec_without_nan(struct arena *arena, const char *json, size_t length);

/* A JSON string, and a JSON array of strings. */
const char *codec_quote(struct arena *arena, const char *text);
const char *codec_quote_all(struct arena *arena, const struct strings *list);

/* The fewest significant digits, of 15 to 17, with which a double reads back unchanged. */
int codec_digits_for(double value);

#endif
