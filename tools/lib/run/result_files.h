/* Finds the files that one unit wrote, among those that a suite's `results` names.
 *
 * A script may append to its file, as Helion's do, so a fresh date does not make the contents fresh. Earlier
 * results are therefore renamed while the unit runs. Afterwards the unit's files move to the job's folder and
 * the earlier ones return, so the working folder is as it was. Nothing is deleted. */
#ifndef KERNLAP_RUN_RESULT_FILES_H
#define KERNLAP_RUN_RESULT_FILES_H

#include "formats/read_options.h"

struct result_files {
    /* Set by the caller. */
    const char *pattern;
    const char *work_folder; /* where the command runs; NULL for our own */
    const char *job_folder;  /* absolute, without links; nothing in it is a match */
    const struct read_options *options;

    struct {
        LIST_OF(struct earlier_file);
    } earlier;
};

struct result_file {
    const char *name; /* as the unit wrote it */
    const char *path; /* where it is now */
};

struct written_files {
    LIST_OF(struct result_file);
};

/* Before the command starts. result_files_restore must follow, also if this fails. */
int result_files_clear(struct arena *arena, struct result_files *files, struct error *err);

/* After it has ended. Each file's new path is `stem`, a number and its own name. */
int result_files_take(struct arena *arena, struct result_files *files, const char *stem,
                      struct written_files *written, struct error *err);

/* Adds a warning for each earlier file that cannot return. */
void result_files_restore(struct arena *arena, struct result_files *files, struct strings *warnings);

#endif
