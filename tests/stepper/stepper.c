/* stepper LOG PROGRAM [ARG...]: starts PROGRAM and single-steps all its threads, from the entry
 * point to the end. x86-64 only. LOG gets one line for each thing that happened:
 *
 *   code IP BYTES          the bytes at an address, before its first step
 *   step TID IP            an instruction ran
 *   map TID LINE           an executable line of /proc/PID/maps, perhaps not for the first time
 *   clone TID NEW-TID
 *   ptwrite TID VALUE      the next step writes VALUE
 *
 * PTWRITE and transactions are emulated, as few CPUs have them and a trap aborts a transaction.
 * The exit status is 77 where ptrace is not allowed. */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <search.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 64, NOT_ALLOWED = 77 };

struct thread {
    pid_t tid;
    unsigned long ip;       /* of the step under way, or 0 */
    unsigned long fallback; /* where the open transaction goes if it aborts */
};

struct instruction {
    unsigned long ip;
    unsigned char bytes[16];
};

struct stepper {
    FILE *log;
    pid_t pid;
    int memory;
    void *instructions; /* a search tree */
    struct thread threads[MAX_THREADS];
};

static int open_proc(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        err(NOT_ALLOWED, "%s", path);
    return fd;
}

static void log_maps(struct stepper *stepper, pid_t tid)
{
    FILE *maps = fdopen(open_proc(tid, "maps"), "r");
    char line[4200];
    while (fgets(line, sizeof line, maps))
        if (strstr(line, " r-xp "))
            fprintf(stepper->log, "map %d %s", tid, line);
    fclose(maps);
}

static int compare_instructions(const void *left, const void *right)
{
    const struct instruction *a = left, *b = right;
    return (a->ip > b->ip) - (a->ip < b->ip);
}

static const unsigned char *code_at(struct stepper *stepper, unsigned long ip)
{
    struct instruction key = {.ip = ip};
    struct instruction **known = tfind(&key, &stepper->instructions, compare_instructions);
    if (known)
        return (*known)->bytes;
    struct instruction *new = malloc(sizeof *new);
    if (!new || pread(stepper->memory, key.bytes, sizeof key.bytes, (off_t)ip) <= 0)
        err(1, "reading code at %lx", ip);
    *new = key;
    tsearch(new, &stepper->instructions, compare_instructions);
    fprintf(stepper->log, "code %lx ", ip);
    for (size_t i = 0; i < sizeof key.bytes; i++)
        fprintf(stepper->log, "%02x", key.bytes[i]);
    fputc('\n', stepper->log);
    return new->bytes;
}

static struct thread *find_thread(struct stepper *stepper, pid_t tid)
{
    for (struct thread *thread = stepper->threads; thread < stepper->threads + MAX_THREADS;
         thread++) {
        if (!thread->tid)
            thread->tid = tid;
        if (thread->tid == tid)
            return thread;
    }
    errx(1, "more than %d threads", MAX_THREADS);
}

static void finish_step(struct stepper *stepper, struct thread *thread)
{
    if (thread->ip)
        fprintf(stepper->log, "step %d %lx\n", thread->tid, thread->ip);
    thread->ip = 0;
}

static bool emulate(struct stepper *stepper, struct thread *thread, struct user_regs_struct *regs)
{
    const unsigned char *code = code_at(stepper, regs->rip);
    if (!memcmp(code, "\xf3\x48\x0f\xae\xe7", 5)) { /* ptwrite %rdi */
        fprintf(stepper->log, "ptwrite %d %llx\n", thread->tid, regs->rdi);
        regs->rip += 5;
    } else if (!memcmp(code, "\xc7\xf8", 2)) { /* xbegin */
        int distance;
        memcpy(&distance, code + 2, sizeof distance);
        regs->rip += 6;
        thread->fallback = regs->rip + distance;
    } else if (!memcmp(code, "\x0f\x01\xd5", 3)) { /* xend */
        regs->rip += 3;
    } else if (!memcmp(code, "\xc6\xf8", 2)) { /* xabort */
        regs->rip = thread->fallback;
    } else {
        return false;
    }
    return true;
}

