/* Finds the files that one unit wrote, among those that a suite's `results` names.
 *
 * A script may append to its file, as Helion's do, so a fresh date does not make the contents fresh. Earlier
 * results are therefore renamed while the unit runs. Afterwards the unit's files move to the job's folder,
 * masked, and the earlier ones return, so the working folder is as it was. */
#ifndef KERNLAP_RUN_RESULT_FILES_H
#define KERNLAP_RUN_RESULT_FILES_H

#include "formats/read_options.h"
#include "mask/masker.h"

struct result_files {
    /* Set by the caller. */
    const char *pattern;
    const char *work_folder; /* where the command runs; NULL for our own */
    const char *job_folder;  /* absolute, without links; nothing in it is a match */
    const struct read_options *options;
    const struct masker *masker;

    struct {
        LIST_OF(struct earlier_file);
    } earlier;
    struct strings taken; /* the unit's own files, once they have been copied */
};

struct result_file {
    const char *name; /* as the unit wrote it, but masked */
    const char *path; /* of its copy */
};

struct written_files {
    LIST_OF(struct result_file);
};

/* Before the command starts. result_files_restore must follow, also if this fails. */
int result_files_clear(struct arena *arena, struct result_files *files, struct error *err);

/* After it has ended. Each copy's path is `stem`, a number and the file's own name. The originals stay for
 * now, so that a second call, by another process, gives the same list. */
int result_files_take(struct arena *arena, struct result_files *files, const char *stem,
                      struct written_files *written, struct error *err);

/* Removes the originals. Adds a warning for each earlier file that cannot return. */
void result_files_restore(struct arena *arena, struct result_files *files, struct strings *warnings);

#endif
