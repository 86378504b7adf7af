/* Copies the finished lines of $KERNLAP_RESULTS to the job's folder, masked, while the command runs. So they
 * are there even if run-shard and the keeper die at once, or the host does. Only the keeper uses it. */
#ifndef KERNLAP_RUN_LIVE_LINES_H
#define KERNLAP_RUN_LIVE_LINES_H

#include <sys/types.h>

#include "mask/stream.h"

struct live_lines {
    const char *from, *to;
    struct mask_stream stream;
    int target; /* -1 until there is something to copy */
    bool given_up;
    ino_t inode;
    off_t copied;   /* bytes of the source */
    char tail[512]; /* the last of them, by which a file that was written anew is noticed */
    size_t tail_length;
};

/* From now on the caller gets SIGIO whenever this host writes to the source. */
struct live_lines live_lines_watch(const struct masker *masker, const char *from, const char *to);

/* It reports no fault: the copy that is made after the command is the one that counts, and replaces this. */
void live_lines_update(struct live_lines *live);

#endif
