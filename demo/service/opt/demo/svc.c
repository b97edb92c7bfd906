/* The program behind `perfdrill demo`: a toy service whose two workers parse requests and look them
 * up. Part of the way through, one worker rebuilds its index with a needlessly slow sort.
 *
 * It uses no C library, so that its recording needs no file but this program's own. x86-64 only. */

#define FUNCTION static __attribute__((noinline, noclone))

enum { SYS_FORK = 57, SYS_EXIT = 60, SYS_WAIT4 = 61, SYS_PRCTL = 157, PR_SET_NAME = 15 };
enum { REQUESTS = 90000, FIELDS = 12, FIELD_SIZE = 96, KEYS = 1 << 16 };

struct request {
    char text[FIELDS][FIELD_SIZE];
    unsigned key;
};

static unsigned keys[KEYS];
static unsigned long random_state = 88172645463325252UL;
static volatile unsigned long bytes_sent;

static long system_call(long number, long first, long second)
{
    register long fourth __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(0L), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

static inline unsigned next_random(void)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (unsigned)random_state;
}

FUNCTION unsigned hash_buf(const char *bytes, unsigned length)
{
    unsigned hash = 2166136261U;
    for (unsigned i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 16777619U;
    return hash;
}

FUNCTION void receive(struct request *request)
{
    for (int field = 0; field < FIELDS; field++)
        for (int i = 0; i < FIELD_SIZE; i += 4)
            request->text[field][i] = (char)('a' + next_random() % 26);
}

FUNCTION unsigned parse_fields(const struct request *request, int first, int count)
{
    if (count == 1)
        return hash_buf(request->text[first], FIELD_SIZE);
    return parse_fields(request, first, count / 2) * 31 +
           parse_fields(request, first + count / 2, count - count / 2);
}

FUNCTION void parse(struct request *request)
{
    request->key = parse_fields(request, 0, FIELDS);
}

FUNCTION unsigned search_index(unsigned key)
{
    unsigned low = 0;
    for (unsigned high = KEYS; low < high;) {
        unsigned middle = (low + high) / 2;
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

FUNCTION unsigned lookup(const struct request *request)
{
    unsigned found = 0;
    for (int field = 0; field < 4; field++)
        found += search_index(request->key ^ hash_buf(request->text[field], FIELD_SIZE));
    return found;
}

FUNCTION void format_number(char *out, unsigned long number)
{
    for (int digit = 19; digit >= 0; digit--, number /= 10)
        out[digit] = (char)('0' + number % 10);
}

FUNCTION void respond(unsigned found)
{
    char reply[8][20];
    for (int line = 0; line < 8; line++)
        format_number(reply[line], (unsigned long)found << line);
    bytes_sent += hash_buf(reply[0], sizeof reply) & 0xff;
}

FUNCTION void handle(struct request *request)
{
    parse(request);
    respond(lookup(request));
}

FUNCTION void insertion_sort(unsigned *values, int count)
{
    for (int i = 1; i < count; i++) {
        unsigned value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

FUNCTION void rebuild_index(void)
{
    for (int i = 0; i < KEYS; i++)
        keys[i] = next_random();
    insertion_sort(keys, KEYS * 5 / 8);
}

FUNCTION void worker(const char *name, int rebuilds_at)
{
    static struct request request;
    system_call(SYS_PRCTL, PR_SET_NAME, (long)name);
    for (int served = 0; served < 4 * REQUESTS; served++) {
        if (served == rebuilds_at)
            rebuild_index();
        receive(&request);
        handle(&request);
    }
    system_call(SYS_EXIT, 0, 0);
}

FUNCTION void serve(void)
{
    for (unsigned i = 0; i < KEYS; i++)
        keys[i] = i << 16;
    if (!system_call(SYS_FORK, 0, 0))
        worker("svc-front", -1);
    if (!system_call(SYS_FORK, 0, 0))
        worker("svc-index", 2 * REQUESTS);
    while (system_call(SYS_WAIT4, -1, 0) > 0)
        continue;
}

int main(void)
{
    serve();
    return (int)system_call(SYS_EXIT, 0, 0);
}

__asm__(".text\n.globl _start\n.type _start, @function\n"
        "_start: .cfi_startproc\n.cfi_undefined rip\ncall main\nhlt\n.cfi_endproc\n"
        ".size _start, . - _start");
