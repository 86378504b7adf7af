/* Devices are bytes of one lock file: an index stands for itself, and a UUID for a byte in a range far above.
 * An index and a UUID may name the same card, so a holder of indices also shares the whole UUID range. */
#include "run/devices.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

/* Not $TMPDIR: each runner has its own, and all must meet in one file. */
#define DEFAULT_LOCK_FILE "/tmp/kernlap-devices.lock"

enum { UUID_RANGE_START = 1 << 20, UUID_RANGE_LENGTH = 1 << 30 };

static bool is_index(const char *device) {
    return strlen(device) <= 4 && !device[strspn(device, "0123456789")];
}

/* A shortened UUID, a slice of a card, "all" and the like cannot be told from other names of the same card.
 */
static bool is_exact(const char *device) {
    return is_index(device) ||
           (text_starts_with(device, "GPU-") && (strlen(device) == 40 || strlen(device) == 20));
}

/* CUDA stops at the first entry that names no device, as "", "-1" and Slurm's "NoDevFiles" do. */
static bool hides_every_gpu(const char *visible) {
    if (!visible)
        return false;
    visible += strspn(visible, " ");
    return !isdigit((unsigned char)*visible) && !text_starts_with(visible, "GPU-") &&
           !text_starts_with(visible, "MIG-") && !text_equal(visible, "all");
}

void device_claim_add(struct arena *arena, struct device_claim *claim, const struct environment *environment,
                      const struct pairs *own) {
    /* The first narrows the host's devices, and the others then count within what it left. */
    static const char *const variables[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                            "CUDA_VISIBLE_DEVICES"};
    const char *visible = NULL;
    for (size_t i = 0; i < COUNT_OF(variables) && !visible; i++)
        visible = environment_get(environment, own, variables[i]);
    struct strings devices = strings_split(arena, visible ? visible : "");
    bool wants_gpu = !hides_every_gpu(environment_get(environment, own, "CUDA_VISIBLE_DEVICES"));
    claim->wants_gpu |= wants_gpu;
    claim->sees_all |= wants_gpu && !devices.count;
    claim->whole_host |= !devices.count;
    EACH (device, &devices) {
        claim->whole_host |= !is_exact(*device);
        if (!strings_contain(&claim->devices, *device))
            LIST_PUSH(arena, &claim->devices, *device);
    }
}

bool device_claim_covers(const struct device_claim *claim, const char *index, const char *uuid) {
    EACH (device, &claim->devices) {
        bool is_short_uuid = text_starts_with(*device, "GPU-") && text_starts_with(uuid, *device);
        bool may_be_any = text_starts_with(*device, "MIG-") || text_equal(*device, "all");
        if (text_equal(*device, index) || is_short_uuid || may_be_any)
            return true;
    }
    return claim->sees_all;
}

int device_lock_open(struct device_lock *lock, struct error *err) {
    const char *chosen = getenv("KERNLAP_LOCK_FILE");
    lock->path = chosen && *chosen ? chosen : DEFAULT_LOCK_FILE;
    /* Runners are often different users. O_CREAT on another user's file in /tmp is refused, hence two steps.
     */
    mode_t mask = umask(0);
    lock->fd = open(lock->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (lock->fd < 0 && errno == EEXIST)
        lock->fd = open(lock->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    umask(mask);
    if (lock->fd < 0)
        return fail_system(err, "%s: cannot open the device lock: %s; KERNLAP_LOCK_FILE names another",
                           lock->path, strerror(errno));
    futimens(lock->fd, NULL); /* so that a cleaner of /tmp does not take it for abandoned */
    return 0;
}

/* These locks belong to the open file, so a keeper that outlives run-shard holds them until its command is
 * dead. */
static int lock_range(int fd, short type, off_t start, off_t length) {
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

static int lock_claim(int fd, const struct device_claim *claim) {
    size_t indices = 0;
    EACH (device, &claim->devices)
        indices += is_index(*device);
    if (claim->whole_host || (indices && indices < claim->devices.count))
        return lock_range(fd, F_WRLCK, 0, 0);
    EACH (device, &claim->devices) {
        off_t byte =
            indices ? strtol(*device, NULL, 10)
                    : UUID_RANGE_START + (off_t)(hash_mix(hash_add(HASH_START, *device)) % UUID_RANGE_LENGTH);
        if (lock_range(fd, F_WRLCK, byte, 1))
            return -1;
    }
    return indices ? lock_range(fd, F_RDLCK, UUID_RANGE_START, UUID_RANGE_LENGTH) : 0;
}

int device_lock_try(const struct device_lock *lock, const struct device_claim *claim, struct error *err) {
    if (lock_claim(lock->fd, claim) == 0)
        return 1;
    int cause = errno;
    lock_range(lock->fd, F_UNLCK, 0, 0);
    if (cause == EAGAIN || cause == EACCES)
        return 0;
    return fail_system(err, "%s: cannot lock: %s", lock->path, strerror(cause));
}

void device_lock_close(struct device_lock *lock) {
    if (lock->fd >= 0)
        close(lock->fd);
    lock->fd = -1;
}
