/* Devices are bytes of one lock file: a UUID stands for a byte in a high range, and a slice also shares its
 * card's. Where the host lists no GPU, an index stands for itself. It may name the same card as any UUID, so
 * a holder of indices also shares that whole range. */
#include "run/device_lock.h"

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

/* A shortened UUID or an unlisted slice cannot be told from other names of the same card. */
static bool is_exact(const struct visible_device *device) {
    const char *name = device->host_name;
    return device->gpu || is_index(name) ||
           (text_starts_with(name, "GPU-") && (strlen(name) == 40 || strlen(name) == 20));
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

static off_t byte_of(const char *uuid) {
    return UUID_RANGE_START + (off_t)(hash_mix(hash_add(HASH_START, uuid)) % UUID_RANGE_LENGTH);
}

static int lock_claim(int fd, const struct device_claim *claim) {
    size_t indices = 0, inexact = 0;
    EACH (device, &claim->devices) {
        indices += is_index(device->host_name);
        inexact += !is_exact(device);
    }
    if (claim->whole_host || inexact || (indices && indices < claim->devices.count))
        return lock_range(fd, F_WRLCK, 0, 0);
    EACH (device, &claim->devices) {
        if (lock_range(fd, F_WRLCK,
                       indices ? strtol(device->host_name, NULL, 10) : byte_of(device->host_name), 1))
            return -1;
        if (device->gpu && device->gpu->card && lock_range(fd, F_RDLCK, byte_of(device->gpu->card), 1))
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
