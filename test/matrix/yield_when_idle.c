/* Debian's MPICH polls UCX without ever giving up its core, so tests with more ranks than cores would take hours.
 * Preloaded, this makes it yield whenever a poll finds nothing, as Open MPI does on request. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,readability-identifier-naming) */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void* worker) {
    static unsigned (*real)(void*);
    if (!real)
        *(void**)&real = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned const events = real(worker);
    if (events == 0)
        sched_yield();
    return events;
}
