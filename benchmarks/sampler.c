/* Notes where the processor is, at each tick of CPU time. For stages.py, on x86-64 Linux. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#define ROOM 100000
long places[ROOM], taken;

static void note(int signal, siginfo_t *info, void *context) {
    if (taken < ROOM) places[taken++] = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

/* 0 stops it. */
void sample_every(int microseconds) {
    struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    sigaction(SIGPROF, &action, 0);
    setitimer(ITIMER_PROF, &timer, 0);
}
