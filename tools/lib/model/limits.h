/* Times, in seconds, that the runner keeps to and the planner budgets for. */
#ifndef KERNLAP_MODEL_LIMITS_H
#define KERNLAP_MODEL_LIMITS_H

#define DEFAULT_ESTIMATE 600.0
#define HEALTH_LIMIT 300.0
#define CLEANUP_LIMIT 300.0
#define VERSION_LIMIT 120.0

/* To start a unit, and to end what it leaves behind. */
#define UNIT_OVERHEAD 5.0

/* The limit for something that usually takes `seconds`: generous, but far short of a night. */
static inline double timeout_after(double seconds) {
    return 3 * seconds + 600;
}

/* To describe the host, and to wait for another job to leave the device. */
#define START_ALLOWANCE 1800.0

#endif