static void start_step(struct stepper *stepper, struct thread *thread)
{
    struct user_regs_struct regs;
    if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &regs))
        return; /* it was killed, and its end is yet to be reported */
    if (regs.orig_rax == SYS_mmap || regs.orig_rax == SYS_mprotect)
        log_maps(stepper, thread->tid);
    for (thread->ip = regs.rip; emulate(stepper, thread, &regs); thread->ip = regs.rip) {
        finish_step(stepper, thread);
        ptrace(PTRACE_SETREGS, thread->tid, NULL, &regs);
    }
    ptrace(PTRACE_SINGLESTEP, thread->tid, NULL, NULL);
}

static unsigned long entry_point(pid_t pid)
{
    int fd = open_proc(pid, "auxv");
    Elf64_auxv_t item = {0};
    while (item.a_type != AT_ENTRY)
        if (read(fd, &item, sizeof item) != sizeof item)
            errx(1, "the program has no entry point");
    close(fd);
    return item.a_un.a_val;
}

/* The dynamic loader takes longer than a test program, so it runs at full speed. */
static void run_to_entry(pid_t pid)
{
    unsigned long entry = entry_point(pid);
    long word = ptrace(PTRACE_PEEKTEXT, pid, entry, NULL);
    struct user_regs_struct regs;
    ptrace(PTRACE_POKETEXT, pid, entry, (word & ~0xffL) | 0xcc);
    ptrace(PTRACE_CONT, pid, NULL, NULL);
    waitpid(pid, NULL, 0);
    if (ptrace(PTRACE_GETREGS, pid, NULL, &regs) || regs.rip != entry + 1)
        errx(1, "the program did not reach its entry point");
    regs.rip = entry;
    ptrace(PTRACE_POKETEXT, pid, entry, word);
    ptrace(PTRACE_SETREGS, pid, NULL, &regs);
}

static pid_t start_program(char **command)
{
    pid_t pid = fork();
    if (pid < 0)
        err(1, "fork");
    if (!pid) {
        personality(ADDR_NO_RANDOMIZE);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
            err(NOT_ALLOWED, "ptrace");
        execv(command[0], command);
        err(1, "%s", command[0]);
    }
    int status;
    waitpid(pid, &status, 0);
    if (!WIFSTOPPED(status))
        exit(WIFEXITED(status) ? WEXITSTATUS(status) : NOT_ALLOWED);
    ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL);
    run_to_entry(pid);
    return pid;
}

static void handle_stop(struct stepper *stepper, struct thread *thread, int status)
{
    int signal = WSTOPSIG(status);
    if (status >> 16 == PTRACE_EVENT_CLONE) {
        unsigned long child;
        ptrace(PTRACE_GETEVENTMSG, thread->tid, NULL, &child);
        fprintf(stepper->log, "clone %d %lu\n", thread->tid, child);
        ptrace(PTRACE_SINGLESTEP, thread->tid, NULL, NULL);
    } else if (signal == SIGTRAP || signal == SIGSTOP) { /* a new thread starts with SIGSTOP */
        finish_step(stepper, thread);
        start_step(stepper, thread);
    } else {
        thread->ip = 0; /* the next stop is at the handler, with nothing run */
        ptrace(PTRACE_SINGLESTEP, thread->tid, NULL, (long)signal);
    }
}

int main(int count, char **words)
{
    if (count < 3)
        errx(2, "usage: stepper LOG PROGRAM [ARG...]");
    static struct stepper stepper;
    stepper.pid = start_program(words + 2);
    stepper.memory = open_proc(stepper.pid, "mem");
    stepper.log = fopen(words[1], "w");
    if (!stepper.log)
        err(1, "%s", words[1]);
    log_maps(&stepper, stepper.pid);
    start_step(&stepper, find_thread(&stepper, stepper.pid));

    int status = 0;
    for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status))
            handle_stop(&stepper, find_thread(&stepper, tid), status);
        else
            finish_step(&stepper, find_thread(&stepper, tid));
    }
    if (fclose(stepper.log))
        err(1, "%s", words[1]);
    return status != 0;
}
