/* What must hold of a parser's answer, whatever it was given. Each aborts if it does not. */
#ifndef KERNLAP_FUZZ_PROPERTIES_H
#define KERNLAP_FUZZ_PROPERTIES_H

#include "model/record.h"
#include "model/row_table.h"
#include "trial.h"

/* Strict JSON, and so UTF-8 with no NaN and no key twice. */
void require_json(const char *text);

/* It has a name; if it is ok, a value; and with a value, a metric and a unit. Its numbers are finite. */
void require_usable_row(const struct row *row);

/* Each writer takes the rows, and our own two formats read back to the same. */
void require_writable(struct trial *trial, const struct row_table *rows);

/* The run can be stored and read back unchanged, exported and judged. */
void require_usable_record(struct trial *trial, const struct record *record);

/* Concludes it. Every form of its report can be made, and the JSON one is JSON. */
struct judgement;
void require_reportable(struct judgement *judgement);

#endif
