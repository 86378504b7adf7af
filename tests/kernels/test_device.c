/* The thread pool, what is read of the host, and the vector arithmetic. */
#include "folder.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "device/host.h"
#include "device/pool.h"
#include "device/simd.h"

enum { THREADS = 4, MOST_TASKS = 11 };

struct tally {
    atomic_int runs[MOST_TASKS];
    size_t thread[MOST_TASKS];
    pthread_t handle[MOST_TASKS];
};

static void count_task(void *context, size_t task, size_t thread) {
    struct tally *tally = context;
    tally->runs[task]++;
    tally->thread[task] = thread;
    tally->handle[task] = pthread_self();
}

static void each_task_runs_once_and_each_thread_takes_its_own(void **state) {
    struct pool *pool = NULL;
    struct error err;
    assert_int_equal(pool_start(*state, &pool, THREADS, &err), 0);
    for (size_t round = 0; round < 100; round++) {
        struct tally tally = {0};
        size_t count = round % (MOST_TASKS + 1);
        if (round % 25 == 0)
            clock_sleep(0.01); /* so that the workers have to be woken */
        pool_run(pool, count_task, &tally, count);
        for (size_t task = 0; task < MOST_TASKS; task++)
            assert_int_equal(tally.runs[task], task < count);
        for (size_t task = 0; task < count && task < THREADS; task++) {
            assert_int_equal(tally.thread[task], task);
            for (size_t other = 0; other < task; other++)
                assert_false(pthread_equal(tally.handle[task], tally.handle[other]));
        }
    }
    pool_stop(pool);
}

static void note_affinity(void *context, size_t task, size_t thread) {
    (void)task;
    sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)context + thread);
}

static void assert_unpinned(struct pool *pool, int usable) {
    cpu_set_t seen[THREADS];
    pool_run(pool, note_affinity, seen, THREADS);
    for (size_t thread = 0; thread < THREADS; thread++)
        assert_int_equal(CPU_COUNT(&seen[thread]), usable);
}

static void threads_are_pinned_all_or_none(void **state) {
    struct pool *pool = NULL;
    struct error err;
    int cpus[THREADS], usable = host_usable_cpus();
    cpu_set_t seen[THREADS];
    assert_int_equal(pool_start(*state, &pool, THREADS, &err), 0);
    assert_int_equal(host_choose_cpus(*state, "", cpus, THREADS, &err), 0);
    assert_int_equal(pool_pin(pool, cpus, &err), 0);
    pool_run(pool, note_affinity, seen, THREADS);
    for (size_t thread = 0; thread < THREADS; thread++)
        assert_true(CPU_COUNT(&seen[thread]) == 1 && CPU_ISSET(cpus[thread], &seen[thread]));
    pool_unpin(pool);
    assert_unpinned(pool, usable);

    cpus[THREADS - 1] = CPU_SETSIZE - 1;
    assert_int_equal(pool_pin(pool, cpus, &err), -1);
    assert_contains(err.message, "cannot pin a thread to CPU 1023");
    assert_unpinned(pool, usable);
    pool_stop(pool);
}

static void put_text(struct folder *folder, const char *name, const char *text) {
    put_file(folder, name, text, strlen(text));
}

static void free_memory_is_the_least_limit(void **state) {
    struct folder *root = *state;
    assert_true(isinf(host_free_memory(root->path)));
    put_text(root, "proc/meminfo", "MemTotal:  9000 kB\nMemAvailable:   8000 kB\n");
    assert_near(host_free_memory(root->path), 8000 * 1024.0, 0);

    put_text(root, "proc/self/cgroup", "0::/runner/job\n");
    put_text(root, "sys/fs/cgroup/runner/job/memory.max", "max\n");
    assert_near(host_free_memory(root->path), 8000 * 1024.0, 0);
    put_text(root, "sys/fs/cgroup/runner/memory.max", "5000\n");
    assert_near(host_free_memory(root->path), 5000, 0);

    /* Version 1 in a container, which has its own group mounted as the root. */
    put_text(root, "proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
    put_text(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
    assert_near(host_free_memory(root->path), 3000, 0);
}

static void cpus_are_in_the_order_of_their_cores(void **state) {
    struct folder *root = *state;
    struct error err;
    int by_number[2], by_core[2];
    if (host_usable_cpus() < 2)
        skip();
    assert_int_equal(host_choose_cpus(&root->arena, root->path, by_number, 2, &err), 0);
    assert_true(by_number[0] < by_number[1]);
    put_text(root,
             arena_printf(&root->arena, "sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
                          by_number[0]),
             "2000-2001\n");
    assert_int_equal(host_choose_cpus(&root->arena, root->path, by_core, 2, &err), 0);
    assert_true(by_core[0] == by_number[1] && by_core[1] == by_number[0]);
}

static void every_cpu_gets_a_name(void **state) {
    struct folder *root = *state;
    assert_contains(host_cpu_model(&root->arena, root->path), " CPU");
    put_text(root, "proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n");
    assert_string_equal(host_cpu_model(&root->arena, root->path), "Arm implementer 0x41 part 0xd4f");
    put_text(root, "proc/cpuinfo", "model\t\t: 2\nmodel name\t: Chip 9 @ 3GHz\nmodel name\t: Other\n");
    assert_string_equal(host_cpu_model(&root->arena, root->path), "Chip 9 @ 3GHz");
}

static void a_modules_version_is_its_first_line(void **state) {
    struct folder *root = *state;
    assert_null(host_module_version(&root->arena, root->path, "nvidia"));
    put_text(root, "sys/module/nvidia/version", "580.65.06\n");
    assert_string_equal(host_module_version(&root->arena, root->path, "nvidia"), "580.65.06");
}

static void the_exponential_is_accurate_and_stays_normal(void **state) {
    (void)state;
    for (int step = -8700; step <= 8700; step++) {
        float x = (float)step / 100;
        assert_near(exponential(splat(x))[0] / exp((double)x), 1, 4e-7);
    }
    assert_near(exponential(splat(0))[0], 1, 0);
    assert_true(isnormal(exponential(splat(-INFINITY))[0]));
    assert_true(isnormal(exponential(splat(3e38f))[0]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_task_runs_once_and_each_thread_takes_its_own),
        ARENA_TEST(threads_are_pinned_all_or_none),
        FOLDER_TEST(cpus_are_in_the_order_of_their_cores),
        FOLDER_TEST(free_memory_is_the_least_limit),
        FOLDER_TEST(every_cpu_gets_a_name),
        FOLDER_TEST(a_modules_version_is_its_first_line),
        cmocka_unit_test(the_exponential_is_accurate_and_stays_normal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
